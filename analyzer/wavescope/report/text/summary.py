"""The audit on one screen: the targets side by side, where to start, and what the figures leave out."""

from collections import Counter
from collections.abc import Iterator

from wavescope.model import (
    IMPACTS,
    TIERS,
    Audit,
    Comparison,
    Coverage,
    Finding,
    PlanStep,
    Rates,
    TargetEffort,
    kernels_compared,
)
from wavescope.report.effort_wording import backend_note, days, days_range, fixable_note, tiers_by_language
from wavescope.report.terminal import Cell, Terminal, heading_row
from wavescope.report.unchecked import MOST_NAMED, named_files, unknown_count, unread_files
from wavescope.report.wording import counted, figure, rates_note, some_of

_FIRST_STEPS = 3
_NAMED = 2  # vendored libraries named in one note
_UNREAD_LEADS = {"Not audited": "Skipped", "Read in part": "Partial"}

_IMPACT_NAMES = {
    "wrong-result": "silent faults",
    "runtime-error": "runtime errors",
    "build-error": "build errors",
    "performance": "performance",
}


def summary_blocks(audit: Audit, findings: list[Finding], terminal: Terminal, show_all: bool) -> list[list[str]]:
    """`findings` are the open ones that are sure enough to show."""
    notes = [*_change_notes(audit, findings), *_effort_notes(audit, findings), *_left_out_note(audit, findings)]
    notes += [*_unread_notes(audit, show_all), *_coverage_notes(audit.coverage)]
    if any(effort.total.lines for effort in audit.effort.values()):
        notes.append(("Rate", rates_note(audit.rates)))
    return [
        _title(audit, findings, terminal),
        terminal.table(_figures(audit, findings), "ll" + "r" * len(audit.targets)),
        _first_steps(audit, terminal),
        [line for name, text in notes for line in terminal.wrap(text, f"{name + ':':<10}", lead_style="strong")],
    ]


def _title(audit: Audit, findings: list[Finding], terminal: Terminal) -> list[str]:
    scope, coverage = audit.scope, audit.coverage
    name = (scope.name or "Audit") + (f" at {scope.commit[:10]}" if scope.commit else "")
    size = f"{counted(len(audit.kernels), 'kernel')}, {counted(coverage.files, 'file')}"
    size += f", {counted(coverage.lines, 'line')}" if coverage.lines else ""
    release = f"; ROCm {audit.rocm}" if audit.rocm else ""
    reach = f"; only what {some_of(scope.entries, 3)} reaches" if scope.entries else ""
    lines = terminal.wrap(f"{name}: {size}{release}{reach}", style="strong")
    if not findings:
        verdict, unknown = "No new findings" if audit.comparison else "No open findings", unknown_count(audit)
        lines.append(
            terminal.paint(f"{verdict}, but {unknown}.", "warning")
            if unknown
            else terminal.paint(f"{verdict}.", "good")
        )
    return lines


def _figures(audit: Audit, findings: list[Finding]) -> list[list[Cell]]:
    counts = Counter((finding.impact, target) for finding in findings for target in finding.targets)
    products = [audit.target_info[name].product if name in audit.target_info else "" for name in audit.targets]
    efforts = [audit.effort.get(target, TargetEffort()) for target in audit.targets]

    impact_rows = [
        [_IMPACT_NAMES[impact], *(_count(counts[impact, target], impact) for target in audit.targets)]
        for impact in IMPACTS
    ]
    tier_rows = [[tier, *(_count(effort.tiers.get(tier, 0)) for effort in efforts)] for tier in TIERS]
    return [
        heading_row("", "", *products),
        ["", "", *((target, "faint") for target in audit.targets)],
        *_section("New" if audit.comparison else "Findings", impact_rows),
        *_section("Kernels", tier_rows),
        *_section("Effort", _effort_rows(efforts, audit.rates)),
    ]


def _effort_rows(efforts: list[TargetEffort], rates: Rates) -> list[list[Cell]]:
    rows: list[list[Cell]] = [
        ["engineer-days", *((days(effort.required, rates), "strong") for effort in efforts)],
        ["their range", *((days_range(effort.required, rates), "faint") for effort in efforts)],
        ["lines to edit", *(figure(effort.required.lines) for effort in efforts)],
    ]
    if any(effort.after_fix for effort in efforts):
        rows.append(["days after the fix", *(days(effort.after_fix or effort.required, rates) for effort in efforts)])
    if any(effort.optional for effort in efforts):
        rows.append(["days for full parity", *(days(effort.total, rates) for effort in efforts)])
    return rows


def _effort_notes(audit: Audit, findings: list[Finding]) -> Iterator[tuple[str, str]]:
    parts = next((effort.optional for effort in audit.effort.values() if effort.optional), [])
    optional = "; ".join(part.reason[0].lower() + part.reason[1:] for part in parts)
    notes = {
        "ROCm": backend_note(audit),
        "Kernels": tiers_by_language(audit),
        "Fix": fixable_note(findings),
        "Optional": optional and f"only in full parity: {optional}",
    }
    return ((name, text) for name, text in notes.items() if text)


def _count(count: int, style: str = "") -> Cell:
    return f"{count:,}", style if count else "faint"


def _section(title: str, rows: list[list[Cell]]) -> list[list[Cell]]:
    return [[("" if index else title, "strong"), *row] for index, row in enumerate(rows)]


def _first_steps(audit: Audit, terminal: Terminal) -> list[str]:
    """The start of the first plan, for all the targets whose plans start alike."""
    starts = {
        target: [(step.title, _step_worth(step)) for step in required[:_FIRST_STEPS]]
        for target in audit.targets
        if (effort := audit.effort.get(target)) and (required := [step for step in effort.plan if not step.optional])
    }
    if not starts:
        return []
    steps = next(iter(starts.values()))
    taken = max(len(worth) for _, worth in steps) + 7
    rows: list[list[Cell]] = [
        [f"{number}. {terminal.shorten(title, taken)}", (worth, "faint")]
        for number, (title, worth) in enumerate(steps, 1)
    ]
    alike = ", ".join(target for target, start in starts.items() if start == steps)
    title = terminal.paint(f"First steps for {alike}", "strong") + terminal.paint(" (--html has the plan)", "faint")
    return [title, *terminal.table(rows, "ll", "  ")]


def _step_worth(step: PlanStep) -> str:
    lines = figure(step.effort.lines)
    frees = f", frees {counted(len(step.frees), 'kernel')}" if step.frees else ""
    unknown = f", leaves {len(step.leaves_unknown):,} unknown" if step.leaves_unknown else ""
    return f"{'saves ' * (step.kind == 'fix')}{lines} {'line' if lines == '1' else 'lines'}{frees}{unknown}"


def _change_notes(audit: Audit, findings: list[Finding]) -> Iterator[tuple[str, str]]:
    if change := audit.comparison:
        known = sum(finding.status == "baselined" for finding in audit.findings)
        text = f"since {change.against}, {len(findings):,} new, {len(change.fixed):,} fixed, {known:,} known"
        if unknown := unknown_count(audit):
            text += f"; {unknown}"
        before, after = kernels_compared(audit, change)
        if before != after:
            text += f"; kernels {before:,} -> {after:,}"
        yield "Change", text
        if change.scope:
            yield "Scope", change.scope
        yield from _effort_changes(change)


def _effort_changes(change: Comparison) -> Iterator[tuple[str, str]]:
    for target, effort in change.effort.items():
        before, after = figure(effort.lines_before), figure(effort.lines_after)
        if before != after or effort.ready_before != effort.ready_after:
            ready = f"kernels ready {effort.ready_before:,} -> {effort.ready_after:,}"
            yield target, f"lines to edit {before} -> {after}, {ready}"


def _left_out_note(audit: Audit, findings: list[Finding]) -> Iterator[tuple[str, str]]:
    statuses = Counter(finding.status for finding in audit.findings)
    left_out = {
        "of lower confidence (--min-confidence low)": statuses["open"] - len(findings),
        "that the AMD build never sees": statuses["guarded"],
        "suppressed": statuses["suppressed"],
    }
    if parts := [f"{counted(count, 'finding')} {reason}" for reason, count in left_out.items() if count]:
        yield "Hidden", "; ".join(parts)


def _unread_notes(audit: Audit, show_all: bool) -> Iterator[tuple[str, str]]:
    for title, notes in unread_files(audit):
        most = len(notes) if show_all else MOST_NAMED
        yield _UNREAD_LEADS[title], named_files(notes, most) + (" (see --all)" if notes[most:] else "")


def _coverage_notes(coverage: Coverage) -> Iterator[tuple[str, str]]:
    if coverage.not_built:
        yield "Excluded", f"{counted(len(coverage.not_built), 'file')} that the project leaves out of its AMD build"
    if coverage.vendored:
        copies = [f"{copy.path} ({copy.library}, {counted(copy.files, 'file')})" for copy in coverage.vendored]
        yield "Vendored", f"counted as libraries, not as your code: {some_of(copies, _NAMED)}"
    if coverage.functions:
        tied = f"; {coverage.launches_resolved:,} of {counted(coverage.launches, 'launch', 'launches')} resolved"
        yield "Coverage", _parsed(coverage) + (tied if coverage.launches else "")


def _parsed(coverage: Coverage) -> str:
    functions, clean = counted(coverage.functions, "function"), f"{coverage.functions_parsed_cleanly:,}"
    if coverage.functions_parsed == coverage.functions:
        return f"{clean} of {functions} parsed cleanly"
    if not coverage.functions_parsed:
        return f"{functions} read"
    return f"{functions} read, {clean} of the {coverage.functions_parsed:,} with values to follow parsed cleanly"
