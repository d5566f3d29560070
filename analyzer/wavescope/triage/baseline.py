"""Tells new findings from those that an earlier audit already had, for each GPU."""

from collections.abc import Iterator

from msgspec.structs import replace

from wavescope.model import CONFIDENCES, IMPACTS, Audit, Comparison, Finding, Location
from wavescope.triage.changes import ChangedLines
from wavescope.triage.fingerprints import part_fingerprint, with_fingerprints_renamed
from wavescope.triage.guards import is_guarded_out
from wavescope.triage.matching import Flagged, FlaggedIndex, fault_locations, is_live, names_a_number, pair_sites
from wavescope.triage.new_callers import KernelHistory
from wavescope.triage.other_analysis import OtherAnalysis
from wavescope.triage.overlap import SharedScope
from wavescope.triage.totals import effort_changes
from wavescope.triage.worktree import WorkTree


def compare(
    audit: Audit, earlier: Audit, against: str, changes: ChangedLines | None = None, sources: WorkTree | None = None
) -> Audit:
    """A copy of `audit` in which known findings are `baselined`, and the places that make the others new are marked.

    A finding is new if it has a new faulty statement, reaches a new kernel or has become worse. One that is new on
    only some of its targets is split. `sources` tell what was mended from what was only left out.
    """
    scope = SharedScope(audit, earlier, sources)
    judge = _Judge(audit, scope.earlier, changes)
    findings: list[Finding] = []
    renamed: dict[tuple[str, str], str] = {}
    for finding in audit.findings:
        for part in judge.parts(finding) if finding.status == "open" else [finding]:
            findings.append(part)
            if part.fingerprint != finding.fingerprint:
                renamed |= {(target, finding.fingerprint): part.fingerprint for target in part.targets}
    before, after = scope.kernels()
    comparison = Comparison(
        against=against,
        fixed=list(judge.fixed_findings(scope, sources)),
        kernels_before=len(before),
        kernels_after=len(after),
        effort=effort_changes(audit, scope),
        newly_unknown={target: judge.kernels.newly_unknown(target) for target in audit.targets},
        scope=scope.difference,
    )
    warnings = [*audit.warnings, *_mismatches(audit, earlier, against), *filter(None, [scope.difference])]
    rules = {each.rule: earlier.rules[each.rule] for each in comparison.fixed if each.rule in earlier.rules}
    return with_fingerprints_renamed(
        replace(audit, findings=findings, comparison=comparison, warnings=warnings, rules=rules | audit.rules), renamed
    )


class _Judge:
    def __init__(self, audit: Audit, earlier: Audit, changes: ChangedLines | None) -> None:
        self._audit, self._earlier, self._changes = audit, earlier, changes
        self._sites, self._earlier_sites = FlaggedIndex(audit), FlaggedIndex(earlier)
        self._other = OtherAnalysis(audit, earlier)
        self.kernels = KernelHistory(audit, earlier, changes)
        # Of identical statements, the one on a changed line is to be left over as the new one.
        current = sorted(self._sites.in_source_order(), key=lambda site: self._is_changed(site.location))
        pair_sites(current, self._earlier_sites.in_source_order(), {function.id for function in audit.functions})

    def parts(self, finding: Finding) -> list[Finding]:
        """The finding on the targets where it is known, and on those where it is new."""
        targets_by_news: dict[tuple[frozenset[int], tuple[str, ...]], list[str]] = {}
        for target in finding.targets:
            targets_by_news.setdefault(self._news(finding, target), []).append(target)
        parts = [_on(self._marked(finding, *news), targets) for news, targets in targets_by_news.items()]
        first, *others = sorted(parts, key=lambda part: part.status == "open")
        return [first, *(replace(part, fingerprint=part_fingerprint(part)) for part in others)]

    def _news(self, finding: Finding, target: str) -> tuple[frozenset[int], tuple[str, ...]]:
        """The `id`s of the places that are new on a target; failing those, the kernels that newly reach them."""
        places = [(location, self._sites.at(finding, location)) for location in fault_locations(finding)]
        relatives = self._applying(self._other.relatives(finding), target)
        before = {id(place): self._applying(_predecessors(site), target) for place, site in places}
        unknown = [place for place, _ in places if not any(_is_as_bad(old, finding) for old in before[id(place)])]
        if relatives:
            unknown = [
                place for place in unknown if not before[id(place)] and not self._other.was_there(place, finding)
            ]
        if len(unknown) < len(places) and all(map(names_a_number, unknown)):
            unknown = []  # a known fault's number has only been given a name, or another one
        if unknown:
            return frozenset(map(id, unknown)), ()
        predecessors = {id(old): old for group in (*before.values(), relatives) for old in group}
        kernels = self.kernels.newly_reached(finding, {id_ for old in predecessors.values() for id_ in old.kernels})
        return frozenset(), tuple(each.id for each in kernels if not (relatives and self._other.reached(each, finding)))

    def _applying(self, findings: list[Finding], target: str) -> list[Finding]:
        """On a GPU that the earlier audit lacks, what it knew of any other is known."""
        return [each for each in findings if target in each.targets or target not in self._earlier.targets]

    def _marked(self, finding: Finding, new: frozenset[int], kernels: tuple[str, ...]) -> Finding:
        if not new and not kernels:
            return replace(finding, status="baselined")
        locations = [replace(location, new=id(location) in new) for location in finding.locations]
        locations += [self.kernels.entrance(finding, kernel) for kernel in kernels]
        return replace(finding, locations=[replace(place, changed=self._is_changed(place)) for place in locations])

    def fixed_findings(self, scope: SharedScope, sources: WorkTree | None) -> Iterator[Finding]:
        """Each on the targets where it is fixed."""
        for old in filter(is_live, self._earlier.findings):
            gone = [target for target in old.targets if target in self._audit.targets and self._is_gone(old, target)]
            if gone and scope.covers(old):
                fixed = [target for target in gone if not is_guarded_out(old, target, self._audit, sources)]
                yield from [_on(old, fixed)] if fixed else ()

    def _is_gone(self, old: Finding, target: str) -> bool:
        twins = filter(None, (self._earlier_sites.at(old, place).twin for place in fault_locations(old)))
        successors = [*(each for twin in twins for each in twin.findings), *self._other.successors(old)]
        return all(each.status == "guarded" for each in successors if target in each.targets)

    def _is_changed(self, location: Location) -> bool:
        lines = self._changes(location.path) if self._changes else None
        return lines is not None and any(line in lines for line in range(location.line, location.end_line + 1))


def _predecessors(site: Flagged) -> list[Finding]:
    return [finding for finding in site.twin.findings if is_live(finding)] if site.twin else []


def _is_as_bad(old: Finding, finding: Finding) -> bool:
    is_as_sure = CONFIDENCES.index(old.confidence) <= CONFIDENCES.index(finding.confidence)
    return is_as_sure and IMPACTS.index(old.impact) <= IMPACTS.index(finding.impact)


def _on(finding: Finding, targets: list[str]) -> Finding:
    return replace(
        finding,
        targets=targets,
        work={target: work for target, work in finding.work.items() if target in targets},
        target_fixes={target: fix for target, fix in finding.target_fixes.items() if target in targets},
    )


def _mismatches(audit: Audit, earlier: Audit, against: str) -> list[str]:
    """Warnings for differences that can make findings look new though the code is the same."""
    differences = []
    if missing := [target for target in audit.targets if target not in earlier.targets]:
        differences.append(f"without {', '.join(missing)}")
    if earlier.rocm and earlier.rocm != audit.rocm:
        differences.append(f"for ROCm {earlier.rocm}")
    if _macro_names(earlier) != _macro_names(audit):
        differences.append("with other macros defined")
    if earlier.tool_version and earlier.tool_version != audit.tool_version:
        differences.append(f"by wavescope {earlier.tool_version}")
    elif earlier.analysis_version != audit.analysis_version:
        differences.append("by another release of wavescope")
    if earlier.coverage.failed:
        differences.append(f"by an analysis that failed for {earlier.coverage.failed[0].path}")
    if not differences:
        return []
    return [f"{against} was made {' and '.join(differences)}, so old code may give new findings; write it again"]


def _macro_names(audit: Audit) -> set[str]:
    """A shared audit has lost their values."""
    return {define.partition("=")[0] for define in audit.scope.defines}
