"""Makes C++ of a source template. Every offset still points into the template."""

import re

from wavescope.syntax.brackets import is_balanced
from wavescope.syntax.directives import blank_spans
from wavescope.syntax.masking import blank

_JINJA_STATEMENT = re.compile(r"\{%[-+]?\s*+(\w*+)(?:[^%{]++|%(?!\})|\{(?!%))*+%\}")
_SILENT = re.compile(r"\{#(?:[^#{]++|#(?!\})|\{(?!#))*+#\}|^[ \t]*(?:#[ \t]*cmakedefine|%[ \t]*[a-z]).*", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{(?!\{)[^{};]*+\}\}|@\w++@|\$\{[^{}\n]*+\}|\$\w++")
_NOT_A_WORD = re.compile(r"\W")


def without_markup(text: str) -> tuple[str, int]:
    """The text with a name in place of each placeholder, and how many pieces of markup it had."""
    text, silent = _SILENT.subn(lambda match: blank(match[0]), text)
    statements = list(_JINJA_STATEMENT.finditer(text))
    text = blank_spans(text, [each.span() for each in statements])
    text, placeholders = _PLACEHOLDER.subn(_stand_in, text)
    return blank_spans(text, sorted(_dropped_arms(text, statements))), silent + len(statements) + placeholders


def _stand_in(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    before, after = text[max(start - 200, 0) : start].rstrip(" \t"), text[end : end + 200].lstrip(" \t")
    if before[-1:] in ("", "\n") and after[:1] in ("", "\n") and before.rstrip()[-1:] not in ("=", "(", ",", "<"):
        return blank(match[0])  # whole statements or declarations
    first, line_end, rest = match[0].partition("\n")
    return "T" + _NOT_A_WORD.sub("_", first[1:]) + blank(line_end + rest)


def _dropped_arms(text: str, statements: list[re.Match[str]]) -> list[tuple[int, int]]:
    """The arms of an `{% if %}` stand side by side, unless each opens or closes a bracket."""
    dropped = []
    open_groups: list[list[int]] = []
    for statement in statements:
        if statement[1] in ("if", "for"):
            open_groups.append([statement.end()])
        elif statement[1] in ("elif", "else", "endif", "endfor") and open_groups:
            open_groups[-1].append(statement.end())
            if statement[1].startswith("end"):
                cuts = open_groups.pop()
                if len(cuts) > 2 and not is_balanced(text[cuts[0] : cuts[1]]):
                    dropped.append((cuts[1], cuts[-1]))
    return dropped
