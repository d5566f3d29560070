"""What device code takes from Triton, Gluon or TileLang that only NVIDIA's back end has."""

from collections.abc import Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context
from wavescope.detectors.python.use_detections import Result, by_target, detection, short, uses
from wavescope.knowledge.python import NameFact, libdevice_table, python_table
from wavescope.python.schema import Use


def nvidia_names(rule: str, context: Context) -> Iterator[Result]:
    """One finding for each function, fact and guard."""
    groups: dict[tuple[NameFact, object, str], list[Use]] = {}
    for use in uses(context, "name"):
        if (fact := python_table().name_fact(use.name)) and fact.rule == rule:
            place = context.program.python.site(use.places[0])
            key = fact, place.owner or place, repr((use.sure, use.doubtful, use.kernels))
            groups.setdefault(key, []).append(use)
    for (fact, _, _), group in groups.items():
        use = replace(group[0], places=[place for each in group for place in each.places])
        found = detection(context, use, fact.rule, f"`{short(use.name)}` {fact.effect}.")
        found.fix, found.work = fact.advice, fact.work
        if (function := use.name.partition(".libdevice.")[2]) in libdevice_table().nvidia_only:
            found.fix, found.work = (
                f"AMD's libdevice has no `{function}` either. Write it with `tl` operations.",
                "rework",
            )
        yield from by_target(context, use, found)
