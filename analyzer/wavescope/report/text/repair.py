"""What `wavescope fix` says at its end."""

from collections import Counter
from collections.abc import Iterator

from wavescope.model import Finding
from wavescope.model.repair import Repair
from wavescope.report.terminal import Terminal, heading_row, page
from wavescope.report.wording import counted, figure, some_of

_MOST_PLACES = 4
_MOST_REASONS = 6  # of one rule


def render_repair(repair: Repair, terminal: Terminal, is_written: bool) -> str:
    blocks = (_mended(repair, terminal, is_written), _withheld(repair, terminal), _left(repair, terminal))
    return page(*map(list, blocks), _effort(repair, terminal))


def _mended(repair: Repair, terminal: Terminal, is_written: bool) -> Iterator[str]:
    if not repair.changes:
        yield terminal.paint("Nothing to change.", "strong")
        return
    new = [change.path for change in repair.changes if change.before is None]
    files = counted(len(repair.changes) - len(new), "file") + "".join(f" and the new {path}" for path in new)
    lead = "Mended" if is_written else "The patch mends"
    yield from terminal.wrap(f"{lead} {counted(len(repair.mended), 'finding')}, in {files}.", style="good")
    counts = Counter(finding.rule for finding in repair.mended)
    if counts:
        yield from terminal.table([[f"{count:,}", rule] for rule, count in counts.most_common()], "rl", "  ")
    if repair.precautions:
        kernels = counted(repair.precautions, "kernel")
        yield from terminal.wrap(f"Warps also keep to 32 lanes in {kernels} without a finding.", "  ")


def _withheld(repair: Repair, terminal: Terminal) -> Iterator[str]:
    if repair.withheld:
        yield terminal.paint(f"Withheld: {counted(len(repair.withheld), 'fix', 'fixes')}.", "warning")
    for each in repair.withheld:
        yield from terminal.wrap(each.reason, f"  {each.path}:{each.line}: ", hang=4)


def _left(repair: Repair, terminal: Terminal) -> Iterator[str]:
    needed = [each for each in repair.left if each.finding.impact != "performance"]
    lines = " An audit of the patched tree explains each." if needed and repair.changes else ""
    yield terminal.paint(f"Left to do by hand: {counted(len(needed), 'finding')}.", "strong") + lines
    by_rule: dict[str, dict[str, list[Finding]]] = {}
    for each in needed:
        by_rule.setdefault(each.finding.rule, {}).setdefault(each.reason, []).append(each.finding)
    for rule, by_reason in by_rule.items():
        ranked = sorted(by_reason.items(), key=lambda each: -len(each[1]))
        for reason, findings in ranked[:_MOST_REASONS]:
            yield from terminal.wrap(reason, f"  {rule}: ", lead_style=findings[0].impact, hang=4)
            places = dict.fromkeys(f"{each.locations[0].path}:{each.locations[0].line}" for each in findings)
            yield from terminal.wrap(some_of(list(places), _MOST_PLACES), "    ", style="faint")
        if rest := sum(len(findings) for _, findings in ranked[_MOST_REASONS:]):
            yield from terminal.wrap(f"{rest:,} more, for other reasons", f"  {rule}: ")
    if tuning := len(repair.left) - len(needed):
        yield f"  Only about speed, and left as well: {counted(tuning, 'finding')}."


def _effort(repair: Repair, terminal: Terminal) -> list[str]:
    rows = [
        [target, figure(effort.required.lines), figure(repair.after.effort[target].required.lines)]
        for target, effort in repair.before.effort.items()
    ]
    return terminal.table([heading_row("Effort, lines by hand", "before", "after"), *rows], "lrr")
