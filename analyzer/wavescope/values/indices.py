"""`threadIdx` and its kin, as the launch makes them."""

from typing import TYPE_CHECKING

from wavescope.values.places import Place
from wavescope.values.value import UNKNOWN, Mark, Value

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

BUILTIN_VECTORS = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim"})
AXES = ("x", "y", "z")
THREAD = Value(bits=32, role="thread", varies=True)


def builtin_vector(evaluator: "Evaluator", vector: str, axis: str, place: Place) -> Value:
    launch = evaluator.trace.launch
    if axis not in AXES:
        return UNKNOWN
    if vector == "blockIdx":
        return Value(bits=32, block_axis=axis)
    if vector == "gridDim":
        evaluator.trace.grid_axes_read.add(axis)
        return UNKNOWN
    if vector == "blockDim":
        size = launch.block[AXES.index(axis)] if launch else UNKNOWN
        return Value(size.constant, trail=size.trail, hardware=size.hardware, bits=32, role="block-size")
    if not launch or not evaluator.arithmetic.is_width(row := launch.block[0]):
        return THREAD if axis == "x" else UNKNOWN
    # With rows of exactly one width, x is the lane and y the group.
    implied = Mark("lane" if axis == "x" else "group", row.hardware, launch.at, row.trail, implied=True)
    if axis == "x":
        return Value(bits=32, role="thread", marks=(implied,), pure=True, lane_scale=1, varies=row.hardware)
    return Value(bits=32, marks=(implied,), pure=True, varies=not row.hardware)
