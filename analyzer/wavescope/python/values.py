"""What an expression may be, on which platforms.

One evaluation serves NVIDIA and every target: each alternative of a value carries the set of platforms where it can
occur, as bits. A platform has two. The lower says that it may, the upper that no doubtful guard is in the way.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from wavescope.knowledge.targets import Target
from wavescope.python.modules import Module, Scope
from wavescope.python.strings import Text

MOST_ITEMS = 256
EVERYWHERE = -1
_MOST_ALTERNATIVES = 16


class Platforms:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._count = len(targets) + 1
        self.maybe = (1 << self._count) - 1
        self.nvidia = 1 | 1 << self._count
        self.targets = {target: self.nvidia << number for number, target in enumerate(targets, 1)}
        self.amd = sum(self.targets.values())
        self.all = self.nvidia | self.amd

    def surely(self, on: int) -> int:
        """With every doubt taken as met."""
        return (on & self.maybe) * self.nvidia

    def those(self, test: Callable[[Target], object]) -> int:
        return sum(bits for target, bits in self.targets.items() if test(target))


class Unknown(Enum):
    __hash__ = object.__hash__  # Enum's own is slow, and these are keys everywhere

    FREE = "the caller or the data decides, so any value occurs"
    OPAQUE = "it could not be followed"


class Mark(Enum):
    """What went into a value, even an unknown one."""

    __hash__ = object.__hash__  # as in `Unknown`

    NONE = 0
    CAPABILITY = 1
    PER_WARP = 2  # something unknown, divided by 32
    LIMIT = 3  # by a `min` of a number and something unknown
    OCP_TENSOR = 4
    CUT = 5  # a limit ended the evaluation


class Origin(NamedTuple):
    module: Module
    node: ast.AST
    ceiling: float | None = None  # of something unknown that went through a `min`


class Alternative(NamedTuple):
    value: object  # None, a number, a `Text`, or one of the classes here
    on: int = EVERYWHERE
    origin: Origin | None = None
    mark: Mark = Mark.NONE


Values = tuple[Alternative, ...]
Lazy = Callable[[], Values]

FREE: Values = (Alternative(Unknown.FREE),)
OPAQUE: Values = (Alternative(Unknown.OPAQUE),)
CUT: Values = (Alternative(Unknown.OPAQUE, mark=Mark.CUT),)


@dataclass(frozen=True)
class External:
    """A name from outside the tree, such as `torch.cuda`."""

    name: str


@dataclass(frozen=True)
class Package:
    """A module or a folder of the tree."""

    location: str


@dataclass(frozen=True)
class Symbol:
    """A member of an enumeration."""

    name: str


@dataclass(frozen=True)
class Items:
    """A list, a tuple or a set. An item is absent on the platforms where it has no alternative."""

    items: tuple[Values, ...]
    is_open: bool = False  # there may be more, and the order is not known


@dataclass(frozen=True, eq=False)
class Entries:
    """A dict, or an object that is only its fields."""

    entries: dict[object, Values]
    is_open: bool = False


@dataclass(frozen=True)
class Template:
    text: Text
    is_jinja: bool


@dataclass(frozen=True)
class Compiled:
    """What CuPy or PyCUDA makes of a string, or one kernel of that."""

    call: ast.AST
    kernel: str


@dataclass(eq=False)
class Arguments:
    """Each is evaluated only if it is needed."""

    positional: Sequence[Lazy] = ()
    keywords: dict[str, Lazy] = field(default_factory=dict)
    spread: Sequence[Lazy] = ()  # `**` of these
    is_starred: bool = False  # unknown positional arguments follow

    def get(self, name: str, position: int | None = None, default: Values = ()) -> Values:
        if name in self.keywords:
            return self.keywords[name]()
        if position is not None and position < len(self.positional):
            return self.positional[position]()
        found = list(OPAQUE if self.is_starred and position is not None else ())
        absent = 0 if found else EVERYWHERE
        for spread in self.spread:
            lacking = 0
            for value, on, *_ in spread():
                given = only(value.entries.get(name, ()), on) if isinstance(value, Entries) else ()
                is_closed = isinstance(value, Entries) and not value.is_open
                found += given or (() if is_closed else only(OPAQUE, on))
                lacking |= on & ~where(given)
            absent &= lacking
        return union([*found, *only(default, absent)])


@dataclass(eq=False)
class Frame:
    """One activation of a scope. Without `arguments` it stands for all of them."""

    scope: Scope
    arguments: Arguments | None = None
    closure: "Frame | None" = None
    receiver: object = None
    depth: int = 0
    turn: "Turn | None" = None
    known: dict[object, Values] = field(default_factory=dict)


class Turn(NamedTuple):
    """One pass through a loop."""

    loop: ast.stmt
    item: Values
    outer: Frame
    previous: Frame | None


class Env(NamedTuple):
    """Where an expression is evaluated."""

    frame: Frame
    statement: ast.stmt
    bound: dict[str, Values] = {}  # noqa: RUF012 (by comprehensions and lambdas; never changed)

    def binding(self, names: dict[str, Values]) -> "Env":
        return Env(self.frame, self.statement, self.bound | names)


@dataclass(frozen=True)
class Defined:
    """A function or a class of the tree."""

    scope: Scope
    closure: Frame | None = None
    receiver: object = None


@dataclass(frozen=True)
class Instance:
    scope: Scope
    arguments: Arguments | None = None


@dataclass(frozen=True, eq=False)
class Lambda:
    node: ast.Lambda
    env: Env


def one(value: object, origin: Origin | None = None) -> Values:
    return (Alternative(Text(value) if type(value) is str else value, EVERYWHERE, origin),)


def flag(true: int, false: int) -> Values:
    return tuple(Alternative(value, on) for value, on in ((True, true), (False, false)) if on)


def only(values: Iterable[Alternative], on: int) -> Values:
    if on == EVERYWHERE:
        return tuple(values)
    return tuple([Alternative(value, at & on, origin, mark) for value, at, origin, mark in values if at & on])


def where(values: Iterable[Alternative]) -> int:
    on = 0
    for each in values:
        on |= each.on
    return on


def union(values: Iterable[Alternative]) -> Values:
    """Each value once. Past a limit, containers are merged and the other values give way to an unknown one."""
    distinct: dict[object, Alternative] = {}
    if len(values := tuple(values)) < 2:
        return values
    for each in values:
        value = each.value
        origin = each.origin if type(value) is int or each.mark is not Mark.NONE else None
        key = type(value), id(value) if type(value) is Items else value, each.mark, origin
        earlier = distinct.get(key)
        distinct[key] = earlier._replace(on=earlier.on | each.on) if earlier else each
    return tuple(distinct.values() if len(distinct) <= _MOST_ALTERNATIVES else _widened(list(distinct.values())))


def _widened(found: list[Alternative]) -> Iterator[Alternative]:
    items: dict[object, Values] = {}
    entries: dict[object, Values] = {}
    plain: dict[object, Alternative] = {}
    for each in found:
        if isinstance(each.value, Items):
            items |= {id(item): union(items.get(id(item), ()) + only(item, each.on)) for item in each.value.items}
        elif isinstance(each.value, Entries):
            entries |= {key: union(entries.get(key, ()) + only(at, each.on)) for key, at in each.value.entries.items()}
        else:
            plain.setdefault((each.value, each.on), each)
    for merged in (Items(tuple(items.values())[:MOST_ITEMS], True), Entries(entries, True)):
        if on := where(each for each in found if type(each.value) is type(merged)):
            yield Alternative(merged, on)
    kept = list(plain.values())
    yield from kept[:_MOST_ALTERNATIVES]
    if dropped := where(kept[_MOST_ALTERNATIVES:]):
        yield Alternative(Unknown.OPAQUE, dropped)


def combinations(parts: Sequence[Values]) -> list[tuple[tuple[Alternative, ...], int]]:
    """One alternative of each part, with the platforms that they share. Past a few hundred, unknown ones."""
    found: list[tuple[tuple[Alternative, ...], int]] = [((), EVERYWHERE)]
    for part in parts:
        found = [((*chosen, each), on & each.on) for chosen, on in found for each in part if on & each.on]
        if len(found) > MOST_ITEMS:
            found[MOST_ITEMS:] = [(OPAQUE * len(found[0][0]), EVERYWHERE)]
    return found


def derived(value: object, on: int, sources: Iterable[Alternative], origin: Origin | None = None) -> Alternative:
    """A result, which keeps the mark of what it was made from."""
    marked = next((each for each in sources if each.mark is not Mark.NONE), None)
    return Alternative(value, on, marked.origin, marked.mark) if marked else Alternative(value, on, origin)


def unknown_from(sources: Iterable[Alternative]) -> Unknown:
    is_opaque = any(each.value is Unknown.OPAQUE or type(each.value) in (External, Instance) for each in sources)
    return Unknown.OPAQUE if is_opaque else Unknown.FREE


def elements(values: Values) -> Values:
    """Whatever iterating over a value may give."""
    found: list[Alternative] = []
    for each in values:
        if isinstance(each.value, Items):
            found += only((part for item in each.value.items for part in item), each.on)
        if not isinstance(each.value, Items) or each.value.is_open:
            found.append(derived(Unknown.FREE if each.value is Unknown.FREE else Unknown.OPAQUE, each.on, [each]))
    return union(found)


def sequence(values: Values) -> Items:
    """All alternatives as one: exact if each platform has only one of them."""
    items: list[Values] = []
    taken, is_open = 0, False
    for each in values:
        if isinstance(each.value, Items):
            items += filter(None, (only(item, each.on) for item in each.value.items))
        elif isinstance(each.value, Entries):
            items += (only(one(key), each.on) for key in each.value.entries)
        is_open |= bool(taken & each.on) or not isinstance(each.value, Items | Entries) or each.value.is_open
        taken |= each.on
    return Items(tuple(items[:MOST_ITEMS]), is_open or len(items) > MOST_ITEMS)


def names_of(values: Values) -> list[str]:
    return [each.value.name for each in values if isinstance(each.value, External)]
