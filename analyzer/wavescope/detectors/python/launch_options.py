"""What the rules about Triton's launch options and Gluon's layouts share."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context
from wavescope.detectors.python.use_detections import uses
from wavescope.knowledge.targets import Target
from wavescope.python.schema import Use, UseKind


def by_value(context: Context, *kinds: UseKind) -> Iterator[Use]:
    """The launches that take one value are one finding."""
    groups: dict[object, list[Use]] = {}
    for use in uses(context, *kinds):
        groups.setdefault((use.kind, use.name, use.number, use.places[0]), []).append(use)
    for group in groups.values():
        running = [each for each in group if each.sure] or [each for each in group if each.doubtful] or group
        sure = sorted({target for each in running for target in each.sure})
        yield replace(
            running[0],
            places=[place for each in running for place in each.places],
            sure=sure,
            doubtful=sorted({target for each in running for target in each.doubtful}.difference(sure)),
            kernels=[kernel for each in running for kernel in each.kernels],
        )


def coming_to(use: Use) -> Callable[[Target], bool]:
    return lambda target: use.is_open_on(target.id) or not (use.sure or use.doubtful)
