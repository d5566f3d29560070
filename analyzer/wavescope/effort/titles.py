"""Says of a step what it is and where."""

from collections.abc import Mapping, Sequence
from posixpath import dirname

from wavescope.effort.batches import Batch, paths_of
from wavescope.effort.steps import REWRITE, Step
from wavescope.program import Node

_MOST_NAMED = 2
_WAVE_SIZE = "Wave size"


def title_of(step: Step, functions: Mapping[str, Node]) -> str:
    if step.kind == "fix":
        return "Run `wavescope fix`" + (", for the optional parts too" if step.optional else " and review its patch")
    if step.kind == "setup":
        return next(batch.cause.topic for batch in step.batches if batch.kind == step.family)
    verb = "rewrite" if step.family == REWRITE else "edit"
    return f"{_what(step)}: {verb} {_where(step.batches, functions)}"


def _what(step: Step) -> str:
    """For a rewrite, what forces it."""
    batches = [each for each in step.batches if each.cause.work == "rewrite"] or step.batches
    topics = _dearest_first([(each.cause.topic, each.cost.lines) for each in batches])
    if len(topics) > 1 and step.family == "warp":
        return _WAVE_SIZE
    if len(topics) > 1 and step.family in ("ptx", "build"):
        return "Inline PTX" if step.family == "ptx" else "NVIDIA's tools and options"
    return topics[0]


def _where(batches: Sequence[Batch], functions: Mapping[str, Node]) -> str:
    paths = paths_of(batches)
    if len(paths) > _MOST_NAMED:
        folder = dirname(paths[0])
        return f"{len(paths)} files in " + (f"`{_tail(folder)}/`" if folder else "the top folder")
    if len(paths) > 1:
        return " and ".join(f"`{_tail(path)}`" for path in paths)
    homes = ((functions.get(each.place.function), each.cost.lines) for each in batches)
    names = _dearest_first([(_short_name(home), lines) for home, lines in homes if home])
    if not names:
        return f"`{_tail(paths[0])}`"
    others = f"{len(names) - 1} more functions" if len(names) > _MOST_NAMED else "".join(f"`{n}`" for n in names[1:])
    return f"`{names[0]}`{others and ' and '}{others} in `{_tail(paths[0])}`"


def _short_name(function: Node) -> str:
    """An operator is known by its class."""
    scope, _, name = function.qualified_name.rpartition("::")
    return f"{scope.rpartition('::')[2]}::{name}" if scope and name.startswith("operator") else name


def _tail(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _dearest_first(costs: Sequence[tuple[str, float]]) -> list[str]:
    totals: dict[str, float] = {}
    for name, lines in costs:
        totals[name] = totals.get(name, 0.0) + lines
    return sorted(totals, key=lambda name: (-round(totals[name], 2), name))
