"""Groups findings by what causes them: a rule, or within a broad rule, a PTX family or a library."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from wavescope.knowledge.ptx import ptx_table
from wavescope.model import IMPACTS, Audit, Finding, Impact
from wavescope.report.html.work import Work


class Cause(Struct, kw_only=True):
    id: str
    title: str
    why: str
    impact: Impact  # the worst of its findings
    findings: int
    kernels: list[str]  # ids
    is_optional: bool
    needs_rewrite: bool
    places: list[str]  # the primary one of each finding


def cause_id(finding: Finding) -> str:
    is_broad = finding.category in ("ptx", "library") and finding.subject
    return f"{finding.rule}:{finding.subject}" if is_broad else finding.rule


def cause_title(finding: Finding, audit: Audit) -> str:
    title = audit.rules[finding.rule].title if finding.rule in audit.rules else finding.rule
    if cause_id(finding) == finding.rule:
        return title
    if finding.category == "library":
        return f"{finding.subject}: {title}"
    # Once its last statement is mended, a family is no longer in the audit's list.
    listed = (use.title for use in audit.ptx if use.family == finding.subject)
    known = (family.title for family in ptx_table().family if family.id == finding.subject)
    return f"{title}: {next(listed, '') or next(known, finding.subject)}"


def rank_causes(findings: Iterable[Finding], audit: Audit, target: str, work: Work) -> list[Cause]:
    """The required ones first, and of those the ones that force a rewrite, then those that reach the most kernels."""
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[cause_id(finding)].append(finding)
    causes = [
        Cause(
            id=key,
            title=cause_title(group[0], audit),
            why=audit.rules[group[0].rule].why if group[0].rule in audit.rules else "",
            impact=min((finding.impact for finding in group), key=IMPACTS.index),
            findings=len(group),
            kernels=work.kernels_of(group),
            is_optional=all(map(work.is_optional, group)),
            needs_rewrite=any(finding.work.get(target) == "rewrite" for finding in group),
            places=[f"{finding.locations[0].path}:{finding.locations[0].line}" for finding in group],
        )
        for key, group in groups.items()
    ]
    return sorted(
        causes,
        key=lambda each: (
            each.is_optional,
            not each.needs_rewrite,
            -len(each.kernels),
            IMPACTS.index(each.impact),
            each.id,
        ),
    )
