"""Calls of the toolkit from languages that the audit does not read, and that HIPIFY does not rename."""

import re

from wavescope.detectors import Context
from wavescope.discover.kinds import suffix_of
from wavescope.effort.ledger import Cause, Place, Task
from wavescope.effort.main_build import main_build, text_of
from wavescope.knowledge.effort import effort_model

_CAUSE = Cause(
    "Calls of CUDA that HIPIFY does not rename",
    "bindings",
    "library",
    "build",
    "mechanical",
    detail="These files name CUDA's API in a language that was not audited. Each such line counts as one edit.",
)


def binding_tasks(context: Context) -> list[Task]:
    """One for each file. A project with a build for AMD has dealt with them."""
    model, build = effort_model(), context.shared(main_build)
    tasks, names = [], re.compile(model.bindings.names)
    for path in context.tree.others if build.system and not context.settings.entries else ():
        if suffix_of(path) in model.bindings.suffixes and not model.is_extra(path):
            lines = enumerate(text_of(context.tree, path).split("\n"), 1)
            if found := [number for number, line in lines if names.search(line.partition("//")[0])]:
                tasks.append(Task(Place(path, found[0]), "edits", _CAUSE, len(found), "judgement", causes=(_CAUSE,)))
    return tasks
