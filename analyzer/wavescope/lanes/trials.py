"""Runs one kernel's launches at both widths, with the data and on the paths that can show a fault."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from wavescope import limits
from wavescope.interp.branches import leaves
from wavescope.interp.values import OPAQUE, UNCERTAIN
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.buffers import Buffers
from wavescope.lanes.compare import Comparison, Difference, fixed_marks
from wavescope.lanes.exploring import Plan, place_of
from wavescope.lanes.inputs import Inputs
from wavescope.lanes.launches import alternatives_to, is_runnable, other_guess, ragged
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import CUT, NVIDIA_WIDTH, OWN_DATA, WIDTH, WRITTEN_WIDTH
from wavescope.lanes.records import BlindSpot, Launch, Run
from wavescope.program import Node
from wavescope.syntax import ir

_VOTE_RUNS = 3
_FORCED_RUNS = 8
_SMALL_SIZES = (32, 16, 4)
_MILD = ("per-wave", "undecided")

_TOO_LONG = "a loop over the wave's width is too long to follow to this store"
_GUESSED = (
    "this differs between the wave sizes, but only with a guessed launch or through operations that are not emulated"
)

Arm = tuple[ir.Syntax, int]


class Trial(Struct, eq=False):
    run: Run
    reference: Run | None = None  # with 32 lanes; None if nothing in the run can depend on the width
    differences: list[Difference] = []
    is_compared: bool = False  # both runs came to their end

    @property
    def launch(self) -> Launch:
        assert self.run.launch
        return self.run.launch

    @property
    def is_clear(self) -> bool:
        return self.is_compared and not self.fault

    @property
    def fault(self) -> Difference | None:
        return next((each for each in self.differences if each.kind not in _MILD), None)


class Machines(Struct):
    target: Machine
    narrow: Machine  # the same build with 32 lanes, so that only the width differs
    nvidia: Machine


class Examination:
    def __init__(
        self, kernel: Node, machines: Machines, counterpart: Callable[[Launch, Machine], Launch | None], may_ask: bool
    ) -> None:
        """`counterpart` gives a launch as another machine's launcher makes it."""
        self.trials: list[Trial] = []
        self.gaps: list[BlindSpot] = []
        self._kernel = kernel
        self._may_ask = may_ask  # for the width, and then the whole grid is worth emulating
        self._machines = machines
        self._counterpart = counterpart
        self._analysis = analysis = machines.target.analysis
        self._is_comparable = machines.target.width > NVIDIA_WIDTH and analysis.program.is_built(kernel, None)
        self._taken: set[Arm] = set()
        self._missed: dict[Arm, tuple[Launch, dict[object, int]]] = {}
        self.bearing = 0
        self._tried_votes: set[tuple[ir.Syntax, object]] = set()
        self._lane_arms: set[Arm] = set()
        self._spent = 0
        self._data_limits: dict[float, None] = {}

    @property
    def is_spent(self) -> bool:
        return self._spent > limits.MAX_KERNEL_STEPS

    def examine(self, launch: Launch) -> None:
        trial = self._try(launch, Plan())
        if is_unfit := trial.run.is_unfit:
            others = (self._try(other, Plan()) for other in alternatives_to(launch, _SMALL_SIZES))
            trial = next((each for each in others if not each.run.is_unfit), trial)
        self._keep(trial)
        self._try_votes(trial, trial.launch if is_unfit else launch, {})
        has_wide_masks = any(
            step.mask and step.mask.type.size == 8 and not step.mask.tags & UNCERTAIN
            for step in trial.run.steps.values()
        )
        for other in ragged(trial.launch) if has_wide_masks and not trial.run.happened("absent-lanes") else ():
            self._keep(Trial(self._run(self._machines.target, other, Inputs(), Plan())))

    def _try_votes(self, first: Trial, launch: Launch, forced: dict[object, int]) -> None:
        cut = {
            mark.at
            for event in first.run.happened("narrowed")
            if event.tags & OWN_DATA
            for mark in self._analysis.marks.of(event.tags, "ballot")
        }
        fresh = {(each, launch.block) for each in first.run.votes - cut} - self._tried_votes
        if not self._is_comparable or first.fault:
            return
        self._tried_votes |= fresh
        plans = [Plan(forced, votes=number) for number in range(1, _VOTE_RUNS + (launch.total < 1024))]
        if fresh and not first.run.seen & WIDTH:
            plans.append(Plan(forced, has_contrary_groups=True))
        elif not fresh:  # data that is tested against constants has so far hit none of them
            plans = plans[:2] if not forced and self._wants_data(first.run) else []
        for plan in plans:
            trial = self._try(launch, plan)
            # Equal data makes ties, which code that follows the width may break in another order.
            trial.differences = [each for each in trial.differences if each.kind == "groups" or self._is_fixed(each)]
            if self._keep(trial).fault:
                break

    def _wants_data(self, run: Run) -> bool:
        if not _idle_shuffle([run]):
            return bool(run.data_limits) and self._mixes_widths(run)
        # Zeros are often not stored, so all that the run has seen counts.
        return bool(run.seen & WIDTH and not run.seen & WRITTEN_WIDTH and fixed_marks(self._analysis.marks, run.seen))

    def _mixes_widths(self, run: Run) -> bool:
        """Both the hardware's width and a written 32 have a part in what is stored."""
        asks = run.is_uneven or run.used & WIDTH
        return bool(asks and not run.seen & WRITTEN_WIDTH and fixed_marks(self._analysis.marks, run.used))

    def force_missed_arms(self) -> None:
        """Runs the lane-dependent code that no stand-in or data has led to."""
        for _ in range(_FORCED_RUNS):
            pending = {arm: context for arm, context in self._missed.items() if arm not in self._taken}
            if not pending or self.is_spent:
                break
            first, (launch, base) = next(iter(pending.items()))
            together = [arm for arm, context in pending.items() if context[0] is launch and context[1] is base]
            forced = base | {place_of(branch): number for branch, number in reversed(together)}
            trial = self._keep(self._try(launch, Plan(forced)), forced)
            self._try_votes(trial, launch, forced)
            if first not in self._taken:
                if len(together) == 1:
                    self._unreached(first)
                    del self._missed[first]
                else:  # another forced arm has led away from it
                    self._missed[first] = launch, dict(base)
        for arm in self._missed:
            if arm not in self._taken:
                self._unreached(arm)

    def doubt_zeros(self) -> None:
        """Zeros add up alike at any width, so runs that exchanged nothing else clear nothing."""
        runs = [trial.run for trial in self.trials]
        is_open = self._is_comparable and not any(trial.fault for trial in self.trials)
        if is_open and any(map(self._mixes_widths, runs)) and (at := _idle_shuffle(runs)):
            self.gaps.append(
                BlindSpot("undecided", at, "two widths meet here, and no run gave lanes 32-63 anything but zeros")
            )

    def _unreached(self, arm: Arm) -> None:
        if arm in self._lane_arms:
            self.gaps.append(
                BlindSpot("unreached", arm[0], "no run got to the lane-dependent code behind this condition")
            )

    def _keep(self, trial: Trial, forced: dict[object, int] | None = None) -> Trial:
        run, base = trial.run, forced or {}
        self.trials.append(trial)
        self.gaps += run.gaps + (trial.reference.gaps if trial.reference else [])
        self.bearing |= run.bearing
        self._taken |= run.taken
        self._data_limits |= run.data_limits
        # If the cross-lane results were never stored, the arm that stores them is worth a visit too.
        wants_stores = trial.reference is not None and not self._analysis.marks.of(run.used, "crossing", "width")
        for arm, (code, _) in run.missed.items():
            is_store = (
                wants_stores and code is not None and not leaves(code) and ("]" in code.text or "atomic" in code.text)
            )
            reads_mask = (
                code is not None
                and any(name in code.text for name in lanes().bit_functions)
                and self._analysis.marks.of(run.seen, "ballot")
            )
            if self._holds_lanes(arm[0], code):
                self._lane_arms.add(arm)
            if is_store or reads_mask or arm in self._lane_arms:
                self._missed.setdefault(arm, (trial.launch, base))
        return trial

    def _holds_lanes(self, branch: ir.Syntax, code: ir.Syntax | None) -> bool:
        """The arm itself, or what follows it where the other arm has left."""
        sites = self._analysis.wave_sites
        if code and sites.within(code):
            return True
        other = (branch.otherwise if code is branch.then else branch.then) if type(branch) is ir.If else None
        is_rest = code is None or (other is not None and leaves(other) and not leaves(code))
        return is_rest and sites.in_text(branch.source.string[branch.end :])

    def _is_fixed(self, difference: Difference) -> bool:
        return bool(fixed_marks(self._analysis.marks, difference.tags))

    def _run(self, machine: Machine, launch: Launch, inputs: Inputs, plan: Plan) -> Run:
        run = machine.run_kernel(launch, Buffers(inputs), plan, whole=self._may_ask)
        self._spent += run.cost
        return run

    def _try(self, launch: Launch, plan: Plan) -> Trial:
        """A difference counts only if it outlasts each doubt about its cause."""
        narrow = self._machines.narrow
        trial = self._compare(launch, narrow, plan)
        if closer := self._closer_look(trial, plan):
            launch, plan = closer
            trial = self._compare(launch, narrow, plan)
            is_cut = any(each.kind == "undecided" and each.tags & CUT for each in trial.differences)
            if is_cut and not trial.fault and (shorter := _with_one_wave_of_data(launch)):
                launch, plan = shorter, replace(plan, iterations={})
                trial = self._compare(launch, narrow, plan)
        if not (fault := trial.fault):
            return trial
        other, is_partial = other_guess(launch), fault.kind == "values" and trial.run.was_cut
        is_bad_guess = other and not self._compare(other, narrow, replace(plan, iterations={})).fault
        doubts = (self._compare(*each, replace(plan, iterations={})) for each in self._doubts(trial, fault))
        if is_bad_guess or any(each.is_clear for each in doubts):
            trial.differences = []
        elif trial.run.seen & WRITTEN_WIDTH and (launch.is_open or plan.forced or fault.tags & OPAQUE or is_partial):
            # This code was written for 64 lanes, so a guess is more likely to be at fault than it is.
            trial.differences = [fault._replace(kind="undecided", event=None)]
        return trial

    def _closer_look(self, trial: Trial, plan: Plan) -> tuple[Launch, Plan] | None:
        """Where a cut loop, or the garbage in shared memory, may have made or hidden a difference."""
        run, reference = trial.run, trial.reference
        if not reference:
            return None
        generous = replace(plan, iterations={}, is_generous=True)
        if trial.differences:
            is_doubtful = trial.differences[0].kind != "groups" and (run.was_cut or reference.was_cut)
            return (trial.launch, generous) if is_doubtful else None
        if self._mixes_widths(run):
            other = _with_one_wave_of_data(trial.launch)  # with rows of 32, lanes 32-63 had nothing to add
            if run.is_uneven or other:
                return other or trial.launch, generous if run.is_uneven else replace(plan, iterations={})
        if len(run.happened("unwritten")) > len(reference.happened("unwritten")):
            return trial.launch, replace(plan, garbage=-plan.garbage)
        return None

    def _doubts(self, trial: Trial, fault: Difference) -> Iterator[tuple[Launch, Machine]]:
        """Other comparisons that must fail too."""
        launch, narrow = trial.launch, self._machines.narrow
        if any(body.file.facts.branches for body in self._analysis.bodies.reading.bodies) or self._kernel.file.included:
            yield launch, self._machines.nvidia  # AMD's own code may be right for 64 lanes only
        if fault.kind in ("values", "segments") and any(trial.run.lane_limits.values()):
            # `lane < n` counts on rows of at most 32.
            yield from ((each, narrow) for each in islice(alternatives_to(launch, (32, 16)), 1))

    def _compare(self, launch: Launch, other: Machine, plan: Plan) -> Trial:
        inputs, marks = Inputs(plan.votes, self._data_limits, plan.garbage), self._analysis.marks
        run = self._run(self._machines.target, launch, inputs, plan)
        if not self._is_comparable or not (run.seen & WIDTH or marks.of(run.seen, "crossing", "narrowed")):
            return Trial(run)
        counterpart = self._counterpart(launch, other)
        if not counterpart or not is_runnable(counterpart):
            return Trial(run)
        reference = self._run(other, counterpart, inputs, plan)
        if not (run.is_finished and reference.is_finished):
            return Trial(run, reference)
        return Trial(run, reference, Comparison(reference, run, marks).differences(), is_compared=True)


def _idle_shuffle(runs: Sequence[Run]) -> ir.Syntax | None:
    """The first shuffle, if lanes 32-63 gave none of them anything but zeros."""
    shuffles = [each for run in runs for each in run.only_zeros.items()]
    return shuffles[0][0] if shuffles and all(is_idle for _, is_idle in shuffles) else None


def _with_one_wave_of_data(launch: Launch) -> Launch | None:
    return next((each for each in alternatives_to(launch, (64,)) if each.choice != launch.choice), None)


def undecided(trials: Sequence[Trial]) -> Iterator[BlindSpot]:
    for trial in trials:
        for each in trial.differences:
            if each.kind == "undecided" and each.at:
                is_cut = each.tags & CUT and not trial.run.seen & WRITTEN_WIDTH
                yield BlindSpot("budget", each.at, _TOO_LONG) if is_cut else BlindSpot("undecided", each.at, _GUESSED)
