"""Which findings are shown in full, and in which order."""

from collections import Counter, defaultdict

from wavescope.model import CONFIDENCES, IMPACTS, Audit, Confidence, Finding, open_findings, severity_order
from wavescope.report.terminal import Cell, Terminal, page
from wavescope.report.text.diagnostics import Diagnostics
from wavescope.report.text.gaps import gap_blocks
from wavescope.report.text.summary import summary_blocks
from wavescope.report.wording import counted

_SHOW_ALL_UP_TO = 30
_TOP_FINDINGS = 8
_TOP_RULES = 10
_PRECEDENCE = {"wrong-result": 0, "runtime-error": 1, "build-error": 1, "performance": 2}


def render_text(
    audit: Audit, *, min_confidence: Confidence = "medium", show_all: bool = False, terminal: Terminal | None = None
) -> str:
    terminal = terminal or Terminal()
    findings = sorted(open_findings(audit.findings, min_confidence), key=severity_order)
    shown = findings if show_all or len(findings) <= _SHOW_ALL_UP_TO else _top(findings)
    diagnostics = Diagnostics(audit, terminal, show_all)
    return page(
        *map(diagnostics.block, shown),
        _overview(findings, len(shown), terminal) if len(shown) < len(findings) else [],
        *gap_blocks(audit, terminal, show_all),
        *summary_blocks(audit, findings, terminal, show_all),
    )


def _top(findings: list[Finding]) -> list[Finding]:
    """The worst findings that reach the most kernels. Among silent faults, and among errors, rules take turns."""
    ranked = sorted(findings, key=_weight)
    turns: Counter[tuple[str, str]] = Counter()
    keyed = []
    for position, finding in enumerate(ranked):
        keyed.append((_PRECEDENCE[finding.impact], turns[finding.impact, finding.rule], position))
        turns[finding.impact, finding.rule] += 1
    return [ranked[position] for position in sorted(key[-1] for key in sorted(keyed)[:_TOP_FINDINGS])]


def _weight(finding: Finding) -> tuple[int, int, int]:
    return IMPACTS.index(finding.impact), CONFIDENCES.index(finding.confidence), -len(finding.kernels)


def _overview(findings: list[Finding], shown: int, terminal: Terminal) -> list[str]:
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.impact, finding.rule].append(finding)
    ordered = sorted(groups.values(), key=lambda group: (IMPACTS.index(group[0].impact), -len(group), group[0].rule))
    title = f"Above are the top {shown} of {len(findings):,} findings; --all shows every one. By rule:"
    lines = terminal.wrap(title, style="strong")
    lines += terminal.table([_rule_row(group) for group in ordered[:_TOP_RULES]], "rllr", "  ")
    if rest := ordered[_TOP_RULES:]:
        lines.append(terminal.paint(f"  and {sum(map(len, rest)):,} in {counted(len(rest), 'other rule')}", "faint"))
    return lines


def _rule_row(group: list[Finding]) -> list[Cell]:
    kernels = len({kernel for finding in group for kernel in finding.kernels})
    first = group[0]
    return [f"{len(group):,}", (first.impact, first.impact), first.rule, counted(kernels, "kernel") if kernels else ""]
