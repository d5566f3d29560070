"""Bracket matching on masked code."""

import re
from itertools import accumulate

from wavescope import limits

_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_DEPTH_CHANGES = bytes.maketrans(b"({[)}]", b"\x01\x01\x01\xff\xff\xff")  # as signed bytes
_NOT_BRACKETS = bytes(code for code in range(256) if code not in b"({[)}]")
_ARGUMENT_MARK = re.compile(r"[(){}\[\],]|(?<=\w)<(?=[^<=])")
_ANGLE_MARK = re.compile(r"->|[<>(;]|\{(?!\})")
LONGEST_SCAN = limits.MAX_FUNCTION_BYTES  # a function that holds a longer bracket is reported as too large


def closing(code: str, opening: int, limit: int | None = None) -> int:
    """The offset just past the bracket that closes the one at `opening`, or -1."""
    opener, depth, position = code[opening], 0, opening
    closer = _CLOSERS[opener]
    while after := code.find(closer, position, limit) + 1:
        depth += code.count(opener, position, after) - 1
        if not depth:
            return after
        position = after
    return -1


def closing_angle(code: str, opening: int) -> int:
    """The offset just past the `>` that closes template arguments at `opening`, or -1 if they are none."""
    depth, position, limit = 0, opening, opening + LONGEST_SCAN
    while mark := _ANGLE_MARK.search(code, position, limit):
        position = mark.end()
        if mark[0] == "(":
            position = closing(code, mark.start(), limit)
            if position < 0:
                break
        elif mark[0] in ";{":
            break
        elif mark[0] != "->":
            depth += 1 if mark[0] == "<" else -1
            if not depth:
                return position
            if depth > limits.MAX_BRACKET_DEPTH:
                break
    return -1


def opening_angle(code: str, close: int) -> int:
    """The offset of the `<` that matches the `>` at `close`, or -1."""
    angles = parentheses = 0
    for position in range(close, max(close - LONGEST_SCAN, 0) - 1, -1):
        character = code[position]
        if character in "()":
            parentheses += 1 if character == ")" else -1
        elif character in "<>" and not parentheses:
            angles += 1 if character == ">" else -1
            if not angles:
                return position
        if character == ";" or max(angles, abs(parentheses)) > limits.MAX_BRACKET_DEPTH:
            break
    return -1


def arguments(code: str, opening: int, limit: int | None = None) -> list[tuple[int, int]]:
    """The spans of the comma-separated arguments in the bracket at `opening`."""
    spans: list[tuple[int, int]] = []
    depth, start, position = 0, opening + 1, opening
    end = len(code) if limit is None else limit
    while mark := _ARGUMENT_MARK.search(code, position, end):
        character, position = mark[0], mark.end()
        if character == "<":
            if depth == 1 and (close := closing_angle(code, mark.start())) > 0 and _ends_template(code, close):
                position = close
        elif character == ",":
            if depth == 1:
                spans.append((start, mark.start()))
                start = position
        else:
            depth += 1 if character in "({[" else -1
            if not depth:
                if spans or code[start : mark.start()].strip():
                    spans.append((start, mark.start()))
                break
            if depth > limits.MAX_BRACKET_DEPTH:
                break
    return spans


def _ends_template(code: str, close: int) -> bool:
    return code[close : close + 40].lstrip()[:1] in ("(", "{", ":", ",", ")", "&", "*")


def is_balanced(code: str) -> bool:
    return code.count("{") == code.count("}") and code.count("(") == code.count(")")


def nests_deeper(code: str, depth: int) -> bool:
    changes = code.encode(errors="ignore").translate(_DEPTH_CHANGES, _NOT_BRACKETS)
    return len(changes) > depth and max(accumulate(memoryview(changes).cast("b"))) > depth
