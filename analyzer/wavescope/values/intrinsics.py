"""Calls to what CUDA, CUB and cooperative groups provide."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from wavescope.knowledge.lanes import Intrinsic, lanes
from wavescope.values import memory
from wavescope.values.indices import THREAD
from wavescope.values.ir import Expr
from wavescope.values.objects import Group, Instance, Pointer, Scope, Type, type_of
from wavescope.values.places import Place
from wavescope.values.thinning import is_check
from wavescope.values.trace import CrossLane, MaskUse
from wavescope.values.value import NVIDIA_WIDTH, UNKNOWN, Mark, MarkKind, Value, merge_marks, width_mark

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

REDUCED: tuple[MarkKind, ...] = ("step", "span", "tile-span", "completed")

_DIVIDES = re.compile(r"(?i)ceil_?div|div_?(ceil|up|round_?up)|^c?div$")
_WHOLE_FLOAT = re.compile(r"(\d+)\.0*[fF]?")
_SHUFFLES = ("shfl", "shfl_up", "shfl_down", "shfl_xor")


def provided_function(evaluator: "Evaluator", name: str, call: Expr, arguments: list[Value], scope: Scope) -> Value:
    table, place = lanes(), evaluator.place(call, scope)
    if intrinsic := table.intrinsics.get(name):
        return _cross_lane(evaluator, name, intrinsic, arguments, place)
    if arguments and arguments[0].ballot:
        return _on_lane_mask(evaluator, name, arguments[0], place)
    if name in table.width_functions and not arguments:
        return evaluator.hardware_width(place)
    if name in table.lane_functions and not arguments:
        lane = evaluator.arithmetic.mark("lane", evaluator.hardware_width(place), place)
        return Value(bits=32, marks=(lane,), pure=True, lane_scale=1, varies=True)
    if name in ("this_thread_block", "this_grid"):
        return Value(target=Group(), block_axis="x" if name == "this_grid" else "")
    if name == "tiled_partition" and call.of:
        sizes = evaluator.template_arguments(call.of, scope) or arguments[1:]
        return Value(target=Group(sizes[0] if sizes else UNKNOWN))
    if name in ("reduce", "inclusive_scan", "exclusive_scan") and len(arguments) > 1:
        return group_method(evaluator, arguments[0], "shfl_xor", arguments[1:2], place)
    if name.endswith("FuncSetAttribute") and len(arguments) == 3 and "MaxDynamicShared" in place.written:
        evaluator.trace.shared_requests.append((arguments[2], place, bool(evaluator.uncertainty)))
    elif len(call.parts) > 1 and call.parts[1].text in table.width_attributes:
        memory.store_through(evaluator, arguments[0], UNKNOWN, evaluator.hardware_width(place), call, scope)
    elif name.lower().startswith(("atomic", "gpuatomic", "unsafeatomic")) and len(arguments) > 1:
        memory.store_through(evaluator, arguments[0], UNKNOWN, arguments[1], call, scope)
    elif is_check(name):
        _check(evaluator, name, call, arguments, scope)
    else:
        return _plain_function(evaluator, name, call, arguments, scope)
    return UNKNOWN


def _plain_function(evaluator: "Evaluator", name: str, call: Expr, arguments: list[Value], scope: Scope) -> Value:
    if name == "max" and not arguments and call.of and call.of.of:
        limits = type_of(evaluator.evaluate(call.of.of, scope))
        if limits and limits.arguments and (number := type_of(limits.arguments[0])) and number.unsigned:
            return Value(
                256**number.size - 1, trail=(evaluator.place(call, scope),), bits=number.size * 8, unsigned=True
            )
    if name in ("make_pair", "make_tuple"):
        return Value(target=Type("{}", arguments=arguments))
    if name in ("ceil", "ceilf") and call.parts and (quotient := _rounded_up(evaluator, call.parts[0], scope)):
        return quotient
    if len(arguments) == 2:
        first, second = arguments
        if name in ("min", "max") and first.constant is not None and second.constant is not None:
            return first if (first.constant <= second.constant) == (name == "min") else second
        if _divides(name):
            return _divide_up(evaluator, first, second, evaluator.place(call, scope))
        if name in ("min", "max"):
            marks, divisor = merge_marks(first.marks, second.marks), first.divisor or second.divisor
            widths = (each for each in arguments if name == "max" and evaluator.arithmetic.is_width(each))
            marks = merge_marks(marks, [width_mark("clamp", each, evaluator.place(call, scope)) for each in widths])
            return Value(marks=marks, varies=first.varies or second.varies, divisor=divisor)
    return unknown_result(evaluator, arguments)


@lru_cache(maxsize=4096)
def _divides(name: str) -> bool:
    return bool(_DIVIDES.search(name))


def _divide_up(evaluator: "Evaluator", dividend: Value, divisor: Value, place: Place) -> Value:
    if dividend.constant and divisor.constant:
        dividend = dividend.but(constant=dividend.constant + divisor.constant - 1)
    return evaluator.arithmetic.binary("/", dividend, divisor, place, evaluator.guards)


def _rounded_up(evaluator: "Evaluator", quotient: Expr, scope: Scope) -> Value | None:
    """`ceil(n / 8.0)` and `ceil((float)n / rows)`: whole numbers that are floats only for the division."""
    if quotient.kind != "binary" or quotient.text != "/":
        return None
    dividend, divisor = (evaluator.evaluate(_as_integer(each), scope) for each in quotient.parts)
    return _divide_up(evaluator, dividend, divisor, evaluator.place(quotient, scope))


def _as_integer(expr: Expr) -> Expr:
    if expr.kind in ("cast", "call") and expr.of and expr.of.text in ("float", "double") and expr.parts:
        return expr.parts[0]
    whole = _WHOLE_FLOAT.fullmatch(expr.text) if expr.kind == "literal" else None
    return Expr("literal", expr.start, expr.end, whole[1]) if whole else expr


def unknown_result(evaluator: "Evaluator", arguments: Sequence[Value]) -> Value:
    """A function that is not followed may write through its pointers, and may return what it was given."""
    marks: tuple[Mark, ...] = ()
    varies = False
    for argument in arguments:
        varies |= argument.varies
        if type(argument.target) is Pointer and argument.target.variable:
            evaluator.forget(*argument.target.variable)
        if argument.marks:
            marks = merge_marks(marks, argument.marked(*REDUCED, "parameter"))
    return Value(marks=marks, varies=varies) if marks or varies else UNKNOWN


def _check(evaluator: "Evaluator", name: str, call: Expr, arguments: list[Value], scope: Scope) -> None:
    test = arguments[0] if arguments else UNKNOWN
    if name.upper().endswith("_EQ") and len(arguments) > 1:
        test = evaluator.arithmetic.binary("==", test, arguments[1], evaluator.place(call, scope), ())
    if name == "static_assert":
        evaluator.require_constant(test, call, scope, "a static_assert")
    if test.role == "width-test" and test.constant == 0:
        is_sure = name != "static_assert" or not evaluator.uncertainty  # an `if constexpr` may discard it
        evaluator.trace.failed_checks.append((test, evaluator.place(call, scope), is_sure))


def _on_lane_mask(evaluator: "Evaluator", name: str, mask: Value, place: Place) -> Value:
    assert mask.ballot
    if name in lanes().bit_functions:
        use = "further" if mask.bits == 32 else "ambiguous" if name == "__ffs" else "counted"
        evaluator.trace.mask_uses.append(MaskUse(mask.ballot, use, name, place, evaluator.guards))  # type: ignore[arg-type]
    if name in ("__popcll", "__builtin_popcountll") and mask.bits == 64:
        return Value(marks=(Mark("population", True, mask.ballot),), pure=True, varies=True)
    return mask if name.startswith("__brev") else Value(varies=True)


def _cross_lane(evaluator: "Evaluator", name: str, intrinsic: Intrinsic, arguments: list[Value], place: Place) -> Value:
    given = dict(zip(intrinsic.parameters, arguments, strict=False))
    value, source, width = given.get("value", UNKNOWN), given.get("source", UNKNOWN), given.get("width")
    calls, operation = evaluator.calls.stack, intrinsic.operation
    evaluator.trace.cross_lane.append(
        CrossLane(
            name,
            operation,
            given.get("mask"),
            value,
            source,
            width,
            place,
            evaluator.guards,
            calls,
            evaluator.steering_loop,
        )
    )
    if operation in ("ballot", "lanes"):
        return Value(bits=64, unsigned=True, ballot=place, varies=True)
    marks = tuple(value.marked(*REDUCED))
    offset = source if operation in ("up", "down", "xor") else source.offset
    if offset and value.role != "from-shared":
        marks = merge_marks(marks, _reduction_marks(evaluator, value, offset, width, place))
    return Value(bits=value.bits, marks=marks, role="from-shared" if value.role == "from-shared" else "")


def _reduction_marks(
    evaluator: "Evaluator", value: Value, offset: Value, width: Value | None, place: Place
) -> list[Mark]:
    """How many lanes the steps so far reach: all of the wave, 32, or too few to tell."""
    offsets, calls = set(offset.numbers), evaluator.calls.stack
    is_tile = width is not None and width.constant == NVIDIA_WIDTH and not width.hardware
    if width is not None and not is_tile and width.constant != evaluator.wave_size:
        return []
    found = Mark("span", False, place, offset.trail, calls=calls)
    if is_tile and width:
        found = Mark("tile-span", False, place, width.trail, calls=calls)
    if NVIDIA_WIDTH in offsets and not is_tile:
        found = found._replace(kind="span" if len(offsets) > 1 else "completed", hardware=True)
    elif offset.hardware:
        return []
    elif not {16, 8} <= offsets:
        earlier = [mark for mark in value.marked("step") if mark.at != place or mark.trail != found.trail]
        if not offsets & {16, 8} or value.marked("span", "tile-span"):
            return []
        if not earlier:
            return [found._replace(kind="step")]
        found = found if 16 in offsets else earlier[0]._replace(kind=found.kind)
    evaluator.trace.widths.append(found)
    return [found]


def group_method(evaluator: "Evaluator", owner: Value, name: str, arguments: list[Value], place: Place) -> Value:
    if type(owner.target) is not Group:
        return UNKNOWN
    width, arithmetic = owner.target.width, evaluator.arithmetic
    if width is None:
        if name == "thread_rank":
            return THREAD.but(block_axis=owner.block_axis)
        return Value(role="block-size") if name in ("size", "num_threads") else UNKNOWN
    if name in ("size", "num_threads"):
        return width
    if not arithmetic.is_width(width):
        return UNKNOWN
    if name in ("thread_rank", "meta_group_rank"):
        return arithmetic.binary("%" if name == "thread_rank" else "/", THREAD, width, place, ())
    if name == "meta_group_size":
        return arithmetic.binary("/", Value(role="block-size"), width, place, ())
    if name in _SHUFFLES[1:] and arguments:
        return Value(marks=(arithmetic.mark("span" if width.hardware else "tile-span", width, place),))
    return UNKNOWN


def warp_class_width(evaluator: "Evaluator", instance: Instance, place: Place) -> Mark | None:
    """The lanes that an object such as `cub::WarpReduce` spans."""
    position, arguments = lanes().warp_classes[instance.type.name], instance.type.arguments
    width = (
        arguments[position] if position < len(arguments) else evaluator.hardware_width(instance.type.named_at or place)
    )
    if not evaluator.arithmetic.is_width(width):
        return None
    return width_mark("span" if width.hardware else "tile-span", width, place)._replace(calls=evaluator.calls.stack)
