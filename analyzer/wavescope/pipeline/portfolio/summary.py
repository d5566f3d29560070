"""Boils audits down to the figures that a comparison shows."""

from collections import Counter
from collections.abc import Sequence

from wavescope.model import (
    IMPACTS,
    TIERS,
    Audit,
    Estimate,
    Finding,
    Repository,
    RuleSpread,
    TargetEffort,
    TargetSummary,
)


def summarise(name: str, audit: Audit, findings: list[Finding]) -> Repository:
    return Repository(
        name=name,
        commit=audit.scope.commit,
        web_url=audit.scope.web_url,
        files=audit.coverage.files,
        skipped_files=len(audit.coverage.skipped),
        skipped=audit.coverage.skipped,
        partial=audit.coverage.partial,
        lines=audit.coverage.lines,
        kernels=len(audit.kernels),
        libraries=sorted(library.name for library in audit.libraries),
        targets={target: _on_target(audit, findings, target) for target in audit.targets},
        rules=dict(sorted(Counter(finding.rule for finding in findings).items())),
    )


def _on_target(audit: Audit, findings: list[Finding], target: str) -> TargetSummary:
    effort = audit.effort.get(target, TargetEffort())
    impacts = Counter(finding.impact for finding in findings if target in finding.targets)
    return TargetSummary(
        tiers={tier: effort.tiers.get(tier, 0) for tier in TIERS},
        findings={impact: impacts[impact] for impact in IMPACTS},
        effort=effort.total,
        required=effort.required,
        low_days=effort.low_days,
        high_days=effort.high_days,
    )


def add_up(parts: Sequence[TargetSummary]) -> TargetSummary:
    return TargetSummary(
        tiers={tier: sum(part.tiers[tier] for part in parts) for tier in TIERS},
        findings={impact: sum(part.findings[impact] for part in parts) for impact in IMPACTS},
        effort=_sum([part.effort for part in parts]),
        required=_sum([part.required for part in parts]),
        low_days=round(sum(part.low_days for part in parts), 2),
        high_days=round(sum(part.high_days for part in parts), 2),
    )


def _sum(parts: Sequence[Estimate]) -> Estimate:
    totals = {name: sum(getattr(part, name) for part in parts) for name in Estimate.__struct_fields__}
    return Estimate(**{name: round(total, 2) for name, total in totals.items()})


def rule_uses(name: str, audit: Audit, findings: list[Finding]) -> list[RuleSpread]:
    """One entry for each finding of one repository; `merge_rules` joins them."""
    titles = {rule.id: rule.title for rule in audit.rules.values()}
    return [
        RuleSpread(
            rule=found.rule, title=titles.get(found.rule, ""), impact=found.impact, findings=1, repositories=[name]
        )
        for found in findings
    ]


def merge_rules(uses: Sequence[RuleSpread]) -> list[RuleSpread]:
    groups: dict[str, list[RuleSpread]] = {}
    for use in uses:
        groups.setdefault(use.rule, []).append(use)
    merged = [
        RuleSpread(
            rule=rule,
            title=group[0].title,
            impact=min((use.impact for use in group), key=IMPACTS.index),
            findings=sum(use.findings for use in group),
            repositories=sorted({name for use in group for name in use.repositories}),
        )
        for rule, group in groups.items()
    ]
    return sorted(merged, key=lambda use: (-len(use.repositories), IMPACTS.index(use.impact), -use.findings, use.rule))
