"""Tells new findings from those that an earlier audit already had."""

from msgspec.structs import replace

from wavescope.model import CONFIDENCES, IMPACTS, Audit, Comparison, EffortChange, Finding, Location
from wavescope.triage.changes import ChangedLines
from wavescope.triage.matching import Site, Sites, fault_locations, is_live, names_a_number, pair_sites
from wavescope.triage.reach import KernelHistory


def compare(audit: Audit, earlier: Audit, against: str, changes: ChangedLines | None = None) -> Audit:
    """A copy of `audit` in which known findings are `baselined`, and the places that make the others new are marked.

    A finding is new if it has a new faulty statement, reaches a new kernel or has become worse.
    """
    judge = _Judge(audit, earlier, changes)
    comparison = Comparison(
        against=against,
        fixed=judge.fixed_findings(),
        kernels_before=len(earlier.kernels),
        effort=_effort_changes(audit, earlier),
        newly_unknown={target: judge.kernels.newly_unknown(target) for target in audit.targets},
    )
    return replace(
        audit,
        findings=[judge.judged(finding) if finding.status == "open" else finding for finding in audit.findings],
        comparison=comparison,
        warnings=[*audit.warnings, *_mismatches(audit, earlier, against)],
    )


class _Judge:
    def __init__(self, audit: Audit, earlier: Audit, changes: ChangedLines | None) -> None:
        self._audit, self._earlier, self._changes = audit, earlier, changes
        self._sites, self._earlier_sites = Sites(audit), Sites(earlier)
        self._shared_targets = set(audit.targets) & set(earlier.targets)
        self.kernels = KernelHistory(audit, earlier, changes)
        # Of identical statements, the one on a changed line is to be left over as the new one.
        current = sorted(self._sites.in_source_order(), key=lambda site: self._is_changed(site.location))
        pair_sites(current, self._earlier_sites.in_source_order(), {function.id for function in audit.functions})

    def judged(self, finding: Finding) -> Finding:
        places = [(location, self._sites.at(finding, location)) for location in fault_locations(finding)]
        unknown = [location for location, site in places if not self._is_known(finding, site)]
        if len(unknown) < len(places) and all(map(names_a_number, unknown)):
            unknown = []  # a known fault's number has only been given a name, or another one
        new = {id(location) for location in unknown}
        entrances = [] if new else self._entrances(finding, [site for _, site in places])
        if not new and not entrances:
            return replace(finding, status="baselined")
        locations = [replace(location, new=id(location) in new) for location in finding.locations] + entrances
        return replace(finding, locations=[replace(place, changed=self._is_changed(place)) for place in locations])

    def fixed_findings(self) -> list[Finding]:
        unread = {note.path for note in self._audit.coverage.skipped}
        return [
            finding
            for finding in self._earlier.findings
            if is_live(finding)
            and not self._shared_targets.isdisjoint(finding.targets)
            and all(place.path not in unread and self._is_gone(finding, place) for place in fault_locations(finding))
        ]

    def _is_gone(self, finding: Finding, location: Location) -> bool:
        twin = self._earlier_sites.at(finding, location).twin
        return twin is None or all(successor.status == "guarded" for successor in twin.findings)

    def _is_known(self, finding: Finding, site: Site) -> bool:
        """Whether the statement was reported before: as badly, as surely and for the same targets."""
        before = [
            old
            for old in _predecessors(site)
            if IMPACTS.index(old.impact) <= IMPACTS.index(finding.impact)
            and CONFIDENCES.index(old.confidence) <= CONFIDENCES.index(finding.confidence)
        ]
        targets_before = {target for old in before for target in old.targets}
        return bool(before) and self._shared_targets.intersection(finding.targets) <= targets_before

    def _entrances(self, finding: Finding, sites: list[Site]) -> list[Location]:
        predecessors = {id(old): old for site in sites for old in _predecessors(site)}
        kernels_before = {kernel for old in predecessors.values() for kernel in old.kernels}
        kernels = self.kernels.newly_reached(finding, kernels_before)
        return [self.kernels.entrance(finding, kernel) for kernel in kernels]

    def _is_changed(self, location: Location) -> bool:
        lines = self._changes(location.path) if self._changes else None
        return lines is not None and any(line in lines for line in range(location.line, location.end_line + 1))


def _predecessors(site: Site) -> list[Finding]:
    return [finding for finding in site.twin.findings if is_live(finding)] if site.twin else []


def _effort_changes(audit: Audit, earlier: Audit) -> dict[str, EffortChange]:
    return {
        target: EffortChange(
            lines_before=before.total.lines,
            lines_after=after.total.lines,
            ready_before=before.tiers.get("ready", 0),
            ready_after=after.tiers.get("ready", 0),
        )
        for target, after in audit.effort.items()
        if (before := earlier.effort.get(target))
    }


def _mismatches(audit: Audit, earlier: Audit, against: str) -> list[str]:
    """Warnings for differences that can make findings look new though the code is the same."""
    differences = []
    if missing := [target for target in audit.targets if target not in earlier.targets]:
        differences.append(f"without {', '.join(missing)}")
    if earlier.rocm and earlier.rocm != audit.rocm:
        differences.append(f"for ROCm {earlier.rocm}")
    if earlier.tool_version and earlier.tool_version != audit.tool_version:
        differences.append(f"by wavescope {earlier.tool_version}")
    if not differences:
        return []
    return [f"{against} was made {' and '.join(differences)}, so old code may give new findings; write it again"]
