"""Conversions and defaults that nvcc supplies by itself, written out."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import call_arguments
from wavescope.fixes.branching import indentation
from wavescope.fixes.fix import Part, Replacement, Request
from wavescope.knowledge.fixes import source_table
from wavescope.knowledge.libraries import library_of_name
from wavescope.model import Finding
from wavescope.program import Site
from wavescope.syntax.brackets import arguments

_NAME = re.compile(r"\w+")
_ZEROS = re.compile(r"\{[\s,]*(?:(?:0+\.?0*|\.0+)[fFuUlL]*[\s,]*)*+\}")
_LENGTH = re.compile(r"`[a-z]+([1-4])`")
_ZEROED_ARRAY = re.compile(
    r"(?:(?:unsigned|signed|char|short|int|long|float|double|bool|size_t|u?int\d+_t)\s+)+"
    r"(?P<name>\w+)(?P<lengths>(?:\s*\[[^\]]*\])+)\s*=?\s*(?P<list>\{[^{}]*\})\s*;"
)
_IN_MACRO = "other uses of its macro may have other types"


def cast(value: Site, type_: str, kind: str = "static_cast") -> tuple[Part, ...]:
    if value.owner and value.owner.kind == "macro":
        return (_IN_MACRO,)
    end = value.start + len(value.code.rstrip())
    return Replacement.before(value, f"{kind}<{type_}>("), Replacement(value.file, end, end, ")")


def narrowing(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.detected_sites(finding):
        yield from cast(site, finding.subject)


def mixed_minimum(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.detected_sites(finding):
        name = _NAME.match(site.code)
        values = call_arguments(site.spanning(site.start, site.start + name.end())) if name else None
        if not name or name[0] not in ("min", "max") or not values:
            yield _IN_MACRO
        else:
            yield from (part for value in values for part in cast(value, finding.subject))


def vector_initializer(request: Request, finding: Finding) -> Iterator[Part]:
    """CUDA's vectors are plain structures, whose elements are zero unless they are given."""
    for site in request.detected_sites(finding):
        code, length = site.code, _LENGTH.search(finding.message)
        if not code.startswith("{") or (site.owner and site.owner.kind == "macro"):
            yield _IN_MACRO
        elif finding.subject == "half2":
            yield Replacement.before(site, "__half2")
        elif finding.subject in ("flat", "partial") and _ZEROS.fullmatch(code):
            yield Replacement.of(site, "{}")
        elif finding.subject in ("partial", "spread") and length:
            end = site.start + len(code[:-1].rstrip().rstrip(",").rstrip())
            yield Replacement(
                site.file, end, end, ", 0" * (int(length[1]) - len(arguments(code.rstrip("}, \n") + "}", 0)))
            )
        else:
            yield "which items make up each vector takes a reader"


def runtime_array(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        code = site.file.code
        statement = site.spanning(site.file.statement_start(site.start), code.find(";", site.start) + 1)
        found = _ZEROED_ARRAY.fullmatch(statement.code)
        if not found or not _ZEROS.fullmatch(found["list"]) or site.file.directive_at(site.start):
            yield "only an array of numbers that starts as zeros has a plain equivalent"
            continue
        indent = indentation(request.sources[site.file].text, statement)
        fill = f";\n{indent}__builtin_memset({found['name']}, 0, sizeof {found['name']});"
        yield Replacement(site.file, statement.start + found.end("lengths"), statement.end, fill)


def signature(request: Request, finding: Finding) -> Iterator[Part]:
    library = library_of_name(finding.subject)
    for rule in library.argument if library else ():
        if rule.form == "kernel" and finding.subject in rule.places and finding.fix == rule.advice:
            return _kernel_cast(request, finding, rule.places[finding.subject])
    return _long_form(request, finding)


def _kernel_cast(request: Request, finding: Finding, place: int) -> Iterator[Part]:
    """HIPIFY wraps the argument in a cast of its own, up to the next comma or bracket. These forms outlast that."""
    for site in request.sites(finding):
        word = site.spanning(site.start, site.start + len(finding.subject))
        given = (call_arguments(word) if word.code == finding.subject else None) or []
        if place >= len(given) or "__VA_ARGS__" in given[place].code:
            yield "a macro hides which argument is the kernel"
        elif place == 0:
            yield Replacement.before(given[0], "(const void*)")
        elif len(given) == place + 1 and not re.search(r"[,()]", given[place].code):
            yield from cast(given[place], "const void*", "reinterpret_cast")
        else:
            yield "HIPIFY mangles a cast of this kernel, which needs a variable of its own"


def _long_form(request: Request, finding: Finding) -> Iterator[Part]:
    name, count = source_table().calls.get(finding.subject, ("", 0))
    for site in request.sites(finding) if name else ():
        word = site.spanning(site.start, site.start + len(finding.subject))
        given = call_arguments(word) if word.code == finding.subject else None
        if not given or not count - 2 <= len(given) <= count or "__VA_ARGS__" in given[-1].code:
            yield "its arguments differ in more than defaults"
        elif name != finding.subject or len(given) < count:
            yield Replacement.of(word, name)
            yield Replacement.after(given[-1], ", 0" * (count - len(given)))
