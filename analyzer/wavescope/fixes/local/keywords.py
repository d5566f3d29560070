"""Spellings that only nvcc takes. The standard ones mean the same to both compilers."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import follows, qualifier
from wavescope.fixes.fix import Part, Replacement, Request, line_of, words_at
from wavescope.model import Finding
from wavescope.program import Site

_REGISTER = re.compile(r"register[ \t]*(?=\s*\w(?![^;=]*\b_*asm_*\s*\())")
_SPACED = re.compile(r"<(?:\s+<\s*|<\s+)<|>(?:\s+>\s*|>\s+)>(?=\s*\()")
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
