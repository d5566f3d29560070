"""The work of a port that no finding shows: the build's AMD back end, a header, guards, and the first run."""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt

from msgspec.structs import replace

from wavescope.effort.ledger import Cause, Place, Task
from wavescope.effort.main_build import MainBuild
from wavescope.knowledge.effort import EffortModel, Weight
from wavescope.model import WorkKind

_NOWHERE = Place("", 0)
_HEADER = Cause(
    "Write the header that maps CUDA's names to HIP's",
    "header",
    "build",
    "build",
    "mechanical",
    detail="The sources include it in place of the toolkit's headers. On AMD it includes HIP's, and defines the names "
    "that the project uses. Running HIPIFY in the build can take its place.",
)
_FIRST_RUN = Cause(
    "Build and run on AMD, and mend what no finding shows",
    "unseen",
    "arch",
    "correct",
    "mechanical",
    detail="Mostly host code: includes, device selection, error codes, version checks and bindings. "
    "Real ports with as many findings edited about this many lines besides.",
)


def setup_tasks(build: MainBuild, model: EffortModel) -> Iterator[Task]:
    """None for a project that already builds for AMD, nor for sources that come without a build."""
    if build.amd_script or not build.system:
        return
    if build.script:
        title = f"Add an AMD back end to the {build.system.name} build in `{build.script}`"
        cause = Cause(title, "backend", "build", "build", "mechanical", detail=build.system.detail)
        weight = model.backend[build.system.renaming]
        yield _task("backend", Place(build.script, 1), cause, weight, min(weight.lines, build.script_lines))
    if build.system.renaming == "own":
        yield _task("header", _NOWHERE, _HEADER, model.header, model.header.lines)


def unseen_tasks(tasks: Sequence[Task], build: MainBuild, model: EffortModel) -> Iterator[Task]:
    """It grows with the root of the work that was found, so `wavescope fix` takes a part of it away."""
    if not build.system and not build.amd_script:
        return
    weight = model.unseen["with_amd_build" if build.amd_script else "first_port"]
    required = [task for task in tasks if not task.optional]
    whole = weight.lines * sqrt(sum(task.lines for task in required))
    left = weight.lines * sqrt(sum(task.lines for task in required if not task.is_fixable))
    for lines, cause in (left, _FIRST_RUN), (whole - left, _FIRST_RUN._replace(fixable=True)):
        if lines:
            yield _task("unseen", _NOWHERE, cause, weight, lines)


def guard_tasks(tasks: Iterable[Task], model: EffortModel) -> Iterator[Task]:
    """One for each function that gets code for AMD alone, so that NVIDIA's build keeps its own."""
    first: dict[tuple[str, str], Task] = {}
    guarded = (task for task in tasks if any(cause.needs_guard for cause in task.causes))
    for task in sorted(guarded, key=lambda task: (task.optional, task.is_fixable, task.place)):
        first.setdefault((task.place.path, task.place.function), task)
    for task in first.values():
        yield replace(task, kind="guards", lines=model.guard.lines, basis=model.guard.basis, kernels=frozenset())


def ptx_tasks(tasks: Iterable[Task], model: EffortModel) -> Iterator[Task]:
    """Whole ports spend more on PTX than its statements show, on the types and helpers that replace it."""
    for task in tasks:
        if task.kind == "ptx":
            yield replace(task, lines=task.lines * (model.ptx.lines - 1), basis=model.ptx.basis, kernels=frozenset())


def _task(kind: WorkKind, place: Place, cause: Cause, weight: Weight, lines: float) -> Task:
    return Task(place, kind, cause, lines, weight.basis, causes=(cause,))
