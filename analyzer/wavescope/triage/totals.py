"""How the effort changed, in the part of the tree that both audits cover."""

from wavescope.effort.waiting import places_to_edit
from wavescope.knowledge.effort import effort_model
from wavescope.model import Audit, EffortChange, open_findings
from wavescope.triage.overlap import SharedScope


def effort_changes(audit: Audit, scope: SharedScope) -> dict[str, EffortChange]:
    return {target: _change(audit, scope, target) for target in audit.effort if target in scope.earlier.effort}


def _change(audit: Audit, scope: SharedScope, target: str) -> EffortChange:
    both = scope.earlier, audit
    before, after = (each.effort[target].total.lines for each in both)
    ready = [each.effort[target].tiers.get("ready", 0) for each in both]
    if scope.difference:
        ready = [_ready(each, scope, target) for each in both]
        shared_before, shared_after = (_shared_lines(each, scope, target) for each in both)
        # The total of an audit that lies wholly in the shared part is exact, so the change is laid on that.
        if not scope.holds_all_of(audit):
            after = before + shared_after - shared_before if scope.holds_all_of(scope.earlier) else shared_after
        if not scope.holds_all_of(scope.earlier):
            before = after + shared_before - shared_after
    before, after = (round(max(lines, 0.0), 2) for lines in (before, after))
    return EffortChange(lines_before=before, lines_after=after, ready_before=ready[0], ready_after=ready[1])


def _ready(audit: Audit, scope: SharedScope, target: str) -> int:
    return sum(target in each.targets and each.targets[target].tier == "ready" for each in scope.kernels_of(audit))


def _shared_lines(audit: Audit, scope: SharedScope, target: str) -> float:
    """What the shared kernels wait for, each function once, and the shared lines that none of them waits for."""
    by_home: dict[str, float] = {}
    for kernel in scope.kernels_of(audit):
        for item in kernel.targets[target].breakdown if target in kernel.targets else ():
            home = item.function or item.name
            if scope.has_file(home.partition("::")[0]):
                by_home[home] = max(item.lines, by_home.get(home, 0.0))
    by_line: dict[tuple[str, int], float] = {}
    for finding in open_findings(audit.findings, "medium", baselined=True):
        if target in finding.targets and finding.impact != "performance":
            lines = effort_model().weight_of(finding, finding.work.get(target, "mechanical")).lines
            for place in places_to_edit(finding):
                if (place.function or place.path) not in by_home and scope.has_place(place, finding):
                    by_line[place.path, place.line] = max(lines, by_line.get((place.path, place.line), 0.0))
    return sum(by_home.values()) + sum(by_line.values())
