"""The standard library's templates that compute types and constants."""

from collections.abc import Callable, Sequence

import numpy as np

from wavescope.interp.templates import is_known
from wavescope.interp.types import BOOL, VOID, Type, integer, record
from wavescope.interp.values import GUESS, Value, as_type, identity, type_value
from wavescope.knowledge.language import language

_PREDICATES: dict[str, Callable[[Type], bool]] = {
    "is_floating_point": lambda of: of.kind == "float" and of.size >= 4,
    "is_integral": lambda of: of.kind in ("int", "bool"),
    "is_arithmetic": lambda of: of.kind in ("int", "bool", "float"),
    "is_pointer": lambda of: of.kind == "pointer",
    "is_signed": lambda of: of.kind in ("int", "float") and of.signed,
    "is_unsigned": lambda of: of.kind == "int" and not of.signed,
    "is_void": lambda of: of is VOID,
}


def library_template(name: str, arguments: Sequence[Value]) -> Value | None:
    """`std::array<T, N>`, `std::is_same_v<A, B>` and the like."""
    if name in language().arrays and len(arguments) > 1 and type(length := arguments[1].data) is int:
        array = as_type(arguments[0]).array(length if arguments[1].type.dtype else 4, arguments[1].tags)
        return type_value(record(name, [("", array)]))
    if name in ("pair", "tuple"):
        return type_value(tuple_of([as_type(each) for each in arguments]))
    return _trait(name[:-2], arguments) if name.endswith(("_v", "_t")) else None


def library_member(of: Type, name: str) -> Value | None:
    """`std::is_same<A, B>::value` and the like."""
    return _trait(of.name, of.arguments) if name in ("value", "type") and of.kind == "opaque" else None


def tuple_of(types: Sequence[Type]) -> Type:
    return record("tuple", list(zip(("first", "second", *map(str, range(2, len(types)))), types, strict=False)))


def _trait(name: str, arguments: Sequence[Value]) -> Value | None:
    if not arguments:
        return None
    first, doubt = as_type(arguments[0]), 0 if all(map(is_known, arguments)) else GUESS
    if name == "is_same" and len(arguments) == 2:
        is_same = identity(arguments[0]) == identity(arguments[1])
        is_taken_for_float = bool(doubt) and any(as_type(each).name == "float" for each in arguments)
        return Value(BOOL, is_same or is_taken_for_float, 0 if is_same else doubt)
    if name in _PREDICATES:
        return Value(BOOL, name == "is_floating_point" if doubt else _PREDICATES[name](first), doubt)
    if name == "conditional" and len(arguments) == 3:
        return arguments[1 if np.all(arguments[0].data) else 2]
    if name == "enable_if":
        return arguments[1] if len(arguments) > 1 else type_value(VOID)
    if name in ("make_unsigned", "make_signed") and first.kind == "int":
        return type_value(integer(first.size, name == "make_signed"))
    if name == "remove_pointer":
        return type_value(first.element or first)
    if name in language().same_type:
        return arguments[0]
    return arguments[-1] if name in language().integral_constants else None
