"""Evaluates a function once, with what is known of its arguments. Both arms of an undecided branch are taken."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import prod

from msgspec.structs import replace

from wavescope import limits
from wavescope.knowledge.lanes import lanes
from wavescope.program import View
from wavescope.syntax.conditions import parse_integer
from wavescope.values import control, memory
from wavescope.values.arithmetic import Arithmetic, negate, wrap
from wavescope.values.calls import Calls
from wavescope.values.code import CodeStore
from wavescope.values.indices import BUILTIN_VECTORS, builtin_vector
from wavescope.values.ir import Expr, Routine, Variable
from wavescope.values.names import Names
from wavescope.values.objects import Array, Closure, Pointer, Scope, Type, type_of
from wavescope.values.places import Place
from wavescope.values.relevance import Relevance
from wavescope.values.trace import Guards, MaskUse, Trace
from wavescope.values.value import NVIDIA_WIDTH, UNKNOWN, Mark, Value, join

_PAIR = ("first", "second")


class OutOfSteps(Exception):
    pass


class Evaluator:
    def __init__(self, store: CodeStore, relevance: Relevance, view: View, trace: Trace) -> None:
        self.store = store
        self.program = store.program
        self.relevance = relevance
        self.view = view
        self.trace = trace
        self.wave_size = view.target.wave_size if view.target else NVIDIA_WIDTH
        self.arithmetic = Arithmetic(trace, self.wave_size)
        self.names = Names(self)
        self.calls = Calls(self)
        self.guards: Guards = ()
        self.uncertainty = 0  # how many undecided branches enclose the current statement
        self.overwritten: dict[tuple[Scope, str], Value] = {}  # the earlier values of what the innermost has changed
        self.steering_loop = False
        self.result: Value | None = None  # of the function being evaluated
        self.left = False  # a return or a break has ended the current path
        self._pointer_to = cache(_pointer_to)
        self._steps = limits.MAX_EVALUATION_STEPS

    def evaluate(self, expr: Expr, scope: Scope) -> Value:
        return _HANDLERS[expr.kind](self, expr, scope)

    def evaluate_all(self, exprs: Sequence[Expr], scope: Scope) -> list[Value]:
        values = []
        for each in exprs:
            values.append(_HANDLERS[each.kind](self, each, scope))
        return values

    def execute(self, statement: Expr, scope: Scope) -> None:
        self._steps -= 1
        if self._steps < 0:
            raise OutOfSteps
        _HANDLERS[statement.kind](self, statement, scope)

    def execute_all(self, statements: Sequence[Expr], scope: Scope) -> None:
        """Up to the one that ends the path."""
        self._steps -= len(statements)
        if self._steps < 0:
            raise OutOfSteps
        for statement in statements:
            _HANDLERS[statement.kind](self, statement, scope)
            if self.left:
                break

    def rebind(self, holder: Scope, name: str, value: Value) -> None:
        """Give a variable a new value, in a way that the branch around can take back."""
        if holder.uncertainty < self.uncertainty:
            self.overwritten.setdefault((holder, name), holder.names[name])
        holder.names[name] = value

    def forget(self, holder: Scope, name: str) -> None:
        self.rebind(holder, name, holder.names[name].forgotten())

    def place(self, expr: Expr, scope: Scope) -> Place:
        return Place(scope.code, expr.start, expr.end)

    def hardware_width(self, place: Place) -> Value:
        return Value(self.wave_size, trail=(place,), hardware=True, bits=32)

    def require_constant(self, value: Value, expr: Expr, scope: Scope, what: str) -> None:
        if value.not_constant:
            self.trace.needs_constant.append((value, self.place(expr, scope), what))

    def template_arguments(self, name: Expr, scope: Scope) -> list[Value]:
        values = self.evaluate_all(name.parts, scope)
        for index, value in enumerate(values):
            if value.not_constant:
                self.require_constant(value, name, scope, "a template argument")
            if value.trail:
                values[index] = value.handed_on(self.place(name.parts[index], scope))
        return values

    def bind_template(
        self, routine: Routine, arguments: Sequence[Value], scope: Scope, missing: Value = UNKNOWN
    ) -> None:
        for index, parameter in enumerate(routine.template_parameters):
            if index < len(arguments):
                value = arguments[index]
            elif parameter.value and missing is UNKNOWN:
                value = self.evaluate(parameter.value, scope)
                self.require_constant(value, parameter, scope, "a template argument")
            else:
                value = missing
            scope.names[parameter.text] = self.convert(value.as_constant(), parameter.of, parameter, scope)

    def matches(self, specialization: Routine, arguments: Sequence[Value], scope: Scope) -> bool:
        """Whether template arguments surely select a specialization; binds its own parameters."""
        own = {parameter.text for parameter in specialization.template_parameters}
        for pattern, argument in zip(specialization.specialization, arguments, strict=False):
            if pattern.text in own and not pattern.parts:
                scope.names[pattern.text] = argument
                continue
            wanted = self.evaluate(pattern, scope)
            first, second = type_of(wanted), type_of(argument)
            same_type = first and second and first.name == second.name
            if not same_type and (wanted.constant is None or wanted.constant != argument.constant):
                return False
        return bool(arguments)

    def convert(self, value: Value, written: Expr | None, at: Expr, scope: Scope) -> Value:
        """The value as it is once stored in the type `written`."""
        wanted = _HANDLERS[written.kind](self, written, scope).target if written else None
        return self.convert_to(value, wanted, Place(scope.code, at.start, at.end)) if type(wanted) is Type else value

    def convert_to(self, value: Value, wanted: Type, place: Place) -> Value:
        if wanted.pointee or wanted.name == "*":
            old = value.target
            if old is None:
                return replace(value, target=Pointer(wanted.pointee))
            if type(old) is not Pointer or old.element is wanted.pointee:
                return value
            return replace(value, target=Pointer(wanted.pointee, old.array, old.dimension, old.variable))
        if not wanted.is_integer:
            return self.calls.adopt(value, wanted, place)
        bits = wanted.size * 8 if wanted.size > 4 else 32
        if value.ballot and value.bits > bits:
            self.trace.mask_uses.append(MaskUse(value.ballot, "narrowed", f"`{wanted.name}`", place, self.guards))
        if value.bits == bits and value.unsigned == wanted.unsigned:
            return value
        constant = None if value.constant is None else wrap(value.constant, wanted.size * 8, wanted.unsigned)
        trail = (place,) if constant != value.constant or not (value.trail or value.numbers) else value.trail
        return replace(value, constant=constant, bits=bits, unsigned=wanted.unsigned, trail=trail)

    def _literal(self, expr: Expr, scope: Scope) -> Value:
        if not (integer := _integer_literal(expr.text)):
            return UNKNOWN
        (number, bits, unsigned), place = integer, Place(scope.code, expr.start, expr.end)
        hardware = number in (64, 63, 6) and self.wave_size == 64 and self._is_for_amd(place)
        return Value(number, (), (place,), hardware, None, bits, unsigned)

    def _is_for_amd(self, place: Place) -> bool:
        """A 64 that NVIDIA's build never sees is the project's own spelling of the hardware width."""
        for site in self.store.sites(place)[:1]:
            if self.program.preprocessor.is_hidden_from_nvidia(site.file, site.start):
                self.trace.hardware_literals.append(place)
                return True
        return False

    def _name(self, expr: Expr, scope: Scope) -> Value:
        text = expr.text
        holder = scope if expr.of is None else None
        while holder is not None:  # `Scope.holder`, written out: half of all expressions are names
            if text in holder.names:
                return holder.names[text]
            holder = holder.outer
        return self.names.value(expr, scope)

    def _pointer(self, expr: Expr, scope: Scope) -> Value:
        assert expr.of
        return self._pointer_to(type_of(self.evaluate(expr.of, scope)))

    def _field(self, expr: Expr, scope: Scope) -> Value:
        assert expr.of
        if expr.of.text in BUILTIN_VECTORS and expr.of.kind == "name":
            return builtin_vector(self, expr.of.text, expr.text, self.place(expr, scope))
        owner = self.evaluate(expr.of, scope)
        instance = memory.instance_of(owner) if owner.target else None
        if instance and (found := instance.fields.get(expr.text) or self.names.member(instance.type, expr.text)):
            return found
        if expr.text in _PAIR and len(parts := self._parts_of(owner)) == len(_PAIR):
            return parts[_PAIR.index(expr.text)]
        if expr.text in lanes().runtime_width:
            return self.hardware_width(self.place(expr, scope))
        return (
            Value(marks=owner.marks, role="from-shared" if owner.role == "from-shared" else "")
            if owner.marks or owner.role
            else UNKNOWN
        )

    def _binary(self, expr: Expr, scope: Scope) -> Value:
        first, second = expr.parts
        left = _HANDLERS[first.kind](self, first, scope)
        if left.marks and expr.text == "&&":
            right = control.under(self, left.marks, second, scope)
        else:
            right = _HANDLERS[second.kind](self, second, scope)
        if left is UNKNOWN and right is UNKNOWN:
            return UNKNOWN
        return self.arithmetic.binary(expr.text, left, right, Place(scope.code, expr.start, expr.end), self.guards)

    def _unary(self, expr: Expr, scope: Scope) -> Value:
        if expr.text == "&":
            return memory.address_of(self, expr.parts[0], scope)
        if expr.text == "*":
            return memory.load(self, expr, scope)
        return self.arithmetic.unary(expr.text, self.evaluate(expr.parts[0], scope))

    def _choice(self, expr: Expr, scope: Scope) -> Value:
        assert expr.of
        condition = self.evaluate(expr.of, scope)
        if condition.constant is not None:
            chosen = control.chosen_arm(self, condition, expr.parts[0 if condition.constant else 1], scope)
            # `warpSize == 64 ? 6 : 5` follows the hardware, whatever it is spelled with.
            return chosen.but(hardware=True) if condition.hardware and chosen.constant is not None else chosen
        if_true = control.under(self, condition.marks, expr.parts[0], scope)
        return join(if_true, control.under(self, negate(condition.marks), expr.parts[1], scope))

    def _cast(self, expr: Expr, scope: Scope) -> Value:
        assert expr.of
        written, operand = self.evaluate(expr.of, scope), expr.parts[0]
        if wanted := type_of(written):
            return self.convert_to(self.evaluate(operand, scope), wanted, self.place(expr, scope))
        if written is not UNKNOWN and operand.kind == "unary" and operand.text in "+-*&":  # `(a) - b` is no cast
            right = self.evaluate(operand.parts[0], scope)
            return self.arithmetic.binary(operand.text, written, right, self.place(expr, scope), self.guards)
        value = self.evaluate(operand, scope)
        return value.but(bits=0) if value.bits else value

    def _sizeof(self, expr: Expr, scope: Scope) -> Value:
        measured = type_of(self.evaluate(expr.parts[0], scope)) if expr.parts else None
        size = memory.size_of(self, measured) if measured else 0
        return Value(size, trail=(self.place(expr, scope),), bits=64, unsigned=True) if size else UNKNOWN

    def _list(self, expr: Expr, scope: Scope) -> Value:
        items = self.evaluate_all(expr.parts, scope)
        return items[0] if len(items) == 1 else Value(target=Type("{}", arguments=items))

    def _lambda(self, expr: Expr, scope: Scope) -> Value:
        assert isinstance(expr, Routine)
        return Value(target=Closure(expr, scope))

    def _asm(self, expr: Expr, scope: Scope) -> Value:
        lane = Mark("lane", True, self.place(expr, scope))
        for output in expr.parts:
            if "%laneid" in expr.text and len(expr.parts) == 1:
                self.trace.widths.append(lane)
                memory.store(self, output, Value(marks=(lane,), pure=True, lane_scale=1, varies=True), expr, scope)
            else:
                memory.store(self, output, UNKNOWN, expr, scope)
        return UNKNOWN

    def _other(self, expr: Expr, scope: Scope) -> Value:
        value = UNKNOWN
        for part in expr.parts:
            value = self.evaluate(part, scope)
        return value if len(expr.parts) == 1 and value.constant is None else UNKNOWN

    def _alias(self, expr: Expr, scope: Scope) -> Value:
        scope.names[expr.text] = self.evaluate(expr.of, scope) if expr.of else UNKNOWN
        return UNKNOWN

    def _enum(self, expr: Expr, scope: Scope) -> Value:
        value = Value(-1)
        for member in expr.parts:
            assert isinstance(member, Variable)
            following = UNKNOWN if value.constant is None else Value(value.constant + 1, bits=32)
            value = self.evaluate(member.value, scope) if member.value else following
            self.require_constant(value, member, scope, "an enumerator")
            scope.names[member.text] = value.handed_on(self.place(member, scope)).but(not_constant=None)
        return UNKNOWN

    def _variable(self, expr: Expr, scope: Scope) -> Value:
        assert type(expr) is Variable and expr.of
        place, wanted = Place(scope.code, expr.start, expr.end), type_of(_HANDLERS[expr.of.kind](self, expr.of, scope))
        if expr.parts or "__shared__" in expr.specifiers:
            value = self._array(expr, wanted, scope)
        elif wanted and expr.value and expr.value.kind == "list" and not wanted.size:
            value = self.calls.construct(wanted, self.evaluate_all(expr.value.parts, scope), place)
        else:
            value = _HANDLERS[expr.value.kind](self, expr.value, scope).handed_on(place) if expr.value else UNKNOWN
            if "constexpr" in expr.specifiers and value.not_constant:
                self.require_constant(value, expr, scope, "a constexpr")
                value = value.but(not_constant=None)
            if wanted:
                is_default = not expr.value and not wanted.size
                value = self.calls.construct(wanted, [], place) if is_default else self.convert_to(value, wanted, place)
            elif expr.of.text != "auto" and value.bits:
                value = value.but(bits=0)
        if "[" in expr.text:  # a structured binding
            names = expr.text.strip("[]").replace(",", " ").split()
            scope.names |= dict.fromkeys(names, UNKNOWN) | dict(zip(names, self._parts_of(value), strict=False))
        else:
            scope.names[expr.text], scope.declared_at[expr.text] = value, place
        return value

    def _parts_of(self, value: Value) -> Sequence[Value]:
        if instance := memory.instance_of(value):
            return [instance.fields.get(name, UNKNOWN) for name in self.calls.field_names(instance.type)]
        listed = type_of(value)
        return listed.arguments if listed and listed.name == "{}" else ()

    def _array(self, expr: Variable, element: Type | None, scope: Scope) -> Value:
        dimensions = self.evaluate_all(expr.parts, scope)
        shared, place = "__shared__" in expr.specifiers, self.place(expr, scope)
        for dimension in dimensions:
            self.require_constant(dimension, expr, scope, "an array size")
        size = prod(each.constant or 0 for each in dimensions) * (memory.size_of(self, element) if element else 0)
        array = Array(expr.text, place, shared, dimensions, size)
        listed = type_of(self.evaluate(expr.value, scope)) if expr.value else None
        if listed and len(dimensions) == 1 and not expr.specifiers.isdisjoint(("const", "constexpr")):
            array.items = listed.arguments
        if shared:
            array = self.trace.shared_arrays.setdefault(place, array)
        return Value(target=Pointer(element, array), role="" if dimensions else "from-shared")


def _pointer_to(pointee: Type | None) -> Value:
    return Value(target=Type("*", 8, pointee=pointee))


@lru_cache(maxsize=4096)
def _integer_literal(text: str) -> tuple[int, int, bool] | None:
    """Its value, its bits and whether it is unsigned."""
    number = int(text == "true") if text in ("true", "false") else parse_integer(text.lstrip("-+"))
    if number is None:
        return None
    suffix = text[len(text.rstrip("uUlLzZ")) :].lower()
    is_decimal = text.lstrip("-+")[0] != "0" and "u" not in suffix
    bits = 64 if "l" in suffix or number >= (2**31 if is_decimal else 2**32) else 32
    unsigned = "u" in suffix or number >= 2 ** (bits - 1)
    return wrap(-number, bits, unsigned) if text[0] == "-" else number, bits, unsigned


_HANDLERS: dict[str, Callable[[Evaluator, Expr, Scope], Value]] = {
    "literal": Evaluator._literal,
    "name": Evaluator._name,
    "pointer": Evaluator._pointer,
    "field": Evaluator._field,
    "index": memory.load,
    "call": lambda evaluator, expr, scope: evaluator.calls.call(expr, scope),
    "launch": lambda evaluator, expr, scope: evaluator.calls.launch(expr, scope),
    "binary": Evaluator._binary,
    "unary": Evaluator._unary,
    "assign": memory.assign,
    "choice": Evaluator._choice,
    "cast": Evaluator._cast,
    "sizeof": Evaluator._sizeof,
    "list": Evaluator._list,
    "lambda": Evaluator._lambda,
    "asm": Evaluator._asm,
    "other": Evaluator._other,
    "variable": Evaluator._variable,
    "alias": Evaluator._alias,
    "enum": Evaluator._enum,
    "block": control.block,
    "if": control.branch,
    "maybe": control.maybe,
    "loop": control.loop,
    "return": control.leave,
    "leave": control.leave,
}
