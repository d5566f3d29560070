"""Orders the work so that the most kernels are ready for the fewest lines.

A kernel is ready only when every parcel that it waits for is done, so the worth of a shared fix depends on what else
its kernels need. Each shared cost is therefore shifted, round by round, onto the kernels that are otherwise cheap. The
price that a kernel ends with is about the cost per kernel of the best group that it belongs to.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from msgspec import Struct

from wavescope.effort.parcels import Parcel
from wavescope.effort.sums import Sum, rounded, rounded_parts
from wavescope.knowledge.effort import EffortModel
from wavescope.model import PlanStep

_PRICING_ROUNDS = 12


class _Step(Struct):
    parcels: list[Parcel]
    frees: list[str]
    lines: float


def make_plan(
    parcels: Sequence[Parcel],
    needs: Mapping[str, list[Parcel]],
    names: Mapping[str, str],
    with_gaps: Set[str],
    model: EffortModel,
) -> list[PlanStep]:
    """`names` has every kernel by id, and `needs` the parcels of those that need edits.

    The kernels `with_gaps` take their turn like any other, but never count as ready.
    """
    steps = [*_kernel_steps(needs, _prices(parcels)), *_other_steps(parcels)]
    plan, done, ready = [], 0.0, len(names.keys() - needs.keys() - with_gaps)
    for step, lines in zip(steps, rounded_parts(step.lines for step in steps), strict=True):
        cost = Sum.joined(parcel.cost for parcel in step.parcels)
        effort = cost.estimate(model)
        frees = sorted(set(step.frees) - with_gaps)
        effort.lines, done, ready = lines, rounded(done + lines), ready + len(frees)
        plan.append(
            PlanStep(
                title=_title(step, names),
                findings=list(cost.findings),
                effort=effort,
                frees=frees,
                cumulative_lines=done,
                kernels_ready=ready,
                leaves_unknown=sorted(set(step.frees) & with_gaps),
            )
        )
    return plan


def _prices(parcels: Sequence[Parcel]) -> dict[str, float]:
    costs: dict[frozenset[str], float] = {}
    for parcel in parcels:
        costs[parcel.kernels] = costs.get(parcel.kernels, 0.0) + parcel.cost.lines
    shared = [(sorted(kernels), lines) for kernels, lines in costs.items() if kernels]
    pull = {kernel: 1.0 for kernels, _ in shared for kernel in kernels}
    prices = dict(pull)
    for _ in range(_PRICING_ROUNDS):
        rates = dict.fromkeys(pull, 0.0)
        for kernels, lines in shared:
            rate = lines / sum(map(pull.__getitem__, kernels))
            for kernel in kernels:
                rates[kernel] += rate
        prices = {kernel: pull[kernel] * rate for kernel, rate in rates.items()}
        pull = {kernel: 1 / rate if rate else 1.0 for kernel, rate in rates.items()}
    return prices


def _kernel_steps(needs: Mapping[str, list[Parcel]], prices: Mapping[str, float]) -> list[_Step]:
    missing = {kernel: len(parcels) for kernel, parcels in needs.items()}
    step_of: dict[Parcel, int] = {}
    steps: list[_Step] = []
    for kernel in sorted(needs, key=lambda kernel: (round(prices[kernel], 2), kernel)):
        parcels = [parcel for parcel in needs[kernel] if parcel not in step_of]
        if not parcels:
            continue
        step = _Step(parcels, [], sum(parcel.cost.lines for parcel in parcels))
        for waiting in (each for parcel in parcels for each in parcel.kernels):
            missing[waiting] -= 1
            if not missing[waiting]:
                step.frees.append(waiting)
        builds_on = max((step_of[parcel] for parcel in needs[kernel] if parcel in step_of), default=-1)
        if steps and builds_on == len(steps) - 1 and _is_better(step, steps[-1]):
            steps[-1].parcels += step.parcels
            steps[-1].frees += step.frees
            steps[-1].lines += step.lines
        else:
            steps.append(step)
        step_of |= dict.fromkeys(parcels, len(steps) - 1)
    return steps


def _is_better(step: _Step, earlier: _Step) -> bool:
    """Then the earlier step pays off only together with this one."""
    return step.lines * len(earlier.frees) < earlier.lines * len(step.frees)


def _other_steps(parcels: Sequence[Parcel]) -> Iterator[_Step]:
    """The work that no kernel waits for, by topic: the build first, and then from the smallest."""
    topics: dict[str, list[Parcel]] = {}
    for parcel in parcels:
        if not parcel.kernels:
            topics.setdefault(parcel.cause.topic, []).append(parcel)
    steps = (_Step(group, [], sum(parcel.cost.lines for parcel in group)) for group in topics.values())
    yield from sorted(steps, key=lambda step: (step.parcels[0].cause.category != "build", step.lines))


def _title(step: _Step, names: Mapping[str, str]) -> str:
    """The dearest topic, after the place in it that the most kernels wait for, or the kernel to be rewritten."""
    topics: defaultdict[str, float] = defaultdict(float)
    for parcel in step.parcels:
        topics[parcel.cause.topic] += parcel.cost.lines
    topic = max(topics, key=topics.__getitem__)
    main = max(
        (parcel for parcel in step.parcels if parcel.cause.topic == topic),
        key=lambda parcel: (len(parcel.kernels), parcel.owner is not None, parcel.cost.lines),
    )
    if main.cause.work == "rewrite" and step.frees:
        name, others = names[min(step.frees)].rpartition("::")[2], len(step.frees) - 1
    else:
        name, others = main.place, len({(parcel.path, parcel.owner) for parcel in step.parcels}) - 1
    places = f"`{name}`" + (f" and {others:,} more" if others else "")
    return f"{places}: {topic}" + (", with other fixes" if len(topics) > 1 else "")
