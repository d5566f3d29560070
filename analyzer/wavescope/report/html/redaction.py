"""An audit without source text, for sharing outside the team. Names of files, functions and symbols stay."""

import re

from msgspec.structs import replace

from wavescope.model import Audit, Finding, KernelEffort, RuleInfo

_NAME = re.compile(r"[\w:./-]+")


def without_source(audit: Audit) -> Audit:
    comparison = audit.comparison
    if comparison:
        comparison = replace(comparison, fixed=[_in_general_terms(each, audit.rules) for each in comparison.fixed])
    return replace(
        audit,
        scope=replace(audit.scope, defines=[define.partition("=")[0] for define in audit.scope.defines]),
        findings=[_in_general_terms(finding, audit.rules) for finding in audit.findings],
        kernels=[
            replace(
                kernel,
                launches=[replace(launch, excerpt="") for launch in kernel.launches],
                targets={key: _without_quotes(cost) for key, cost in kernel.targets.items()},
            )
            for kernel in audit.kernels
        ],
        effort={
            target: replace(effort, plan=[replace(step, title=_names_only(step.title)) for step in effort.plan])
            for target, effort in audit.effort.items()
        },
        coverage=replace(
            audit.coverage,
            **{
                kind: [replace(note, reason=_names_only(note.reason)) for note in getattr(audit.coverage, kind)]
                for kind in ("skipped", "partial", "failed", "not_built")
            },
        ),
        ptx=[replace(use, instructions=[]) for use in audit.ptx],
        warnings=[_names_only(warning) for warning in audit.warnings],
        comparison=comparison,
    )


def _without_quotes(effort: KernelEffort) -> KernelEffort:
    gaps = {replace(gap, reason=_names_only(gap.reason)) for gap in effort.gaps}
    return replace(effort, note=_names_only(effort.note), gaps=sorted(gaps))


def _in_general_terms(finding: Finding, rules: dict[str, RuleInfo]) -> Finding:
    """A finding's own words may quote the source anywhere, so its rule's words take their place."""
    rule = rules.get(finding.rule)
    title = rule.title if rule else finding.rule
    is_catalogued = finding.category in ("ptx", "library")
    subject = finding.subject if is_catalogued or _NAME.fullmatch(finding.subject) else ""
    return replace(
        finding,
        message=f"{title}: `{subject}`" if subject else title,
        fix=rule.fix if rule else "",
        subject=subject,
        target_fixes={},
        status_reason="",
        witness=None,
        edits=[],
        locations=[replace(location, excerpt="", continuation=[], label="") for location in finding.locations],
    )


def _names_only(text: str) -> str:
    """If more than names is quoted, all from the first backtick to the last goes, since quotations may nest."""
    if all(_NAME.fullmatch(quoted) for quoted in text.split("`")[1::2]):
        return text
    return re.sub("`.*`|`.*", "\N{HORIZONTAL ELLIPSIS}", text, flags=re.DOTALL)
