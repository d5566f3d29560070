"""The result of an audit: all that any report reads, and what the JSON format stores."""

from msgspec import Struct, field

from wavescope.model.coverage import Coverage
from wavescope.model.effort import Rates, Route, TargetEffort
from wavescope.model.finding import Finding
from wavescope.model.inventory import LibraryUse, PtxUse
from wavescope.model.kernel import Function, Kernel

SCHEMA_VERSION = 1
ANALYSIS_VERSION = 2  # raise it when the wave analysis comes to blame known faults on other lines


class Scope(Struct, kw_only=True):
    """What was audited."""

    name: str = ""
    commit: str = ""
    web_url: str = ""  # of the repository, without credentials
    subfolder: str = ""  # of the audited folder within its repository
    file: str = ""  # in that folder, if only one was audited
    entries: list[str] = []
    excludes: list[str] = []
    defines: list[str] = []
    functions: list[str] = []  # with entries, the ids of the functions and macros that they reach


class TargetInfo(Struct, kw_only=True):
    id: str
    product: str
    wave_size: int
    shared_memory_bytes: int
    facts: dict[str, str] = {}


class RuleInfo(Struct, kw_only=True):
    id: str
    title: str
    why: str
    fix: str
    sources: list[str] = []


class EffortChange(Struct, kw_only=True):
    lines_before: float
    lines_after: float
    ready_before: int
    ready_after: int


class Comparison(Struct, kw_only=True):
    """The change since a baseline or a commit. Known findings have the status `baselined`; open ones are new.

    What is fixed, and the totals, are of the part of the tree that both audits cover.
    """

    against: str
    fixed: list[Finding] = []
    kernels_before: int = 0
    kernels_after: int | None = None  # None means all of the audit's
    effort: dict[str, EffortChange] = {}
    newly_unknown: dict[str, list[str]] = {}  # by target, the ids of the kernels that were not unknown before
    scope: str = ""  # how the scopes of the two audits differ, if they do


class Audit(Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    tool_version: str = ""
    analysis_version: int = 1
    rocm: str = ""
    targets: list[str]
    scope: Scope = field(default_factory=Scope)
    findings: list[Finding]
    kernels: list[Kernel]
    functions: list[Function] = []
    effort: dict[str, TargetEffort] = {}
    rates: Rates = field(default_factory=Rates)
    libraries: list[LibraryUse] = []
    ptx: list[PtxUse] = []
    routes: list[Route] = []
    coverage: Coverage
    comparison: Comparison | None = None
    warnings: list[str] = []
    target_info: dict[str, TargetInfo] = {}
    rules: dict[str, RuleInfo] = {}  # those that have findings


def kernels_compared(audit: Audit, comparison: Comparison) -> tuple[int, int]:
    """How many there were, and how many there are."""
    after = comparison.kernels_after
    return comparison.kernels_before, len(audit.kernels) if after is None else after


def unknown_kernels(audit: Audit) -> list[tuple[Kernel, list[str]]]:
    """Each with the targets on which it is unknown; after a comparison, newly so."""
    newly = (
        {(id_, on) for on, ids in audit.comparison.newly_unknown.items() for id_ in ids} if audit.comparison else None
    )
    found = []
    for kernel in audit.kernels:
        targets = [target for target, effort in kernel.targets.items() if effort.tier == "unknown"]
        if targets := [target for target in targets if newly is None or (kernel.id, target) in newly]:
            found.append((kernel, targets))
    return found
