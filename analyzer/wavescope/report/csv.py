"""Kernels for a spreadsheet or a tracker: one row for each kernel and target."""

import csv
import io
from collections import Counter, defaultdict

from wavescope.model import IMPACTS, Audit, Confidence, Finding, Kernel, Rates, open_findings
from wavescope.report.review import clipped
from wavescope.report.terminal import printable

_COLUMNS = (
    "kernel",
    "path",
    "line",
    "target",
    "tier",
    "standalone_lines",
    "low_lines",
    "high_lines",
    "share_lines",
    "low_days",
    "high_days",
    *(impact.replace("-", "_") for impact in IMPACTS),
    "rules",
    "id",
    "gaps",
    "language",
    "days",
    "fixable",
    "optional",
)
_MOST_CELL_CHARACTERS = 30_000  # a spreadsheet's cell holds little more
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # some spreadsheets accept the full-width signs too


def render_csv(audit: Audit, *, min_confidence: Confidence = "medium") -> str:
    findings_by_kernel = defaultdict(list)
    # The estimates count known findings too, so the row that explains them must.
    for finding in open_findings(audit.findings, min_confidence, baselined=True):
        for kernel_id in finding.kernels:
            findings_by_kernel[kernel_id].append(finding)

    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(_COLUMNS)
    for kernel in audit.kernels:
        for target in filter(kernel.targets.__contains__, audit.targets):
            row = _row(kernel, target, findings_by_kernel[kernel.id], audit.rates)
            writer.writerow(_inert(cell) if isinstance(cell, str) else round(cell, 2) for cell in row)
    return table.getvalue()


def _row(kernel: Kernel, target: str, findings: list[Finding], rates: Rates) -> list[str | float]:
    effort = kernel.targets[target]
    findings = [finding for finding in findings if target in finding.targets]
    impacts = Counter(finding.impact for finding in findings)
    return [
        kernel.name,
        kernel.path,
        kernel.line,
        target,
        effort.tier,
        effort.standalone_lines,
        effort.low_lines,
        effort.high_lines,
        effort.share_lines,
        rates.days(effort.low_lines),
        rates.days(effort.high_lines),
        *(impacts[impact] for impact in IMPACTS),
        " ".join(sorted({finding.rule for finding in findings})),
        kernel.id,
        clipped(" | ".join(f"{gap.path}:{gap.line}: {gap.reason}" for gap in effort.gaps), _MOST_CELL_CHARACTERS),
        kernel.language,
        rates.days(effort.standalone_lines),
        sum(finding.fixable for finding in findings),
        effort.optional,
    ]


def _inert(text: str) -> str:
    """Put an apostrophe before what could start a formula, or a CI command.

    That is also after a semicolon, which ends a cell where the spreadsheet's locale says so.
    """
    starts = (*_FORMULA_STARTS, "::")
    parts = printable(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(starts) else part for part in parts)
