"""What the port costs, in lines that a porter edits by hand, and in which order to do it."""

from math import sqrt
from typing import Literal, get_args

from msgspec import Struct, field

from wavescope.model.gap import Gap

Tier = Literal["ready", "unknown", "mechanical", "rework", "rewrite"]
Basis = Literal["fitted", "judgement"]
StepKind = Literal["fix", "setup", "edit"]  # run `wavescope fix`; work that has no finding; edits at findings
WorkKind = Literal["backend", "header", "edits", "ptx", "guards", "redesign", "unseen"]  # the parts of an estimate

WORK_KINDS: tuple[WorkKind, ...] = get_args(WorkKind)
TIERS: tuple[Tier, ...] = get_args(Tier)  # cheapest first; `unknown` is `ready` with a gap


class Rates(Struct, kw_only=True, frozen=True):
    """The pace of a team. Days are lines at the middle pace, since the range of the lines is already that of ports."""

    slow_lines_per_day: float = 20.0
    fast_lines_per_day: float = 45.0

    @property
    def lines_per_day(self) -> float:
        return sqrt(self.slow_lines_per_day * self.fast_lines_per_day)

    def days(self, lines: float) -> float:
        return round(lines / self.lines_per_day, 2)


class Estimate(Struct, kw_only=True):
    lines: float = 0.0
    low_lines: float = 0.0
    high_lines: float = 0.0
    days: float = 0.0  # `Rates.days` of the three above; version 1 of the analysis left them 0
    low_days: float = 0.0
    high_days: float = 0.0


class Budgets(Struct, kw_only=True):
    """Lines by goal. `build` and `correct` add up to the estimate; `fast` is optional work on top of it."""

    build: float = 0.0
    correct: float = 0.0
    fast: float = 0.0


class EffortItem(Struct, kw_only=True):
    """The part of a kernel's effort that lies in one function."""

    place: Literal["body", "helper", "launcher", "shared"]  # shared: a constant or type at file scope
    name: str
    function: str = ""  # id in `Audit.functions`
    lines: float
    share_lines: float
    basis: Basis
    findings: list[str] = []  # fingerprints
    path: str = ""
    line: int = 0  # of the first edit, or of the function if all of it changes
    reason: str = ""  # why these lines change


class KernelEffort(Struct, kw_only=True):
    tier: Tier
    standalone_lines: float  # everything that the kernel reaches
    share_lines: float  # with each shared helper split among its kernels
    low_lines: float = 0.0  # the range of `standalone_lines`
    high_lines: float = 0.0
    budgets: Budgets = field(default_factory=Budgets)
    breakdown: list[EffortItem] = []
    note: str = ""  # why the tier is what it is, where the breakdown does not show it
    gaps: list[Gap] = []  # whatever the tier
    optional: str = ""  # why a build can do without the kernel; empty if it is required


class PlanStep(Struct, kw_only=True):
    """Work to do in one go. The steps' estimates add up to the target's total."""

    title: str
    findings: list[str]  # fingerprints
    effort: Estimate
    frees: list[str]  # ids of the kernels that are ready after this step and the earlier ones
    cumulative_lines: float
    kernels_ready: int
    leaves_unknown: list[str] = []  # ids of the kernels that it would free, but for their gaps
    id: str = ""  # the same in a later audit, and on another GPU, while the step is the same work in the same place
    kind: StepKind = "edit"
    detail: str = ""  # what to do, where the findings do not say it
    paths: list[str] = []  # the files to edit, the one with the most work first
    kernels: list[str] = []  # ids of all the kernels that wait for it
    waits_for: list[str] = []  # ids of the later steps that those kernels still wait for
    optional: str = ""  # why a build can do without the step; empty if it is required


class OptionalPart(Struct, kw_only=True):
    """Work that only full parity with the NVIDIA build needs."""

    reason: str
    lines: float
    paths: list[str] = []  # the one with the most work first


class TargetEffort(Struct, kw_only=True):
    total: Estimate = field(default_factory=Estimate)  # full parity: `required` and the `optional` parts
    required: Estimate = field(default_factory=Estimate)  # for a build that runs right
    required_by_kind: dict[WorkKind, float] = {}  # its lines
    after_fix: Estimate | None = None  # what is left of `required` after `wavescope fix`; None if that mends nothing
    optional: list[OptionalPart] = []  # dearest first
    amd_backend: str = ""  # the file that shows that the project already builds for AMD; empty if none does
    low_days: float = 0.0  # of `total`
    high_days: float = 0.0
    buckets: dict[str, float] = {}  # kernels, host, library, build: they add up to the total
    budgets: Budgets = field(default_factory=Budgets)
    fitted_lines: float = 0.0
    judgement_lines: float = 0.0
    tiers: dict[Tier, int] = {}
    folders: dict[str, float] = {}  # lines by the folder that holds them
    plan: list[PlanStep] = []  # the required steps come first

    def __post_init__(self) -> None:
        if not self.optional:  # so it is in audits that were stored before the two were told apart
            self.required = self.total


class RouteBlocker(Struct, kw_only=True):
    subject: str
    verdict: Literal["blocked", "unknown"]
    note: str
    kernels: list[str] = []


class Route(Struct, kw_only=True):
    """Another way off NVIDIA hardware than a HIP port, judged from that project's documentation."""

    id: str
    name: str
    summary: str
    version: str
    source: str
    kernels_carried: list[str] = []
    kernels_blocked: list[str] = []
    kernels_unknown: list[str] = []
    libraries: dict[str, Literal["carried", "partial", "blocked", "unknown"]] = {}
    blockers: list[RouteBlocker] = []
