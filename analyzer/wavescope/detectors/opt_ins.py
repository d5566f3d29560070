"""Branches for a switch that nothing turns on: no source defines its macro, and no build file names it."""

import re
from functools import cache, cached_property

from wavescope.detectors.build_texts import build_texts
from wavescope.detectors.detection import Context
from wavescope.knowledge.libraries import library_names
from wavescope.knowledge.targets import Target
from wavescope.program import Site, SourceFile, State, View
from wavescope.program.views import macro_role
from wavescope.syntax.directives import NO_BRANCH

_NAME = re.compile(r"\b(?!defined\b)[A-Za-z_]\w*")
_ERROR = re.compile(r"\s*#\s*error\b")
_COMPARED = re.compile(r"\b(?!defined\b)([A-Za-z_]\w*)\s*(?:[<>(*]|[=!]=)")


class OptIns:
    def __init__(self, context: Context) -> None:
        self._context, self._program = context, context.program
        self._switch = cache(self._switch_of)

    def switch(self, site: Site, target: Target) -> str:
        """The macro that a place waits for, if there is one."""
        if self._program.state(site, target) != State.UNLIKELY:
            return ""
        return self._switch(site.file, site.file.branch_at(site.start), target)

    def _switch_of(self, file: SourceFile, number: int, target: Target) -> str:
        """Not of a branch that holds kernels: they are the point of the file, so some build must turn them on."""
        branches, state = file.facts.branches, self._program.preprocessor.branch_state
        while number != NO_BRANCH:
            branch = branches[number]
            arms = [each for each, other in enumerate(branches) if other.group == branch.group]
            best = max(state(file, each, View(target, device)) for each in arms for device in (True, False))
            has_default = best > State.UNLIKELY or len(arms) == 1
            refuses = any(_ERROR.match(file.code, branches[each].body_start) for each in arms)
            own = max(state(file, number, View(target, device)) for device in (True, False))
            has_kernel = any(n.kind == "kernel" and branch.start < n.start < branch.end for n in file.functions)
            if own == State.UNLIKELY and has_default and not refuses and not has_kernel:
                deciding = branch.condition or " ".join(branches[each].condition for each in arms)
                unknown = [name for name in _NAME.findall(deciding) if not macro_role(name)]
                if unknown and all(self._is_never_set(name, deciding) for name in unknown):
                    return str(unknown[0])
            number = branch.parent
        return ""

    def _is_never_set(self, name: str, condition: str) -> bool:
        """A compiler, or a library's header, may set a reserved name or a version."""
        if name in self._program.preprocessor.macro_names or name in self._build_words or library_names([name]):
            return False
        return not (name.startswith("_") or name in _COMPARED.findall(condition))

    @cached_property
    def _build_words(self) -> set[str]:
        words = {word for text in self._context.shared(build_texts) for word in _NAME.findall(text)}
        return words | {word[1:] for word in words if word.startswith("D")}  # -DNAME


def shared_opt_ins(context: Context) -> OptIns:
    return OptIns(context)
