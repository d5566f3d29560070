"""Same-length rewrites of valid code that the grammars reject."""

import re

from wavescope.syntax.brackets import closing

_TYPENAME = re.compile(r"typename(?= +\w+(?:<[^;()]*?>)?::)")
_FORMAT_MACRO = re.compile(r'"\s*+((?:PRI[a-zX]\w+|[A-Z][A-Z0-9_]++))(?=\s*["),])')
_TYPE_AS_ARGUMENT = re.compile(
    r"\((?:(?<=[A-Z_]{3}\()|(?<=bit_cast\())([^();{}]*\b(?:float|double|int|bool|char|u?int\d+_t|size_t)\b[^();{}]*)"
)
_TYPE_WORD = re.compile(r"(?:^|(?<=,))\s*(?:unsigned )?(?:float|double|int|bool|char|u?int\d+_t|size_t)\s*(?=,|$)")
_MACRO_STATEMENT = re.compile(
    r"\n[ \t]*+(?:else |case \w+: |if \(.*\) )?(_*[A-Z][A-Z0-9_]{2,}+[a-z]*+)(\(|(?=[ \t]*\n))"
)
_NEXT_STATEMENT = re.compile(r"[ \t]*\n\s*+[\w}]")
_UNSIGNED_CALL = re.compile(r"(?<=\()unsigned(?=\(\w)")  # the grammar takes `(unsigned(x) + 1)` for a cast
_BRACE_DEFAULT = re.compile(r"= ?\{[^{};]*\}(?=\s*[,)])")


def smooth(code: str) -> str:
    if "typename" in code:
        code = _TYPENAME.sub(" " * len("typename"), code)
    if '"' in code:
        code = _FORMAT_MACRO.sub(lambda match: match[0].replace(match[1], " " * len(match[1])), code)
    if "(" not in code and "\n" not in code:  # as most constants and aliases are
        return code
    code = _UNSIGNED_CALL.sub("uint32_t", code)
    code = _TYPE_AS_ARGUMENT.sub(lambda match: f"({_TYPE_WORD.sub(_as_name, match[1])}", code)
    head_end = closing(code, code.find("(")) if "(" in code and "{" not in code[: code.find("(")] else 0
    head = _BRACE_DEFAULT.sub(lambda default: "=0".ljust(len(default[0])), code[: max(head_end, 0)])
    return _end_macro_statements(head.replace("friend ", "       ") + code[len(head) :])


def _as_name(match: re.Match[str]) -> str:
    return match[0].replace("unsigned ", "unsigned_").upper()


def _end_macro_statements(code: str) -> str:
    """Add the `;` to a macro use that brings its own, and drop one that is a bare name."""
    pieces, copied = [], 0
    for use in _MACRO_STATEMENT.finditer(code):
        end = closing(code, use.start(2), use.start(2) + 2000) if use[2] else use.end()
        before = code[max(use.start() - 200, 0) : use.start()].rstrip()
        if use.start() < copied or end < 0 or before[-1:] not in ";{}):e" or not _NEXT_STATEMENT.match(code, end):
            continue
        pieces += [code[copied:end], ";"] if use[2] else [code[copied : use.start(1)], " " * (len(use[1]) + 1)]
        copied = end + 1
    return "".join(pieces) + code[copied:]
