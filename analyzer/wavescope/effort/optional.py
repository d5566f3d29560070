"""Tells the work that a build needs from the work that only full parity with the NVIDIA build needs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from wavescope.detectors import Context
from wavescope.detectors.arch.version_tests import branches_around
from wavescope.effort.ledger import Task
from wavescope.effort.main_build import main_build
from wavescope.knowledge.effort import EffortModel
from wavescope.knowledge.targets import Target
from wavescope.model import Kernel
from wavescope.program import Node, Site, State
from wavescope.program.visibility import reach
from wavescope.syntax.words import identifiers

EXTRAS = "Tests, examples and benchmarks"
ON_REQUEST = "Built only with an option, or by a separate build"
EXTRA_PACKAGE = "Needs a package that the project lists only as an extra"
LEFT_OUT = "Left out of the project's AMD build"

_MOST_EXTRAS = 0.9  # of the kernels; beyond it, the examples are what the tree is for


class Optional:
    """Each answer is the reason why a build can do without something, or empty if it cannot."""

    def __init__(self, context: Context, target: Target, model: EffortModel, kernels: Sequence[Kernel]) -> None:
        self._program = context.program
        self._parts = context.build.parts
        self._has_amd_build = bool(context.shared(main_build).amd_script)
        is_python = len(context.program.python.kernels) > len(context.program.kernels)  # and needs no compiler
        self._on_request = self._parts.on_request | (self._parts.apart if is_python else set())
        self._compiled = context.build.compiled
        self._target = target
        self._is_extra = cache(model.is_extra)
        self._has_extras = sum(self._is_extra(each.path) for each in kernels) <= _MOST_EXTRAS * len(kernels)
        self._of_file = cache(self._judge_file)

    def of_place(self, path: str, site: Site | None) -> str:
        return self._of_file(path) or (ON_REQUEST if site and self._is_behind_option(site) else "")

    def of_hidden(self, path: str) -> str:
        """For code that a guard keeps from the AMD build. That is a choice in Python, or with such a build."""
        reason = self._of_file(path)
        is_chosen = self._has_amd_build or path in self._program.python.files
        return LEFT_OUT if is_chosen and reason != EXTRAS else reason

    def of_kernel(self, kernel: Node, is_unported: bool) -> str:
        if is_unported and not self._program.is_built(kernel, self._target):
            return self.of_hidden(kernel.file.path)
        return self.of_place(kernel.file.path, Site(kernel.file, kernel.facts.name_start, kernel.end))

    def _is_behind_option(self, site: Site) -> bool:
        """A macro that no script was seen to define may come from a generated header, so it proves nothing."""
        if not self._parts.option_macros or self._program.state(site, self._target) != State.UNLIKELY:
            return False
        conditions = (site.file.facts.branches[number].condition for number in branches_around(site.file, site.start))
        return not self._parts.option_macros.isdisjoint(identifiers(" ".join(conditions)))

    def _judge_file(self, path: str) -> str:
        if self._has_extras and self._is_extra(path):
            return EXTRAS
        if self._program.python.is_optional(path):
            return EXTRA_PACKAGE
        on_request, file = self._on_request, self._program.by_path.get(path)
        if not on_request or not file:
            return ""
        # A header that only tests include is still the project's own product.
        users = (each.path for each in reach([file], lambda each: each.includers))
        units = [each for each in users if (each in on_request or each in self._compiled) and not self._is_extra(each)]
        return ON_REQUEST if units and all(each in on_request for each in units) else ""


def mark_optional(tasks: Iterable[Task], kernels: Mapping[str, str]) -> None:
    """`kernels` has the reasons of the optional ones. A line that stops the build must go, whoever needs it."""

    @cache
    def of_kernels(waiting: frozenset[str]) -> str:
        return min((kernels.get(kernel, "") for kernel in waiting), default="")

    for task in tasks:
        needed = [cause for cause in task.causes if not cause.optional]
        stops_build = task.kind != "redesign" and any(cause.goal == "build" for cause in needed)
        task.optional = "" if stops_build else of_kernels(task.kernels) if needed else task.cause.optional
