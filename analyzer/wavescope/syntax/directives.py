"""Reads preprocessor directives out of masked code. Every `#if` branch is kept and tagged with its range."""

import re
from collections.abc import Iterator

from msgspec import Struct

from wavescope.syntax.brackets import is_balanced
from wavescope.syntax.masking import blank

NO_BRANCH = -1

_DIRECTIVE = re.compile(r"#[ \t]*+(\w*)((?:[^\n\\]++|\\[ \t]*+\n|\\)*+)")
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_DEFINITION = re.compile(r"(?:\s|\\\n)*(\w+)(?:\(([^)]*)\))?")
_INCLUDED = re.compile(r'\s*(?:"([^"\n]+)"|<([^>\n]+)>)')
_OPENERS = {"if": "{}", "ifdef": "defined({})", "ifndef": "!defined({})"}
_FOLLOWERS = {"elif": "{}", "elifdef": "defined({})", "elifndef": "!defined({})", "else": ""}


class Branch(Struct, array_like=True):
    """One arm of an `#if`. Branches are numbered in file order."""

    condition: str  # `#ifdef X` is stored as `defined(X)`; empty for `#else`
    start: int  # of the directive
    body_start: int
    end: int
    parent: int
    group: int  # the number of the group's first branch


class Macro(Struct, array_like=True):
    name: str
    parameters: list[str] | None  # None for an object-like macro
    start: int
    body_start: int
    end: int
    branch: int


class Undefine(Struct, array_like=True):
    name: str
    start: int
    branch: int


class Include(Struct, array_like=True):
    header: str
    angled: bool
    start: int
    end: int
    branch: int


class Directives(Struct):
    branches: list[Branch] = []
    macros: list[Macro] = []
    undefines: list[Undefine] = []
    includes: list[Include] = []
    spans: list[tuple[int, int]] = []
    problems: list[str] = []


def join_lines(text: str) -> str:
    """Blank the backslashes that continue a line."""
    return _CONTINUATION.sub(lambda match: blank(match[0]), text) if "\\" in text else text


def read_directives(code: str, text: str) -> Directives:
    found = Directives()
    open_branches: list[int] = []
    for match in _directives(code):
        keyword, rest = match.groups()
        start, rest_start, end = match.start(), match.start(2), match.end()
        branch = open_branches[-1] if open_branches else NO_BRANCH
        found.spans.append((start, end))
        if keyword == "define" and (definition := _DEFINITION.match(rest)):
            parameters = None if definition[2] is None else re.findall(r"\w*\s*\.\.\.|\w+", definition[2])
            found.macros.append(Macro(definition[1], parameters, start, rest_start + definition.end(), end, branch))
        elif keyword == "undef":
            found.undefines.append(Undefine(rest.strip(), start, branch))
        elif keyword == "include" and (included := _INCLUDED.match(text, rest_start, end)):
            found.includes.append(Include(included[1] or included[2], not included[1], start, end, branch))
        elif keyword == "include":
            found.includes += _computed_includes(
                rest.strip(), found.macros, text, Include("", False, start, end, branch)
            )
        elif keyword in _OPENERS:
            number = len(found.branches)
            found.branches.append(Branch(_condition(_OPENERS[keyword], rest), start, end, len(code), branch, number))
            open_branches.append(number)
        elif keyword in _FOLLOWERS or keyword == "endif":
            if not open_branches:
                found.problems.append(f"#{keyword} without #if")
                continue
            closed = found.branches[open_branches.pop()]
            closed.end = start
            if keyword != "endif":
                open_branches.append(len(found.branches))
                condition = _condition(_FOLLOWERS[keyword], rest)
                found.branches.append(Branch(condition, start, end, len(code), closed.parent, closed.group))
    if open_branches:
        found.problems.append("#if without #endif")
    return found


def _computed_includes(name: str, macros: list[Macro], text: str, place: Include) -> list[Include]:
    """`#include NAME` names the header that this file last gave the macro; failing that, `(NAME)`, which is none."""
    macro = next((each for each in reversed(macros) if each.name == name), None)
    included = _INCLUDED.match(text, macro.body_start, macro.end) if macro else None
    header = (included[1] or included[2]) if included else f"({name})"
    return [Include(header, bool(included and included[2]), place.start, place.end, place.branch)] if name else []


def _directives(code: str) -> Iterator[re.Match[str]]:
    start = code.find("#")
    while start >= 0:
        starts_line = not code[code.rfind("\n", 0, start) + 1 : start].strip(" \t\f")
        if starts_line and (match := _DIRECTIVE.match(code, start)):
            yield match
            start = code.find("#", match.end())
        else:
            line_end = code.find("\n", start)
            start = code.find("#", line_end) if line_end >= 0 else -1


def _condition(form: str, rest: str) -> str:
    return form.format(" ".join(join_lines(rest).split()))


def blank_spans(code: str, spans: list[tuple[int, int]]) -> str:
    """Blank the spans, which are sorted and may overlap."""
    pieces, position = [], 0
    for start, end in spans:
        if end > position:
            start = max(start, position)
            pieces += [code[position:start], blank(code[start:end])]
            position = end
    return "".join(pieces) + code[position:]


def without_directives(code: str, directives: Directives) -> str:
    """The code with all branches side by side, except where only one arm of an `#if` can stand."""
    code = join_lines(blank_spans(code, directives.spans))
    groups: dict[int, list[Branch]] = {}
    for branch in directives.branches:
        groups.setdefault(branch.group, []).append(branch)
    dropped: list[tuple[int, int]] = []
    for group in reversed(groups.values()):
        inner = sorted(span for span in dropped[-50:] if span[0] < group[-1].end)
        arms = [_arm(code, branch, inner) for branch in group]
        if len(arms) > 1 and all(arm.endswith("}") and is_balanced(arm[:-1]) for arm in arms):
            # Each arm closes the namespace around it, and the last one's brace serves for all.
            closers = (code.rindex("}", branch.body_start, branch.end) for branch in group[:-1])
            dropped += [(closer, closer + 1) for closer in closers]
        elif not all(is_balanced(arm) and (len(arms) == 1 or _stands_alone(arm)) for arm in arms):
            kept = next((branch for branch in group if branch.condition != "0"), None)
            dropped += [(branch.body_start, branch.end) for branch in group if branch is not kept]
    return blank_spans(code, sorted(dropped))


def _arm(code: str, branch: Branch, dropped: list[tuple[int, int]]) -> str:
    base = branch.body_start
    inside = [(start - base, end - base) for start, end in dropped if base <= start < branch.end]
    return blank_spans(code[base : branch.end], inside).strip()


def _stands_alone(arm: str) -> bool:
    """False for a piece of a statement, such as one of two alternative function heads."""
    return not arm or arm[-1] in ",:" or ";" in arm or "}" in arm
