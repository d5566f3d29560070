"""Decides what to run for a file: its launchers, the kernels that they launch, and what nothing launches."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec import Struct

from wavescope.interp.types import FUNCTION
from wavescope.interp.values import identity
from wavescope.knowledge.targets import Target
from wavescope.lanes.declarations import Declarations, Outline
from wavescope.lanes.launches import Covering, guessed, has_open_types, shapes_of, tags_of
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import NVIDIA_WIDTH, POSITIONS, WIDTH
from wavescope.lanes.passes import FileAnalysis
from wavescope.lanes.records import BlindSpot, HostLaunch, Launch, Run
from wavescope.lanes.replay import Misread, replay
from wavescope.lanes.surveys import Survey, Surveys, launched_from
from wavescope.lanes.trials import Examination, Machines, Trial, undecided
from wavescope.program import Node, SourceFile


class Evidence(Struct):
    """All that the runs of one file showed, for one target."""

    surveys: list[Survey]
    outlines: list[Outline]
    declarations: list[Run]
    trials: list[Trial] = []
    misreads: list[tuple[Trial, Misread]] = []
    gaps: list[tuple[Node, BlindSpot]] = []  # each with its kernel

    def runs(self) -> Iterator[Run]:
        yield from (each.run for each in self.surveys)
        yield from (each.run for each in self.trials)
        yield from (each.run for each in self.outlines)
        yield from self.declarations


class Driver:
    def __init__(self, analysis: FileAnalysis, target: Target) -> None:
        wide, narrow = Machine(analysis, target, target.wave_size), Machine(analysis, target, NVIDIA_WIDTH)
        self.machines = Machines(wide, narrow, Machine(analysis, None, NVIDIA_WIDTH))
        self._analysis = analysis
        self._program, self._relevance = analysis.program, analysis.relevance
        self._target = target
        self._surveys, self._declarations = Surveys(self.machines, target), Declarations(wide, target)
        self.evidence = Evidence(self._surveys.all, self._declarations.kernels, self._declarations.declarations)
        self._helpers: set[Node] = set()  # that have been run alone
        self._replay_launcher = cache(partial(replay, narrow=narrow, wide=wide))

    def analyze(self, file: SourceFile) -> Evidence:
        program, relevance = self._program, self._relevance
        built = [node for node in file.functions if program.is_built(node, self._target)]
        launchers = {node: kernels for node, kernels in launched_from(program, file).items() if node in built}
        launches: dict[Node, list[HostLaunch]] = {kernel: [] for each in launchers.values() for kernel in each}
        for launch in self._surveys.launches(launchers):
            launches[launch.kernel].append(launch)
        for node in built:
            makes_request = any(name.endswith("FuncSetAttribute") for name in node.names)
            if node.kind == "host" and node not in launchers and (node in relevance.uses_width or makes_request):
                self._surveys.survey(node, frozenset([node]))
            elif node.kind != "host" and self._stands_alone(node):
                launches.setdefault(node, [])
        for kernel, found in launches.items():
            if program.is_built(kernel, self._target):
                self._kernel(kernel, found)
        self._declarations.file_scope(file)
        self.evidence.gaps += self._surveys.gaps
        return self.evidence

    def _stands_alone(self, node: Node) -> bool:
        """A kernel that nothing launches, or a helper with lane-dependent code that no kernel calls."""
        program = self._program
        if node.kind != "kernel":
            return node in self._relevance.handles_lanes and not program.graph.kernels_reaching(node)
        launchers = program.graph.launchers(node)
        return not any(each.kind == "host" and program.is_built(each, self._target) for each in launchers)

    def _kernel(self, kernel: Node, hosts: Sequence[HostLaunch]) -> None:
        relevance = self._relevance
        host_asks = any(self._surveys.by_launch[each].run.seen & WIDTH for each in hosts)
        bound, outlined = None, len(self.evidence.outlines)
        if relevance.is_worth_running(kernel) or host_asks:
            bound = self._declarations.kernel(kernel, hosts)
        gaps = [gap for each in self.evidence.outlines[outlined:] for gap in each.run.gaps]
        if kernel not in relevance.touches_waves:
            hosts = [each for each in hosts if self._hands_over_lanes(each)]
        if hosts or kernel in relevance.touches_waves:
            examination = self._examine(kernel, hosts, bound, host_asks or kernel in relevance.reaches_width)
            self._replay(examination.trials)
            gaps += [*examination.gaps, *undecided(examination.trials)]
            if kernel.kind == "kernel" and (gaps or any(_is_guessed(each.launch) for each in examination.trials)):
                self._helpers_not_reached(kernel, examination.trials, bool(gaps))
        self.evidence.gaps += [(kernel, gap) for gap in gaps if kernel.kind == "kernel"]

    def _examine(
        self, kernel: Node, hosts: Sequence[HostLaunch], bound: int | None, asks: bool, in_groups: bool = False
    ) -> Examination:
        marks = self._analysis.marks
        examination = Examination(
            kernel, self.machines, self._surveys.counterpart, asks or any(map(_hands_over_code, hosts))
        )
        candidates = [launch for each in _distinct(hosts) for launch in shapes_of(each, marks, asks)]
        if not candidates:
            examination.examine(guessed(kernel, self._program, self._target.wave_size, asks, bound, in_groups))
        covering = Covering(candidates, asks, marks)
        while launch := covering.next(examination.bearing):
            if examination.is_spent:
                examination.gaps.append(
                    BlindSpot("budget", kernel, f"`{kernel.name}` has too many launches to follow all")
                )
                break
            examination.examine(launch)
        examination.force_missed_arms()
        examination.doubt_zeros()
        self.evidence.trials += examination.trials
        return examination

    def _helpers_not_reached(self, kernel: Node, trials: Sequence[Trial], has_gaps: bool) -> None:
        """With stand-ins for its template arguments, a kernel may pass by helpers that its real launches call."""
        if kernel.file.external or any(trial.run.seen & WIDTH for trial in trials):
            return
        analysis = self._analysis
        steps = {at for trial in trials for at in trial.run.steps}
        visited = {site.owner for at in steps for site in analysis.bodies.sites(at)}
        if has_gaps:  # the data that whole waves have brought to a helper may then be no more than zeros
            exercised = {at for trial in trials for at in trial.run.exercised}
            visited -= {site.owner for at in exercised for site in analysis.bodies.sites(at)}
        in_groups = any(analysis.marks.of(trial.run.seen, *POSITIONS) for trial in trials)
        for node in self._program.graph_for(self._target).reached_by(kernel):
            is_new = node.kind == "device" and node not in visited and node not in self._helpers
            if is_new and not node.names.isdisjoint(self._relevance.spanning_names):
                self._helpers.add(node)
                self._examine(node, (), None, node in self._relevance.reaches_width, in_groups)

    def _hands_over_lanes(self, launch: HostLaunch) -> bool:
        """A kernel without lane-dependent code of its own may be given some, or a width."""
        given = (*launch.arguments, *launch.template, *launch.presets.values())
        values = [part for each in given for part in (each.data.values() if type(each.data) is dict else (each,))]
        functions = (each for value in values if value.type is FUNCTION for each in value.data.candidates)
        touches_waves, sites = self._relevance.touches_waves, self._analysis.wave_sites
        if any(each in touches_waves if type(each) is Node else sites.within(each) for each in functions):
            return True
        return bool(tags_of((*values, *launch.block, *launch.grid, launch.shared)) & WIDTH)

    def _replay(self, trials: Sequence[Trial]) -> None:
        """Results that are laid out by wave are right or wrong by what the launcher goes on to do with them."""
        for trial in trials if self._target.wave_size > NVIDIA_WIDTH else ():
            host, kinds = trial.launch.host, {each.kind for each in trial.differences}
            if not host or not trial.run.is_whole or not kinds <= {"per-wave", "segments"}:
                continue
            survey = self._surveys.by_launch[host]
            if not survey.run.root or not (
                kinds or (survey.reference and survey.run.allocations and trial is trials[0])
            ):
                continue
            misreads = self._replay_launcher(survey.run.root, trial.launch.choice)
            own = {each.region for each in trial.differences}
            # A kernel's own output that nothing in the launcher reads is judged as it stands.
            is_final = [each.region in own and len(each.launches) == 1 for each in misreads or ()]
            if survey.reference or (not any(is_final) and (misreads is not None or len(survey.run.launches) > 1)):
                found = (each for each, final in zip(misreads or (), is_final, strict=True) if not final)
                self.evidence.misreads += [(trial, each) for each in found][:1]
                is_open = misreads is None and not survey.reference
                trial.differences = [each._replace(kind="undecided") for each in trial.differences if is_open][:1]


def _is_guessed(launch: Launch) -> bool:
    return launch.is_open or bool(launch.host and has_open_types(launch.host))


def _hands_over_code(launch: HostLaunch) -> bool:
    return any(each.type is FUNCTION for each in (*launch.arguments, *launch.template))


def _distinct(hosts: Sequence[HostLaunch]) -> list[HostLaunch]:
    found: dict[tuple[object, ...], HostLaunch] = {}
    for each in hosts:
        settings = (one for one in each.arguments if one.type.kind not in ("pointer", "opaque"))
        values = map(identity, (*each.template, *each.block, *each.grid, *settings))
        found.setdefault((each.at.spans()[:1], each.calls[:1], each.is_speculative, *values), each)
    return list(found.values())
