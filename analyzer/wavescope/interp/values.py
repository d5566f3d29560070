"""What an expression gives: one number for all threads, or a vector with one for each."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct

from wavescope.interp.types import BOOL, INT, TYPE, VOID, Type
from wavescope.syntax.ir import Syntax

Vector = Any  # a numpy array with an element for each thread; numpy's own types lose track of them at every operator

# Tags say what a value rests on. They flow through operators and branches; a domain adds its own from FIRST_FREE_TAG.
GUESS = 1  # a stand-in for what only the running program knows
DATA = 2  # the contents of memory
OPAQUE = 4  # a computation that is not known
SAMPLE = 8  # known, but only some of its values are tried
UNCERTAIN = GUESS | DATA | OPAQUE | SAMPLE
FIRST_FREE_TAG = 16

REGION_BITS = 36  # an address is a region's number and an offset
_LONGEST_TRAIL = 6


class Value(Struct, eq=False, gc=False):
    """`data` is a number or a Vector, a record's scalars by offset, or an opaque value's symbol."""

    type: Type
    data: Any
    tags: int = 0
    trail: tuple[Syntax, ...] = ()  # where a constant is written, and the places that hand it on

    def tagged(self, tags: int) -> "Value":
        return Value(self.type, self.data, self.tags | tags, self.trail) if tags & ~self.tags else self

    def handed_on(self, by: Syntax) -> "Value":
        is_new = 0 < len(self.trail) < _LONGEST_TRAIL
        return Value(self.type, self.data, self.tags, (*self.trail, by)) if is_new else self

    @property
    def constant(self) -> int | None:
        """An integer that is the same in every thread and every run."""
        return self.data if self.type.kind == "int" and type(self.data) is int and not self.tags & UNCERTAIN else None


class Local(Struct, eq=False):
    """The storage of a variable or a temporary. Its scalars are held by offset, and one that is absent is zero."""

    serial: int  # in order of creation
    slots: dict[int, Value]
    members: dict[tuple[int, object], "Ref"] | None = None  # of the opaque objects in it


class Ref(Struct, eq=False, gc=False):
    """An object: at an offset in a Local, or else at an address."""

    type: Type
    home: Local | None
    at: Any
    tags: int = 0  # of the address


class Braced(Struct, eq=False):
    """An initializer list, which has no type until it meets one."""

    items: Sequence["Value | Ref"]
    designators: Sequence[str] = ()


Operand = Value | Ref

NONE = Value(VOID, None)
TRUE, FALSE, ONE = Value(BOOL, True), Value(BOOL, False), Value(INT, 1)
UNKNOWN_TYPE = Type("opaque", "", tags=GUESS)


def symbol(*parts: object) -> int:
    """Stands for an unknown value: the same parts give the same symbol in every process."""
    return crc32(repr(parts).encode())


def opaque(*parts: object, tags: int = GUESS, of: Type = UNKNOWN_TYPE) -> Value:
    return Value(of, symbol(*parts), tags)


def region_of(name: int) -> int:
    """The address of the buffer that a symbol stands for, with room for offsets below it."""
    return (name % (1 << 24) + 1 << REGION_BITS) + (1 << REGION_BITS - 1)


def type_value(of: Type) -> Value:
    return Value(TYPE, of)


def as_type(value: Operand) -> Type:
    """An unknown name may be a type as well as a constant."""
    return value.data if type(value) is Value and value.type is TYPE else value.type


def element_type(container: Type) -> Type:
    """`float` for `vector<float>`."""
    first = container.arguments[0] if container.arguments else None
    return first.data if first and first.type is TYPE else UNKNOWN_TYPE


def known_length(container: Type) -> int | None:
    """`n` for `vector<float>(n)`."""
    first = container.given[0] if 0 < len(container.given) < 3 and container.arguments else None
    return first.data if first and first.type.kind == "int" and type(first.data) is int else None


def all_tags(value: Value) -> int:
    tags = value.tags
    for part in value.data.values() if type(value.data) is dict else ():
        tags |= part.tags
    return tags


def identity(value: Value) -> object:
    """Equal for equal template arguments."""
    data = value.data
    if type(data) is Type or isinstance(data, Type):
        return data.name, *map(identity, data.arguments if data.kind != "array" else ())
    if value.type.kind == "opaque" and value.type.name:
        return value.type.name, *map(identity, value.type.arguments)
    if type(data) is tuple:
        return tuple(map(identity, data))
    if type(data) is dict:
        return tuple((at, identity(each)) for at, each in data.items())
    if type(data) is np.ndarray:
        return crc32(data.tobytes())
    return data if isinstance(data, int | float) else getattr(data, "name", None)
