"""What the interpreter leaves open: the machine's own names, memory, stand-ins, and which paths are worth a visit."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from wavescope.interp.scopes import Scope
from wavescope.interp.types import Type
from wavescope.interp.values import Operand, Ref, Value
from wavescope.model import GapKind
from wavescope.program import Node, SourceFile
from wavescope.syntax import ir
from wavescope.syntax.ir import Syntax


class Invocation(NamedTuple):
    """A call to something that the tree does not define."""

    name: str
    qualifier: Type | None
    template: Sequence[Value]
    arguments: Sequence[Operand]
    at: Syntax
    receiver: Value | None = None


class Global(NamedTuple):
    """A variable at namespace scope that is no constant."""

    symbol: int
    variable: ir.Variable
    file: SourceFile
    initial: Operand


class Walk(Protocol):
    """The two recursions, through which the parts of the interpreter reach each other."""

    def evaluate(self, node: Syntax, scope: Scope) -> Operand: ...
    def execute(self, node: Syntax, scope: Scope) -> None: ...


class Names(Protocol):
    """The machine's variables and functions. None leaves a name to the interpreter."""

    def variable(self, name: str, at: Syntax) -> Value | None: ...
    def field(self, name: str, at: Syntax) -> Value | None:
        """One whose value is known whatever object it is of."""

    def member(self, of: Value, name: str, at: Syntax) -> Value | None: ...
    def call(self, call: Invocation) -> Operand | None: ...
    def asm(self, node: ir.Asm, outputs: Sequence[Operand], inputs: Sequence[Value]) -> Value | None: ...
    def needs_arguments(self, kernel: Value) -> bool: ...
    def launch(self, at: Syntax, kernel: Value, shape: Sequence[Value], arguments: Sequence[Value]) -> None: ...


class Storage(Protocol):
    """All memory but local variables."""

    def load(self, ref: Ref) -> Value: ...
    def store(self, ref: Ref, value: Value) -> None: ...
    def stand_in(self, name: int, of: Type) -> Any: ...
    def shared(self, variable: ir.Variable, of: Type) -> Ref: ...
    def mutable(self, declared: Global) -> Operand: ...


class Observer(Protocol):
    """Sees operations go by, and returns the tags of their results."""

    watched_tags: int
    watched_numbers: frozenset[int]

    def literal(self, at: Syntax, value: Value) -> Value: ...
    def operation(self, at: Syntax, symbol: str, left: Value, right: Value) -> int: ...
    def conversion(self, value: Value, to: Type, at: Syntax | None) -> int: ...
    def bit_function(self, call: Invocation, value: Value) -> None: ...
    def subscript(self, at: Syntax, array: Ref, index: Value) -> None: ...
    def constant_needed(self, at: Syntax, value: Value, what: str) -> None: ...
    def library_type(self, of: Type) -> None: ...
    def escape(self, tags: int) -> None:
        """Values went into code that is not known."""

    def stop(self, at: Syntax, condition: Value | None) -> None:
        """An assertion failed, or the program ends here."""

    def branch(self, at: Syntax, condition: Value, has_left: bool) -> None: ...


class Explorer(Protocol):
    """Decides what runs beyond the path that the threads take."""

    def forced(self, branch: Syntax, condition: Value) -> int | None:
        """The arm that all threads must take at an uncertain branch: 1 or 0, or the number of a case."""

    def decided(self, branch: Syntax, condition: Value) -> None:
        """Of every branch whose condition has tags."""

    def taken(self, branch: Syntax, arm: int) -> None: ...
    def missed(self, branch: Syntax, arm: int, code: Syntax | None, condition: Value) -> bool:
        """Whether to speculate on an arm that no thread took. Its code is None if it is the rest of the function."""

    def matters(self, code: Syntax) -> bool: ...
    def follows(self, function: Node, arguments: Sequence[Operand]) -> bool: ...
    def iterations(self, loop: Syntax, cost: int, tags: int) -> int:
        """How often a loop may run, given the cost of its first iteration and the tags of its condition."""

    def cut(self, loop: Syntax, tags: int) -> None: ...
    def unresolved(self, name: str, at: Syntax) -> None: ...
    def misread(self, function: Node, errors: Sequence[Syntax]) -> None:
        """With the parts of it that did not parse."""

    def gap(self, kind: GapKind, at: Syntax | Node, reason: str) -> None: ...


class Domain(Protocol):
    names: Names
    storage: Storage
    observer: Observer
    explorer: Explorer
