"""Loads, stores and conversions. Local variables are held here; the domain holds all other memory."""

from itertools import islice
from typing import Any

import numpy as np
from numpy import ndarray

from wavescope.interp.arithmetic import bits_of, cast, from_bits, select
from wavescope.interp.domain import Domain
from wavescope.interp.state import State
from wavescope.interp.types import BOOL, CHOICE, FLOAT, FUNCTION, INT, Type, common_type
from wavescope.interp.values import (
    GUESS,
    OPAQUE,
    REGION_BITS,
    UNKNOWN_TYPE,
    Local,
    Operand,
    Ref,
    Value,
    Vector,
    all_tags,
    opaque,
    region_of,
)
from wavescope.syntax.ir import Syntax

_FIRST_LOCAL_REGION = 1 << 25
_FIRST_LOCAL_ADDRESS = _FIRST_LOCAL_REGION << REGION_BITS
_MOST_LEAVES = 256  # of one object; the rest of a larger one stays zero
_MOST_OFFSETS = 64  # different ones in one access to a local array


class Memory:
    def __init__(self, state: State, domain: Domain) -> None:
        self._state = state
        self._domain = domain
        self._addressed: dict[int, Local] = {}  # by region

    def new(self, of: Type, value: Value | None = None) -> Ref:
        slots = {} if value is None else dict(value.data) if type(value.data) is dict else {0: value}
        is_whole = value is not None and type(value.data) is dict and of.kind == "opaque"
        return Ref(value.type if value and is_whole else of, Local(self._state.next_serial(), slots), 0)

    def address(self, ref: Ref) -> Any:
        if ref.home is None:
            return ref.at
        region = _FIRST_LOCAL_REGION + ref.home.serial % _FIRST_LOCAL_REGION
        self._addressed[region] = ref.home
        return (region << REGION_BITS) + ref.at

    def is_local(self, address: int) -> bool:
        return address >= _FIRST_LOCAL_ADDRESS

    def pointer_to(self, ref: Ref) -> Value:
        return Value(ref.type.pointer, self.address(ref), ref.tags)

    def at(self, address: Any, of: Type, tags: int) -> Ref:
        one = int(address[self._state.first]) if type(address) is ndarray else address
        if one >= _FIRST_LOCAL_ADDRESS and (home := self._addressed.get(one >> REGION_BITS)):
            return Ref(of, home, address - (one >> REGION_BITS << REGION_BITS), tags)
        return Ref(of, None, address, tags)

    def value(self, operand: Operand) -> Value:
        """An array decays to a pointer."""
        if type(operand) is Value:
            return operand
        assert type(operand) is Ref
        of, home = operand.type, operand.home
        if home is not None and type(operand.at) is int:
            found = home.slots.get(operand.at)
            if found is not None and found.type is of:
                return found.tagged(operand.tags) if operand.tags else found
        if of.kind == "array" and of.element and not of.fields:
            return Value(of.element.pointer, self.address(operand), operand.tags)
        return self.load(operand)

    def load(self, ref: Ref) -> Value:
        of, home, at = ref.type, ref.home, ref.at
        is_aggregate = of.kind == "record" or of.kind == "array"
        if home is None:
            if not is_aggregate:
                return self._domain.storage.load(ref)
            parts = islice(of.leaves(), _MOST_LEAVES)
            return Value(of, {offset: self.load(Ref(leaf, None, at + offset, ref.tags)) for offset, leaf in parts})
        if type(at) is ndarray:
            result = None
            for offset in self._offsets(at):
                one = self.load(Ref(of, home, offset, ref.tags))
                result = one if result is None else self.merge(at == offset, one, result)
            return result or Value(INT, 0)
        if is_aggregate:
            inside = ((offset - at, part) for offset, part in home.slots.items() if at <= offset < at + of.size)
            return Value(of, {offset: part.tagged(ref.tags) for offset, part in inside})
        return self._scalar(home.slots, at, of).tagged(ref.tags)

    def part(self, whole: Value, offset: int, of: Type) -> Value:
        return self.load(Ref(of, Local(0, whole.data), offset, whole.tags))

    def _offsets(self, at: Vector) -> list[int]:
        offsets: list[int] = np.unique(at[self._state.mask])[:_MOST_OFFSETS].tolist()
        return offsets

    def _scalar(self, slots: dict[int, Value], at: int, of: Type) -> Value:
        found = slots.get(at)
        if found is not None and (found.type is of or not found.type.dtype or not of.dtype):
            return self.convert(found, of)
        if not of.dtype:
            return opaque("unset", at, tags=GUESS | OPAQUE, of=of)
        if found is not None and found.type.size == of.size and (found.type.kind == "float") == (of.kind == "float"):
            return Value(of, cast(found.data, of), found.tags, found.trail)
        # Read as another type than it was written: put the bytes together.
        bits: Any = 0
        tags = 0
        for offset in range(at - 7, at + of.size):
            if (part := slots.get(offset)) is not None and part.type.dtype and offset + part.type.size > at:
                shift = (offset - at) * 8
                moved = bits_of(part) << shift if shift >= 0 else bits_of(part) >> -shift
                bits, tags = bits | (moved if type(moved) is ndarray else moved % 2**64), tags | part.tags
        return Value(of, from_bits(bits, of), tags) if tags or type(bits) is ndarray or bits else Value(of, cast(0, of))

    def store(self, ref: Ref, value: Value) -> None:
        """`value` has the type of `ref`, unless that is opaque."""
        home, at, state = ref.home, ref.at, self._state
        if type(value.data) is dict and not (home and ref.type.kind == "opaque"):
            if home is not None and type(at) is int:  # what the value leaves out is zero
                for offset in [each for each in home.slots if at <= each < at + ref.type.size]:
                    if offset - at not in value.data and (old := home.slots[offset]).type.dtype:
                        self.store(Ref(old.type, home, offset), Value(old.type, cast(0, old.type)))
            parts = value.data or {
                offset: Value(leaf, 0) for offset, leaf in islice(value.type.leaves(), 16) if leaf.dtype
            }
            for offset, part in parts.items():
                self.store(Ref(part.type, home, at + offset, ref.tags), part.tagged(value.tags))
        elif home is None:
            self._domain.storage.store(ref, value)
        elif type(at) is ndarray:
            for offset in self._offsets(at):
                self._put(home, offset, value.tagged(ref.tags), state.mask & (at == offset))
        else:
            self._put(home, at, value.tagged(ref.tags), state.mask if home.serial < state.frontier else None)

    def _put(self, home: Local, at: int, value: Value, mask: Vector | None) -> None:
        state, old = self._state, home.slots.get(at)
        if state.undo is not None and home.serial < state.undo_below:
            state.undo.append((home, at, old))
        if mask is not None and (old is not None or value.type.dtype):
            before = (
                self._scalar(home.slots, at, value.type) if old is None or old.type.size != value.type.size else old
            )
            value = self.merge(mask, value, before)
        home.slots[at] = value.tagged(state.control_tags(home.serial))
        if home.members:
            home.members = {key: member for key, member in home.members.items() if key[0] != at}

    def member_of_opaque(self, ref: Ref, key: object, initial: Value) -> Ref:
        """Code may set any member of an opaque variable, and read it back."""
        assert ref.home
        members = ref.home.members = ref.home.members or {}
        if (ref.at, key) not in members:
            members[ref.at, key] = Ref(UNKNOWN_TYPE, Local(ref.home.serial, {0: initial}), 0)
        return members[ref.at, key]

    def merge(self, mask: Vector, chosen: Value, otherwise: Value) -> Value:
        """`chosen` in the threads of the mask."""
        of, tags = chosen.type, chosen.tags | otherwise.tags
        if chosen.data is otherwise.data and of is otherwise.type:
            return chosen.tagged(tags)
        if of.dtype or otherwise.type.dtype:
            if of is not otherwise.type:
                of = self._common(chosen, otherwise)
                chosen, otherwise = self.convert(chosen, of), self.convert(otherwise, of)
            if chosen.type is of and otherwise.type is of and of.dtype:
                return Value(of, select(mask, chosen.data, otherwise.data, of), tags, chosen.trail or otherwise.trail)
        elif type(chosen.data) is dict and type(otherwise.data) is dict:
            merged = {}
            for at, part in (otherwise.data | chosen.data).items():
                first, second = (
                    each.data.get(at) or self._scalar(each.data, at, part.type) for each in (chosen, otherwise)
                )
                merged[at] = self.merge(mask, first, second)
            return Value(of, merged, tags)
        choices = [each for value in (otherwise, chosen) for each in alternatives(value)]
        return Value(CHOICE, list(dict.fromkeys(choices)), tags) if len(choices) > 1 else (choices or [chosen])[0]

    def _common(self, first: Value, second: Value) -> Type:
        if not (first.type.dtype and second.type.dtype) or "pointer" in (first.type.kind, second.type.kind):
            return first.type if first.type.kind == "pointer" or not second.type.dtype else second.type
        return common_type(first.type, second.type)

    def number(self, value: Value, like: Type = INT) -> Value:
        """Any value as something to compute with."""
        if value.type.dtype:
            return value
        if type(value.data) is dict:
            parts = [self.number(part) for part in islice(value.data.values(), 16)]
            if len(parts) == 1:
                return parts[0].tagged(value.tags)
            return Value(FLOAT, sum((cast(part.data, FLOAT) for part in parts), 0.0), all_tags(value) | OPAQUE)
        if value.type.kind == "opaque":
            return self.convert(value, like if like.kind in ("int", "float") else INT)
        return Value(INT, 1, value.tags | (0 if value.type is FUNCTION else OPAQUE))

    def convert(self, value: Value, to: Type, at: Syntax | None = None) -> Value:
        """Without constructors or conversion operators."""
        of = value.type
        if of is to or to.kind == "opaque" or to.kind == "other":
            return value
        if of.kind == "opaque":
            return self._stand_in(value, to)
        if of.kind == "other":
            return value
        if not to.dtype:
            if type(value.data) is dict:
                return Value(to, value.data, value.tags)
            leaves = islice(to.leaves(), 16)
            return Value(to, {offset: self.convert(value, leaf) for offset, leaf in leaves})
        if not of.dtype:
            return self.convert(self.number(value), to)
        tags, observer = value.tags, self._domain.observer
        if tags & observer.watched_tags and to.size < of.size:
            tags = observer.conversion(value, to, at)
        return Value(to, cast(value.data, to), tags, value.trail)

    def _stand_in(self, value: Value, to: Type) -> Value:
        if to.kind == "pointer":
            return Value(to, region_of(value.data), value.tags)
        if to.dtype:
            return Value(to, self._domain.storage.stand_in(value.data, to), value.tags | (OPAQUE if to is BOOL else 0))
        leaves = islice(to.leaves(), _MOST_LEAVES)
        return Value(to, {offset: opaque(value.data, offset, tags=value.tags) for offset, _ in leaves})


def alternatives(value: Value) -> list[Value]:
    """The functions that a value may be."""
    return list(value.data) if value.type is CHOICE else [value] if value.type is FUNCTION else []
