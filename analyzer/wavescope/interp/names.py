"""Looks names up: in the scopes, in the enclosing class, in the tree, and last in the language and the domain."""

from collections.abc import Sequence

from wavescope.interp.arithmetic import cast
from wavescope.interp.classes import Classes
from wavescope.interp.code import Code
from wavescope.interp.domain import Domain, Global, Walk
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Callee, ClassType, Scope, Template
from wavescope.interp.traits import library_member, library_template
from wavescope.interp.types import FUNCTION, INT, PACK, TEMPLATE, TYPE, Type, builtin_types, spelled_type
from wavescope.interp.values import GUESS, OPAQUE, Operand, Value, as_type, identity, symbol, type_value
from wavescope.knowledge.language import language
from wavescope.program.symbols import Declared
from wavescope.syntax import ir

_CONSTANT = frozenset({"const", "constexpr"})


class Lookup:
    def __init__(self, walk: Walk, memory: Memory, classes: Classes, code: Code, domain: Domain) -> None:
        self._walk = walk
        self._memory = memory
        self._classes = classes
        self._code = code
        self._domain = domain
        self._types: dict[str, Operand] = {name: type_value(of) for name, of in builtin_types().items()}
        self._in_tree: dict[tuple[object, ...], Operand | Global | None] = {}
        self._declared: dict[tuple[int, str], Operand | None] = {}
        self._unknown: dict[tuple[str, Type | None], Value] = {}

    def name(self, node: ir.Name, scope: Scope) -> Operand:
        name = node.name
        if node.qualifier is None:
            current: Scope | None = scope
            while current is not None:
                if (found := current.names.get(name)) is not None:
                    break
                if (owner := current.owner) and owner.scope is current:
                    found = self._classes.member(owner, name, scope.this)
                    if found is not None:
                        break
                current = current.parent
            else:
                found = self._types.get(name) or self._global(node, "", None, scope)
        else:
            found = self._qualified(node, node.qualifier, scope)
        return found if node.arguments is None else self.applied(found, node, node.arguments, scope)

    def _qualified(self, node: ir.Name, written: ir.Syntax, scope: Scope) -> Operand:
        outer = self._walk.evaluate(written, scope)
        of = as_type(outer)
        if of is TEMPLATE and type(outer) is Value:
            of = as_type(self._classes.instantiate(outer.data, ()))
        if of.kind == "record":
            return self._classes.member(of, node.name, scope.this) or self._not_in_tree(node, of)
        if of is INT and type(written) is ir.Name:  # an enum's name
            return self.name(ir.Name(node.source, node.start, node.end, node.name, None, written.qualifier), scope)
        if found := library_member(of, node.name):
            return found
        is_namespace = (
            type(written) is ir.Name and written.arguments is None and (of.name == written.name or of.kind == "other")
        )
        if is_namespace and type(written) is ir.Name:
            return self._global(node, written.name, of, scope)
        return self._not_in_tree(node, of)

    def _global(self, node: ir.Name, qualifier: str, outer: Type | None, scope: Scope) -> Operand:
        name = node.name
        if name == "this" and scope.this:
            return self._memory.pointer_to(scope.this)
        key = name, qualifier, scope.file, scope.namespace
        if key not in self._in_tree:
            self._in_tree[key] = self._find(name, qualifier, scope)
        found = self._in_tree[key]
        if isinstance(found, Global):
            return self._domain.storage.mutable(found)
        return found or self._not_in_tree(node, outer)

    def _find(self, name: str, qualifier: str, scope: Scope) -> Operand | Global | None:
        if not self._code.is_defined(name) or qualifier == "std":
            return None
        functions = self._code.functions(name, qualifier, scope.file, scope.namespace)
        declared = self._code.declarations(name, qualifier, scope.file, scope.namespace)
        if not declared or (functions and declared[0].facts.kind == "variable"):
            return Value(FUNCTION, Callee(name, functions)) if functions else None
        found = self.declared(name, declared)
        for each in self._code.parts(declared[0]) if found and found.type is not TEMPLATE else ():
            if (
                found
                and type(each) is ir.Variable
                and each.name == name
                and (_CONSTANT.isdisjoint(each.specifiers) or not each.value)
            ):
                return Global(symbol(declared[0].facts.scope, name), each, declared[0].file, found)
        return found

    def declared(self, name: str, declared: Sequence[Declared]) -> Operand | None:
        key = id(declared[0].facts), name
        if key not in self._declared:
            self._declared[key] = None  # while in progress
            self._declared[key] = self._declare(name, declared)
        return self._declared[key]

    def _declare(self, name: str, declared: Sequence[Declared]) -> Operand | None:
        definitions = []
        for each in declared:
            scope, parts = Scope({}, None, each.file, each.facts.scope), self._code.parts(each)
            classes = [part for part in parts if type(part) is ir.Class]
            named = [part for part in parts if isinstance(part, ir.Alias | ir.Variable) and part.name == name]
            if (classes and each.facts.kind == "class") or (named and named[0].template):
                definitions.append(((classes or named)[0], scope))
                continue
            for part in named or parts:
                self._walk.execute(part, scope)
            return scope.names.get(name)
        template = Template(name, definitions, declared)
        is_generic = any(each.template or getattr(each, "specialization", None) for each, _ in definitions)
        return Value(TEMPLATE, template) if is_generic else self._classes.instantiate(template, ())

    def _not_in_tree(self, node: ir.Name, outer: Type | None) -> Operand:
        name = node.name
        if found := self._domain.names.variable(name, node) or self._types.get(name):
            return found
        if (name, outer) not in self._unknown:
            if spelled := spelled_type(name):
                return self._types.setdefault(name, type_value(spelled))
            if name in language().constants:
                type_name, number = language().constants[name]
                return Value(of := builtin_types()[type_name], cast(number, of), trail=(node,))
            of = Type("opaque", name, tags=GUESS, qualifier=outer)
            self._unknown[name, outer] = Value(of, symbol(name, outer and outer.name), GUESS | OPAQUE)
        return self._unknown[name, outer]

    def applied(self, found: Operand, at: ir.Syntax, written: Sequence[ir.Syntax], scope: Scope) -> Operand:
        """A name with template arguments."""
        if type(found) is not Value:
            return found
        arguments = self.template_arguments(written, scope)
        data = found.data
        if found.type is FUNCTION:
            return Value(FUNCTION, Callee(data.name, data.candidates, data.scope, data.this, arguments, data.is_lambda))
        if found.type is TEMPLATE or (type(data) is ClassType and data.template):
            return self._classes.instantiate(data if found.type is TEMPLATE else data.template, arguments)
        if found.type.kind != "opaque":
            return found
        if known := library_template(found.type.name, arguments):
            return known
        of = Type(
            "opaque", found.type.name, arguments=arguments, tags=GUESS, written=at, qualifier=found.type.qualifier
        )
        self._domain.observer.library_type(of)
        return Value(of, symbol(data, *map(identity, arguments)), found.tags)

    def template_arguments(self, written: Sequence[ir.Syntax], scope: Scope) -> list[Value]:
        arguments: list[Value] = []
        for each in written:
            value = self._memory.value(self._walk.evaluate(each, scope))
            if value.type is PACK:
                arguments += map(self._memory.value, value.data)
                continue
            if value.type is not TYPE and value.tags:
                self._domain.observer.constant_needed(each, value, "a template argument")
            arguments.append(value.handed_on(each) if type(each) is not ir.Literal else value)
        return arguments
