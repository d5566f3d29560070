"""The rows that the page's script pages through.

Kernels, functions and findings refer to each other by position, and texts that repeat are stored once,
which keeps the file small enough to mail. templates/js/data.js unpacks them.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import msgspec

from wavescope.model import IMPACTS, TIERS, Audit, Confidence, Finding, Kernel, KernelEffort, PlanStep, severity_order
from wavescope.report.html.causes import cause_id, cause_title
from wavescope.report.html.links import source_links
from wavescope.report.html.summary import TargetView
from wavescope.report.html.wording import LABELS
from wavescope.report.wording import MEANINGS

Row = dict[str, object]


def embedded_json(audit: Audit, targets: list[TargetView], min_confidence: Confidence) -> str:
    """JSON that is safe inside a script element: it holds no `<`."""
    rows = _Rows(audit)
    payload = {
        "minConfidence": min_confidence,
        "compared": audit.comparison is not None,
        "impacts": IMPACTS,
        "tiers": TIERS,
        "labels": LABELS,
        "meanings": MEANINGS,
        "repository": source_links(audit.scope),
        "rates": {"slow": audit.rates.slow_lines_per_day, "fast": audit.rates.fast_lines_per_day},
        "rules": audit.rules,
        "targets": [rows.target(target) for target in targets],
        "functions": rows.functions(),
        "kernels": [rows.kernel(kernel) for kernel in audit.kernels],
        "findings": rows.findings(),
        "texts": list(rows.texts),
    }
    return json.dumps(payload, separators=(",", ":"), default=msgspec.to_builtins).replace("<", "\\u003c")


def _positions(keys: Iterable[str], index: Mapping[str, int]) -> list[int]:
    return [index[key] for key in keys if key in index]


class _Rows:
    def __init__(self, audit: Audit) -> None:
        self.texts: dict[str, int] = {}
        self._audit = audit
        self._findings = sorted(audit.findings, key=severity_order)
        self._finding_at = {finding.fingerprint: at for at, finding in enumerate(self._findings)}
        self._kernel_at = {kernel.id: at for at, kernel in enumerate(audit.kernels)}
        self._function_at = {function.id: at for at, function in enumerate(audit.functions)}

    def _text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def target(self, target: TargetView) -> Row:
        effort = target.effort
        return {
            "id": target.id,
            "product": target.product,
            "total": effort.total,
            "days": [effort.low_days, effort.high_days],
            "ready": target.tiers["ready"],
            "unknown": target.tiers["unknown"],
            "unknownWaits": self._steps_awaited(effort.plan, lambda step: step.leaves_unknown),
            "unported": _positions((finding.fingerprint for finding in target.unported), self._finding_at),
            "plan": [self._step(step) for step in effort.plan],
            "waits": self._steps_awaited(effort.plan, lambda step: step.frees),
        }

    def _step(self, step: PlanStep) -> Row:
        return {
            "title": step.title,
            "effort": step.effort,
            "findings": _positions(step.findings, self._finding_at),
            "frees": _positions(step.frees, self._kernel_at),
            "leavesUnknown": _positions(step.leaves_unknown, self._kernel_at),
            "cumulativeLines": step.cumulative_lines,
            "kernelsReady": step.kernels_ready,
        }

    def _steps_awaited(self, plan: list[PlanStep], finished: Callable[[PlanStep], list[str]]) -> list[list[int]]:
        """For each kernel that a step finishes, the steps that it waits for, so they can be ticked in any order."""
        waiting: dict[str, set[int]] = defaultdict(set)
        waits = []
        for at, step in enumerate(plan):
            for finding in _positions(step.findings, self._finding_at):
                for kernel in self._findings[finding].kernels:
                    waiting[kernel].add(at)
            waits += [sorted({at, *waiting[kernel]}) for kernel in finished(step)]
        return waits

    def functions(self) -> list[Row]:
        return [
            {
                "name": function.name,
                "kind": function.kind,
                "path": self._text(function.path),
                "line": function.line,
                "calls": _positions(function.calls, self._function_at),
                "guessed": _positions(function.guessed_calls, self._function_at),
            }
            for function in self._audit.functions
        ]

    def kernel(self, kernel: Kernel) -> Row:
        return {
            "id": kernel.id,
            "name": kernel.name,
            "path": self._text(kernel.path),
            "line": kernel.line,
            "function": self._function_at.get(kernel.id),
            "launches": [
                [self._text(each.path), each.line, self._function_at.get(each.function), self._text(each.excerpt)]
                for each in kernel.launches
            ],
            "targets": {target: self._kernel_effort(effort) for target, effort in kernel.targets.items()},
        }

    def _kernel_effort(self, effort: KernelEffort) -> Row:
        return {
            "tier": effort.tier,
            "lines": effort.standalone_lines,
            "share": effort.share_lines,
            "low": effort.low_lines,
            "high": effort.high_lines,
            "budgets": effort.budgets,
            "note": self._text(effort.note),
            "gaps": [[self._text(gap.path), gap.line, self._text(gap.reason)] for gap in effort.gaps],
            "breakdown": [
                [item.place, self._text(item.name), item.lines, item.share_lines, item.basis]
                for item in effort.breakdown
            ],
        }

    def findings(self) -> list[Row]:
        fixed = self._audit.comparison.fixed if self._audit.comparison else []
        return [
            *(self._finding(finding, finding.status) for finding in self._findings),
            *(self._finding(finding, "fixed") for finding in sorted(fixed, key=severity_order)),
        ]

    def _finding(self, finding: Finding, status: str) -> Row:
        text = self._text
        return {
            "id": finding.fingerprint,
            "rule": text(finding.rule),
            "cause": text(cause_id(finding)),
            "title": text(cause_title(finding, self._audit)),
            "category": finding.category,
            "impact": finding.impact,
            "confidence": finding.confidence,
            "status": status,
            "reason": text(finding.status_reason),
            "targets": finding.targets,
            "message": text(finding.message),
            "witness": text(finding.witness.text if finding.witness else ""),
            "fix": text(finding.fix),
            "fixes": {target: text(fix) for target, fix in finding.target_fixes.items()},
            "kernels": _positions(finding.kernels, self._kernel_at),
            "via": [text(step.name) for step in finding.call_path],
            "locations": [
                [
                    text(place.path),
                    place.line,
                    place.end_line,
                    place.column,
                    place.end_column,
                    place.role,
                    text(place.label),
                    text(place.excerpt),
                    self._function_at.get(place.function),
                    *map(text, place.continuation),
                ]
                for place in finding.locations
            ],
        }
