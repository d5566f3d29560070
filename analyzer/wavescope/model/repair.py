"""What `wavescope fix` came to."""

from msgspec import Struct

from wavescope.model.audit import Audit
from wavescope.model.finding import Finding


class FileChange(Struct, frozen=True):
    path: str  # as the file system spells it, from the audited folder
    before: bytes | None  # None for a new file
    after: bytes


class Left(Struct, frozen=True):
    finding: Finding  # of the patched tree
    reason: str


class Withheld(Struct, frozen=True):
    """A fix that was found, and is not in the patch."""

    path: str
    line: int
    reason: str


class Repair(Struct, kw_only=True):
    root: str  # the folder that paths start from
    before: Audit
    after: Audit  # of the patched tree
    changes: list[FileChange]
    mended: list[Finding]
    left: list[Left]
    withheld: list[Withheld]
    precautions: int  # the kernels whose warps were confined though they had no finding
