"""C's operators and conversions on numbers and on vectors of them."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray

from wavescope.interp.types import BOOL, DOUBLE, FLOAT, INT, LONG, UINT, ULONG, VOID, Type, common_type, integer
from wavescope.interp.values import Value
from wavescope.syntax.conditions import parse_integer

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_PLAIN: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_FLOAT = re.compile(r"[-+]?(?:0[xX][\da-fA-F.]+[pP][-+]?\d+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_LARGEST = 2.0**62


@lru_cache(maxsize=4096)
def read_literal(text: str) -> tuple[Type, Any]:
    if text in ("true", "false"):
        return BOOL, text == "true"
    if text in ("nullptr", "NULL"):
        return VOID.pointer, 0
    if text.endswith("'"):
        return (char := integer(1, True)), wrapped(_character(text[text.index("'") + 1 : -1]), char)
    if (number := parse_integer(digits := text.lstrip("+-").strip())) is not None:
        suffix = digits[len(digits.rstrip("uUlLzZ")) :].lower()
        is_wide = "l" in suffix or "z" in suffix or number >> 32 or (number >> 31 and digits[0] != "0" and not suffix)
        is_unsigned = "u" in suffix or number >> (63 if is_wide else 31)
        of = (ULONG if is_unsigned else LONG) if is_wide else (UINT if is_unsigned else INT)
        return of, wrapped(-number if text[0] == "-" else number, of)
    written = match[0] if (match := _FLOAT.match(text.replace("'", ""))) else "1"
    return FLOAT if text[-1:] in "fF" else DOUBLE, float.fromhex(written) if "x" in written.lower() else float(written)


def _character(written: str) -> int:
    if number := re.fullmatch(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+))", written):
        return int(number[1], 8) if number[1] else int(number[2], 16)
    last = written[-1:] or "\0"
    return ord(_ESCAPES.get(last, last) if written.startswith("\\") else last)


def wrapped(number: int, to: Type) -> int:
    bits = to.size * 8
    if to.signed:
        half = 1 << bits - 1
        return number if -half <= number < half else (number + half) % (1 << bits) - half
    return number & (1 << bits) - 1


def cast(data: Any, to: Type) -> Any:
    """A number or a vector as another scalar type."""
    kind = to.kind
    if type(data) is ndarray:
        if data.dtype == to.dtype:
            return data
        if data.dtype.kind == "f" and kind != "bool":
            data = np.nan_to_num(data).clip(-_LARGEST, _LARGEST).astype(np.int64)
        return data.astype(to.dtype)
    if kind == "float":
        return float(data)
    if kind == "bool":
        return bool(data)
    return wrapped(int(data) if math.isfinite(data) else 0, to)


def binary(symbol: str, left: Value, right: Value) -> Value:
    """Both are numbers or pointers. Where C leaves the result undefined, it is what the hardware gives, or zero."""
    tags, a, b, to = left.tags | right.tags, left.data, right.data, left.type
    if to.kind == "pointer" or right.type.kind == "pointer":
        return _with_pointer(symbol, left, right)
    if symbol == "<<" or symbol == ">>":
        to = to if to.kind == "int" and to.size >= 4 else INT
        a, b = cast(a, to), cast(b, to) & to.size * 8 - 1
        result = a << b if symbol == "<<" else a >> b
    else:
        if to is not right.type or (to.size < 4 and to.kind != "float"):
            to = common_type(to, right.type)
            a, b = a if to is left.type else cast(a, to), b if to is right.type else cast(b, to)
        if compare := COMPARISONS.get(symbol):
            return Value(BOOL, compare(a, b), tags)
        if to.kind == "float":
            return Value(to, _on_floats(symbol, a, b), tags)
        plain = _PLAIN.get(symbol)
        result = plain(a, b) if plain else _divided(symbol, a, b, to)
    if type(result) is ndarray:
        return Value(to, result, tags)
    return Value(to, wrapped(result, to), tags, _leading_trail(left, right))


def _leading_trail(left: Value, right: Value) -> tuple[Any, ...]:
    """Of `kLanes - 1` and of `1 << kBits` it is that of the name."""
    return left.trail if left.trail and (not right.trail or abs(left.data) >= abs(right.data)) else right.trail


def _on_floats(symbol: str, a: Any, b: Any) -> Any:
    if symbol == "/":
        return a / b if type(a) is ndarray or type(b) is ndarray or b else math.copysign(math.inf, a)
    return _PLAIN[symbol if symbol in "+-*" else "+"](a, b)


def _divided(symbol: str, a: Any, b: Any, to: Type) -> Any:
    if type(a) is not ndarray and type(b) is not ndarray:
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
        return quotient if symbol == "/" else a - quotient * b
    if symbol == "%":
        return np.fmod(a, b)
    return (a - np.fmod(a, b)) // b if to.signed else a // b


def _with_pointer(symbol: str, left: Value, right: Value) -> Value:
    tags = left.tags | right.tags
    if compare := COMPARISONS.get(symbol):
        return Value(BOOL, compare(cast(left.data, LONG), cast(right.data, LONG)), tags)
    pointer, other = (left, right) if left.type.element else (right, left)
    assert pointer.type.element
    size = pointer.type.element.size or 1
    if other.type.kind == "pointer":
        return Value(LONG, (left.data - right.data) // size, tags)
    return Value(pointer.type, advanced(pointer.data, other.data, -size if symbol == "-" else size), tags)


def advanced(address: Any, index: Any, size: int) -> Any:
    if type(index) is ndarray:
        return np.multiply(index, size, dtype=np.int64, casting="unsafe") + address
    step = wrapped(cast(index, LONG) * size, LONG)
    return address + step if type(address) is ndarray else wrapped(address + step, LONG)


def unary(symbol: str, operand: Value) -> Value:
    data, to = operand.data, operand.type
    if symbol == "!":
        return Value(BOOL, data == 0, operand.tags)
    if to.kind != "float" and to.size < 4:
        to, data = INT, cast(data, INT)
    if symbol != "+":
        data = ~data if symbol == "~" and to.kind != "float" else -data
    return Value(to, wrapped(data, to) if type(data) is int else data, operand.tags, operand.trail)


def select(mask: Any, chosen: Any, otherwise: Any, of: Type) -> Any:
    if type(chosen) is not ndarray and type(otherwise) is not ndarray:
        if chosen == otherwise:
            return chosen
        chosen = of.dtype.type(chosen)
    return np.where(mask, chosen, otherwise)


def bits_of(value: Value) -> Any:
    """The bytes of a scalar, as an unsigned 64-bit number or vector."""
    size, data = value.type.size, value.data
    if value.type.kind == "float" and size > 1:
        bits = np.asarray(data).astype(f"f{size}").view(f"u{size}").astype(np.uint64)
        return bits if type(data) is ndarray else int(bits)
    return cast(cast(data, integer(size, False)), ULONG)


def from_bits(bits: Any, to: Type) -> Any:
    if to.kind != "float" or to.size == 1:
        return cast(cast(bits, integer(to.size, False)), to)
    number = np.asarray(bits, np.uint64).astype(f"u{to.size}").view(f"f{to.size}").astype(np.float64)
    return number if type(bits) is ndarray else float(number)
