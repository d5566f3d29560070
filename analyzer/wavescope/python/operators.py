"""Python's operators, on single alternatives."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from wavescope import limits
from wavescope.python.strings import HOLE, PERCENT, Text, filled, hole, joined
from wavescope.python.values import (
    MOST_ITEMS,
    Alternative,
    Defined,
    Entries,
    External,
    Instance,
    Items,
    Mark,
    Origin,
    Package,
    Symbol,
    Unknown,
    Values,
    derived,
    elements,
    only,
    union,
    unknown_from,
)

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.NotEq: operator.ne,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, within: item in within,
    ast.NotIn: lambda item, within: item not in within,
}
_LARGEST_NUMBER, _LARGEST_EXPONENT = 1 << 128, 128
_BY_A_WARP = ((ast.FloorDiv, 32), (ast.Div, 32), (ast.RShift, 5))


class NotPlain(Exception):
    pass


def plain(value: object, on: int) -> Any:
    """As an ordinary Python value, on some platforms. Raises `NotPlain` if that cannot be said."""
    if isinstance(value, Items) and not value.is_open:
        items = [found for item in value.items if (found := only(item, on))]
        if all(len(item) == 1 and type(item[0].value) is not Entries for item in items) and _size(value) <= MOST_ITEMS:
            return tuple(plain(item[0].value, on) for item in items)
    elif isinstance(value, Entries) and not value.is_open:
        return tuple(value.entries)
    elif value is None or isinstance(value, int | float | Symbol) or (isinstance(value, Text) and value.is_whole):
        return value
    elif isinstance(value, External) and value.name.startswith(("torch.float", "torch.bfloat", "torch.int")):
        return Symbol(value.name)
    raise NotPlain


def _size(items: Items) -> int:
    """With what is nested in it, counted no further than the limit."""
    pending, count = [items], 0
    while pending and count <= MOST_ITEMS:
        count += len((each := pending.pop()).items)
        pending += (part.value for item in each.items for part in item if isinstance(part.value, Items))
    return count


def truth(value: object) -> bool | None:
    if isinstance(value, Unknown | External | Instance) or (isinstance(value, Text) and HOLE.fullmatch(value)):
        return None
    if isinstance(value, Items | Entries):
        return (
            True if (value.items if isinstance(value, Items) else value.entries) else None if value.is_open else False
        )
    return bool(value)


def compare(kind: ast.cmpop, operands: Sequence[Alternative], on: int) -> object:
    left, right = operands
    ceiling = left.origin.ceiling if left.origin and isinstance(left.value, Unknown) else None
    if ceiling is not None and isinstance(right.value, int | float) and ceiling < right.value:
        left = Alternative(ceiling)  # any value below it compares alike
    try:
        return bool(_COMPARISONS[type(kind)](plain(left.value, on), plain(right.value, on)))
    except (NotPlain, TypeError):
        is_object = isinstance(left.value, Defined | Package | External | Instance | Items | Entries | Text)
        if right.value is None and is_object and isinstance(kind, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            return isinstance(kind, ast.IsNot | ast.NotEq)
        return unknown_from((left, right))


def as_text(value: object, source: str) -> Text:
    """`source` names the hole, if the value is not known."""
    if isinstance(value, Text):
        return value
    return Text(str(value) if value is None or isinstance(value, int | float) else hole(source))


def text_of(values: Values, source: str) -> Text:
    """Of several, the first that is known."""
    texts = [as_text(each.value, source) for each in values]
    return next((text for text in texts if text.is_whole), texts[0] if texts else Text(hole(source)))


def binary(kind: ast.operator, operands: Sequence[Alternative], on: int, origin: Origin) -> Alternative:
    left, right = operands
    result = _result(kind, left, right, origin)
    if left.mark is Mark.LIMIT:
        return Alternative(result, on, origin, Mark.LIMIT)
    if isinstance(result, Unknown) and type(right.value) is int and (type(kind), right.value) in _BY_A_WARP:
        return Alternative(result, on, origin, Mark.PER_WARP)
    is_scaled_down = isinstance(kind, ast.FloorDiv | ast.Div | ast.RShift | ast.Mod) and left.mark is Mark.PER_WARP
    return derived(result, on, () if is_scaled_down else (left, right), origin)


def _result(kind: ast.operator, left: Alternative, right: Alternative, origin: Origin) -> object:
    first, second, unknown = left.value, right.value, unknown_from((left, right))
    match kind, first, second:
        case _, int() | float(), int() | float():
            return _number(kind, first, second)
        case (ast.Add(), Text(), _) | (ast.Add(), _, Text()):
            sides = (origin.node.left, origin.node.right) if isinstance(origin.node, ast.BinOp) else (None, None)
            names = [getattr(side, "id", "text") for side in sides]
            return joined([as_text(first, names[0]), as_text(second, names[1])])
        case ast.Mult(), Text(), int() if len(first) * second <= limits.MAX_STRING_CHARACTERS:
            return joined([first] * second if first else [])
        case ast.Mod(), Text(), _:
            return filled(first, PERCENT, lambda key: text_of(_operand(right, key), str(key)))
        case ast.Add(), Items(), Items():
            both = first.items + second.items
            return Items(both[:MOST_ITEMS], first.is_open or second.is_open or len(both) > MOST_ITEMS)
        case (ast.Add(), Items() as some, _) | (ast.Add(), _, Items() as some):
            return Items(some.items, True)
        case ast.BitOr(), Entries(), Entries():
            return Entries(first.entries | second.entries, first.is_open or second.is_open)
    return unknown


def _number(kind: ast.operator, first: float, second: float) -> object:
    if isinstance(kind, ast.Pow | ast.LShift) and abs(second) > _LARGEST_EXPONENT:
        return Unknown.OPAQUE
    try:
        result = _ARITHMETIC[type(kind)](first, second)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return Unknown.OPAQUE
    return result if isinstance(result, int | float) and abs(result) < _LARGEST_NUMBER else Unknown.OPAQUE


def _operand(right: Alternative, key: str | int) -> Values:
    return item_of(right, key) if isinstance(right.value, Items | Entries) else (right,)


def item_of(holder: Alternative, key: object, default: Values = ()) -> Values:
    value = holder.value
    if isinstance(value, Defined):  # a kernel with its grid, or a generic class
        return (holder,)
    if isinstance(value, Entries):
        if isinstance(key, int | str | Symbol) and (key in value.entries or not value.is_open):
            return only(value.entries.get(key, default), holder.on)
        found = [each for entry in value.entries.values() for each in entry] if isinstance(key, Unknown) else []
        return only(union([*found, *default]) if found else (Alternative(Unknown.OPAQUE), *default), holder.on)
    if isinstance(value, Items) and not value.is_open and isinstance(key, int | slice):
        items = tuple(item for item in value.items if only(item, holder.on))
        if isinstance(key, slice):
            return (holder._replace(value=Items(items[key])),)
        item = only(items[key], holder.on) if -len(items) <= key < len(items) else ()
        return tuple(derived(x.value, x.on, (x, holder), x.origin) for x in item)
    if isinstance(value, Text) and isinstance(key, slice) and key.step is None:
        return (holder._replace(value=value.cut(key.start or 0, key.stop)),)
    if isinstance(value, Items) and isinstance(key, slice):
        return (holder,)
    return elements((holder,))
