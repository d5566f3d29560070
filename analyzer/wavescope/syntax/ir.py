"""Typed nodes for C++ functions and declarations. Types are expressions too, since only a name's meaning tells."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from wavescope.syntax.text import Span, Text, line_starts


class Source:
    """Expanded text, with its lines stripped: half of it is indentation and blanked comments, which slow the parser."""

    def __init__(self, text: Text, before: str = "", after: str = "") -> None:
        self._text = text
        self._shift = len(before)
        self.string = before + "\n".join(map(str.strip, text.string.split("\n"))) + after

    def locate(self, start: int, end: int) -> tuple[Span, ...]:
        """Where a range of `string` was written, and then the macro uses that lead there, innermost first."""
        if not self._text.string:
            return ()
        first = self._unstripped(start)
        span, uses = self._text.locate(first, self._unstripped(end - 1) + 1 if end > start else first)
        return span, *uses[::-1]

    def _unstripped(self, offset: int) -> int:
        stripped_starts, starts = self._line_starts
        offset = max(offset - self._shift, 0)
        number = min(bisect_right(stripped_starts, offset) - 1, len(starts) - 2)
        line = self._text.string[starts[number] : starts[number + 1] - 1]
        return min(starts[number + 1] - 1 - len(line.lstrip()) + offset - stripped_starts[number], starts[-1] - 2)

    @cached_property
    def _line_starts(self) -> tuple[Sequence[int], Sequence[int]]:
        return line_starts(self.string[self._shift :]), line_starts(self._text.string)


class Syntax(Struct, eq=False, gc=False):
    """A node knows its place, so it also stands for that place in findings."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.string[self.start : self.end]

    def spans(self) -> tuple[Span, ...]:
        return self.source.locate(self.start, self.end)


class Group(Syntax):
    """Parts that run in order and open no scope: a comma expression, or the declarators of one declaration."""

    parts: Sequence[Syntax] = ()


class Unparsed(Group):
    """What the grammar did not understand, with the parts that it did."""


NOTHING = Group(Source(Text()), 0, 0)


class Literal(Syntax):
    """A number, a character, `true`, `false` or `nullptr`."""


class String(Syntax):
    pass


class Name(Syntax):
    name: str
    arguments: Sequence[Syntax] | None = None  # of a template
    qualifier: Syntax | None = None


class PointerType(Syntax):
    element: Syntax


class ArrayType(Syntax):
    element: Syntax
    length: Syntax | None


class TypeOf(Syntax):
    operand: Syntax


class SizeOf(Syntax):
    operand: Syntax


class Member(Syntax):
    object: Syntax
    name: str
    arguments: Sequence[Syntax] | None = None  # of a template
    arrow: bool = False


class Index(Syntax):
    base: Syntax
    index: Syntax


class Call(Syntax):
    """Or a construction, if the callee is a type."""

    callee: Syntax
    arguments: Sequence[Syntax]
    braced: bool = False


class Launch(Syntax):
    kernel: Syntax
    configuration: Sequence[Syntax]
    arguments: Sequence[Syntax]


class Unary(Syntax):
    operator: str
    operand: Syntax


class Binary(Syntax):
    operator: str
    left: Syntax
    right: Syntax


class Logical(Binary):
    """`&&` or `||`."""


class Assignment(Binary):
    """`operator` is `+` for `+=` and `++`, and empty for `=`."""

    gives_old_value: bool = False


class Conditional(Syntax):
    condition: Syntax
    then: Syntax
    otherwise: Syntax


class Cast(Syntax):
    type: Syntax
    operand: Syntax
    to_reference: bool = False


class New(Syntax):
    construction: Call
    is_array: bool


class Braces(Syntax):
    """An initializer list, or the arguments of a constructor in a declaration."""

    items: Sequence[Syntax]
    designators: Sequence[str] = ()


class Expansion(Syntax):
    """`pattern...`, or a fold if it has an operator."""

    pattern: Syntax
    operator: str = ""
    initial: Syntax | None = None


class Asm(Syntax):
    template: str
    outputs: Sequence[Syntax]
    inputs: Sequence[Syntax]


class Block(Syntax):
    body: Sequence[Syntax]


class Variable(Syntax):
    """Also a parameter, a field or an enumerator. A template's type parameter has no `type`."""

    name: str
    type: Syntax | None
    value: Syntax | None = None
    specifiers: frozenset[str] = frozenset()
    is_reference: bool = False
    is_pack: bool = False
    bindings: Sequence[str] = ()  # of `auto [a, b]`
    template: Sequence["Variable"] = ()


class Alias(Syntax):
    name: str
    type: Syntax
    template: Sequence[Variable] = ()


class Enum(Syntax):
    name: str
    members: Sequence[Variable]


class Class(Syntax):
    name: str
    members: Sequence[Syntax]
    bases: Sequence[Syntax] = ()
    is_union: bool = False
    specialization: Sequence[Syntax] | None = None
    template: Sequence[Variable] = ()


class Function(Syntax):
    """A definition, a prototype or a lambda."""

    name: str
    parameters: Sequence[Variable]
    result: Syntax | None = None
    body: Block | None = None
    returns_reference: bool = False
    is_constexpr: bool = False
    initializers: Sequence[Call] = ()  # a constructor's
    captures: Sequence[Variable] = ()  # a lambda's, where they have an initializer
    specialization: Sequence[Syntax] | None = None
    template: Sequence[Variable] = ()


class If(Conditional):
    is_constexpr: bool = False


class Loop(Syntax):
    """Its range is that of its head."""

    init: Syntax
    condition: Syntax | None
    step: Syntax
    body: Syntax
    tests_first: bool = True


class RangeLoop(Syntax):
    variable: Variable
    items: Syntax
    body: Syntax


class Case(Syntax):
    label: Syntax | None
    body: Sequence[Syntax]


class Switch(Syntax):
    subject: Syntax
    cases: Sequence[Case]


class Jump(Syntax):
    kind: str  # return, break, continue, goto or throw
    value: Syntax | None = None
    label: str = ""


class Label(Syntax):
    name: str
    statement: Syntax


class StaticAssert(Syntax):
    condition: Syntax
