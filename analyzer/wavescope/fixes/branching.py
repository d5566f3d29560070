"""Puts `#if` lines around code, in the layout of its file."""

import re

from wavescope.fixes.fix import Replacement, line_of
from wavescope.program import Site

_INDENT = re.compile(r"[ \t]*")
_DEEPER = re.compile(r"^([ \t]*)\S.*\{[ \t]*\n\1(\t| +)[^\s#]", re.MULTILINE)
_NEARBY = 4000  # characters


def indentation(text: str, site: Site) -> str:
    found = _INDENT.match(text, line_of(site).start)
    return found[0] if found else ""


def indentation_step(text: str, site: Site) -> str:
    found = _DEEPER.search(text, max(site.start - _NEARBY, 0), site.end + _NEARBY)
    return found[2] if found else "  "


def _own_line_indentation(text: str, site: Site) -> str:
    """Deeper than its line's, after the `if (...)` or the brace that it stands under."""
    before = site.file.code[line_of(site).start : site.start].strip()
    return indentation(text, site) + (indentation_step(text, site) if before and before[-1] not in ";}" else "")


def for_amd(site: Site, text: str, lines: list[str]) -> list[Replacement]:
    """The lines on AMD, and the code that is there on NVIDIA."""
    indent = _own_line_indentation(text, site)
    return _between(site, text, "\n".join(["#ifdef __HIP__", *(indent + line for line in lines), "#else"]))


def not_on_amd(site: Site, text: str) -> list[Replacement]:
    return _between(site, text, "#ifndef __HIP__")


def on_amd_only(opening: Site, text: str, line: str) -> Replacement:
    """The line as the first of the block that a brace opens."""
    indent = indentation(text, opening) + indentation_step(text, opening)
    end = _end_of_line(opening, text)
    rest = f"\n{indent}" if end is None else ""
    at = opening.end if end is None else end
    return Replacement(opening.file, at, at, f"\n#ifdef __HIP__\n{indent}{line}\n#endif{rest}")


def _between(site: Site, text: str, opening: str) -> list[Replacement]:
    """Other code on the first or the last line moves to a line of its own."""
    file, indent, lines = site.file, _own_line_indentation(text, site), line_of(site)
    if before := text[lines.start : site.start].rstrip():
        first = Replacement(file, lines.start + len(before), site.start, f"\n{opening}\n{indent}")
    else:
        first = Replacement(file, lines.start, lines.start, f"{opening}\n")
    if (end := _end_of_line(site, text)) is not None:
        return [first, Replacement(file, end, end, "\n#endif")]
    rest = lines.end - len(text[site.end : lines.end].lstrip())
    return [first, Replacement(file, site.end, rest, f"\n#endif\n{indentation(text, site)}")]


def _end_of_line(site: Site, text: str) -> int | None:
    """None if code follows on that line, or a comment that goes on past it."""
    end = line_of(site).end
    rest = text[site.end : end]
    is_open = rest.count("/*") > rest.count("*/") or rest.endswith("\\")
    return None if is_open or site.file.code[site.end : end].strip() else end
