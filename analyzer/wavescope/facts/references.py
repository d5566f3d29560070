"""Finds names, calls and launches in tokens, so that they survive code which does not parse."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap
from operator import attrgetter

from wavescope.facts.schema import Call, Launch, References
from wavescope.syntax.brackets import LONGEST_SCAN, arguments, closing, opening_angle
from wavescope.syntax.directives import NO_BRANCH, Branch
from wavescope.syntax.heads import NOT_NAMES
from wavescope.syntax.words import find_word, identifiers

LAUNCH_FUNCTIONS = {  # and the position of the kernel among the arguments
    "cudaLaunchKernel": 0,
    "cudaLaunchCooperativeKernel": 0,
    "cudaLaunchKernelEx": 1,
    "cudaLaunchKernelExC": 1,
    "hipLaunchKernel": 0,
    "hipLaunchKernelGGL": 0,
    "hipLaunchCooperativeKernel": 0,
}

_BODY_START = attrgetter("body_start")
_TEMPLATE_ARGUMENTS = re.compile(r"<(?<=\w<)(?!<)[^<>;|{}]*+>(?=\s*+(?:[(,>{]|::|<<<))")
_TEMPLATE_KEYWORD = re.compile(r"template (?<!\wtemplate )")
# Read backwards, each mark starts with punctuation, which is quick to find.
_MARK_BACKWARDS = re.compile(
    r"""[(){}\[\],]
        # on to its partner, if no bracket is between
        (?: (?<=\)) [^(){}\[\]]*+ \( | (?<=\]) [^(){}\[\]]*+ \[ | )
        # the callee before a `(`, with its scopes and any `.` or `->`
        (?: (?<=\() [ ]? \w++ (?:::\w++)*+ (?:\.|>-|) | )
    """,
    re.VERBOSE,
)
_NAME_BACKWARDS = re.compile(r"(?:\w+\s*##\s*)*[\w:#]+")
_ARGUMENTS_AFTER = re.compile(r">++[\s\\]*+\(")
_CAST = re.compile(r"\((?:const\s+)?void\s*\*\)|\w+_cast\s*<[^>]*>|HIP_KERNEL_NAME")


def references(code: str, start: int, end: int, branches: list[Branch]) -> list[References]:
    """The references of `code[start:end]`, by the `#if` branch that holds them. `branches` is the file's list."""
    text_by_branch: dict[int, list[str]] = {}
    for branch, part_start, part_end in _parts(start, end, branches):
        text_by_branch.setdefault(branch, []).append(code[part_start:part_end])
    texts = ((branch, " ".join(" ".join(parts).split())) for branch, parts in text_by_branch.items())
    return [References(branch, sorted(identifiers(text)), _calls(text)) for branch, text in texts]


def _parts(start: int, end: int, branches: list[Branch]) -> Iterator[tuple[int, int, int]]:
    first, last = bisect_right(branches, start, key=_BODY_START), bisect_right(branches, end, key=_BODY_START)
    if first == last:
        yield innermost_branch(branches, start), start, end
        return
    cuts = sorted({at for branch in branches[first:last] for at in (branch.body_start, branch.end) if at < end})
    for part_start, part_end in zip([start, *cuts], [*cuts, end], strict=True):
        yield innermost_branch(branches, part_start), part_start, part_end


def innermost_branch(branches: list[Branch], offset: int) -> int:
    number = bisect_right(branches, offset, key=_BODY_START) - 1 if branches else NO_BRANCH
    while number != NO_BRANCH and branches[number].end <= offset:
        number = branches[number].parent
    return number


def _calls(text: str) -> list[Call]:
    text = _TEMPLATE_KEYWORD.sub("", text) if "template " in text else text
    replaced = 1
    while replaced and "<" in text:
        text, replaced = _TEMPLATE_ARGUMENTS.subn("", text)
    found: dict[tuple[str, int], None] = {}
    open_brackets: list[tuple[str, int]] = []
    opening, arity = "", 0
    for mark in reversed(_MARK_BACKWARDS.findall(text.replace("( )", "()")[::-1])):
        if mark == ",":
            arity += 1
        elif mark in ")}]":
            if open_brackets:
                found[opening, arity] = None
                opening, arity = open_brackets.pop()
        elif mark[0] == ")":
            if mark[-1] != "(":
                inside = mark.index("(")
                found[mark[inside:], mark.count(",") + (inside > 1)] = None
        elif mark[0] != "]":
            open_brackets.append((opening, arity))
            opening, arity = mark, 1
    found |= dict.fromkeys([*open_brackets, (opening, arity)])
    return list(dict.fromkeys(filter(None, starmap(_call, found))))


@lru_cache(maxsize=8192)
def _call(opening_backwards: str, arity: int) -> Call | None:
    written = opening_backwards[:0:-1].rstrip()
    qualifier, _, name = written.lstrip(".->").rpartition("::")
    if not name or name in NOT_NAMES:
        return None
    return Call(name, qualifier, "member" if written[0] in ".-" else "free", arity)


def launches(code: str, names: set[str]) -> list[Launch]:
    found = [launch for match in re.finditer("<<<", code) if (launch := _chevron_launch(code, match.start()))]
    for function in LAUNCH_FUNCTIONS.keys() & names:
        for start in find_word(code, function):
            opening = start + len(function)
            if code[opening : opening + 1] == "(":
                spans = arguments(code, opening, opening + LONGEST_SCAN)
                if len(spans) > 2:
                    kernel = re.search(r"[\w:]+", _CAST.sub("", code[slice(*spans[LAUNCH_FUNCTIONS[function]])]))
                    found.append(Launch(kernel[0] if kernel else "", start, spans[-1][1] + 1))
    return sorted(found, key=lambda launch: launch.start)


def _chevron_launch(code: str, chevron: int) -> Launch | None:
    following = code.find("<<<", chevron + 3, chevron + LONGEST_SCAN)
    close = code.find(">>>", chevron, following if following >= 0 else chevron + LONGEST_SCAN)
    name_end = _skip_space_backwards(code, chevron)
    if code[name_end - 1 : name_end] == ">" and (opening := opening_angle(code, name_end - 1)) >= 0:
        name_end = _skip_space_backwards(code, opening)
    before = code[max(name_end - 200, 0) : name_end].rstrip(")")
    name = backwards[0][::-1] if (backwards := _NAME_BACKWARDS.match(before[::-1])) else ""
    if close < 0 or name.endswith("operator"):
        return None
    opening = match.end() - 1 if (match := _ARGUMENTS_AFTER.match(code, close)) else code.find("(", close, close + 200)
    end = max(closing(code, opening, opening + LONGEST_SCAN) if opening >= 0 else 0, close + 3)
    start = max(name_end - 200, 0) + len(before) - len(name) if name else chevron
    return Launch("".join(name.split()), start, end)


def _skip_space_backwards(code: str, end: int) -> int:
    while end and code[end - 1] in " \t\n\\":
        end -= 1
    return end
