"""C++ types, as far as sizes and arithmetic need them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from wavescope.knowledge.language import language
from wavescope.syntax.ir import Syntax

Kind = Literal["bool", "int", "float", "pointer", "array", "record", "opaque", "other"]


class Type(Struct, eq=False):
    """An opaque type is one that neither the tree nor the language defines."""

    kind: Kind
    name: str
    size: int = 4
    dtype: Any = None  # of a scalar's numpy vector
    signed: bool = True
    element: "Type | None" = None
    length: int = 0  # of an array; 0 if it is not given
    arguments: Sequence[Any] = ()  # the values of a template's arguments, or of an array's length
    fields: dict[str, "Field"] = {}
    tags: int = 0  # of all that its size rests on
    written: Syntax | None = None
    qualifier: "Type | None" = None  # of an opaque one
    given: Sequence[Any] = ()  # what an opaque object was constructed from
    _pointer: "Type | None" = None

    @property
    def pointer(self) -> "Type":
        if self._pointer is None:
            self._pointer = Type("pointer", f"{self.name}*", 8, np.dtype(np.int64), element=self)
        return self._pointer

    @property
    def alignment(self) -> int:
        if self.kind == "record":
            return max((field.type.alignment for field in self.fields.values()), default=1)
        return self.element.alignment if self.element and self.kind == "array" else self.size or 1

    def array(self, length: int, tags: int = 0, arguments: Sequence[Any] = ()) -> "Type":
        name, size = f"{self.name}[{length}]", self.size * length
        return Type("array", name, size, element=self, length=length, arguments=arguments, tags=tags | self.tags)

    def leaves(self, offset: int = 0) -> Iterator[tuple[int, "Type"]]:
        """The scalars and opaque objects that it is made of, with their offsets."""
        if self.kind == "record":
            for field in self.fields.values():
                yield from field.type.leaves(offset + field.offset)
        elif self.kind == "array" and self.element:
            for index in range(self.length):
                yield from self.element.leaves(offset + index * self.element.size)
        else:
            yield offset, self


class Field(Struct, eq=False):
    type: Type
    offset: int
    is_reference: bool = False  # then `type` is a pointer


def record(name: str, members: Sequence[tuple[str, Type]]) -> Type:
    made = Type("record", name, 0)
    for member, of in members:
        add_field(made, member, of)
    return padded(made)


def add_field(to: Type, name: str, of: Type, overlaps: bool = False) -> Field:
    field = to.fields[name] = Field(of, 0 if overlaps else -(-to.size // of.alignment) * of.alignment)
    to.size = max(to.size, field.offset + of.size)
    to.tags |= of.tags
    return field


def padded(made: Type) -> Type:
    made.size = max(-(-made.size // made.alignment) * made.alignment, 1)
    return made


@cache
def integer(size: int, signed: bool) -> Type:
    return Type(
        "int", f"{'' if signed else 'u'}int{size * 8}", size, np.dtype(f"{'i' if signed else 'u'}{size}"), signed
    )


@cache
def _floating(size: int, name: str) -> Type:
    return Type("float", name, size, np.dtype(np.float64))


BOOL = Type("bool", "bool", 1, np.dtype(np.bool_), signed=False)
INT, UINT, LONG, ULONG = integer(4, True), integer(4, False), integer(8, True), integer(8, False)
FLOAT, DOUBLE = _floating(4, "float"), _floating(8, "double")
VOID = Type("other", "void", 1)
AUTO = Type("opaque", "auto")
# The "types" of what is no object.
TYPE, TEMPLATE, FUNCTION = (Type("other", name, 8) for name in ("type", "template", "function"))
BRACES, PACK, CHOICE = (Type("other", name, 8) for name in ("{}", "...", "one of several functions"))


@cache
def builtin_types() -> dict[str, Type]:
    table = language()
    found = {"bool": BOOL, "void": VOID, "auto": AUTO}
    for signed, sizes in ((True, table.signed), (False, table.unsigned)):
        found |= {name: integer(size, signed) for size, names in sizes.items() for name in names}
    for size, names in table.floating.items():
        found |= {name: _floating(size, "bfloat16" if "bfloat" in name.lower() else names[0]) for name in names}
    shapes = {f"{name}{count}": (name, count) for name in found if "_t" not in name for count in (1, 2, 3, 4)}
    vectors: dict[tuple[Type, int, bool], Type] = {}
    for name, (element, count) in (shapes | table.vectors).items():
        key = found[element], count, name == "dim3"
        if key not in vectors:
            vectors[key] = record(name, [(axis, found[element]) for axis in "xyzw"[:count]])
        found[name] = vectors[key]
    return found


def spelled_type(words: str) -> Type | None:
    """`unsigned long long`, in any order."""
    parts = words.split()
    if not {"unsigned", "signed", "long", "short"}.intersection(parts):
        return None
    if "double" in parts:
        return DOUBLE
    size = 8 if "long" in parts else 2 if "short" in parts else 1 if "char" in parts else 4
    return integer(size, "unsigned" not in parts)


def common_type(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    if left.kind == "float" or right.kind == "float":
        return left if right.kind != "float" or (left.kind == "float" and left.size >= right.size) else right
    if left.size < 4 and right.size < 4:
        return INT
    if left.size != right.size:
        return left if left.size > right.size else right
    return right if left.signed else left
