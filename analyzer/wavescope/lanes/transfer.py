"""Carries a launch's arguments from the host to the device."""

from numpy import ndarray

from wavescope.interp.engine import Interpreter
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Callee, ClassType, Scope
from wavescope.interp.types import CHOICE, FUNCTION, PACK, TEMPLATE, TYPE, Type
from wavescope.interp.values import Operand, Ref, Value, as_type, region_of, symbol
from wavescope.lanes.marks import RUNTIME_WIDTH
from wavescope.syntax import ir
from wavescope.syntax.words import words_of


def frozen(value: Value, memory: Memory) -> Value:
    """A lambda gets its own copy of what it captures, since the launcher goes on."""
    data = value.data
    if type(data) is dict and any(part.type is FUNCTION for part in data.values()):
        return Value(value.type, {at: frozen(part, memory) for at, part in data.items()}, value.tags)
    if value.type is not FUNCTION or not data.is_lambda or type(function := data.candidates[0]) is not ir.Function:
        return value
    names: dict[str, Operand] = {}
    wanted, scope = words_of(function.text), data.scope
    while scope and not (scope.owner and scope.owner.scope is scope):
        for name in wanted & scope.names.keys() - names.keys():
            held = scope.names[name]
            copy = memory.load(held) if type(held) is Ref else memory.value(held)
            names[name] = copy if copy.data is data else frozen(copy, memory)
        scope = scope.parent
    this = data.scope.this and memory.new(data.scope.this.type, memory.load(data.scope.this))
    captured = Scope(dict(sorted(names.items())), scope, data.scope.file, data.scope.namespace, data.scope.owner, this)
    return Value(FUNCTION, Callee(data.name, data.candidates, captured, is_lambda=True))


class Transfer:
    """Gives each value as one of the launcher's threads has it, and each class as the device pass sees it."""

    def __init__(self, device: Interpreter, choice: int) -> None:
        self._device = device
        self._choice = choice

    def value(self, value: Value) -> Value:
        of, data = value.type, value.data
        if type(data) is ndarray:
            data = data[self._choice].item()
        if of is TYPE:
            data = self._type(data)
        elif of is TEMPLATE and data.declared:
            return self._device.memory.value(self._device.lookup.declared(data.name, data.declared) or value)
        elif of is PACK or of is CHOICE:
            data = type(data)(self.value(each) for each in data if type(each) is Value)
        elif of is FUNCTION:
            data = self._callee(data)
        elif type(data) is dict:
            data = {at: self.value(part) for at, part in data.items()}
        elif of.kind == "pointer" and self._device.memory.is_local(data):
            data = region_of(symbol("host", value.type.name))
        return Value(self._type(of), data, value.tags & ~RUNTIME_WIDTH, value.trail)

    def _type(self, of: Type) -> Type:
        if of.kind == "pointer" and of.element:
            return self._type(of.element).pointer
        if type(of) is ClassType and of.template and of.template.declared:
            found = self._device.lookup.declared(of.name, of.template.declared)
            if found and type(found) is Value and found.type is TEMPLATE:
                found = self._device.classes.instantiate(found.data, [*map(self.value, of.arguments)])
            return as_type(found) if found else of
        if of.kind == "opaque" and (of.arguments or of.given):
            arguments = [*map(self.value, of.arguments)]
            return Type(
                "opaque", of.name, arguments=arguments, tags=of.tags, written=of.written, qualifier=of.qualifier
            )
        return of

    def _callee(self, callee: Callee) -> Callee:
        scope, memory = callee.scope, self._device.memory
        if scope and callee.is_lambda:
            owner = self._type(scope.owner) if scope.owner else None
            owner = owner if type(owner) is ClassType else None
            values = {
                name: self.value(memory.value(each))
                for name, each in scope.names.items()
                if each is not None and memory.value(each).data is not callee
            }
            this = scope.this and memory.new(owner or scope.this.type, self.value(memory.load(scope.this)))
            scope = Scope(dict(values), owner.scope if owner else None, scope.file, scope.namespace, owner, this)
        return Callee(
            callee.name, callee.candidates, scope, None, [*map(self.value, callee.arguments)], callee.is_lambda
        )
