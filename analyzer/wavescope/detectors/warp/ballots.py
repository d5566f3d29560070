"""Lane masks that are cut to 32 bits."""

from collections.abc import Iterator

from wavescope.detectors.warp.observation import Case, Observation
from wavescope.knowledge.lanes import lanes
from wavescope.program import Site
from wavescope.values.places import Place
from wavescope.values.trace import MaskUse, Trace

RULE = "warp/ballot-truncated"


def split_ballots(trace: Trace) -> set[Place]:
    """Those from which the code picks a group's half on purpose."""
    return {use.ballot for use in trace.mask_uses if use.use == "split"}


def truncated_ballots(case: Case) -> dict[Place, list[MaskUse]]:
    harmless = split_ballots(case.trace) | {
        step.at for step in case.trace.cross_lane if case.has_one_group((*step.guards, *step.value.marks))
    }
    uses: dict[Place, list[MaskUse]] = {}
    for use in case.trace.mask_uses:
        if use.ballot not in harmless and use.use != "ambiguous":
            uses.setdefault(use.ballot, []).append(use)
    return {ballot: found for ballot, found in uses.items() if any(use.use != "further" for use in found)}


def judge_ballots(case: Case) -> Iterator[Observation]:
    for use in case.trace.mask_uses:
        if use.use == "ambiguous":
            sites = [
                *case.at(use.at, "edit", "ambiguous for 64 bits"),
                *case.at(use.ballot, "evidence", "64 bits in HIP"),
            ]
            message = "`__ffs` has no overload for a 64-bit lane mask, and casting the mask down would drop lanes 32-63"
            yield case.observe(
                RULE, f"ffs {case.cause(use.at)}", message, sites, impact="build-error", fix="Use `__ffsll`."
            )
    if not case.is_wave64:
        return
    truncated = truncated_ballots(case)
    for ballot, uses in truncated.items():
        first = next(use for use in uses if use.use != "further")
        sites = [site for use in (first, *uses) for site in _sites(case, use)]
        sites += case.at(ballot, "evidence", "one bit for each of 64 lanes")
        yield case.observe(RULE, case.cause(ballot), _message(first), sites)
    explained = {use.at for uses in truncated.values() for use in uses}
    for bit in case.trace.widths:
        if bit.kind == "lane-bit" and bit.hardware and bit.at not in explained and not case.has_one_group():
            sites = [*case.at(bit.at, "edit", "a 32-bit shift"), *case.at(bit.trail[0], "evidence", "runs up to 63")]
            message = f"{case.quote(bit.at)} shifts 32 bits by a lane number, which is undefined for lanes 32-63"
            yield case.observe(
                RULE, case.cause(bit.at), message, sites, fix="Shift `1ull`, and keep the result in 64 bits."
            )


def _sites(case: Case, use: MaskUse) -> list[Site]:
    label = {"narrowed": "keeps 32 bits", "counted": "reads 32 bits", "compared": "never true for a full wave"}
    label["miscounted"] = label["compared"]
    return [
        *case.at(use.at, "edit", label.get(use.use, "")),
        *(site for at in use.trail[:1] for site in case.at(at, "use")),
    ]


def _message(use: MaskUse) -> str:
    if use.use == "compared":
        return "A 64-lane mask is compared with 32 ones, so a full wave never matches"
    if use.use == "miscounted":
        return "The number of lanes in a 64-lane mask is compared with 32, which is only half a wave"
    if use.use == "counted":
        wider = lanes().bit_functions[use.detail]
        return f"`{use.detail}` reads 32 bits of a 64-lane mask, so lanes 32-63 are not counted; `{wider}` reads all"
    return f"A 64-lane mask is cut to 32 bits by {use.detail}, so lanes 32-63 are dropped"
