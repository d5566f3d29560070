"""The declaration that a name in the IR stands for: a local, a parameter, a member, or one at namespace scope."""

from collections.abc import Iterator
from functools import cache, cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar, cast

from wavescope.program.bodies import Bodies
from wavescope.program.program import Program
from wavescope.program.resolve import Resolver
from wavescope.program.source import Node, Site, SourceFile
from wavescope.program.symbols import Declared, class_of
from wavescope.program.views import View
from wavescope.syntax import ir
from wavescope.syntax.binding import Binding, Declaring, bind, declared_names
from wavescope.syntax.walking import KINDS

S = TypeVar("S", bound=ir.Syntax)


class Declaration(NamedTuple):
    syntax: Declaring
    scope: "Scope"  # in which it is written


class Scope:
    """One function or declaration as a pass sees it, with the names that it declares itself bound."""

    def __init__(self, root: ir.Syntax, file: SourceFile, namespace: str, view: View, node: Node | None = None) -> None:
        self.root = root
        self.file = file
        self.namespace = namespace
        self.view = view
        self.node = node  # if it is a function
        self.has_errors = False  # which the grammar found around its nodes

    @cached_property
    def _bound(self) -> Binding:
        return bind(self.root)

    @cached_property
    def parents(self) -> dict[ir.Syntax, ir.Syntax]:
        """In source order."""
        parents = self._bound.parents
        return {each: parents[each] for each in sorted(parents, key=attrgetter("start"))}

    @cached_property
    def locals(self) -> dict[ir.Syntax, Declaration]:
        """By the name that stands for each."""
        return {name: Declaration(declaring, self) for name, declaring in self._bound.locals.items()}

    @cached_property
    def is_whole(self) -> bool:
        """Whether all of it parsed."""
        return not self.has_errors and not self.all(ir.Unparsed)

    def all(self, kind: type[S]) -> list[S]:
        kinds = _kinds_of(kind)
        return cast(list[S], [each for each in (self.root, *self.parents) if type(each) in kinds])

    def ancestors(self, syntax: ir.Syntax) -> Iterator[ir.Syntax]:
        """Innermost first."""
        while parent := self.parents.get(syntax):
            yield (syntax := parent)


@cache
def _kinds_of(kind: type) -> frozenset[type]:
    """Looking a type up is several times as fast as `isinstance` on these classes."""
    return frozenset(each for each in KINDS if issubclass(each, kind))


class Scopes:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.bodies = Bodies(program)
        self.resolver = Resolver(program)
        self.function = cache(self._function)
        self._declared = cache(self._declared_in)
        self._class_around = cache(self._read_class_around)

    def _function(self, node: Node, view: View) -> Scope | None:
        """None if it does not parse."""
        body, function = self.bodies.function(node, view)
        if function is None:
            return None
        scope = Scope(function, node.file, node.facts.scope, view, node)
        scope.has_errors = bool(body.errors)
        return scope

    def declared(self, declared: Declared, view: View) -> list[Scope]:
        """What one declaration at namespace or class scope declares."""
        return self._declared(declared.file, declared.file.facts.declarations.index(declared.facts), view)

    def _declared_in(self, file: SourceFile, number: int, view: View) -> list[Scope]:
        facts = file.facts.declarations[number]
        return [Scope(each, file, facts.scope, view) for each in self.bodies.declaration(Declared(file, facts), view)]

    def expression(self, site: Site, namespace: str, view: View) -> Scope:
        return Scope(self.bodies.expression(site, view), site.file, namespace, view)

    def sites(self, syntax: ir.Syntax) -> list[Site]:
        """Where a node is written, and then the macro uses that lead there."""
        return self.bodies.sites(syntax)

    def lookup(self, name: ir.Name, scope: Scope) -> Declaration | None:
        """None for a function, for what the tree does not declare, and for a class with specializations."""
        if local := scope.locals.get(name):
            return local
        if name.qualifier is None:
            owner = self.class_around(scope)
            if owner and (member := self.member(owner, name.name)):
                return member
            return self._at_namespace_scope(name.name, "", scope)
        if type(name.qualifier) is not ir.Name:
            return None
        if owner := self.lookup(name.qualifier, scope):
            owner = self.class_behind(owner)
            return self.member(owner, name.name) if owner else None
        return self._at_namespace_scope(name.name, name.qualifier.name, scope)

    def _at_namespace_scope(self, name: str, qualifier: str, scope: Scope) -> Declaration | None:
        found = self.resolver.declarations(name, qualifier, scope.file, scope.namespace, scope.view)
        return self._named(name, found[0], scope.view) if len(found) == 1 else None

    def _named(self, name: str, declared: Declared, view: View) -> Declaration | None:
        for scope in self.declared(declared, view):
            root = scope.root
            if isinstance(root, ir.Class) and declared.facts.kind == "class":  # also that of `typedef struct {} A`
                return Declaration(root, scope)
            if isinstance(root, ir.Variable | ir.Alias | ir.Enum) and name in declared_names(root):
                return Declaration(root, scope)
        return None

    def class_around(self, scope: Scope) -> Declaration | None:
        """The class that a function is a method of."""
        return self._class_around(scope.node, scope.view) if scope.node and scope.node.facts.scope else None

    def _read_class_around(self, node: Node, view: View) -> Declaration | None:
        name, file = class_of(node), node.file
        found = [each for each in self.program.symbols.declared(name, file) if each.facts.kind == "class"]
        around = [each for each in found if each.file is file and each.facts.start < node.start < each.facts.end]
        found = around[-1:] or found
        return self._named(name, found[0], view) if len(found) == 1 else None

    def class_behind(self, declared: Declaration | None) -> Declaration | None:
        """The class or enumeration that a name of a type stands for, through aliases."""
        seen: set[Declaration] = set()
        while declared and declared not in seen and type(alias := declared.syntax) is ir.Alias:
            seen.add(declared)
            if isinstance(alias.type, ir.Class):
                return Declaration(alias.type, declared.scope)
            plain = type(alias.type) is ir.Name and not alias.type.qualifier
            declared = self.lookup(alias.type, declared.scope) if plain and type(alias.type) is ir.Name else None
        return declared if declared and isinstance(declared.syntax, ir.Class | ir.Enum) else None

    def member(self, owner: Declaration, name: str) -> Declaration | None:
        """A field, a nested type or a template parameter of a class, or of one that it inherits from."""
        owners = [owner]
        for syntax, scope in owners:
            if type(syntax) is ir.Enum:
                return owner if name in declared_names(syntax) else None
            if type(syntax) is not ir.Class:
                continue
            for each in (*syntax.members, *(syntax.template if syntax is owner.syntax else ())):
                if isinstance(each, ir.Variable | ir.Alias | ir.Class | ir.Enum) and name in declared_names(each):
                    return Declaration(each, scope)
            unnamed = (Declaration(each, scope) for each in syntax.members if type(each) is ir.Class and not each.name)
            bases = (self._base(each, scope) for each in syntax.bases)
            owners += [each for each in (*unnamed, *bases) if each and each not in owners]
        return None

    def _base(self, written: ir.Syntax, scope: Scope) -> Declaration | None:
        if type(written) is not ir.Name or written in scope.locals:
            return None
        qualifier = written.qualifier.name if type(written.qualifier) is ir.Name else ""
        return self.class_behind(self._at_namespace_scope(written.name, qualifier, scope))
