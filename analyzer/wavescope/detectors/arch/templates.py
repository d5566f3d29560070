"""Template parameters, and the types that the tree gives them."""

import re

from wavescope.detectors.arch.declarations import underlying_types
from wavescope.detectors.arch.tokens import is_code, next_offset
from wavescope.program import Node, Program, Site
from wavescope.syntax.brackets import closing_angle

_TEMPLATE = re.compile(r"\btemplate\s*(?=<)")
_PARAMETER_NAME = re.compile(r"(?<=[\s.])(\w+)\s*(?:=[^,]*)?(?:,|>\Z)")
_NESTED = re.compile(r"<[^<>]*>|\([^()]*\)")


def parameter_names(code: str, start: int, end: int) -> list[str]:
    """Those of every `template <...>` in a range, in order."""
    openings = (template.end() for template in _TEMPLATE.finditer(code, start, end))
    return [name for at in openings for name in _PARAMETER_NAME.findall(code[at : max(closing_angle(code, at), at)])]


def instantiated_types(name: str, at: Site, program: Program) -> set[str]:
    """The types written out for a parameter of the function around `at`. The name stands for any that are not."""
    found: set[str] = set()
    pending, seen = [(name, at.owner)], {(name, at.owner)}
    for word, owner in pending:
        own = parameter_names(owner.file.code, owner.start, owner.facts.name_start) if owner else []
        uses = list(_uses(owner, program)) if owner and word in own else []
        found.update(() if uses else [word])
        for use in uses:
            given = _arguments(use)[own.index(word) :][:1]
            found.update(() if given else [word])
            fresh = {(each, use.owner) for each in (underlying_types(given[0], use, program) if given else ())} - seen
            seen |= fresh
            pending += fresh
    return found or {name}


def _uses(function: Node, program: Program) -> list[Site]:
    callers = (caller for caller in program.graph.callers(function) if caller is not function)
    return [use for caller in callers for use in caller.find(function.name) if is_code(use)]


def _arguments(use: Site) -> list[str]:
    code = use.file.code
    opening = next_offset(code, use.end)
    if not code.startswith("<", opening) or code.startswith("<<<", opening):
        return []
    written = _NESTED.sub("", code[opening + 1 : max(closing_angle(code, opening), opening + 1) - 1])
    return [each.strip(" \\\n") for each in written.split(",") if each.strip()]
