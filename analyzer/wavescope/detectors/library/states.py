"""Whether any audited target's build sees a place, answered quickly for the thousands of uses in a tree."""

from wavescope.detectors.detection import Context
from wavescope.program import Site, SourceFile, State, View


class SiteStates:
    def __init__(self, context: Context) -> None:
        self._program = context.program
        self._targets = context.targets
        self._by_branch: dict[tuple[SourceFile, int], tuple[State, State]] = {}

    def of(self, site: Site) -> State:
        """The best state that the place has for any target."""
        key = site.file, site.file.branch_at(site.start)
        if key not in self._by_branch:
            views = (View(target, device) for target in self._targets for device in (False, True))
            states = [self._program.preprocessor.branch_state(*key, view) for view in views]
            self._by_branch[key] = min(states), max(states)
        worst, best = self._by_branch[key]
        # The function around it matters only if the passes disagree, or if it is a macro, which may go unused.
        if best and (worst != best or site.file.directive_at(site.start)):
            return max(self._program.state(site, target) for target in self._targets)
        return best
