"""What the evaluation of one kernel, or of one launcher, saw. Detectors judge it."""

from dataclasses import MISSING, dataclass, field, fields
from operator import attrgetter
from typing import Literal, NamedTuple

from wavescope.knowledge.lanes import Operation
from wavescope.program import Node
from wavescope.values.objects import Array, Pointer, Type
from wavescope.values.places import Place
from wavescope.values.value import NVIDIA_WIDTH, Mark, Trail, Value

Guards = tuple[Mark, ...]  # the marks of the conditions under which something runs


class Combination(NamedTuple):
    """A sum or a comparison of two values that each rest on a width."""

    operator: str
    left: Value
    right: Value
    at: Place
    guards: Guards


class Access(NamedTuple):
    pointer: Pointer | None
    subscript: Value
    marks: tuple[Mark, ...]  # of the whole address
    stored: Value | None  # None for a load
    at: Place
    guards: Guards


class Stride(NamedTuple):
    start: Value
    step: Value
    accumulates: bool
    at: Place


class CrossLane(NamedTuple):
    name: str
    operation: Operation
    mask: Value | None
    value: Value
    source: Value
    width: Value | None
    at: Place
    guards: Guards
    calls: Trail
    steers_loop: bool  # its result only decides when a loop ends


class MaskUse(NamedTuple):
    ballot: Place
    use: Literal["narrowed", "counted", "compared", "miscounted", "ambiguous", "further", "split"]
    detail: str
    at: Place
    guards: Guards
    trail: Trail = ()


class Launch(NamedTuple):
    kernel: Node
    grid: tuple[Value, Value, Value]
    block: tuple[Value, Value, Value]
    shared_bytes: Value
    template_arguments: list[Value]
    arguments: list[Value]
    at: Place
    conditional: bool

    @property
    def threads(self) -> int | None:
        x, y, z = (axis.constant for axis in self.block)
        return x * y * z if x and y and z else None


@dataclass
class Trace:
    root: Node | None
    launch: Launch | None = None  # that this kernel was evaluated for
    widths: list[Mark] = field(default_factory=list)  # every mark that was made
    shaped_by_32: list[Place] = field(default_factory=list)  # tests and offsets that count threads in warps of 32
    hardware_literals: list[Place] = field(default_factory=list)
    splits_waves: bool = False  # it divides a hardware lane by 32, so it knows of both widths
    combinations: list[Combination] = field(default_factory=list)
    accesses: list[Access] = field(default_factory=list)
    strides: list[Stride] = field(default_factory=list)
    cross_lane: list[CrossLane] = field(default_factory=list)
    mask_uses: list[MaskUse] = field(default_factory=list)
    tree_floors: list[tuple[int, Mark]] = field(default_factory=list)  # the first offset that a halving loop leaves out
    shared_arrays: dict[Place, Array] = field(default_factory=dict)
    library_types: list[Type] = field(default_factory=list)
    warp_objects: list[tuple[Mark, Value, Place]] = field(default_factory=list)  # width, storage, constructor call
    needs_constant: list[tuple[Value, Place, str]] = field(default_factory=list)
    failed_checks: list[tuple[Value, Place, bool]] = field(default_factory=list)  # and whether it surely stops
    launches: list[Launch] = field(default_factory=list)
    shared_requests: list[tuple[Value, Place, bool]] = field(default_factory=list)  # and whether it is conditional
    tiles_per_block: list[tuple[str, Mark]] = field(default_factory=list)  # blockIdx.axis * hardware width
    items_per_wave: list[tuple[str, Mark, Value | None]] = field(default_factory=list)  # and blockIdx's factor
    grid_axes_read: set[str] = field(default_factory=set)
    launch_bound: Value | None = None
    exhausted: bool = False

    def size(self) -> int:
        """Grows with everything that is recorded."""
        return sum(map(len, _COLLECTIONS(self))) + self.splits_waves + self.exhausted

    def guessed_count(self, size: Value) -> tuple[Mark, ...]:
        """A mark for a constant that happens to be the number of 32-lane warps in the block."""
        if not self.launch or size.hardware or not size.trail or any(axis.hardware for axis in self.launch.block):
            return ()
        fits = size.constant is not None and size.constant > 1 and size.constant * NVIDIA_WIDTH == self.launch.threads
        return (Mark("guessed-count", False, size.trail[-1], size.trail),) if fits and not size.marks else ()


_COLLECTIONS = attrgetter(*(each.name for each in fields(Trace) if each.default_factory is not MISSING))
