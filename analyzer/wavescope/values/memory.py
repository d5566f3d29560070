"""Assignments, loads and stores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wavescope.values.ir import Expr
from wavescope.values.objects import Instance, Pointer, Scope, Type, type_of
from wavescope.values.places import Place
from wavescope.values.trace import Access, MaskUse
from wavescope.values.value import UNKNOWN, Value, join, merge_marks

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

_ZERO = Value(0)


def instance_of(value: Value) -> Instance | None:
    """The object that a value is, or points to."""
    target = value.target
    if type(target) is Pointer and target.variable:
        target = target.variable[0].names[target.variable[1]].target
    return target if type(target) is Instance else None


def size_of(evaluator: "Evaluator", measured: Type) -> int:
    """Bytes. For a class this counts only its arrays, so it is a lower bound."""
    if not measured.declared:
        return measured.size
    file, facts = measured.declared
    fields = (evaluator.names.member(measured, name) or UNKNOWN for name in evaluator.calls.field_names(measured))
    sizes = [each.target.array.size for each in fields if type(each.target) is Pointer and each.target.array]
    return max(sizes, default=0) if "union" in file.code[facts.start : facts.body_start] else sum(sizes)


def _element(evaluator: "Evaluator", expr: Expr, scope: Scope) -> tuple[Value, Value]:
    """The pointer and the index of `p[i]` or `*p`."""
    if expr.of is None:
        return evaluator.evaluate(expr.parts[0], scope), _ZERO
    return evaluator.evaluate(expr.of, scope), evaluator.evaluate(expr.parts[0], scope)


def record_access(
    evaluator: "Evaluator", base: Value, index: Value, stored: Value | None, expr: Expr, scope: Scope
) -> None:
    pointer = base.target if type(base.target) is Pointer else None
    marks = merge_marks(base.marks, index.marks) if base.marks else index.marks
    is_shared = pointer and pointer.array and pointer.array.shared
    if is_shared or len(marks) > 1 or (stored and (marks or stored.marks or evaluator.guards)):
        evaluator.trace.accesses.append(
            Access(pointer, index, marks, stored, evaluator.place(expr, scope), evaluator.guards)
        )


def load(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    base, index = _element(evaluator, expr, scope)
    pointer = base.target
    if type(pointer) is Type and pointer.name == "{}":
        return _item(pointer.arguments, index)
    if type(pointer) is not Pointer:
        return base if type(pointer) is Instance and expr.of is None else UNKNOWN
    if pointer.variable:
        return pointer.variable[0].names[pointer.variable[1]]
    record_access(evaluator, base, index, None, expr, scope)
    array = pointer.array
    if array and pointer.dimension + 1 < len(array.dimensions):
        row = Pointer(pointer.element, array, pointer.dimension + 1)
        return Value(marks=merge_marks(base.marks, index.marks), target=row)
    if array and array.items:
        return _item(array.items, index)
    if array and not array.shared and array.contents:
        return array.contents
    bits = pointer.element.size * 8 if pointer.element and pointer.element.is_integer else 0
    is_shared = array and array.shared
    return Value(bits=bits, role="from-shared" if is_shared else "") if bits or is_shared else UNKNOWN


def _item(items: Sequence[Value], index: Value) -> Value:
    """One of a list's items, or any of them."""
    if index.constant is not None:
        return items[index.constant] if 0 <= index.constant < len(items) else UNKNOWN
    if index.varies or not items or any(item.constant is None for item in items):
        return UNKNOWN
    reached = [items[number] for number in index.choices if 0 <= number < len(items)] or items
    largest = max(reached, key=lambda item: item.constant or 0)
    return largest.but(constant=None, choices=tuple(item.constant or 0 for item in reached))


def address_of(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    if expr.kind == "index":
        base, index = _element(evaluator, expr, scope)
        return Value(marks=merge_marks(base.marks, index.marks), target=base.target)
    if expr.kind == "name" and not expr.of and (holder := scope.holder(expr.text)):
        return Value(target=Pointer(None, variable=(holder, expr.text)))
    value = evaluator.evaluate(expr, scope)
    return value if value.target else UNKNOWN


def assign(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    target, source = expr.parts
    value = evaluator.evaluate(source, scope)
    if expr.text:
        old = evaluator.evaluate(target, scope)
        value = evaluator.arithmetic.binary(expr.text, old, value, evaluator.place(expr, scope), evaluator.guards)
    store(evaluator, target, value.handed_on(evaluator.place(expr, scope)) if value.trail else value, expr, scope)
    return value


def as_declared(evaluator: "Evaluator", old: Value, value: Value, place: Place) -> Value:
    if not old.bits:
        return (
            value if value.target or type(old.target) is not Pointer else value.but(target=Pointer(old.target.element))
        )
    if value.bits == old.bits and value.unsigned == old.unsigned:
        return value
    declared = Type("unsigned" if old.unsigned else "int", old.bits // 8, True, old.unsigned)
    return evaluator.convert_to(value, declared, place)


def store(evaluator: "Evaluator", target: Expr, value: Value, expr: Expr, scope: Scope) -> None:
    if target.kind == "name":
        holder = scope.holder(target.text)
        names = holder.names if holder else scope.this.fields if scope.this else {}
        old = names.get(target.text) or evaluator.evaluate(target, scope)
        if type(old.target) is Pointer and old.target.array and not old.target.array.dimensions:
            record_access(evaluator, old, _ZERO, value, expr, scope)  # a shared scalar
            return
        stored = as_declared(evaluator, old, value, evaluator.place(expr, scope))
        if holder:
            evaluator.rebind(holder, target.text, stored)
        else:
            names[target.text] = stored
        if value.ballot:
            _note_narrow_storage(evaluator, value, old.bits, target, scope)
    elif target.kind == "field" and target.of:
        _store_field(evaluator, target, value, expr, scope)
    elif target.kind == "index" or (target.kind == "unary" and target.text == "*"):
        base, index = _element(evaluator, target, scope)
        store_through(evaluator, base, index, value, expr, scope)
        element = base.target.element if type(base.target) is Pointer else None
        if element and element.is_integer:
            _note_narrow_storage(evaluator, value, element.size * 8, target.of or target.parts[0], scope)


def _note_narrow_storage(evaluator: "Evaluator", value: Value, bits: int, variable: Expr, scope: Scope) -> None:
    """The declaration of what a lane mask is stored in has to be widened with it."""
    holder = scope.holder(variable.text) if value.ballot and 0 < bits < 64 and variable.kind == "name" else None
    if value.ballot and holder and (declared := holder.declared_at.get(variable.text)):
        evaluator.trace.mask_uses.append(MaskUse(value.ballot, "further", "", declared, evaluator.guards))


def _store_field(evaluator: "Evaluator", target: Expr, value: Value, expr: Expr, scope: Scope) -> None:
    assert target.of
    if target.of.kind != "name":
        if value.ballot and target.of.kind == "index":
            pointer = _element(evaluator, target.of, scope)[0].target
            record = pointer.element if type(pointer) is Pointer else None
            if record and (member := evaluator.names.member(record, target.text)):
                as_declared(evaluator, member, value, evaluator.place(expr, scope))
        store(evaluator, target.of, value.forgotten().but(ballot=None), expr, scope)
        return
    owner = evaluator.evaluate(target.of, scope)
    instance = instance_of(owner)
    if not instance and type(owner.target) is Pointer:
        record_access(evaluator, owner, _ZERO, value, expr, scope)
        return
    if not instance:
        instance = Instance(type_of(owner) or Type(""))
        store(evaluator, target.of, owner.but(target=instance), expr, scope)
    old = instance.fields.get(target.text) or evaluator.names.member(instance.type, target.text) or UNKNOWN
    value = as_declared(evaluator, old, value, evaluator.place(expr, scope))
    instance.fields[target.text] = (
        join(old, value) if evaluator.uncertainty and target.text in instance.fields else value
    )


def store_through(evaluator: "Evaluator", base: Value, index: Value, value: Value, expr: Expr, scope: Scope) -> None:
    pointer = base.target if type(base.target) is Pointer else Pointer(None)
    if pointer.element and pointer.element.is_integer:
        value = evaluator.convert_to(value, pointer.element, evaluator.place(expr, scope))
    if pointer.variable:
        holder, name = pointer.variable
        evaluator.rebind(holder, name, as_declared(evaluator, holder.names[name], value, evaluator.place(expr, scope)))
    elif pointer.array and not pointer.array.shared:
        pointer.array.contents = join(pointer.array.contents or UNKNOWN, value)
    else:
        record_access(evaluator, base, index, value, expr, scope)
