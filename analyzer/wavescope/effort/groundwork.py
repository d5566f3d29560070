"""The work of a port that no finding shows: the build's AMD back end, a header, host code, and guards."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from posixpath import basename

from wavescope.detectors import Context
from wavescope.detectors.library.uses import uses_in_scope
from wavescope.effort.ledger import Cause, Place, Task
from wavescope.effort.optional import Optional
from wavescope.knowledge.effort import BuildSystem, EffortModel, Weight
from wavescope.model import Category, Kernel, WorkKind

_NOWHERE = Place("", 0)
_HEADER = "Write the header that maps CUDA's names to HIP's"
_HEADER_DETAIL = (
    "One header that the sources include in place of the toolkit's. On AMD it includes HIP's headers and defines "
    "the names that the project uses. Running HIPIFY in the build takes its place, at about the same cost."
)
_HOST_DETAIL = (
    "Build for AMD, and mend what only the compiler and a first run show: includes, device selection, error "
    "codes, version checks and bindings. No finding points at these lines; real ports of this size had as many."
)


def setup_tasks(context: Context, model: EffortModel, kernels: Sequence[Kernel], optional: Optional) -> list[Task]:
    """None for a project that already builds for AMD, nor for sources that come without a build."""
    program = context.program
    callers = (use.site for use in uses_in_scope(context) if (own := use.site.owner) and own.kind == "host")
    paths = {site.file.path for site in callers} | {each.path for each in kernels if each.language == "cuda"}
    files = sum(not optional.of_file(path) for path in paths if path in program.by_path)
    if context.build.parts.amd_entry or not files or not (found := _build_system(context, model)):
        return []
    script, system = found
    title = f"Add an AMD back end to the {system.name} build in `{script}`"
    tasks = [_task("backend", Place(script, 1), title, system.detail, "build", model.backend[system.renaming])]
    if system.renaming == "own":
        tasks.append(_task("header", _NOWHERE, _HEADER, _HEADER_DETAIL, "build", model.header))
    title = "Bring up the host code on AMD"
    return [*tasks, _task("host", _NOWHERE, title, _HOST_DETAIL, "arch", model.host[system.renaming], sqrt(files))]


def _build_system(context: Context, model: EffortModel) -> tuple[str, BuildSystem] | None:
    """The main script if it was read, or else the one nearest the root."""
    entry, tree = context.build.parts.entry, context.tree
    headers = {include.header for file in context.program.files for include in file.facts.includes}
    scripts = [entry] if entry else sorted(tree.others, key=lambda path: path.count("/"))
    systems = [system for system in model.build_system if system.suits(headers)]
    return next(((path, each) for path in scripts for each in systems if each.starts_at(basename(path))), None)


def _task(
    kind: WorkKind, place: Place, title: str, detail: str, category: Category, weight: Weight, times: float = 1.0
) -> Task:
    cause = Cause(title, kind, category, "build", "mechanical", detail=detail)
    return Task(place, kind, cause, weight.lines * times, weight.basis, causes=(cause,))


def guard_tasks(tasks: Iterable[Task], model: EffortModel) -> Iterator[Task]:
    """One for each function that gets code for AMD alone, so that NVIDIA's build keeps its own."""
    first: dict[tuple[str, str], Task] = {}
    guarded = (task for task in tasks if any(cause.category in model.guarded_categories for cause in task.causes))
    for task in sorted(guarded, key=lambda task: (task.optional, task.is_fixable, task.place)):
        first.setdefault((task.place.path, task.place.function), task)
    for task in first.values():
        lines, basis = model.guard.lines, model.guard.basis
        yield Task(
            task.place, "guards", task.cause, lines, basis, frozenset(), task.causes, task.is_rewritten, task.optional
        )
