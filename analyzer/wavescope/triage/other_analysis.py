"""Recognises the warp findings of a baseline that another version of the wave analysis wrote.

Two versions may blame one fault on different lines. Findings are related if they share a statement that at least one
of them blames. A baseline holds no source beyond its findings, so a line that it does not list is taken for an old one
only while its function has kept its length and its launches.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from wavescope.model import Audit, Finding, Kernel, Location
from wavescope.triage.fingerprints import function_name
from wavescope.triage.matching import fault_locations, is_live, rule_family, statement_place
from wavescope.triage.new_callers import walk


class OtherAnalysis:
    """Knows of no relation if both audits are of one version."""

    def __init__(self, audit: Audit, earlier: Audit) -> None:
        differs = audit.analysis_version != earlier.analysis_version
        self._now = _Index([each for each in audit.findings if differs and each.category == "warp"])
        self._before = _Index([each for each in earlier.findings if differs and each.category == "warp"])
        self._functions = {function.id: function for function in audit.functions}
        self._earlier_functions = {function.id: function for function in earlier.functions}
        self._earlier_calls = {function.id: function.calls for function in earlier.functions}
        self._earlier_kernels = {kernel.id: kernel for kernel in earlier.kernels}
        self._launches, self._earlier_launches = _launches_by_function(audit), _launches_by_function(earlier)

    def relatives(self, finding: Finding) -> list[Finding]:
        """The earlier audit's live findings that tell of the same fault."""
        return [old for old in self._before.related(finding) if is_live(old)]

    def successors(self, old: Finding) -> list[Finding]:
        return self._now.related(old)

    def was_there(self, place: Location, finding: Finding) -> bool:
        """Whether a place of a finding with relatives is old code. A declaration is at fault only through its users."""
        key = _key(finding, place)
        is_listed = self._now.count(key) <= self._before.count(key)
        return is_listed or not place.function or self._is_unchanged(place.function)

    def reached(self, kernel: Kernel, finding: Finding) -> bool:
        """Whether the kernel had this fault already, although the earlier analysis did not say so."""
        if not (old := self._earlier_kernels.get(kernel.id)):
            return False
        around = {kernel.id, *(launch.function for launch in (*kernel.launches, *old.launches) if launch.function)}
        homes = {place.function for place in finding.locations}
        reached = {*around, *walk([kernel.id], self._earlier_calls)}
        return all(map(self._is_unchanged, around)) and not homes.isdisjoint(reached)

    def _is_unchanged(self, id_: str) -> bool:
        now, old = self._functions.get(id_), self._earlier_functions.get(id_)
        if not now or self._launches[id_] != self._earlier_launches[id_]:
            return False
        if not old:
            return now.kind in ("host", "macro")  # an audit lists only those of them that it has a use for
        return now.end_line - now.line == old.end_line - old.line


class _Index:
    def __init__(self, findings: list[Finding]) -> None:
        self._listing: defaultdict[Hashable, list[tuple[Finding, Location, bool]]] = defaultdict(list)
        for finding in findings:
            for place, is_blamed in _places(finding):
                self._listing[_key(finding, place)].append((finding, place, is_blamed))

    def related(self, finding: Finding) -> list[Finding]:
        found = (
            other
            for place, is_blamed in _places(finding)
            for other, _, is_blamed_too in self._listing.get(_key(finding, place), ())
            if is_blamed or is_blamed_too
        )
        return list({id(other): other for other in found}.values())

    def count(self, key: Hashable) -> int:
        """How many statements read the same, so that a copy is not taken for the original."""
        return len({statement_place(place) for _, place, _ in self._listing.get(key, ())})


def _places(finding: Finding) -> Iterator[tuple[Location, bool]]:
    blamed = set(map(id, fault_locations(finding)))
    return ((place, id(place) in blamed) for place in finding.locations)


def _key(finding: Finding, place: Location) -> Hashable:
    return rule_family(finding.rule), function_name(place.function), place.digest


def _launches_by_function(audit: Audit) -> defaultdict[str, Counter[tuple[str, str]]]:
    found: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for kernel in audit.kernels:
        for launch in kernel.launches:
            found[launch.function][kernel.name, "".join(launch.excerpt.split())] += 1
    return found
