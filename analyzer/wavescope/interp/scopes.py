"""Where names are bound, and the classes and functions that carry such a place with them."""

from collections.abc import Sequence

from msgspec import Struct, field

from wavescope.interp.types import Type
from wavescope.interp.values import Operand, Ref, Value
from wavescope.program import Node, SourceFile
from wavescope.program.symbols import Declared
from wavescope.syntax import ir


class Scope(Struct, eq=False):
    names: dict[str, Operand]
    parent: "Scope | None"
    file: SourceFile
    namespace: str
    owner: "ClassType | None" = None  # in a class and its methods
    this: Ref | None = None

    def inner(self) -> "Scope":
        return Scope({}, self, self.file, self.namespace, self.owner, self.this)


class ClassType(Type):
    """A class of the tree with its template arguments. Its static members are evaluated when they are first named."""

    definition: ir.Class | None = None
    scope: Scope | None = None
    template: "Template | None" = None
    bases: Sequence[Type] = ()
    members: dict[str, list[ir.Syntax]] = field(default_factory=dict)


class Template(Struct, eq=False):
    """A class with its specializations, an alias or a variable, before it is given arguments."""

    name: str
    definitions: Sequence[tuple[ir.Class | ir.Alias | ir.Variable, Scope]]
    declared: Sequence[Declared] = ()  # if it is at namespace scope


class Callee(Struct, eq=False):
    """A set of overloads, or a lambda."""

    name: str
    candidates: Sequence[Node | ir.Function]
    scope: Scope | None = None  # the class's, or that in which a lambda is written
    this: Ref | None = None
    arguments: Sequence[Value] = ()  # of the template, as far as they are written
    is_lambda: bool = False
