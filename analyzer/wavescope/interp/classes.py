"""Instantiates the classes of the tree, lays them out, and finds their members."""

from collections.abc import Sequence

from wavescope.interp.code import Code
from wavescope.interp.domain import Walk
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Callee, ClassType, Scope, Template
from wavescope.interp.templates import DEDUCED, MISFIT, UNDECIDED, Templates, is_known
from wavescope.interp.types import FUNCTION, TEMPLATE, Field, Type, add_field, padded
from wavescope.interp.values import NONE, Operand, Ref, Value, as_type, identity, opaque, type_value
from wavescope.program import Node
from wavescope.syntax import ir

_STATIC = frozenset({"static", "constexpr"})


class Classes:
    def __init__(self, walk: Walk, memory: Memory, templates: Templates, code: Code) -> None:
        self._walk = walk
        self._memory = memory
        self._templates = templates
        self._code = code
        self._instances: dict[tuple[object, ...], Operand] = {}
        self._methods: dict[tuple[ir.Class, str], list[Node | ir.Function]] = {}

    def instantiate(self, template: Template, arguments: Sequence[Value]) -> Operand:
        key = template, *((identity(each), each.tags, each.trail[:1]) for each in arguments)
        if key not in self._instances:
            definition, scope, arguments = self._specialized(template, arguments)
            if type(definition) is ir.Class:
                made = ClassType("record", template.name, 0, arguments=arguments, template=template)
                self._instances[key] = type_value(made)  # before its members, which may point to it
                self.define(made, definition, scope)
            else:
                self._walk.execute(definition, inner := scope.inner())
                self._instances[key] = inner.names.get(template.name, NONE)
        return self._instances[key]

    def _specialized(self, template: Template, arguments: Sequence[Value]) -> tuple[ir.Syntax, Scope, Sequence[Value]]:
        ranked: list[tuple[tuple[object, ...], ir.Syntax, Scope]] = []
        special = [each for each in template.definitions if getattr(each[0], "specialization", None) is not None]
        for definition, outer in [each for each in template.definitions if each not in special][:1]:
            self._templates.bind(definition.template, arguments, scope := outer.inner())
            arguments = self._templates.complete(definition.template, scope)
            is_empty = type(definition) is ir.Class and not definition.members and not definition.bases
            is_stub = is_empty and not all(map(is_known, arguments))
            ranked.append(((not is_stub, 0), definition, scope))
        for definition, outer in special:
            assert type(definition) is ir.Class
            scope, unknowns = outer.inner(), [each.name for each in definition.template]
            pairs = zip(definition.specialization or (), arguments, strict=False)
            fits = [self._templates.match(pattern, argument, unknowns, scope) for pattern, argument in pairs]
            if min(fits, default=DEDUCED) > MISFIT // 2:
                self._templates.complete(definition.template, scope)
                # An unknown element type is taken for `float`, as everywhere.
                head = definition.text.partition("{")[0]
                ranked.append(((UNDECIDED not in fits, sum(fits), "<float" in head, head), definition, scope))
        if not ranked:
            definition, outer = template.definitions[0]
            return ir.Class(definition.source, definition.start, definition.end, template.name, ()), outer.inner(), ()
        _, chosen, scope = max(ranked, key=lambda each: each[0])
        return chosen, scope, arguments

    def define(self, made: ClassType, definition: ir.Class, scope: Scope) -> None:
        """`scope` holds the template's arguments, and becomes the class's own."""
        made.definition, made.scope, scope.owner, scope.this = definition, scope, made, None
        scope.names.setdefault(made.name, type_value(made))
        for member in definition.members:
            names = [each.name for each in member.members] if type(member) is ir.Enum else []
            for name in (*names, getattr(member, "name", "")):
                made.members.setdefault(name, []).append(member)
        made.bases = [as_type(self._walk.evaluate(each, scope)) for each in definition.bases]
        for base in made.bases:
            if base.fields:
                self._absorb(made, base, False)
        types = {id(each.type) for each in definition.members if isinstance(each, ir.Variable | ir.Alias)}
        for member in definition.members:
            if type(member) is ir.Class and not member.name and id(member) not in types:
                self._absorb(made, as_type(self._walk.evaluate(member, scope)), definition.is_union)
            elif type(member) is ir.Variable and member.type and _STATIC.isdisjoint(member.specifiers):
                of = as_type(self._walk.evaluate(member.type, scope))
                field = add_field(made, member.name, of.pointer if member.is_reference else of, definition.is_union)
                field.is_reference = member.is_reference
            elif type(member) is ir.StaticAssert:
                self._walk.execute(member, scope)
        padded(made)

    def _absorb(self, made: Type, part: Type, overlaps: bool) -> None:
        """The fields of a base or of an anonymous union are the class's own."""
        start = add_field(made, "", part, overlaps).offset
        del made.fields[""]
        made.fields |= {
            name: Field(each.type, start + each.offset, each.is_reference) for name, each in part.fields.items()
        }

    def member(self, of: Type, name: str, this: Ref | None) -> Operand | None:
        if field := of.fields.get(name):
            if this is None:
                return (
                    opaque("field", field.offset, of=field.type)
                    if field.type.kind == "opaque"
                    else self._memory.new(field.type)
                )
            ref = Ref(field.type, this.home, this.at + field.offset, this.tags)
            if field.is_reference and field.type.element:
                pointer = self._memory.value(ref)
                return self._memory.at(pointer.data, field.type.element, pointer.tags)
            return ref
        if type(of) is not ClassType or not of.scope:
            return None
        if (found := of.scope.names.get(name)) is not None:
            return found
        if methods := self.methods(of, name):
            return Value(FUNCTION, Callee(name, methods, of.scope, this))
        if declared := [each for each in of.members.get(name, ()) if type(each) is not ir.Function]:
            return self._static(name, declared, of.scope)
        return next(filter(None, (self.member(base, name, this) for base in of.bases)), None)

    def _static(self, name: str, declared: list[ir.Syntax], scope: Scope) -> Operand:
        scope.names[name] = opaque("member", len(scope.names))  # while in progress
        generic = [each for each in declared if isinstance(each, ir.Class | ir.Alias | ir.Variable) and each.template]
        if generic:
            scope.names[name] = Value(TEMPLATE, Template(name, [(each, scope) for each in generic]))
        else:
            self._walk.execute(declared[-1], scope)
        return scope.names[name]

    def methods(self, of: Type, name: str) -> list[Node | ir.Function]:
        if type(of) is not ClassType or not of.definition or not of.scope:
            return []
        if (key := (of.definition, name)) not in self._methods:
            inline = [each for each in of.members.get(name, ()) if type(each) is ir.Function and each.body]
            self._methods[key] = [*inline, *self._code.methods(of.definition, of.name, name, of.scope.file)]
        return self._methods[key]

    def conversions(self, of: Type) -> list[Node | ir.Function]:
        """Its conversion operators."""
        if type(of) is not ClassType or not of.definition or not of.scope:
            return []
        if (key := (of.definition, "operator cast")) not in self._methods:
            names = self._code.conversion_names(of.name, of.scope.file)
            self._methods[key] = [each for name in (*names, "operator cast") for each in self.methods(of, name)]
        return self._methods[key]
