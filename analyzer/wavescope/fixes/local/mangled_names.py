"""Includes and names that do not survive the renaming, and standard headers that only CUDA's bring in."""

import re
from collections.abc import Iterator

from wavescope.fixes.branching import for_amd, not_on_amd
from wavescope.fixes.fix import Need, Part, Replacement, Request, line_of, words_at
from wavescope.fixes.placement import include_before
from wavescope.knowledge.fixes import source_table
from wavescope.model import Finding
from wavescope.program import Site
from wavescope.syntax.directives import Include


def left_by_hipify(request: Request, finding: Finding) -> Iterator[Part]:
    table = source_table()
    for site in request.sites(finding):
        if include := _include_at(site):
            swap = next((each for each in table.header if re.fullmatch(each.match, include.header)), None)
            if swap is None:
                yield f"which header replaces {include.header} takes judgement"
            else:
                yield from swapped_include(request, site, re.sub(swap.match, swap.include, include.header, count=1))
        elif site.code in table.spellings:
            yield from (Replacement.of(word, table.spellings[site.code]) for word in words_at(site, [site.code]))
        elif piece := table.aliases.get(finding.subject):
            yield Need(piece, site)
        else:
            yield f"what replaces `{site.code}` takes judgement"


def swapped_include(request: Request, site: Site, on_amd: str) -> list[Replacement]:
    """NVIDIA's build keeps the header, and AMD's gets another or none."""
    text, lines = request.sources[site.file].text, line_of(site)
    written = site.spanning(lines.end - len(lines.code.lstrip()), lines.start + len(lines.code.rstrip()))
    return for_amd(written, text, [f"#include <{on_amd}>"]) if on_amd else not_on_amd(written, text)


def _include_at(site: Site) -> Include | None:
    return next((each for each in site.file.facts.includes if each.start <= site.start < each.end), None)


def missing_include(request: Request, finding: Finding) -> Iterator[Part]:
    first = min(request.sites(finding), key=lambda site: site.start)
    yield include_before(first, request.sources[first.file].text, f"#include <{finding.subject}>", among_angled=True)
