"""Many repositories side by side. Counts are of open findings that are at least as sure as `min_confidence`."""

from msgspec import Struct, field

from wavescope.model.audit import SCHEMA_VERSION, TargetInfo
from wavescope.model.coverage import FileNote
from wavescope.model.effort import Estimate, Rates, Tier
from wavescope.model.finding import Confidence, Impact


class TargetSummary(Struct, kw_only=True):
    """One repository, or all of them, on one GPU. Every tier and every impact has an entry."""

    tiers: dict[Tier, int]
    findings: dict[Impact, int]
    effort: Estimate  # for full parity, as are the days
    low_days: float
    high_days: float
    required: Estimate = field(default_factory=Estimate)


class Repository(Struct, kw_only=True):
    name: str  # unique within a portfolio
    error: str = ""  # why there is no audit; the other fields are then empty
    commit: str = ""
    web_url: str = ""
    report: str = ""  # URL of its HTML report, relative to the comparison; empty if none was written
    audit: str = ""  # the same for its JSON audit
    files: int = 0
    skipped_files: int = 0
    skipped: list[FileNote] = []
    partial: list[FileNote] = []
    lines: int = 0
    kernels: int = 0
    libraries: list[str] = []  # names of the NVIDIA libraries that it uses
    targets: dict[str, TargetSummary] = {}
    rules: dict[str, int] = {}  # findings by rule id


class RuleSpread(Struct, kw_only=True):
    """How widely one problem occurs: what is learned in one repository carries over to the others."""

    rule: str
    title: str
    impact: Impact  # the worst of its findings
    findings: int
    repositories: list[str]


class Portfolio(Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    tool_version: str = ""
    rocm: str = ""
    targets: list[str]
    min_confidence: Confidence = "medium"
    rates: Rates = field(default_factory=Rates)
    repositories: list[Repository]  # in the order given
    totals: dict[str, TargetSummary] = {}  # by target, over the repositories that were audited
    rules: list[RuleSpread] = []  # most widespread first
    target_info: dict[str, TargetInfo] = {}
