"""Reads the part of a declaration that comes before its `{` or `;`."""

import re

from msgspec import Struct

from wavescope.syntax.brackets import arguments, closing, closing_angle

_TOKEN = re.compile(r"\s*+(operator\b\s*(?:\(\s*\)|[^(]{1,40})|~?[^\W\d]\w*|\d[\w.']*|::|->|\.\.\.|[^\s\w])")
_TAKES_ARGUMENTS = frozenset(
    {
        *("__attribute__", "__declspec", "alignas", "__align__", "__launch_bounds__", "__cluster_dims__"),
        *("__maxnreg__", "_Pragma", "__pragma", "decltype", "noexcept", "throw", "requires", "explicit"),
    }
)
_PLAIN_PARAMETERS = re.compile(r"\(([^()<\[\]{}=.]*+)\)")
_TYPE_KEYWORDS = frozenset({"struct", "class", "union", "enum"})
NOT_NAMES = frozenset(
    {
        *("void", "int", "unsigned", "char", "short", "long", "float", "double", "bool", "auto", "const", "volatile"),
        *("if", "for", "while", "switch", "return", "sizeof", "static_assert", "catch", "else", "do", "asm"),
        *("static_cast", "reinterpret_cast", "const_cast", "dynamic_cast", "constexpr", "typename", "template"),
        *_TAKES_ARGUMENTS,
    }
)


class Head(Struct):
    words: list[str] = []  # outside brackets and before any `=`
    is_template: bool = False
    type_keyword: str = ""  # struct, class, union or enum, where the head introduces a type
    type_name: str = ""
    callee: str = ""  # the name before the parameter list, if there is one
    callee_start: int = 0
    qualifier: str = ""
    parameters_start: int = 0
    has_initializer_list: bool = False  # a constructor's
    assigned: list[str] = []  # names followed by `=`


def read_head(code: str, start: int, end: int) -> Head:
    head = Head()
    position, previous, word_start = start, "", start
    path: list[str] = []  # the `a::b::c` that ends at the last word
    in_value = settled = False
    while token := _TOKEN.match(code, position, end):
        text, position = token[1], token.end()
        if text in ("(", "[", "{"):
            names_function = text == "(" and path and previous == path[-1] and previous not in NOT_NAMES
            if names_function and not in_value and not settled and _better_callee(head, previous):
                head.callee, head.callee_start, head.parameters_start = previous, word_start, token.start(1)
                head.qualifier, head.type_keyword = "::".join(path[:-1]), ""
            close = closing(code, token.start(1), end)
            position = close if close > 0 else end
            if text != "(" and not head.callee:
                continue
        elif text == "<" and previous and (previous[-1].isalnum() or previous[-1] == "_"):
            if (close := closing_angle(code, token.start(1))) > 0:
                head.is_template |= previous == "template"
                position = close
                continue
        elif in_value:
            in_value = text != ","
        elif text == "=":
            in_value = True
            head.assigned += [] if head.callee else path[-1:]
        elif text == ":":
            head.has_initializer_list = bool(head.callee)
            settled = bool(head.callee or head.type_keyword)
        elif text in ("->", "requires"):
            settled = settled or bool(head.callee)
        elif text[-1].isalnum() or text[-1] == "_" or text.startswith("operator"):
            text = _compact_operator(text) if text.startswith("operator") else text
            path, word_start = [*path, text] if previous == "::" else [text], token.start(1)
            if not settled:
                _note_word(head, text)
        previous = text
    return head


def _better_callee(head: Head, name: str) -> bool:
    """An upper-case name after a parameter list, or right after `struct`, is an attribute macro."""
    return not (name.isupper() and ((head.callee and not head.callee.isupper()) or head.type_name == name))


def _compact_operator(text: str) -> str:
    return " ".join(text.split()) if re.match(r"operator\s*\w", text) else "".join(text.split())


def _note_word(head: Head, word: str) -> None:
    head.words.append(word)
    if word in _TYPE_KEYWORDS:
        if head.type_keyword != "enum":
            head.type_keyword, head.type_name, head.callee = word, "", ""
    elif head.type_keyword and word != "final" and word not in _TAKES_ARGUMENTS:
        head.type_name = word


def arity_range(code: str, parameters_start: int) -> tuple[int, int]:
    """The fewest and the most arguments that a parameter list takes."""
    if plain := _PLAIN_PARAMETERS.match(code, parameters_start):
        count = 0 if plain[1].strip() in ("", "void") else plain[1].count(",") + 1
        return count, count
    parameters = [code[start:end] for start, end in arguments(code, parameters_start)]
    merged: list[str] = []
    for parameter in parameters:
        if merged and merged[-1].count("<") > merged[-1].count(">") and "=" not in merged[-1]:
            merged[-1] += parameter
        elif parameter.strip() != "void":
            merged.append(parameter)
    fewest = sum("=" not in parameter and "..." not in parameter for parameter in merged)
    return fewest, 255 if any("..." in parameter for parameter in merged) else len(merged)
