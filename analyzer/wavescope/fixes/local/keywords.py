"""Spellings that only nvcc takes. The standard ones mean the same to both compilers."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import follows, qualifier
from wavescope.fixes.branching import indentation, not_on_amd
from wavescope.fixes.fix import Part, Replacement, Request, line_of, words_at
from wavescope.model import Finding
from wavescope.program import Site
from wavescope.syntax.brackets import closing
from wavescope.syntax.words import identifiers

_REGISTER = re.compile(r"register[ \t]*(?=\s*\w(?![^;=]*\b_*asm_*\s*\())")
_SPACED = re.compile(r"<(?:\s+<\s*|<\s+)<|>(?:\s+>\s*|>\s+)>(?=\s*\()")
_LABEL = re.compile(r"\b(?:case\b(?:[^:;]|::)+?|default\s*):(?!:)")
_BRACE = re.compile(r"[{}]")
_LABEL_OR_BRACE = re.compile(r"[{}]|\b(?:case|default)\b")
_ARGUMENTS = re.compile(r"\s*<")


def register(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        text = request.sources[site.file].text
        for word in words_at(site, ["register"]):
            if _REGISTER.match(site.file.code, word.start):
                after = text[word.end : line_of(word).end]
                yield Replacement(site.file, word.start, word.end + len(after) - len(after.lstrip()), "")


def launch_brackets(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        file, lines = site.file, line_of(site)
        for found in _SPACED.finditer(request.sources[file].text, lines.start, lines.end + 200):
            # The front end has closed up the brackets of launches, and no others.
            if found.start() < lines.end and (brackets := found[0][0] * 3) in file.code[found.start() : found.end()]:
                yield Replacement(file, *found.span(), brackets)


def dependent_name(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        if finding.subject == "typename":
            start = site
            while scope := qualifier(start):
                start = scope
            yield Replacement.before(start, "typename ")
        elif _is_member_template(site):
            yield Replacement.before(site, "template ")
        else:
            yield "a macro puts the call together"


def _is_member_template(site: Site) -> bool:
    return follows(site, ".", "->", "::") and bool(_ARGUMENTS.match(site.file.code, site.end))


def stray_unroll(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        lines = line_of(site)
        has_comment = request.sources[site.file].text[site.end : lines.end].strip()
        yield Replacement.of(site if has_comment else lines.spanning(lines.start, lines.end + 1), "")


def vector_tag(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.detected_sites(finding):
        if site.file.code[site.end : site.end + 80].lstrip().startswith(";"):
            yield from not_on_amd(site.statement(), request.sources[site.file].text)  # a forward declaration
        else:
            yield Replacement.of(site, site.code.split()[-1])


def case_scope(request: Request, finding: Finding) -> Iterator[Part]:
    """Braces from a case's label to the next, unless a later case uses one of its variables."""
    cases: dict[Site, list[Site]] = {}
    for site in request.detected_sites(finding):
        cases.setdefault(_case_around(site), []).append(site)
    for case, variables in cases.items():
        code, owner = case.file.code, case.owner
        names = {name for each in variables for name in re.findall(r"(\w+)\s*(?:\[[^\]]*\]\s*)*[={(]", each.code)[:1]}
        later = code[case.end : _past_blocks(code, case.end, owner.end if owner else case.end, _BRACE)]
        is_unclear = owner is None or owner.kind == "macro" or "#" in case.code or not case.code
        if is_unclear or not names or not names.isdisjoint(identifiers(later)):
            yield "a later case may use the variable"
            continue
        text, end = request.sources[case.file].text, case.start + len(case.code.rstrip())
        last = line_of(case.spanning(end - 1, end))
        yield Replacement.before(case, " {")
        is_one_line = last.start <= case.start or code[end : last.end].strip()
        yield (
            Replacement(case.file, end, end, " }")
            if is_one_line
            else Replacement.after(last, f"\n{indentation(text, case)}}}")
        )


def _case_around(site: Site) -> Site:
    """From the end of its label to the start of the next; empty if macros write them."""
    code, owner = site.file.code, site.owner
    start, limit = (owner.facts.body_start, owner.end) if owner else (site.start, site.start)
    for label in reversed(list(_LABEL.finditer(code, start, site.start))):
        if (end := _past_blocks(code, label.end(), limit, _LABEL_OR_BRACE)) > site.start:
            return site.spanning(label.end(), end)
    return site.spanning(site.start, site.start)


def _past_blocks(code: str, start: int, limit: int, marks: re.Pattern[str]) -> int:
    """The first mark that is not in an inner block."""
    while (mark := marks.search(code, start, limit)) and mark[0] == "{":
        start = max(closing(code, mark.start(), limit), mark.end())
    return mark.start() if mark else limit
