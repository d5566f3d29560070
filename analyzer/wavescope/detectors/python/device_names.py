"""What device code takes from Triton, Gluon or TileLang that only NVIDIA's back end has."""

from collections.abc import Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.uses import Result, by_target, detection, short, uses
from wavescope.knowledge.python import libdevice_table, python_table
from wavescope.python.schema import Use


@detector("arch/triton-dependent-launch", "arch/triton-fp8", "library/nvidia-extension", "library/triton-libdevice")
def nvidia_names(context: Context) -> Iterator[Result]:
    """One finding for each function, fact and guard."""
    groups: dict[object, list[Use]] = {}
    for use in uses(context, "name"):
        place = context.program.python.site(use.places[0])
        key = place.owner or place, python_table().name_fact(use.name), repr((use.sure, use.doubtful, use.kernels))
        groups.setdefault(key, []).append(use)
    for group in groups.values():
        fact = python_table().name_fact(group[0].name)
        assert fact
        use = replace(group[0], places=[place for each in group for place in each.places])
        found = detection(context, use, fact.rule, f"`{short(use.name)}` {fact.effect}.")
        found.fix, found.work = fact.advice, fact.work
        if (function := use.name.partition(".libdevice.")[2]) in libdevice_table().nvidia_only:
            found.fix, found.work = (
                f"AMD's libdevice has no `{function}` either. Write it with `tl` operations.",
                "rework",
            )
        yield from by_target(context, use, found)


@detector("library/triton-libdevice")
def missing_functions(context: Context) -> Iterator[Result]:
    for use in uses(context, "libdevice"):
        name = use.name.rpartition(".")[2]
        message = f"AMD's libdevice has no `{name}` (Triton {libdevice_table().triton})."
        if use.detail == "import":
            message += " Importing it by name stops every kernel of this module from compiling."
        found = detection(context, use, "library/triton-libdevice", message)
        exact = name.removeprefix("fast_").removesuffix("f")
        if name.startswith("fast_") and exact in libdevice_table().portable:
            found.fix = f"Call `libdevice.{exact}`, which both vendors have."
        else:
            found.fix, found.work = (
                "Write it with `tl` operations, or with the functions that both vendors have.",
                "rework",
            )
        yield from by_target(context, use, found)


@detector("arch/triton-dot-precision")
def dot_precision(context: Context) -> Iterator[Result]:
    """One finding for each place that chooses the value."""
    groups: dict[object, list[Use]] = {}
    for use in uses(context, "precision"):
        groups.setdefault((use.places[-1], repr((use.sure, use.doubtful))), []).append(use)
    for group in groups.values():
        places = [group[0].places[-1], *(replace(each.places[0], role="use") for each in group)]
        use = replace(group[0], places=places, kernels=[kernel for each in group for kernel in each.kernels])
        found = detection(
            context, use, "arch/triton-dot-precision", f'`tl.dot` has no precision "{use.name}" on this GPU.'
        )
        taking = python_table().precisions[use.name]
        yield from by_target(context, use, found, lambda target: target.id not in taking)  # noqa: B023
