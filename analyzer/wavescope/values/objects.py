"""What a value can refer to. Ask with `type(target) is ...`: `isinstance` is slow to say no for these classes."""

from collections.abc import Sequence

from msgspec import Struct

from wavescope.program import Node, SourceFile
from wavescope.program.symbols import Declared
from wavescope.values.ir import Routine
from wavescope.values.places import Code, Place
from wavescope.values.value import Value


class Scope(Struct, eq=False):
    """Local names, and the function or declaration in which they stand."""

    code: Code
    namespace: str
    names: dict[str, Value] = {}
    outer: "Scope | None" = None
    this: "Instance | None" = None
    caller: Node | None = None  # the function whose calls are being resolved
    uncertainty: int = 0  # how many undecided branches enclosed its start
    declared_at: dict[str, Place] = {}

    def nested(self, uncertainty: int) -> "Scope":
        # An empty scope stays empty until the nested one ends, so look-ups can pass it by.
        outer = self if self.names or self.outer is None else self.outer
        return Scope(self.code, self.namespace, {}, outer, self.this, self.caller, uncertainty)

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            scope = scope.outer
        return scope

    @property
    def file(self) -> SourceFile:
        return self.code.file


class Type(Struct, eq=False):
    name: str
    size: int = 0  # in bytes; 0 if unknown
    is_integer: bool = False
    unsigned: bool = False
    arguments: Sequence[Value] = ()
    pointee: "Type | None" = None
    declared: Declared | None = None  # a class of the tree
    bindings: dict[str, Value] = {}  # its template parameters
    bases: list["Type"] = []
    named_at: Place | None = None

    @property
    def scope(self) -> str:
        outer = self.declared.facts.scope if self.declared else ""
        return f"{outer}::{self.name}" if outer else self.name


class Instance(Struct, eq=False):
    type: Type
    fields: dict[str, Value] = {}


class Array(Struct, eq=False):
    """An array declared in a function, or at file scope."""

    name: str
    at: Place
    shared: bool
    dimensions: Sequence[Value]
    size: int  # in bytes; 0 if unknown
    contents: Value | None = None  # of a thread's own array
    items: Sequence[Value] = ()  # of a constant table


class Pointer(Struct, eq=False):
    element: Type | None
    array: Array | None = None
    dimension: int = 0  # the next one to be indexed
    variable: tuple[Scope, str] | None = None  # for the address of a local variable


class Functions(Struct, eq=False):
    """The overloads that a name stands for."""

    nodes: Sequence[Node]
    arguments: Sequence[Value] = ()  # explicit template arguments
    this: Instance | None = None


class Closure(Struct, eq=False):
    routine: Routine
    scope: Scope
    runs: int = 0


class Group(Struct, eq=False):
    """A cooperative group: the block, the grid, or a tile of `width` lanes."""

    width: Value | None = None


def type_of(value: Value) -> Type | None:
    return value.target if type(value.target) is Type else None
