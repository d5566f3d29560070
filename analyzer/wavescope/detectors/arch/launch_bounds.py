"""`__launch_bounds__` with a second argument. The IR keeps no attributes, so the tokens are read."""

from collections.abc import Iterator

from wavescope.detectors.arch.tokens import by_file, call_arguments, is_code
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.targets import Target
from wavescope.program import Site

RULE = "arch/launch-bounds"
BOUNDS = "__launch_bounds__"


@detector(RULE)
def launch_bounds(context: Context) -> Iterator[Detection]:
    for bounds, targets in bounds_by_file(context):
        if two := [at for at, given in bounds.items() if len(given) == 2 and given[1].code.strip() not in ("0", "1")]:
            yield Detection(
                rule=RULE,
                message=f"HIP reads the second argument of `{BOUNDS}` as waves per execution unit, not as blocks",
                sites=two,
                targets=targets,
                subject=BOUNDS,
            )


def bounds_by_file(context: Context) -> Iterator[tuple[dict[Site, list[Site]], list[Target]]]:
    """Each use with its arguments, and the targets for which the project does not define the name itself."""
    program = context.program
    for sites in by_file(filter(is_code, program.occurrences([BOUNDS]))):
        targets = [target for target in context.targets if not program.defines(BOUNDS, sites[0].file, target)]
        yield {site: call_arguments(site) or [] for site in sites}, targets
