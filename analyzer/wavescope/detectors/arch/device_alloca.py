"""`alloca` in device code, beyond the stack that HIP gives each thread."""

from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import runtime_spellings, toolkit
from wavescope.program.control import conditions, loops_around
from wavescope.program.flow import Expression
from wavescope.program.scopes import Scope

RULE = "arch/device-alloca"


@for_each_build(RULE)
def device_alloca(build: Build) -> Iterator[Detection]:
    if not build.program.names.isdisjoint(runtime_spellings("LimitStackSize")):
        return
    by_function: dict[Scope, list[tuple[Expression, int]]] = {}
    for call, place in build.calls(["alloca", "__builtin_alloca"]):
        if place.scope.node and place.scope.node.runs_on_device and call.arguments:
            sizes = build.bounds.of(place.beside(call.arguments[0]))
            is_static = len(sizes) == 1 and sizes[0].exact and not (loops_around(place) or any(conditions(place)))
            if not is_static:  # or else the compiler counts it into the kernel's frame
                by_function.setdefault(place.scope, []).append((place, max(each.low for each in sizes)))
    limit = toolkit().default_stack_bytes
    for calls in by_function.values():
        total = sum(size for _, size in calls)
        amount = f"{total:,} bytes" if total > limit else "an unknown amount"
        if total > limit or not all(size for _, size in calls):
            yield Detection(
                rule=RULE,
                message=f"`alloca` takes {amount} of a stack of {limit:,} bytes; beyond it, waves overwrite each other",
                sites=[site for place, _ in calls for site in build.sites(place)],
                confidence="medium" if total > limit else "low",
                subject="alloca",
            )
