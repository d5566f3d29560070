"""The small expression form that functions are lowered to. Types are expressions too."""

from collections.abc import Sequence
from itertools import repeat
from typing import Literal

from msgspec import Struct

Kind = (
    Literal["literal", "name", "pointer", "field", "index", "call", "launch", "binary", "unary", "assign", "choice"]
    | Literal["cast", "sizeof", "list", "lambda", "asm", "other"]
    | Literal["block", "variable", "alias", "enum", "if", "loop", "maybe", "return", "leave"]
)


class Expr(Struct, eq=False, gc=False):
    """An expression or a statement, with its range in the expanded text.

    name:   `text`, `parts` its template arguments, `of` what stands before `::`
    field:  `of`.`text`<parts>        call: `of`(parts)         index: `of`[parts[0]]
    cast:   (`of`) parts[0]           launch: `of`<<<parts[0].parts>>>(parts[1].parts)
    if, choice: `of` is the condition loop: parts are start, condition, step and body
    """

    kind: Kind
    start: int
    end: int
    text: str = ""
    parts: Sequence["Expr"] = ()
    of: "Expr | None" = None


class Variable(Expr):
    """`text` is its name, `of` its type and `parts` its array dimensions."""

    value: Expr | None = None
    specifiers: frozenset[str] = frozenset()
    is_reference: bool = False


class Loop(Expr):
    assigned: frozenset[str] = frozenset()
    updates: Sequence[Expr] = ()  # the assignments to the variables that its condition tests
    accumulates: bool = False  # running an iteration twice changes the result


class Routine(Expr):
    """A function, a lambda or the head of a class; `of` is the return type, and `parts` the body."""

    parameters: list[Variable] = []
    template_parameters: list[Variable] = []
    specialization: Sequence[Expr] = ()
    bases: Sequence[Expr] = ()
    writes_through_reference: bool = False  # or may: it has a reference parameter that is not const


NOTHING = Expr("other", 0, 0)


def mentions(expr: Expr, name: str) -> bool:
    if expr.kind == "name":
        return expr.text == name
    return any(map(mentions, expr.parts, repeat(name)))
