"""What the report says about one GPU."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from wavescope.model import (
    IMPACTS,
    TIERS,
    Audit,
    Confidence,
    Estimate,
    Finding,
    Impact,
    Kernel,
    PlanStep,
    TargetEffort,
    Tier,
    open_findings,
    unknown_kernels,
)
from wavescope.report.html.causes import Cause, rank_causes
from wavescope.report.html.folders import FolderRow, folder_rows
from wavescope.report.html.steps import completed_plan
from wavescope.report.html.verdict import Verdict, judge
from wavescope.report.html.work import Work
from wavescope.report.unchecked import SharedGap, shared_gaps


class TargetView(Struct, kw_only=True):
    id: str
    product: str
    wave_size: int | None
    facts: dict[str, str]
    verdict: Verdict
    effort: TargetEffort
    work: Work
    tiers: dict[Tier, int]
    languages: dict[str, dict[Tier, int]]  # the one with the most kernels first
    impacts: dict[Impact, int]
    early_gain: PlanStep | None
    steps_by_size: list[int]  # positions in the plan, the largest required step first
    folders: list[FolderRow]
    causes: list[Cause]  # of all findings that are open or not ported
    blockers: list[Cause]  # of the required work, if there is any
    silent_causes: list[Cause]
    silent_kernels: int
    gaps: list[SharedGap]  # of every tier
    newly_unknown: list[SharedGap]
    new: list[Cause]
    fixed: list[Cause]


def summarise_target(audit: Audit, target: str, min_confidence: Confidence) -> TargetView:
    def causes(findings: Iterable[Finding]) -> list[Cause]:
        return rank_causes(findings, audit, target, work)

    effort = audit.effort.get(target) or _effort_of_kernels(audit, target)
    effort = replace(effort, plan=completed_plan(effort.plan, audit))
    work = Work(audit, target, min_confidence)
    silent = [finding for finding in work.open if finding.impact == "wrong-result"]
    blocking = [finding for finding in work.open + work.unported if finding.impact != "performance"]
    required = [finding for finding in blocking if not work.is_optional(finding)]
    kernels = [kernel for kernel in audit.kernels if target in kernel.targets]
    impact_counts = Counter(finding.impact for finding in work.open)
    fixed = open_findings(audit.comparison.fixed, min_confidence, baselined=True) if audit.comparison else []
    info = audit.target_info.get(target)
    return TargetView(
        id=target,
        product=info.product if info else target,
        wave_size=info.wave_size if info else None,
        facts=info.facts if info else {},
        verdict=judge(
            _tiers(kernels, target),
            Counter(map(work.required_tier, kernels)),
            blocking=len(required),
            silent=len(silent),
            skipped=len(audit.coverage.skipped),
            has_backend=bool(effort.amd_backend),
            has_cuda=not kernels or any(kernel.language == "cuda" for kernel in kernels),
        ),
        effort=effort,
        work=work,
        early_gain=_early_gain(effort),
        steps_by_size=sorted(
            range(len(effort.plan)), key=lambda at: (bool(effort.plan[at].optional), -effort.plan[at].effort.lines)
        ),
        folders=folder_rows(effort.folders),
        tiers=_tiers(kernels, target),
        languages={
            language: _tiers([kernel for kernel in kernels if kernel.language == language], target)
            for language, _ in Counter(kernel.language for kernel in kernels).most_common()
        },
        impacts={impact: impact_counts[impact] for impact in IMPACTS},
        causes=causes(work.open + work.unported),
        blockers=causes(required) or causes(blocking),
        silent_causes=causes(silent),
        silent_kernels=len(work.kernels_of(silent)),
        gaps=shared_gaps((kernel, [target]) for kernel in kernels),
        newly_unknown=shared_gaps((kernel, [target]) for kernel, on in unknown_kernels(audit) if target in on)
        if audit.comparison
        else [],
        new=causes(finding for finding in work.open if finding.status == "open") if audit.comparison else [],
        fixed=causes(finding for finding in fixed if target in finding.targets),
    )


def _tiers(kernels: Iterable[Kernel], target: str) -> dict[Tier, int]:
    counts = Counter(kernel.targets[target].tier for kernel in kernels)
    return {tier: counts[tier] for tier in TIERS}


def _effort_of_kernels(audit: Audit, target: str) -> TargetEffort:
    """For an audit that holds no totals."""
    lines = sum(kernel.targets[target].share_lines for kernel in audit.kernels if target in kernel.targets)
    return TargetEffort(total=Estimate(lines=lines, low_lines=lines, high_lines=lines))


def _early_gain(effort: TargetEffort) -> PlanStep | None:
    """The last step that frees a kernel within the first fifth of the required work."""
    early = [step for step in effort.plan if step.frees and step.cumulative_lines <= effort.required.lines / 5]
    return early[-1] if early else None
