"""What the evaluation of one kernel, or of one launcher, saw. Detectors judge it."""

from collections.abc import Sized
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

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


class Trace(Struct):
    root: Node | None
    launch: Launch | None = None  # that this kernel was evaluated for
    widths: list[Mark] = []  # every mark that was made
    shaped_by_32: list[Place] = []  # tests and offsets that count threads in warps of 32
    hardware_literals: list[Place] = []
    splits_waves: bool = False  # it divides a hardware lane by 32, so it knows of both widths
    combinations: list[Combination] = []
    accesses: list[Access] = []
    strides: list[Stride] = []
    cross_lane: list[CrossLane] = []
    mask_uses: list[MaskUse] = []
    tree_floors: list[tuple[int, Mark]] = []  # the first offset that a halving loop leaves out
    shared_arrays: dict[Place, Array] = {}
    library_types: list[Type] = []
    warp_objects: list[tuple[Mark, Value, Place]] = []  # width, storage, constructor call
    needs_constant: list[tuple[Value, Place, str]] = []
    failed_checks: list[tuple[Value, Place, bool]] = []  # and whether it surely stops
    launches: list[Launch] = []
    shared_requests: list[tuple[Value, Place, bool]] = []  # and whether it is conditional
    tiles_per_block: list[tuple[str, Mark]] = []  # blockIdx.axis * hardware width
    items_per_wave: list[tuple[str, Mark, Value | None]] = []  # and blockIdx's factor
    grid_axes_read: set[str] = set()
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


_COLLECTIONS = attrgetter(*(name for name, value in asdict(Trace(None)).items() if isinstance(value, Sized)))
