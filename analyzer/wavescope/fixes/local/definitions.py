"""A project's definitions that clash with HIP's, or with each other under clang."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import is_code
from wavescope.fixes.branching import not_on_amd
from wavescope.fixes.fix import Part, Replacement, Request
from wavescope.knowledge.fixes import source_table
from wavescope.model import Finding
from wavescope.program import Site

_SPACES = ("__host__", "__device__")
_TEMPLATE_HEAD = re.compile(r"\s*(?:template\b\s*(?:<(?:[^<>]|<[^<>]*>)*>)?\s*|extern\s*(?:\"[^\"]*\")?\s*)*")


def vector_operator(request: Request, finding: Finding) -> Iterator[Part]:
    if finding.subject == "same":
        yield from _left_out(request, request.sites(finding))
    else:
        yield "HIP's operator does something else, so its uses need a function with a name"


def duplicate(request: Request, finding: Finding) -> Iterator[Part]:
    program, sites = request.program, request.sites(finding)
    if finding.subject not in source_table().other_meaning:
        yield from _left_out(request, sites)
        return
    name, home = finding.subject, sites[0].file
    if (renamed := f"own_{name.lstrip('_')}") in program.names:
        yield f"`{name}` needs another name, and `{renamed}` is taken"
        return
    for site in program.occurrences([name]):
        is_meant = home in program.visibility.seen_from(site.file) and (is_code(site) or site in sites)
        if is_meant and not program.preprocessor.is_hidden_from_nvidia(site.file, site.start):
            yield Replacement.of(site, renamed)


def _left_out(request: Request, names: list[Site]) -> Iterator[Part]:
    """Neighbours share one `#ifndef`."""
    spans: list[Site] = []
    for name in sorted(names, key=lambda site: (site.file.path, site.start)):
        node, file = name.owner, name.file
        if node is None or node.kind == "macro" or node.generated:
            yield "a macro writes the definition"
            continue
        start = min(node.start, file.statement_start(node.start))
        if file.branch_at(start) != file.branch_at(node.end - 1):
            yield "an `#if` cuts through the definition"
        elif spans and spans[-1].file is file and not file.code[spans[-1].end : start].strip():
            spans[-1] = Site(file, spans[-1].start, node.end)
        else:
            spans.append(Site(file, start, node.end))
    for span in spans:
        end = span.end + span.file.code.startswith(";", span.end)
        yield from not_on_amd(span.spanning(span.start, end), request.sources[span.file].text)


def execution_spaces(request: Request, finding: Finding) -> Iterator[Part]:
    """nvcc gives a function every attribute that any of its declarations has."""
    sites = request.sites(finding, "edit", "evidence")
    for name in sites:
        partners = [each for each in sites if each.code == name.code]
        heads = {each: each.spanning(each.file.statement_start(each.start), each.start) for each in partners}
        written = {each: [word for word in _SPACES if word in head.code] for each, head in heads.items()}
        if len(partners) < 2 or any(re.search(r"\b[A-Z_]{4,}\b|__global__", head.code) for head in heads.values()):
            yield "macros give these declarations their attributes"
        elif len({tuple(each or ["__host__"]) for each in written.values()}) > 1:
            head = heads[name]
            start = _TEMPLATE_HEAD.match(head.file.code, head.start, head.end)
            if start and (missing := [word for word in _SPACES if word not in written[name]]):
                yield Replacement(head.file, start.end(), start.end(), "".join(f"{word} " for word in missing))
