"""What every format says of the unknown kernels, and of the files that were not read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavescope.model import Audit, FileNote, Gap, Kernel, unknown_kernels
from wavescope.report.wording import counted, some_of

MOST_NAMED = 5


class SharedGap(NamedTuple):
    gap: Gap
    kernels: list[Kernel]
    targets: list[str]

    @property
    def kernel_names(self) -> list[str]:
        return list(dict.fromkeys(kernel.name for kernel in self.kernels))

    @property
    def message(self) -> str:
        kernels = f"{'kernels' if self.kernels[1:] else 'kernel'} {some_of(self.kernel_names, MOST_NAMED)}"
        return f"Not checked: {self.gap.reason.rstrip('.')}. Unknown on {', '.join(self.targets)}: {kernels}."


class Unread(NamedTuple):
    title: str
    notes: list[FileNote]


def shared_gaps(kernels: Iterable[tuple[Kernel, Iterable[str]]]) -> list[SharedGap]:
    """The gaps of some kernels, each on some targets. The one with the most kernels comes first."""
    groups: dict[Gap, tuple[dict[str, Kernel], dict[str, None]]] = {}
    for kernel, targets in kernels:
        for target in targets:
            for gap in kernel.targets[target].gaps:
                behind, on = groups.setdefault(gap, ({}, {}))
                behind[kernel.id], on[target] = kernel, None
    shared = (SharedGap(gap, list(behind.values()), list(on)) for gap, (behind, on) in groups.items())
    return sorted(shared, key=lambda each: (-len(each.kernels), each.gap.path, each.gap.line, each.gap))


def reported_gaps(audit: Audit) -> list[SharedGap]:
    """Those that make a kernel unknown; after a comparison, newly so."""
    return shared_gaps(unknown_kernels(audit))


def unknown_count(audit: Audit) -> str:
    """Empty if there is none."""
    count = len(unknown_kernels(audit))
    return counted(count, "newly unknown kernel" if audit.comparison else "unknown kernel") if count else ""


def unread_files(audit: Audit) -> Iterator[Unread]:
    """Failures come first in each list, since only the first few may be named."""
    coverage = audit.coverage
    failed = {note.path for note in coverage.failed}
    for title, notes in ("Not audited", coverage.skipped), ("Read in part", coverage.partial):
        if notes:
            yield Unread(title, sorted(notes, key=lambda note: note.path not in failed))


def named_files(notes: list[FileNote], most: int = MOST_NAMED) -> str:
    return f"{counted(len(notes), 'path')}: {some_of([f'{note.path} ({note.reason})' for note in notes], most)}"
