"""The part of a tree that two audits both cover."""

from collections.abc import Callable, Iterator
from functools import cache

from wavescope.discover.ignore import exclusions, is_ignored
from wavescope.model import Audit, Finding, Kernel, Location
from wavescope.triage.matching import fault_locations, is_live, names_a_number
from wavescope.triage.subfolders import folders_of, with_paths
from wavescope.triage.worktree import WorkTree


class SharedScope:
    """Code that is gone is in the scope. Code that is still there, but that one audit did not look at, is not."""

    def __init__(self, audit: Audit, earlier: Audit, sources: WorkTree | None) -> None:
        self._audit, self._sources = audit, sources
        self._folders = folders_of(audit, earlier, sources)
        self.earlier = with_paths(earlier, self._folders.path_now) if any(self._folders) else earlier
        self._now, self._before = _Side(audit, lambda path: path), _Side(self.earlier, self._folders.path_before)
        self._has_same_entries = set(audit.scope.entries) == set(earlier.scope.entries)
        self.has_file = cache(self._has_file)
        self.difference = self._difference()

    def kernels(self) -> tuple[list[Kernel], list[Kernel]]:
        """Those of the earlier audit, and those of today's."""
        return self.kernels_of(self.earlier), self.kernels_of(self._audit)

    def kernels_of(self, audit: Audit) -> list[Kernel]:
        return [kernel for kernel in audit.kernels if self._has(kernel.path, kernel.id)]

    def has_place(self, place: Location, finding: Finding) -> bool:
        """Every entry needs the build."""
        return self.has_file(place.path) if finding.category == "build" else self._has(place.path, place.function)

    def _has(self, path: str, function: str) -> bool:
        is_reached = self._has_same_entries or (self._now.reaches(function) and self._before.reaches(function))
        return is_reached and self.has_file(path)

    def holds_all_of(self, audit: Audit) -> bool:
        other = self.earlier if audit is self._audit else self._audit
        entries = set(other.scope.entries)
        is_reached = not entries or (bool(audit.scope.entries) and entries.issuperset(audit.scope.entries))
        places = (place for each in audit.findings if is_live(each) for place in fault_locations(each))
        return is_reached and all(
            map(self.has_file, {each.path for each in audit.kernels} | {each.path for each in places})
        )

    def covers(self, old: Finding) -> bool:
        """Whether today's audit would have an earlier finding, were it still there."""
        if not all(self.has_file(place.path) for place in old.locations):
            return False
        if not self._audit.scope.entries or old.category == "build":
            return True
        reaches = self._now.reaches
        if any(not reaches(place.function) and self._remains(place) for place in fault_locations(old)):
            return False
        return self._has_same_entries or any(map(reaches, (*old.kernels, *(each.function for each in old.locations))))

    def _remains(self, place: Location) -> bool:
        return not names_a_number(place) and bool(self._sources and self._sources.lines_like(place))

    def _has_file(self, path: str) -> bool:
        is_left_out = path not in self._now.paths and self._sources is not None and self._sources.leaves_out(path)
        return self._now.covers(path) and self._before.covers(path) and not is_left_out

    def _difference(self) -> str:
        causes = list(self._causes())
        if not causes and not (self.holds_all_of(self._audit) and self.holds_all_of(self.earlier)):
            causes = ["only one of them read some files"]
        rest = "what is fixed and the totals are compared over what both cover"
        return f"the audits differ in scope ({'; '.join(causes)}), so {rest}" if causes else ""

    def _causes(self) -> Iterator[str]:
        now, before = self._audit.scope, self.earlier.scope
        if any(self._folders) or now.file != before.file:
            yield f"{before.file or before.name} was audited, now {now.file or now.name}"
        for name, old, new in ("entries", before.entries, now.entries), ("excludes", before.excludes, now.excludes):
            if set(old) != set(new):
                yield f"{name} were {', '.join(old) or 'none'}, now {', '.join(new) or 'none'}"


class _Side:
    """What one audit covers. Paths are today's; `own_path` gives one from the folder that the audit was made in."""

    def __init__(self, audit: Audit, own_path: Callable[[str], str]) -> None:
        scope, coverage = audit.scope, audit.coverage
        self.paths = {each.path for each in audit.functions} | {each.path for each in audit.kernels}
        self.paths |= {place.path for each in audit.findings for place in each.locations}
        self._only_file = scope.file
        self._own_path = own_path
        self._excludes = exclusions(scope.excludes)
        self._unread = {each.path for each in (*coverage.skipped, *coverage.failed)}
        self._unread |= {each.path for each in coverage.vendored}
        reached = scope.functions or [each.id for each in audit.functions]
        self._reached = {*reached, *(each.id for each in audit.kernels)} if scope.entries else None

    def reaches(self, function: str) -> bool:
        return self._reached is None or function in self._reached

    def covers(self, path: str) -> bool:
        own = self._own_path(path)
        steps = own.split("/")
        if any("/".join(steps[:count]) in self._unread for count in range(1, len(steps) + 1)):
            return False
        is_elsewhere = steps[0] == ".." or self._only_file not in ("", own)
        return path in self.paths or not (is_elsewhere or is_ignored(self._excludes, own))
