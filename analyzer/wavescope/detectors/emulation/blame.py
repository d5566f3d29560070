"""Says which rule a difference between the two widths falls under, and words it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavescope.detectors.emulation.case import Case, witness
from wavescope.lanes.compare import Difference, fixed_marks
from wavescope.lanes.marks import FIXED, NVIDIA_WIDTH, ON_HOST, POSITIONS, THIRTY_TWOS, WIDTH, WRITTEN_WIDTH, Mark
from wavescope.lanes.records import Event, Launch
from wavescope.lanes.trials import Trial
from wavescope.model import Witness
from wavescope.program import Site, View

_CONSEQUENCES = {
    "groups": "the result differs from NVIDIA's",
    "values": "the result differs from NVIDIA's",
    "segments": "the result differs from NVIDIA's",
    "race": "two threads store different values in one place",
    "holes": "some elements are never written",
    "left-out": "the launch has half as many waves as it expects, so items are left out",
    "excess": "the grid runs past the end",
}
_SKIPPED = "32 lanes step by 64, so half of the elements are skipped"
_ROLES = {
    "lane": "lane numbers",
    "group": "warp numbers",
    "count": "a count of warps",
    "times": "a size or stride",
    "bound": "a limit",
    "span": "a cross-lane step",
    "tile": "a cross-lane step",
    "constant": "a number",
}


class Fault(NamedTuple):
    """A launch that goes wrong with 64 lanes and not with 32."""

    trial: Trial
    tags: int
    consequence: str
    witness: Witness | None
    difference: Difference | None = None
    overrun: Event | None = None
    stride: Event | None = None

    @property
    def launch(self) -> Launch:
        return self.trial.launch


def faults(case: Case, rule: str) -> Iterator[Fault]:
    for trial in case.evidence.trials if case.is_wave64 else ():
        found = [_of_difference(trial, each) for each in trial.differences if each.kind in _CONSEQUENCES or each.event]
        if not found:  # what the skipped elements would have stored may be there already
            found = [
                Fault(
                    trial,
                    each.tags,
                    _SKIPPED,
                    witness(trial.launch, each.thread, "steps over 32 elements that no lane takes"),
                    stride=each,
                )
                for each in trial.run.happened("stride")
            ]
        yield from (each for each in found if _rule_of(case, each) == rule)


def _number(value: float | None) -> str:
    return "nothing" if value is None else f"{value:.6g}"


def _of_difference(trial: Trial, difference: Difference) -> Fault:
    if difference.event:
        return _of_overrun(trial, difference.event)
    before, after = _number(difference.on_nvidia), _number(difference.on_target)
    launch, thread = trial.launch, difference.thread % (-(-trial.launch.threads // 64) * 64)
    if difference.on_target is None:
        seen = witness(
            launch, None, f"no thread stores element {difference.element}, which gets {before} on NVIDIA", before, after
        )
    elif difference.kind == "race":
        seen = witness(
            launch,
            thread,
            f"stores element {difference.element}, as another thread does with another value",
            before,
            after,
        )
    else:
        seen = witness(
            launch,
            thread,
            f"stores {after} in element {difference.element}, which gets {before} on NVIDIA",
            before,
            after,
        )
    return Fault(trial, difference.tags, _CONSEQUENCES[difference.kind], seen, difference)


def _of_overrun(trial: Trial, event: Event) -> Fault:
    what = f"indexes past the end of `{event.detail}`"
    seen = witness(trial.launch, event.thread, what, "an element of it", "other memory")
    return Fault(trial, event.tags | (event.value.tags if event.value else 0), f"a thread {what}", seen, overrun=event)


def _rule_of(case: Case, fault: Fault) -> str:
    difference, launch = fault.difference, fault.launch
    if difference and difference.kind == "groups":
        return "warp/cross-group"
    if host_only_widths(case, fault):
        return "warp/host-device-width"
    fixed = kernel_marks(case, fault)
    if case.marks(fault.tags, "narrowed", "shift"):
        return "warp/ballot-truncated" if not fixed or difference else "warp/mixed-width"
    if fault.stride:
        return "warp/mixed-width"
    if fault.overrun:
        is_dynamic = fault.overrun.facts and fault.overrun.facts.is_dynamic
        return (
            "warp/launch-mismatch"
            if is_dynamic or (launch.block_tags & WIDTH and not fixed and launch.host)
            else "warp/mixed-width"
        )
    assert difference
    is_of_grid = difference.kind in ("left-out", "excess")
    if launch.host and (not fixed or (is_of_grid and not difference.tags & FIXED)):
        is_partial = launch.threads % case.target.wave_size or launch.block[0] == NVIDIA_WIDTH
        if (
            (is_of_grid and not case.marks(fault.tags, "constant"))
            or is_partial
            or launch.block_tags & WIDTH
            or (is_of_grid and launch_marks(case, fault))
        ):
            return "warp/launch-mismatch"
        if difference.kind == "segments" and not case.marks(fault.tags, "unwritten"):
            return "warp/width-in-result" if not fault.tags & WRITTEN_WIDTH else ""
        if not case.marks(fault.tags, "unwritten", "constant"):
            return "warp/launch-mismatch"
    return "warp/mixed-width"


def kernel_marks(case: Case, fault: Fault) -> list[Mark]:
    return [each for each in fixed_marks(case.machine.analysis.marks, fault.tags) if each.kind in THIRTY_TWOS]


def launch_marks(case: Case, fault: Fault) -> list[Mark]:
    launch = fault.launch
    tags = fault.tags | launch.grid_tags | launch.block_tags
    return [each for each in case.marks(tags, *THIRTY_TWOS) if each.detail == ON_HOST]


def host_only_widths(case: Case, fault: Fault) -> list[Site]:
    """The 32s of the launch that are written in a branch that only the host pass takes."""
    host = fault.launch.host
    if not host or not fault.trial.run.seen & WRITTEN_WIDTH:
        return []
    trails = [each.trail for each in (*host.block, *host.template, *host.arguments) if each.constant == NVIDIA_WIDTH]
    trails += [each.trail for each in launch_marks(case, fault)]
    sites = (
        site for trail in trails for site in case.at(trail[0] if trail else None, "edit", "32 in the host pass")[:1]
    )
    state_at = case.program.preprocessor.state_at
    return [site for site in sites if not state_at(site.file, site.start, View(case.target, True))]


def fixed_sites(case: Case, marks: Sequence[Mark]) -> list[Site]:
    """Where the 32s are used, where they come from, and the calls that lead there."""
    sites = [site for mark in marks for site in case.at(mark.at, "edit", f"{_ROLES[mark.kind]} for 32 lanes")]
    sites += [site for mark in marks for site in case.source(mark.trail, "the fixed width comes from here")]
    return sites + [site for mark in marks for site in case.uses(mark.calls)]


def width_sites(case: Case, tags: int) -> list[Site]:
    return [
        site
        for mark in case.marks(tags, "width")[:3]
        for site in case.at(mark.at, "evidence", "the hardware's width")[-1:]
    ]


def has_groups(case: Case, launch: Launch, tags: int) -> bool:
    """Whether a launch that is only a guess can be taken to have several 32-lane groups in a block."""
    return (
        launch.in_groups
        or bool(case.marks(tags, *POSITIONS))
        or (launch.block[1] > 1 and bool(case.marks(tags, "times", "span", "bound")))
    )
