"""Literals that stand for the wave size, because only one compiler pass sees them."""

import re

from wavescope.program import NVIDIA_DEVICE, NVIDIA_HOST, Program, Site, View
from wavescope.program.bodies import Bodies
from wavescope.program.preprocessor import Preprocessor
from wavescope.syntax.directives import NO_BRANCH
from wavescope.syntax.ir import Syntax

_ON_NVIDIA = {64: 32, 63: 31, 6: 5}


class WrittenWidths:
    def __init__(self, program: Program, bodies: Bodies, view: View, width: int) -> None:
        self._preprocessor = program.preprocessor
        self._bodies = bodies
        self._view = view
        self._is_narrowed = bool(view.target and width < view.target.wave_size)

    def meaning(self, literal: Syntax, number: int) -> int | None:
        """What it stands for at this width, if it is such a literal."""
        sites = self._bodies.sites(literal) if number in _ON_NVIDIA and self._view.target else ()
        if not sites or not is_written_width(self._preprocessor, sites[0], number):
            return None
        return _ON_NVIDIA[number] if self._is_narrowed else number


def is_written_width(preprocessor: Preprocessor, site: Site, number: int = 64) -> bool:
    """A 64 in a branch that NVIDIA's build skips, where another branch has a 32."""
    file, branches = site.file, site.file.facts.branches
    counterpart = re.compile(rf"(?i)\b(?:{_ON_NVIDIA[number]}|{_ON_NVIDIA[number]:#x})[ul]*\b")
    index = file.branch_at(site.start)
    while index != NO_BRANCH and not any(
        preprocessor.branch_state(file, index, each) for each in (NVIDIA_DEVICE, NVIDIA_HOST)
    ):
        own = branches[index]
        others = (each for each in branches if each.group == own.group and each is not own)
        if any(counterpart.search(file.code, each.body_start, each.end) for each in others):
            return True
        index = own.parent
    return False
