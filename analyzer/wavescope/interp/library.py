"""The functions of the C, C++ and CUDA libraries that compute within one thread."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from wavescope.interp.arithmetic import binary, bits_of, cast, from_bits
from wavescope.interp.domain import Domain, Invocation
from wavescope.interp.memory import Memory
from wavescope.interp.state import State
from wavescope.interp.traits import tuple_of
from wavescope.interp.types import BOOL, FLOAT, INT, UINT, ULONG, Type, builtin_types, common_type
from wavescope.interp.values import NONE, ONE, Operand, Ref, Value, as_type
from wavescope.knowledge.language import language

Function = Callable[..., Any]

# Roots and logarithms take the magnitude, since made-up data would otherwise turn most results into NaN.
_REAL: dict[str, Function] = {
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "floor": np.floor,
    "ceil": np.ceil,
    "rint": np.rint,
    "round": np.rint,
    "nearbyint": np.rint,
    "trunc": np.trunc,
    "hypot": np.hypot,
    "copysign": np.copysign,
    "fmod": np.fmod,
    "fabs": np.abs,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "fdiv": np.divide,
    "fdivide": np.divide,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "dadd": np.add,
    "dmul": np.multiply,
    "sqrt": lambda x: np.sqrt(np.abs(x)),
    "rsqrt": lambda x: 1 / np.sqrt(np.abs(x)),
    "log": lambda x: np.log(np.abs(x)),
    "log2": lambda x: np.log2(np.abs(x)),
    "pow": lambda x, y: np.power(np.where(np.rint(y) == y, x, np.abs(x)), y),
    "fma": lambda x, y, z: x * y + z,
    "frcp": lambda x: np.divide(1, x),
    "saturate": lambda x: np.clip(x, 0, 1),
}
_ANY_NUMBER: dict[str, Function] = {
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "mul24": np.multiply,
    "clamp": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "dp4a": lambda x, y, total: x * y + total,
}
_BITS: dict[str, Function] = {  # of the bits, as uint64, and their number
    "popc": lambda x, bits: np.bitwise_count(x),
    "ffs": lambda x, bits: np.where(x == 0, 0, np.bitwise_count(x ^ x - np.uint64(1))),
    "ctz": lambda x, bits: np.minimum(np.bitwise_count(~x & x - np.uint64(1)), bits),
    "clz": lambda x, bits: (
        bits - np.bitwise_count(reduce(lambda y, by: y | y >> np.uint64(by), (1, 2, 4, 8, 16, 32), x))
    ),
    "brev": lambda x, bits: sum((x >> np.uint64(at) & np.uint64(1)) << np.uint64(bits - 1 - at) for at in range(bits)),
}
_FUNCTORS = {
    "plus": "+",
    "Sum": "+",
    "multiplies": "*",
    "bit_and": "&",
    "bit_or": "|",
    "bit_xor": "^",
    "minus": "-",
    "Max": "max",
    "maximum": "max",
    "Min": "min",
    "minimum": "min",
}
_GROUP_FUNCTORS = {"greater": "max", "less": "min"}  # those of cooperative groups return an argument
_PASSED_ON = frozenset({"move", "forward", "as_const", "ref", "cref", "__builtin_expect", "raw_pointer_cast"})
_LOADS = frozenset({"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv", "__builtin_nontemporal_load"})
_STORES = frozenset({"__stwb", "__stcg", "__stcs", "__stwt"})
_CEILING = frozenset({"ceil_div", "ceildiv", "DivideAndRoundUp"})
_MATH_NAME = re.compile(r"(?:__builtin_|__)?(?:h2?|u?l?l?)?(\w+?)(?:f|2)?(?:_r[nzud]|_sat|_nan)?")
_BIT_NAME = re.compile(r"__(?:builtin_)?(popc|ffs|ctz|clz|brev)(?:ount)?(ll|l)?")
_CONVERSION = re.compile(
    r"__(?:float|half|bfloat16|double|u?int|u?short|u?ll)s?2?2(u?int|u?ll|u?short|\w+?)(?:_r([nzud]))?"
)
_REINTERPRETATION = re.compile(r"__\w+_as_(\w+)")


class Library:
    def __init__(self, state: State, memory: Memory, domain: Domain) -> None:
        self._state = state
        self._memory = memory
        self._domain = domain
        self._model = cache(self._model_of)

    def call(self, call: Invocation) -> Operand | None:
        model = self._model(call.name)
        try:
            return model(call) if model else None
        except (IndexError, TypeError):  # the name is right, but its arguments are another function's
            return None

    def _model_of(self, name: str) -> Callable[[Invocation], Operand | None] | None:
        memory = self._memory
        if name in _PASSED_ON:
            return lambda call: call.arguments[0]
        if name in _LOADS:
            return lambda call: memory.load(self.pointee(call.arguments[0]))
        if name in _STORES:
            return lambda call: self._assign(self.pointee(call.arguments[0]), call.arguments[1])
        if name in _CEILING:
            return self._ceiling
        if name in ("make_pair", "make_tuple") or (name[:5] == "make_" and name[5:] in builtin_types()):
            return self._make
        if bits := _BIT_NAME.fullmatch(name):
            return partial(self._bits, bits[1], ULONG if bits[2] else UINT)
        if same_bits := _REINTERPRETATION.fullmatch(name):
            of = builtin_types().get(same_bits[1], FLOAT)
            return lambda call: self._bit_cast(call.arguments[0], of)
        if conversion := _CONVERSION.fullmatch(name):
            return partial(self._conversion, conversion[1], conversion[2])
        if own := {
            "accumulate": self._accumulate,
            "swap": self._swap,
            "memcpy": self._copy,
            "get": self._get,
            "bit_cast": self._typed_cast,
        }.get(name):
            return own
        if name in ("isnan", "isinf", "isfinite"):
            return self._classify
        stem = name if name in _REAL else match[1] if (match := _MATH_NAME.fullmatch(name)) else name
        stem = next(
            (
                each
                for each in (stem, name.strip("_").removesuffix("f"), stem[1:])
                if each in _REAL or each in _ANY_NUMBER
            ),
            "",
        )
        if stem or name in ("lowest", "infinity", "epsilon"):
            return lambda call: self.compute(stem, call.arguments) if call.arguments else _limit(call)
        return None

    def pointee(self, pointer: Operand) -> Ref:
        value = self._memory.value(pointer)
        if not value.type.element:
            value = self._memory.convert(
                value if value.type.kind == "opaque" else self._memory.number(value), FLOAT.pointer
            )
        return self._memory.at(value.data, value.type.element or FLOAT, value.tags)

    def functor(self, of: Type, arguments: Sequence[Operand]) -> Value | None:
        """A call to an object such as `cub::Sum()`."""
        is_of_groups = not (of.qualifier and of.qualifier.name in ("std", "thrust"))
        operation = _FUNCTORS.get(of.name) or (_GROUP_FUNCTORS.get(of.name) if is_of_groups else None)
        return self.compute(operation, arguments) if operation and len(arguments) == 2 else None

    def compute(self, operation: str, arguments: Sequence[Operand]) -> Value:
        """On vectors such as `half2`, element by element."""
        values = [self._memory.value(each) for each in arguments]
        if len(values) == 1 and type(items := getattr(values[0].data, "items", None)) is list:  # `max({a, b, c})`
            return reduce(lambda a, b: self.compute(operation, (a, b)), map(self._memory.value, items))
        if vector := next((each.type for each in values if each.type.kind == "record"), None):
            parts = {
                at: self.compute(
                    operation,
                    [self._memory.part(each, at, leaf) if type(each.data) is dict else each for each in values],
                )
                for at, leaf in list(vector.leaves())[:16]
            }
            return Value(vector, parts)
        numbers = self._numbers(values)
        if not operation.isalnum():
            return binary(operation, *numbers)
        of = reduce(common_type, (each.type for each in numbers))
        if operation in _REAL:
            of = of if of.kind == "float" else FLOAT
        return self._apply(_REAL.get(operation) or _ANY_NUMBER[operation], numbers, of, of)

    def _numbers(self, arguments: Sequence[Operand]) -> list[Value]:
        values = [self._memory.value(each) for each in arguments]
        like = next((each.type for each in values if each.type.dtype), INT)
        return [self._memory.number(each, like) for each in values]

    def _apply(self, function: Function, numbers: Sequence[Value], given: Type, result: Type) -> Value:
        if (wanted := getattr(function, "nin", len(numbers))) != len(numbers) and wanted != 2:
            raise TypeError
        operands = [cast(each.data, given) for each in numbers]
        data = reduce(function, operands) if wanted == 2 else function(*operands)
        tags = reduce(int.__or__, (each.tags for each in numbers))
        if np.ndim(data):
            return Value(result, cast(data, result), tags)
        data = cast(np.asarray(data).item(), result)
        return Value(result, data, tags, next((each.trail for each in numbers if each.data == data), ()))

    def _classify(self, call: Invocation) -> Value:
        number = self._numbers(call.arguments)[0]
        self._domain.observer.operation(
            call.at, "==", number, Value(FLOAT, np.nan if call.name == "isnan" else -np.inf)
        )
        return self._apply(getattr(np, call.name), [number], FLOAT, BOOL)

    def _bits(self, stem: str, of: Type, call: Invocation) -> Value:
        value = self._numbers(call.arguments)[0]
        self._domain.observer.bit_function(call, value)
        value = self._memory.convert(value, of, call.at)
        data = _BITS[stem](np.asarray(value.data, np.uint64), of.size * 8)
        result = of if stem == "brev" else INT
        tags = self._domain.observer.operation(call.at, stem, value, value)
        return Value(result, cast(data if np.ndim(data) else int(data), result), tags)

    def _ceiling(self, call: Invocation) -> Value:
        total, step = self._numbers(call.arguments[:2])
        tags = self._domain.observer.operation(call.at, "/", total, step)
        return binary("/", binary("-", binary("+", total, step), ONE), step).tagged(tags)

    def _make(self, call: Invocation) -> Value:
        values = [self._memory.value(each) for each in call.arguments]
        of = builtin_types().get(call.name[5:]) or tuple_of([each.type for each in values])
        made = self._memory.new(of)
        for field, value in zip(of.fields.values(), values, strict=False):
            self._assign(Ref(field.type, made.home, field.offset), value)
        return self._memory.load(made)

    def _conversion(self, target: str, rounding: str | None, call: Invocation) -> Value:
        values = [self._memory.value(each) for each in call.arguments]
        of = builtin_types().get({"ll": "long", "ull": "ulong"}.get(target, target)) or builtin_types().get(
            f"__nv_{target}", FLOAT
        )
        if of.kind == "record":
            first, second = (
                (self._memory.part(values[0], *leaf) for leaf in values[0].type.leaves())
                if values[0].type.kind == "record"
                else (values[0], values[-1])
            )
            return Value(
                of,
                {
                    at: self._memory.convert(each, leaf)
                    for (at, leaf), each in zip(of.leaves(), (first, second), strict=False)
                },
            )
        value = (
            self.compute({"n": "rint", "u": "ceil", "d": "floor"}[rounding], values)
            if of.kind == "int" and rounding in ("n", "u", "d")
            else values[0]
        )
        return self._memory.convert(self._memory.number(value, FLOAT), of)

    def _bit_cast(self, operand: Operand, to: Type) -> Value:
        value = self._memory.value(operand)
        if value.type.dtype and to.dtype:
            return Value(to, from_bits(bits_of(value), to), value.tags)
        return value if to.kind == "opaque" else self._memory.load(Ref(to, self._memory.new(value.type, value).home, 0))

    def _typed_cast(self, call: Invocation) -> Value:
        return self._bit_cast(call.arguments[0], as_type(call.template[0]))

    def _assign(self, to: Ref, operand: Operand) -> Value:
        self._memory.store(to, self._memory.convert(self._memory.value(operand), to.type))
        return NONE

    def _accumulate(self, call: Invocation) -> Value | None:
        first, last = (self.pointee(each) for each in call.arguments[:2])
        if len(call.arguments) != 3 or type(size := last.at - first.at) is not int or not 0 < size <= 1 << 16:
            return None
        elements = (Ref(first.type, first.home, first.at + offset) for offset in range(0, size, first.type.size))
        return reduce(
            lambda total, each: self.compute("+", (total, each)), elements, self._memory.value(call.arguments[2])
        )

    def _swap(self, call: Invocation) -> Value | None:
        first, second = call.arguments[0], call.arguments[1]
        if type(first) is not Ref or type(second) is not Ref:
            return None
        kept = self._memory.load(first)
        self._assign(first, self._memory.load(second))
        return self._assign(second, kept)

    def _copy(self, call: Invocation) -> Value | None:
        to, source = self.pointee(call.arguments[0]), self.pointee(call.arguments[1])
        size, element = self._numbers(call.arguments[2:])[0].data, source.type if source.type.size > 1 else UINT
        if type(size) is not int or not 0 < size <= 256:
            return None
        of = element if element.size >= size else element.array(size // element.size)
        self._memory.store(
            Ref(of, to.home, to.at, to.tags), self._memory.load(Ref(of, source.home, source.at, source.tags))
        )
        return NONE

    def _get(self, call: Invocation) -> Operand | None:
        whole = call.arguments[0]
        if whole.type.name != "tuple" or type(call.template[0].data) is not int:
            return None
        field = list(whole.type.fields.values())[call.template[0].data]
        return self._memory.part(self._memory.value(whole), field.offset, field.type)


def _limit(call: Invocation) -> Value | None:
    """`numeric_limits<T>::max()` and its kin."""
    if not call.qualifier or not call.qualifier.arguments:
        return None
    of = as_type(call.qualifier.arguments[0])
    if of.kind == "int":
        limits = np.iinfo(of.dtype)
        return Value(of, int(limits.max if call.name == "max" else limits.min), trail=(call.at,))
    largest = language().constants["FLT_MAX"][1]
    return Value(FLOAT, {"max": largest, "lowest": -largest, "infinity": np.inf}.get(call.name, 1e-7))
