"""What the port costs, in lines that a porter edits by hand, and in which order to do it."""

from typing import Literal, get_args

from msgspec import Struct, field

from wavescope.model.gap import Gap

Tier = Literal["ready", "unknown", "mechanical", "rework", "rewrite"]
Basis = Literal["fitted", "judgement"]

TIERS: tuple[Tier, ...] = get_args(Tier)  # cheapest first; `unknown` is `ready` with a gap


class Rates(Struct, kw_only=True, frozen=True):
    """Days run from `low_lines / fast_lines_per_day` to `high_lines / slow_lines_per_day`."""

    slow_lines_per_day: float = 20.0
    fast_lines_per_day: float = 45.0


class Estimate(Struct, kw_only=True):
    lines: float = 0.0
    low_lines: float = 0.0
    high_lines: float = 0.0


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


class PlanStep(Struct, kw_only=True):
    """Work to do in one go. The steps' estimates add up to the target's total."""

    title: str
    findings: list[str]  # fingerprints
    effort: Estimate
    frees: list[str]  # ids of the kernels that are ready after this step and the earlier ones
    cumulative_lines: float
    kernels_ready: int
    leaves_unknown: list[str] = []  # ids of the kernels that it would free, but for their gaps


class TargetEffort(Struct, kw_only=True):
    total: Estimate = field(default_factory=Estimate)
    low_days: float = 0.0
    high_days: float = 0.0
    buckets: dict[str, float] = {}  # kernels, host, library, build: they add up to the total
    budgets: Budgets = field(default_factory=Budgets)
    fitted_lines: float = 0.0
    judgement_lines: float = 0.0
    tiers: dict[Tier, int] = {}
    folders: dict[str, float] = {}  # lines by the folder that holds them
    plan: list[PlanStep] = []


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
