"""An audit without source text, for sharing outside the team. Names of files, functions and symbols stay."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from wavescope.model import Audit, Coverage, Finding, KernelEffort, Occurrence, RuleInfo, TargetEffort

_NAME = re.compile(r"[\w:./-]+")
# What a comment gives in the place of a rule's id can be any words, and the nearest id hints at them.
_MISTYPED_RULE = re.compile(r"(?<=suppression of )unknown rule .*", re.DOTALL)


def without_source(audit: Audit) -> Audit:
    comparison = audit.comparison
    if comparison:
        comparison = replace(comparison, fixed=[_in_general_terms(each, audit.rules) for each in comparison.fixed])
    warnings = (_names_only(_MISTYPED_RULE.sub("an unknown rule", warning)) for warning in audit.warnings)
    return replace(
        audit,
        scope=replace(audit.scope, defines=[define.partition("=")[0] for define in audit.scope.defines]),
        findings=[_in_general_terms(finding, audit.rules) for finding in audit.findings],
        kernels=[
            replace(
                kernel,
                launches=[replace(launch, excerpt="", continuation=[], configuration=[]) for launch in kernel.launches],
                targets={key: _kernel_effort(cost) for key, cost in kernel.targets.items()},
            )
            for kernel in audit.kernels
        ],
        effort={target: _target_effort(effort) for target, effort in audit.effort.items()},
        coverage=_coverage(audit.coverage),
        libraries=[replace(use, occurrences=_places(use.occurrences)) for use in audit.libraries],
        ptx=[
            replace(use, instructions=[], occurrences=_places(replace(each, name="") for each in use.occurrences))
            for use in audit.ptx
        ],
        warnings=list(dict.fromkeys(warnings)),
        comparison=comparison,
    )


def _places(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return [replace(each, excerpt="", continuation=[]) for each in occurrences]


def _coverage(coverage: Coverage) -> Coverage:
    notes = {
        kind: [replace(note, reason=_names_only(note.reason)) for note in getattr(coverage, kind)]
        for kind in ("skipped", "partial", "failed", "not_built")
    }
    # What is launched can be any expression.
    launches = (replace(each, name=_if_a_name(each.name)) for each in coverage.unresolved_launches)
    return replace(
        coverage,
        **notes,
        unresolved_call_sites=_places(coverage.unresolved_call_sites),
        unresolved_launches=_places(launches),
    )


def _target_effort(effort: TargetEffort) -> TargetEffort:
    plan = [
        replace(
            step, title=_names_only(step.title), detail=_names_only(step.detail), optional=_names_only(step.optional)
        )
        for step in effort.plan
    ]
    optional = [replace(part, reason=_names_only(part.reason)) for part in effort.optional]
    return replace(effort, plan=plan, optional=optional)


def _kernel_effort(effort: KernelEffort) -> KernelEffort:
    return replace(
        effort,
        note=_names_only(effort.note),
        optional=_names_only(effort.optional),
        breakdown=[replace(item, reason=_names_only(item.reason)) for item in effort.breakdown],
        gaps=sorted({replace(gap, reason=_names_only(gap.reason)) for gap in effort.gaps}),
    )


def _in_general_terms(finding: Finding, rules: dict[str, RuleInfo]) -> Finding:
    """A finding's own words may quote the source anywhere, so its rule's words take their place."""
    rule = rules.get(finding.rule)
    title = rule.title if rule else finding.rule
    subject = finding.subject if finding.category in ("ptx", "library") else _if_a_name(finding.subject)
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


def _if_a_name(text: str) -> str:
    return text if _NAME.fullmatch(text) else ""


def _names_only(text: str) -> str:
    """If more than names is quoted, all from the first backtick to the last goes, since quotations may nest."""
    if all(_NAME.fullmatch(quoted) for quoted in text.split("`")[1::2]):
        return text
    return re.sub("`.*`|`.*", "\N{HORIZONTAL ELLIPSIS}", text, flags=re.DOTALL)
