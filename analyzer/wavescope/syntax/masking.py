"""The same-length pre-pass: blanks what is not code, so that every offset still points into the source."""

import re

from msgspec import Struct

# In GBK and Shift JIS a character may end in the byte of a backslash, so one after non-ASCII continues no comment.
_LITERAL_OR_COMMENT = re.compile(
    r"""//[^\n]*+(?:(?<=[\0-\x7f]\\)\n[^\n]*+)*+
      | /\*.*?(?:\*/|\Z)
      | "(?<=R")([^()\\\s"]{0,16})\(.*?(?:\)\1"|\Z)
      | "(?:[^"\\\n]++|\\.)*+"?
      | '(?<![0-9A-Fa-f]')(?:[^'\\\n]|\\.){1,10}'
    """,
    re.VERBOSE | re.DOTALL,
)
_TABLE = re.compile(r"""=\s*+(\{[-+0-9a-fA-FxXuUlLpP.,"\s{}]{2000,}+)""")
_SPACED_LAUNCH = re.compile(r"<(?:< +| +< *)<((?:(?!< *< *<)[^;{}])+?)>\s*>\s*>(?=\s*\()")
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)


class Masked(Struct):
    code: str = ""
    strings: dict[int, str] = {}  # string literals, quotes included, by offset
    characters: dict[int, str] = {}  # character literals, likewise
    comments: dict[int, str] = {}  # only those addressed to wavescope
    problems: list[str] = []


def blank(text: str) -> str:
    """Spaces in place of everything but line ends."""
    if "\n" not in text:
        return " " * len(text)
    return "\n".join([" " * len(line) for line in text.split("\n")])


def mask(text: str) -> Masked:
    """Blank comments, the insides of literals, huge tables and merge-conflict markers."""
    masked = Masked()

    def replace(match: re.Match[str]) -> str:
        found = match[0]
        if found[0] == "/":
            if "wavescope:" in found:
                masked.comments[match.start()] = found
            if "\n" not in found:
                return " " * len(found)
            if found[1] == "*" and not found.endswith("*/"):
                masked.problems.append("a comment is never closed")
            return _blank_continued(found) if _in_directive(text, match.start()) else blank(found)
        if found[0] == "'":
            masked.characters[match.start()] = found
            return "'" + "x" * (len(found) - 2) + "'"
        if len(found) < 2 or found[-1] != '"':
            return blank(found)
        masked.strings[match.start()] = found
        return '""' + _blank_continued(found)[2:] if "\n" in found[2:] else '"' + blank(found[1:-1]) + '"'

    code = _TABLE.sub(_blank_table, _LITERAL_OR_COMMENT.sub(replace, text))
    if "<<<<<<<" in code:
        masked.problems.append("it holds merge-conflict markers")
        code = _CONFLICT_MARKER.sub(lambda marker: blank(marker[0]), code)
    if "<< <" in code or "< <" in code:
        code = _SPACED_LAUNCH.sub(_close_up_launch, code)
    masked.code = code
    return masked


def without_comments(text: str) -> str:
    return _LITERAL_OR_COMMENT.sub(lambda match: " " if match[0][0] == "/" else match[0], text)


def _in_directive(text: str, offset: int) -> bool:
    line_start = text.rfind("\n", 0, offset) + 1
    return text.endswith("\\\n", 0, line_start) or text[line_start:offset].lstrip().startswith("#")


def _blank_continued(text: str) -> str:
    """Blank `text` without ending the directive that it may be part of."""
    return blank(text).replace(" \n", "\\\n")


def _blank_table(match: re.Match[str]) -> str:
    table = match[1]
    close = table.rfind("}")
    if close < 0 or table.count("{") != table.count("}"):
        return match[0]
    return match[0][: match.start(1) - match.start() + 1] + blank(table[1:close]) + table[close:]


def _close_up_launch(match: re.Match[str]) -> str:
    """Some editors write a launch as `<< <grid, block>> >`."""
    opening, closing = match.start(1) - match.start(), match.end() - match.end(1)
    return "<<<".ljust(opening) + match[1] + blank(match[0][-closing:]).replace(" ", ">", 3)
