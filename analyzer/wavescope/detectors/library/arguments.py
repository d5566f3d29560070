"""Judges one call by its arguments, where HIP takes some of CUDA's forms and not others."""

import re

from msgspec import structs

from wavescope.knowledge.catalogue import ApiFact
from wavescope.program import Program, Site
from wavescope.syntax.brackets import LONGEST_SCAN, arguments
from wavescope.syntax.directives import join_lines

_OPENING = re.compile(r"\s*\(")
_UNCOUNTABLE = re.compile(r"__VA_ARGS__|\.\.\.|#")
_FUNCTION_NAME = re.compile(r"[\s(&]*(?:\w*::)*(\w+)\s*(<.*>)?[\s)]*", re.DOTALL)


def judge_call(site: Site, fact: ApiFact, program: Program) -> ApiFact:
    """The fact for this call alone: `differs` with the reason, or else `renamed`."""
    if not fact.argument and not fact.arguments:
        return fact
    code = site.file.code
    opening = _OPENING.match(code, site.end)
    spans = arguments(code, opening.end() - 1, site.end + LONGEST_SCAN) if opening else []
    given = [join_lines(code[start:end]).strip() for start, end in spans]
    if rule := fact.argument:
        is_refused = {"kernel": _is_kernel, "location": _is_location, "number": _is_number}[rule.form]
        if any(is_refused(text, site, program) for text in given[rule.places[fact.name] :][:1]):
            return structs.replace(fact, verdict="differs", note=rule.effect)
    is_countable = given and not any(map(_UNCOUNTABLE.search, given))
    if fact.arguments and is_countable and len(given) not in fact.arguments:
        return structs.replace(fact, argument=None)
    return structs.replace(fact, verdict="renamed", argument=None, note="")


def _code_before(site: Site) -> str:
    owner = site.owner
    return site.file.code[owner.start if owner else 0 : site.start]


def _is_location(text: str, site: Site, program: Program) -> bool:
    if text.startswith(("{", "cudaMemLocation")):
        return True
    return text.isidentifier() and bool(re.search(rf"\bcudaMemLocation\b[^;()]*?\b{text}\b", _code_before(site)))


def _is_number(text: str, site: Site, program: Program) -> bool:
    return "cudaMemLocation" not in site.file.names and not _is_location(text, site, program)


def _is_kernel(text: str, site: Site, program: Program) -> bool:
    """Whether an expression is known to be a function or a pointer to one, and so no `void*`."""
    named = _FUNCTION_NAME.fullmatch(text)
    if named is None:
        return False
    name, before = named[1], _code_before(site)
    if named[2] or re.search(rf"\(\s*\*\s*(?:const\s+)?{name}\s*\)\s*\(", before):
        return True
    if declared := re.search(rf"\b(\w++)[\s*&]++(?:const\s+)?{name}\s*(?:=([^;]*);|[,;)])", before):
        type_name, value = declared.groups("")
        if type_name == "auto":
            return name not in re.findall(r"\w+", value) and _is_kernel(value, site.spanning(0, site.end), program)
        if type_name == "void" or name not in program.symbols.functions:
            return _is_type_parameter(type_name, site)
    homes = program.symbols.functions.get(name, {})
    return any(node.kind == "kernel" for nodes in homes.values() for node in nodes)


def _is_type_parameter(type_name: str, site: Site) -> bool:
    """A launcher that is a template over its kernel's type gets the kernel as it is."""
    return re.search(rf"\b(?:typename|class)\s+{type_name}\s*[,>]", _code_before(site)) is not None
