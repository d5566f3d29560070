"""A device-wide radix sort over the upper bits of its keys."""

from collections.abc import Iterator, Sequence

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import toolkit
from wavescope.program.bounds import size_of
from wavescope.program.flow import Expression, name_of
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "library/sort-bit-range"


@for_each_build(RULE)
def sort_bit_range(build: Build) -> Iterator[Detection]:
    first_bit, by_function = toolkit().cub.first_bit, dict[Scope, list[Expression]]()
    for call, place in build.calls(first_bit if "DeviceRadixSort" in build.program.names else ()):
        if name_of(getattr(call.callee, "qualifier", None)) != "DeviceRadixSort" or len(call.arguments) < 5:
            continue
        keys = build.flow.typing.type_of(call.arguments[2], place.scope)
        size = size_of(keys.element) if keys else None
        if size and _ends_at_the_top(call.arguments[first_bit[name_of(call)] :], place, 8 * size, build):
            by_function.setdefault(place.scope, []).append(place)
    for places in by_function.values():
        yield Detection(
            rule=RULE,
            message="hipCUB loses keys when a radix sort starts above bit 0 and ends at the key's last bit",
            sites=[site for each in places for site in build.sites(each)],
            confidence="medium",
            subject="CUB",
        )


def _ends_at_the_top(bits: Sequence[ir.Syntax], call: Expression, width: int, build: Build) -> bool:
    if not bits or not any(each.low for each in build.bounds.of(call.beside(bits[0]))):
        return False
    return len(bits) < 2 or width in build.bounds.constants(call.beside(bits[1]))
