"""What the report says about one GPU."""

from collections import Counter

from msgspec import Struct

from wavescope.model import (
    IMPACTS,
    TIERS,
    Audit,
    Confidence,
    Estimate,
    Finding,
    Impact,
    PlanStep,
    TargetEffort,
    Tier,
    open_findings,
    unknown_kernels,
)
from wavescope.report.html.causes import Cause, kernels_reached, rank_causes
from wavescope.report.html.folders import FolderRow, folder_rows
from wavescope.report.unchecked import SharedGap, shared_gaps
from wavescope.report.wording import counted


class Verdict(Struct):
    tier: Tier
    headline: str
    detail: str


class TargetView(Struct, kw_only=True):
    id: str
    product: str
    wave_size: int | None
    facts: dict[str, str]
    verdict: Verdict
    effort: TargetEffort
    tiers: dict[Tier, int]
    impacts: dict[Impact, int]
    early_gain: PlanStep | None
    steps_by_size: list[int]  # positions in the plan, the largest step first
    folders: list[FolderRow]
    unported: list[Finding]  # guarded, with nothing in their place: the plan charges for them
    blockers: list[Cause]
    silent_causes: list[Cause]
    silent_kernels: int
    gaps: list[SharedGap]  # of every tier
    newly_unknown: list[SharedGap]
    new: list[Cause]
    fixed: list[Cause]


def summarise_target(audit: Audit, target: str, min_confidence: Confidence) -> TargetView:
    def shown(findings: list[Finding]) -> list[Finding]:
        return [each for each in open_findings(findings, min_confidence, baselined=True) if target in each.targets]

    def causes(findings: list[Finding]) -> list[Cause]:
        return rank_causes(findings, audit, target)

    effort = audit.effort.get(target) or _effort_of_kernels(audit, target)
    planned = {fingerprint for step in effort.plan for fingerprint in step.findings}
    unported = [each for each in audit.findings if each.status == "guarded" and each.fingerprint in planned]
    to_fix = shown(audit.findings)
    silent = [finding for finding in to_fix if finding.impact == "wrong-result"]
    blocking = [finding for finding in to_fix + unported if finding.impact != "performance"]
    tier_counts = Counter(kernel.targets[target].tier for kernel in audit.kernels if target in kernel.targets)
    tiers = {tier: tier_counts[tier] for tier in TIERS}
    impact_counts = Counter(finding.impact for finding in to_fix)
    info = audit.target_info.get(target)
    return TargetView(
        id=target,
        product=info.product if info else target,
        wave_size=info.wave_size if info else None,
        facts=info.facts if info else {},
        verdict=_verdict(tiers, len(blocking), len(silent), len(audit.coverage.skipped)),
        effort=effort,
        early_gain=_early_gain(effort),
        steps_by_size=sorted(range(len(effort.plan)), key=lambda at: -effort.plan[at].effort.lines),
        folders=folder_rows(effort.folders),
        unported=unported,
        tiers=tiers,
        impacts={impact: impact_counts[impact] for impact in IMPACTS},
        blockers=causes(blocking),
        silent_causes=causes(silent),
        silent_kernels=kernels_reached(silent),
        gaps=shared_gaps((kernel, [target]) for kernel in audit.kernels if target in kernel.targets),
        newly_unknown=shared_gaps((kernel, [target]) for kernel, on in unknown_kernels(audit) if target in on)
        if audit.comparison
        else [],
        new=causes([finding for finding in to_fix if finding.status == "open"]) if audit.comparison else [],
        fixed=causes(shown(audit.comparison.fixed)) if audit.comparison else [],
    )


def _effort_of_kernels(audit: Audit, target: str) -> TargetEffort:
    """For an audit that holds no totals."""
    lines = sum(kernel.targets[target].share_lines for kernel in audit.kernels if target in kernel.targets)
    return TargetEffort(
        total=Estimate(lines=lines, low_lines=lines, high_lines=lines),
        low_days=lines / audit.rates.fast_lines_per_day,
        high_days=lines / audit.rates.slow_lines_per_day,
    )


def _early_gain(effort: TargetEffort) -> PlanStep | None:
    """The last step that frees a kernel within the first fifth of the work."""
    early = [step for step in effort.plan if step.frees and step.cumulative_lines <= effort.total.lines / 5]
    return early[-1] if early else None


def _verdict(tiers: dict[Tier, int], blocking: int, silent: int, skipped: int) -> Verdict:
    kernels = sum(tiers.values())
    unread = f" {counted(skipped, 'file')} could not be read." if skipped else ""
    unknown = f"{counted(tiers['unknown'], 'kernel is', 'kernels are')} unknown."
    if not blocking and tiers["unknown"] and tiers["ready"] + tiers["unknown"] == kernels:
        return Verdict(
            "unknown", "No blockers in what was checked", f"{_readiness(tiers['ready'], kernels)} {unknown}{unread}"
        )
    if not blocking and tiers["ready"] == kernels:
        headline = "No blockers in what was read" if skipped else "No blockers found"
        return Verdict("ready", headline, f"Translate it with HIPIFY, then test it on this GPU.{unread}")

    sentences = [_readiness(tiers["ready"], kernels)]
    if tiers["unknown"]:
        sentences.append(unknown)
    if silent:
        sentences.append(f"{counted(silent, 'fault')} would compile and give wrong answers.")
    detail = " ".join(sentences) + unread
    if tiers["rewrite"]:
        return Verdict(
            "rewrite", f"Portable if {counted(tiers['rewrite'], 'kernel is', 'kernels are')} rewritten", detail
        )
    if tiers["rework"]:
        return Verdict("rework", f"Portable if {counted(tiers['rework'], 'kernel is', 'kernels are')} reworked", detail)
    return Verdict("mechanical", "Portable with edits", detail)


def _readiness(ready: int, kernels: int) -> str:
    if ready == kernels:
        return "The work lies outside the kernels."
    if not ready:
        return "No kernel is ready yet."
    return f"{ready:,} of {kernels:,} kernels {'is' if ready == 1 else 'are'} ready."
