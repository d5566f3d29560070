"""Tests on tokens that spare parsing a function. Each lets through all that the IR could show to be a fault."""

import re
from collections.abc import Collection

from wavescope.knowledge.builtins import builtins
from wavescope.program import Program, Site

_ALIGNMENT = r"(?:__align__|alignas|__attribute__)\s*\([^;]*?\)+"
_QUALIFIERS = rf"(?:(?:static|const|constexpr|volatile|__shared__|{_ALIGNMENT})\s+)*"
_FIRST_TYPE = re.compile(rf"{_QUALIFIERS}(\w*)")
# What stands before a list whose type is written there: `T x[2] =`, or a `T` that is no variable's name.
_DECLARATION = re.compile(rf"{_QUALIFIERS}(\w+)\s+(?:const\s+)?\w+\s*(\[.*\])?\s*=?", re.DOTALL)
_CONSTRUCTION = re.compile(r"(?:[(,=?]|\breturn)\s*(\w+)()\Z")
_ASSIGNMENT = re.compile(r"(?:\S+|.*[)\]]\s*[\w.]*)\s*=", re.DOTALL)
_POINTERS = re.compile(r"[\w\s:]+\*[\w\s*]+\[.*\]\s*=?")
_RANGE = re.compile(r"for\s*\([^?]*:")
_NO_NAME = re.compile(r"(?:\W|\d\w*|(?<=\.)[fF])*+")
_CALLED = re.compile(r"(?<![\w.])(\w+)\s*(?:<[^()]*>\s*)?\(")
_FIRST_ARGUMENT = re.compile(r"\s*\(\s*&?\s*(\w+)\s*(?:\[[^][]*\]\s*)*[,+)]")


def declared_type(declaration: str) -> str:
    """The built-in type that a declaration starts with, or empty."""
    first = _FIRST_TYPE.match(declaration)
    return builtins().type_named(first[1]) if first else ""


def may_be_refused(braces: Site, program: Program) -> bool:
    """Whether a list may initialize a type of the tree's or of the toolkit's in a way that clang refuses."""
    file, items = braces.file, braces.code
    before = file.code[file.statement_start(braces.start) : braces.start].rstrip(" \\\n")
    if before.endswith((")", "&]", "=]", "else", "do")) or _RANGE.fullmatch(before):  # a block, or a loop's items
        return False
    if not items.strip("{ }\n"):  # which only an assignment to a `half2` does not take
        is_assigned = _ASSIGNMENT.fullmatch(before) and declared_type(before) not in builtins().numbers
        return bool(is_assigned) and any("half2" in name for name in (braces.owner or file).names)
    if _POINTERS.fullmatch(before) or (declared_type(before) in builtins().numbers and _NO_NAME.fullmatch(items)):
        return False
    if typed := _DECLARATION.fullmatch(before) or _CONSTRUCTION.search(before):
        return _may_refuse(typed[1], bool(typed[2]), braces, program)
    if "(" not in before or not before.endswith(("(", ",")) or "<<<" in before:
        return True
    return any(name in program.symbols.functions for name in _CALLED.findall(before))


def _may_refuse(type_name: str, is_array: bool, braces: Site, program: Program) -> bool:
    owner, items = braces.owner, braces.code
    is_local = owner is not None and not owner.names.isdisjoint(("using", "typedef", "struct", "class"))
    is_own = type_name in program.symbols.type_names or type_name in program.preprocessor.macro_names
    if is_own or (owner and owner.kind == "macro") or type_name in ("else", "return"):
        return True
    if not (builtin := builtins().type_named(type_name)):
        return is_local
    if builtin in builtins().numbers:
        cast = rf"(?:\({type_name}\)|static_cast<{type_name}>)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
        return not re.fullmatch(rf"\{{\s*(?:(?:{cast}|\d+)\s*[,}}]\s*)+", items)
    length = builtins().vector(builtin)[1] if builtin not in builtins().other_vectors else 0
    is_whole = length > 1 and items.count(",") == length - 1 and not re.search(r"[(<]|[{,]\s*[.}]", items)
    return is_array or not is_whole


def first_argument_is_number(call: Site, but: Collection[str]) -> bool:
    """Whether it is a variable, or an element of one, that its function declares as a number of another type."""
    owner, code = call.owner, call.file.code
    if owner is None or owner.kind == "macro" or not (argument := _FIRST_ARGUMENT.match(code, call.end)):
        return False
    types = set()
    for use in owner.find(argument[1]):
        before = code[max(use.start - 60, owner.start) : use.start]
        words = re.sub(r"\b(?:const|volatile|__restrict__)\b|[*&]", " ", before).split()
        if words and re.search(r"[\w>]\Z", words[-1]) and words[-1] not in ("return", "else"):
            types.add(builtins().type_named(re.split(r"[(,;{]", words[-1])[-1]))
    # The last word of `unsigned long` names another type than all of it.
    return bool(types) and all(each in builtins().numbers and not any(each in name for name in but) for each in types)
