"""A check that demands 32 lanes."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.branches import leaves
from wavescope.lanes.records import Event, Run
from wavescope.model import Confidence
from wavescope.syntax import ir

RULE = "warp/size-check"


@emulated(RULE)
def size_check(case: Case) -> Iterator[Observation]:
    evidence = case.evidence
    pairs = [(each.run, each.reference) for each in evidence.surveys]
    pairs += [(each.run, each.reference) for each in evidence.trials]
    pairs += [(run, None) for run in (*(each.run for each in evidence.outlines), *evidence.declarations)]
    for run, reference in pairs if case.is_wave64 else ():
        stops = {each.at: each for each in (*run.happened("gives-up"), *run.happened("stop"))}
        for event in stops.values():
            is_static = type(event.at) is ir.StaticAssert
            if (reference is None and not is_static) or (reference and (event.kind, event.at) in reference.events):
                continue
            if event.kind == "stop" or _gives_up(event, run, reference):
                yield _observation(case, event, is_static, run)


def _gives_up(event: Event, run: Run, reference: Run | None) -> bool:
    """It returns without the work that it does with 32 lanes, and does none in its place."""
    if not isinstance(event.at, ir.If) or not reference:
        return False
    arm = event.at.then if leaves(event.at.then) else event.at.otherwise
    last = arm.body[-1] if type(arm) is ir.Block and arm.body else arm
    is_bare = type(last) is ir.Jump and last.kind == "return" and not isinstance(last.value, ir.Binary | ir.Call)
    is_idle = len(run.launches) < len(reference.launches) or len(run.stores) < len(reference.stores)
    is_refusal = (
        type(last) is ir.Jump and last.value is not None and last.value.text in ("false", "-1") and run.launch is None
    )
    return is_bare and (is_idle or is_refusal)


def _observation(case: Case, event: Event, is_static: bool, run: Run) -> Observation:
    at = event.at
    test = at.condition if isinstance(at, ir.Conditional | ir.StaticAssert) else at
    outcome = (
        "the build stops" if is_static else "the program stops" if event.kind == "stop" else "the function gives up"
    )
    confidence: Confidence = "high" if event.kind == "stop" else "medium"
    tests = case.marks(event.tags, "test")
    if is_static and not tests:
        confidence = "low"
    message = f"{case.quote(tests[0].at if tests else test)} demands 32 lanes, so with 64 {outcome}"
    sites = case.uses((mark.at for mark in tests), "edit") + case.at(
        test, "use" if tests else "edit", "the wave size is 64"
    )
    return observe(
        RULE,
        case.cause(at),
        message,
        sites,
        run.root,
        confidence=confidence,
        impact="build-error" if is_static else None,
    )
