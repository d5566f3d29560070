"""The rows that the page's script pages through.

Kernels, functions and findings refer to each other by position, and texts that repeat are stored once,
which keeps the file small enough to mail. templates/js/data.js unpacks them.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from wavescope.model import (
    IMPACTS,
    LANGUAGE_NAMES,
    TIERS,
    Audit,
    Confidence,
    EffortItem,
    Finding,
    Kernel,
    KernelEffort,
    Launch,
    Location,
    Occurrence,
    PlanStep,
    severity_order,
)
from wavescope.report.html.causes import cause_id, cause_title
from wavescope.report.html.links import repository_url, source_links
from wavescope.report.html.selections import Kernels, Places
from wavescope.report.html.steps import digest, extent, steps_awaited
from wavescope.report.html.summary import TargetView
from wavescope.report.html.wording import LABELS
from wavescope.report.wording import MEANINGS

Row = dict[str, object]


def embedded_json(
    audit: Audit,
    targets: Sequence[TargetView],
    kernel_sets: Mapping[str, Kernels],
    place_sets: Mapping[str, Places],
    min_confidence: Confidence,
) -> str:
    """JSON that is safe inside a script element: it holds no `<`."""
    rows = _Rows(audit, targets)
    payload = {
        "project": " ".join([repository_url(audit.scope), audit.scope.subfolder, audit.scope.name]),
        "minConfidence": min_confidence,
        "compared": audit.comparison is not None,
        "impacts": IMPACTS,
        "tiers": TIERS,
        "labels": LABELS,
        "languages": LANGUAGE_NAMES,
        "meanings": MEANINGS,
        "repository": source_links(audit.scope),
        "rates": {"slow": audit.rates.slow_lines_per_day, "fast": audit.rates.fast_lines_per_day},
        "rules": audit.rules,
        "targets": [rows.target(target) for target in targets],
        "functions": rows.functions(),
        "kernels": [rows.kernel(kernel) for kernel in audit.kernels],
        "findings": rows.findings(),
        "kernelSets": {key: rows.kernel_set(each) for key, each in kernel_sets.items()},
        "placeSets": {key: rows.place_set(each) for key, each in place_sets.items()},
        "texts": list(rows.texts),
    }
    return json.dumps(payload, separators=(",", ":"), default=msgspec.to_builtins).replace("<", "\\u003c")


def _positions(keys: Iterable[str], index: Mapping[str, int]) -> list[int]:
    return [index[key] for key in keys if key in index]


class _Rows:
    def __init__(self, audit: Audit, targets: Sequence[TargetView]) -> None:
        self.texts: dict[str, int] = {}
        self._audit = audit
        self._findings = sorted(audit.findings, key=severity_order)
        self._finding_at = {finding.fingerprint: at for at, finding in enumerate(self._findings)}
        self._kernel_at = {kernel.id: at for at, kernel in enumerate(audit.kernels)}
        self._function_at = {function.id: at for at, function in enumerate(audit.functions)}
        self._to_fix = {target.id: target.work.findings_by_kernel() for target in targets}
        self._by_fingerprint = {finding.fingerprint: finding for finding in audit.findings}
        self._steps: dict[str, list[PlanStep]] = defaultdict(list)
        for target in targets:
            for step in target.effort.plan:
                self._steps[step.id].append(step)

    def _text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def _quoted(self, place: Location | Launch | Occurrence) -> list[object]:
        lines = [place.excerpt, *place.continuation]
        return [self._text(place.path), place.line, place.end_line, list(map(self._text, lines))]

    def target(self, target: TargetView) -> Row:
        effort, awaited = target.effort, steps_awaited(target.effort.plan)
        return {
            "id": target.id,
            "product": target.product,
            "waveSize": target.wave_size,
            "total": effort.total,
            "required": effort.required,
            "ready": target.tiers["ready"],
            "unknown": target.tiers["unknown"],
            "unported": _positions((finding.fingerprint for finding in target.work.unported), self._finding_at),
            "optional": sorted(_positions(target.work.optional, self._finding_at)),
            "plan": [self._step(step) for step in effort.plan],
            "waits": [awaited[kernel] for step in effort.plan for kernel in step.frees],
            "unknownWaits": [awaited[kernel] for step in effort.plan for kernel in step.leaves_unknown],
        }

    def _step(self, step: PlanStep) -> Row:
        parts = extent(step, self._steps[step.id], self._by_fingerprint)
        return {
            "id": step.id,
            "key": digest([step.id, *parts]),
            "extent": list(map(self._text, parts)),
            "kind": step.kind,
            "title": step.title,
            "detail": self._text(step.detail),
            "optional": self._text(step.optional),
            "effort": step.effort,
            "paths": list(map(self._text, step.paths)),
            "findings": _positions(step.findings, self._finding_at),
            "kernels": _positions(step.kernels, self._kernel_at),
            "frees": _positions(step.frees, self._kernel_at),
            "leavesUnknown": _positions(step.leaves_unknown, self._kernel_at),
            "waitsFor": step.waits_for,
            "cumulativeLines": step.cumulative_lines,
            "kernelsReady": step.kernels_ready,
        }

    def kernel_set(self, kernels: Kernels) -> Row:
        return {"title": kernels.title, "members": _positions(kernels.ids, self._kernel_at)}

    def place_set(self, places: Places) -> Row:
        text = self._text
        return {
            "title": places.title,
            "tab": places.tab,
            "counts": list(places.counts.items()),
            "unmapped": places.unmapped,
            "members": [
                [self._quoted(each), text(each.name), text(each.function), int(each.guarded)]
                for each in places.occurrences
            ],
        }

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
            "language": kernel.language,
            "path": self._text(kernel.path),
            "line": kernel.line,
            "function": self._function_at.get(kernel.id),
            "launches": list(map(self._launch, kernel.launches)),
            "targets": {
                target: self._kernel_effort(effort, self._to_fix[target].get(kernel.id, []))
                for target, effort in kernel.targets.items()
                if target in self._to_fix
            },
        }

    def _launch(self, launch: Launch) -> list[object]:
        configuration = list(map(self._quoted, launch.configuration))
        return [self._quoted(launch), self._function_at.get(launch.function), configuration]

    def _kernel_effort(self, effort: KernelEffort, to_fix: list[str]) -> Row:
        return {
            "tier": effort.tier,
            "lines": effort.standalone_lines,
            "share": effort.share_lines,
            "low": effort.low_lines,
            "high": effort.high_lines,
            "budgets": effort.budgets,
            "note": self._text(effort.note),
            "optional": self._text(effort.optional),
            "toFix": sorted(_positions(to_fix, self._finding_at)),
            "gaps": [[self._text(gap.path), gap.line, self._text(gap.reason)] for gap in effort.gaps],
            "breakdown": list(map(self._item, effort.breakdown)),
        }

    def _item(self, item: EffortItem) -> list[object]:
        return [
            *map(self._text, (item.place, item.name, item.basis, item.reason, item.path)),
            item.line,
            item.lines,
            item.share_lines,
            self._function_at.get(item.function),
        ]

    def findings(self) -> list[Row]:
        fixed = self._audit.comparison.fixed if self._audit.comparison else []
        return [
            *(self._finding(finding, finding.status) for finding in self._findings),
            *(self._finding(finding, "fixed") for finding in sorted(fixed, key=severity_order)),
        ]

    def _finding(self, finding: Finding, status: str) -> Row:
        text = self._text
        row: Row = {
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
            "fix": text(finding.fix),
            "fixes": {target: text(fix) for target, fix in finding.target_fixes.items()},
            "kernels": _positions(finding.kernels, self._kernel_at),
            "via": [text(step.name) for step in finding.call_path],
            "locations": list(map(self._location, finding.locations)),
        }
        if finding.witness:
            row["witness"] = finding.witness
        if finding.fixable:
            row["edits"] = [
                [text(edit.path), edit.line, list(map(text, edit.before)), list(map(text, edit.after))]
                for edit in finding.edits
            ]
        return row

    def _location(self, place: Location) -> list[object]:
        function = self._function_at.get(place.function)
        return [self._quoted(place), place.column, place.end_column, place.role, self._text(place.label), function]
