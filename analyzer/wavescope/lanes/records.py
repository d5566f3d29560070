"""What a run leaves behind."""

from collections.abc import Sequence
from math import prod
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from wavescope.interp.types import Type
from wavescope.interp.values import Value, Vector
from wavescope.model import GapKind
from wavescope.program import Node
from wavescope.syntax.ir import Syntax

Shape = tuple[int, int, int]


class HostLaunch(Struct, eq=False):
    """A launch as the launcher's threads see it, each of which tries other stand-ins for unknown sizes."""

    kernel: Node
    at: Syntax
    calls: tuple[Syntax, ...]
    guards: tuple[tuple[Syntax, int], ...]  # the conditions around it, with their tags
    threads: Vector  # that reach it
    grid: Sequence[Value]
    block: Sequence[Value]
    shared: Value
    template: Sequence[Value]
    arguments: Sequence[Value]
    is_speculative: bool
    presets: dict[int, Value]  # of `__constant__` variables


class Launch(Struct, eq=False):
    """One launch to emulate."""

    kernel: Node
    grid: Shape
    block: Shape
    choice: int  # of stand-ins: the number of the launcher's thread
    host: HostLaunch | None = None  # None: no launch was found, and this one is a guess
    is_open: bool = False  # the block's size is the caller's choice
    grid_tags: int = 0
    block_tags: int = 0
    in_groups: bool = False  # of a helper: its kernel is known to work in 32-lane groups

    @property
    def threads(self) -> int:
        return prod(self.block)

    @property
    def total(self) -> int:
        return prod(self.block) * prod(self.grid)


class Store(NamedTuple):
    addresses: Vector
    values: Vector
    threads: Vector
    tags: int
    address_tags: int  # and those of the conditions
    at: Syntax | None
    is_atomic: bool


class Step(Struct, eq=False):
    """A cross-lane operation."""

    name: str
    operation: str
    at: Syntax
    calls: tuple[Syntax, ...]
    mask: Value | None = None


EventKind = Literal[
    "broadcast",  # a thread reads a lane of the other group, which holds another value
    "half-mask",
    "absent-lanes",
    "mask-as-value",
    "narrowed",  # a lane mask loses its upper half
    "ambiguous",  # `__ffs` is given 64 bits
    "mask-compared",
    "shift",  # of 32 bits by a lane number above 31
    "unexercised",  # a step over the whole wave that lanes 32-63 could have reached, and did not
    "stride",
    "overrun",
    "unwritten",
    "stop",
    "gives-up",
    "not-constant",
]


class Event(Struct, eq=False):
    """Something that one operation did."""

    kind: EventKind
    at: Syntax
    tags: int = 0
    calls: tuple[Syntax, ...] = ()
    thread: int | None = None  # in its block
    detail: str = ""
    value: Value | None = None
    facts: Any = None


class BlindSpot(NamedTuple):
    kind: GapKind
    at: Syntax | Node
    reason: str


class SharedArray(NamedTuple):
    at: Syntax
    name: str
    type: Type
    size: int  # in bytes
    is_dynamic: bool


class Request(NamedTuple):
    """For dynamic shared memory, by `cudaFuncSetAttribute`."""

    at: Syntax
    size: Value
    is_conditional: bool


class Run(Struct, eq=False):
    root: Node | None
    launch: Launch | None = None
    blocks: int = 1  # that were emulated
    events: dict[tuple[EventKind, Syntax], Event] = {}
    gaps: list[BlindSpot] = []
    steps: dict[Syntax, Step] = {}
    stores: dict[int, list[Store]] = {}  # to global memory, by region
    loads: dict[int, list[Vector]] = {}
    shared: dict[int, SharedArray] = {}  # by region
    library_types: list[Type] = []
    launches: list[HostLaunch] = []
    requests: list[Request] = []
    allocations: dict[int, Value] = {}  # sizes by region
    seen: int = 0  # every mark that was made, and WIDTH if that was asked for
    steering: int = 0  # the tags of conditions that all threads agreed on
    used: int = 0  # the tags of all that was stored
    used_above: int = 0  # by lanes 32 to 63
    escaped: int = 0  # into code that is not known
    as_masks: int = 0  # the tags of the masks that were given to intrinsics
    halved: int = 0  # those of the lane masks whose upper half was taken out on purpose
    mask_readers: dict[Syntax, int] = {}  # the operations on 32-bit lane masks, with their tags
    data_limits: dict[float, None] = {}  # the numbers that data is compared with
    sizes: set[int] = set()  # the stand-ins that a number which follows the width is compared with
    lane_limits: dict[Syntax, bool] = {}  # those comparisons, and whether that number was always just the lane
    bearing: int = 0  # the tags of all that decides which lanes exchange values, and which use them
    only_zeros: dict[Syntax, bool] = {}  # for each shuffle, whether lanes 32-63 gave it nothing but 0
    exercised: set[Syntax] = set()  # the steps over the whole wave that both groups have taken
    missed: dict[tuple[Syntax, int], tuple[Syntax | None, int]] = {}  # arms of uncertain branches: their code and tags
    taken: set[tuple[Syntax, int]] = set()
    forced_tags: int = 0
    was_cut: bool = False
    is_uneven: bool = False  # a loop that depends on the width was cut
    is_unfit: bool = False  # the stand-ins break something that the kernel counts on
    is_finished: bool = False
    votes: set[Syntax] = set()  # the steps whose outcome may take other data to differ between the groups
    cost: int = 0

    @property
    def is_whole(self) -> bool:
        return self.launch is not None and self.blocks == prod(self.launch.grid)

    def happened(self, kind: EventKind) -> list[Event]:
        return [each for each in self.events.values() if each.kind == kind]
