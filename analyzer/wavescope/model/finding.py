"""What is wrong, and where."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

Category = Literal["warp", "ptx", "library", "arch", "build"]
Impact = Literal["wrong-result", "runtime-error", "build-error", "performance"]
Confidence = Literal["high", "medium", "low"]
Status = Literal["open", "guarded", "suppressed", "baselined"]
Role = Literal["edit", "use", "evidence"]
Work = Literal["mechanical", "rework", "rewrite"]

IMPACTS: tuple[Impact, ...] = get_args(Impact)  # worst first
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)  # surest first


class Location(Struct, kw_only=True):
    """One statement or directive. Columns count code points from 1, and `end_column` is exclusive."""

    path: str
    line: int
    end_line: int
    role: Role
    column: int = 1
    end_column: int = 1
    label: str = ""
    function: str = ""  # id of the enclosing function or macro; empty at file scope
    excerpt: str = ""  # the source of `line`
    continuation: list[str] = []  # the source of the next few lines, up to `end_line`
    digest: str = ""  # short hash of the whole statement, without whitespace and comments
    statement_line: int = 0  # where that statement starts
    new: bool = False  # in a comparison: this place is what makes the finding new
    changed: bool = False  # in a comparison with a commit: a new finding's place whose lines differ from it


class CallStep(Struct, kw_only=True):
    """A function on the way from a kernel to a finding, at its definition."""

    name: str
    path: str
    line: int


class Witness(Struct, kw_only=True, frozen=True):
    """An emulated launch that shows the fault."""

    text: str  # all of it in words: "with a block of 256, thread 32 reads lane 31 of the other group"
    grid: tuple[int, int, int]  # on the target
    block: tuple[int, int, int]
    thread: int | None = None  # its number in the block, x first; None if the whole launch is at fault
    on_nvidia: str = ""  # what that thread, or the launch, gets
    on_target: str = ""
    reads_on_nvidia: tuple[int, int] | None = None  # the first and last thread that its value comes from, if known
    reads_on_target: tuple[int, int] | None = None


class Edit(Struct, kw_only=True):
    """Whole lines that `wavescope fix` replaces, without their line ends."""

    path: str
    line: int  # of the first line of `before`; if that is empty, `after` goes in above this line
    before: list[str]
    after: list[str]


class Finding(Struct, kw_only=True):
    """One root cause. The first location is the primary one."""

    rule: str
    category: Category
    impact: Impact
    confidence: Confidence
    status: Status
    targets: list[str]
    message: str
    fix: str
    fingerprint: str = ""  # unique within an audit
    locations: list[Location]
    kernels: list[str] = []
    call_path: list[CallStep] = []  # from one of `kernels` to the fault
    subject: str = ""  # the symbol, library or PTX family that the finding is about
    work: dict[str, Work] = {}  # by target: the kind of work that the fix is
    target_fixes: dict[str, str] = {}  # by target, where the fix differs between them
    status_reason: str = ""  # the guard that hides it, or the reason given for suppressing it
    witness: Witness | None = None
    fixable: bool = False  # `wavescope fix` mends it
    edits: list[Edit] = []  # those of that patch that lie at this finding; the generated header is not among them


def severity_order(finding: Finding) -> tuple[int, int, str, int, int, str, str]:
    """Sort key: worst and surest first, then by place."""
    place = finding.locations[0]
    rank = IMPACTS.index(finding.impact), CONFIDENCES.index(finding.confidence)
    return *rank, place.path, place.line, place.column, finding.rule, finding.message


def open_findings(findings: Iterable[Finding], min_confidence: Confidence, *, baselined: bool = False) -> list[Finding]:
    """Those that are open, or with `baselined` merely known, and at least as sure as `min_confidence`."""
    statuses = ("open", "baselined") if baselined else ("open",)
    sure_enough = CONFIDENCES[: CONFIDENCES.index(min_confidence) + 1]
    return [finding for finding in findings if finding.status in statuses and finding.confidence in sure_enough]
