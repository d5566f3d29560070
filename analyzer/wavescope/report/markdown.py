"""A summary in Markdown, for a CI job's page or a pull-request comment."""

from collections import Counter
from collections.abc import Callable, Iterable
from urllib.parse import quote

from wavescope.model import IMPACTS, Audit, Confidence, FileNote, Finding, Gap, Location, kernels_compared
from wavescope.report.effort_wording import backend_note, days, days_with_range, fixable_note, languages
from wavescope.report.markdown_text import code, prose, table
from wavescope.report.review import anchors, clipped, kernel_names, message_at, ranked_findings, repository_path
from wavescope.report.unchecked import MOST_NAMED, SharedGap, reported_gaps, unknown_count, unread_files
from wavescope.report.wording import counted, figure, lines_with_range, some_of

# Together within the 65,536 characters of a GitHub comment, and far below the 1 MiB of a job summary.
_ROOM_FOR_FINDINGS = 40_000
_ROOM_FOR_A_LIST = 4_000
_MOST_FINDINGS = 30
_MOST_OTHER_PLACES = 3
_MOST_TEXT = 600
_MOST_EXCERPT = 160


def render_markdown(audit: Audit, *, min_confidence: Confidence = "medium") -> str:
    findings = ranked_findings(audit, min_confidence)
    names = kernel_names(audit)
    entries = (_entry(audit, finding, names) for finding in findings[:_MOST_FINDINGS])
    fixed = audit.comparison.fixed if audit.comparison else []
    gaps = reported_gaps(audit)
    blocks = [
        f"## wavescope: {_headline(audit, findings)}",
        _scope(audit),
        f"Note: {_text(audit.comparison.scope)}." if audit.comparison and audit.comparison.scope else "",
        _counts(audit, findings),
        " ".join(f"{note}." for note in (fixable_note(findings), backend_note(audit, code)) if note),
        _effort_table(audit),
        findings and f"### {'New findings' if audit.comparison else 'Findings'}",
        _fitted(entries, len(findings), _ROOM_FOR_FINDINGS, separator="\n\n"),
        gaps and f"### {'Newly unknown' if audit.comparison else 'Unknown'} kernels",
        _fitted((_gap(audit, each) for each in gaps), len(gaps), _ROOM_FOR_A_LIST, separator="\n"),
        _folded("Fixed", [f"{code(f.rule)} in {_place_text(audit, f.locations[0])}" for f in fixed]),
        _folded("Warnings", [_text(warning) for warning in audit.warnings]),
        *(_folded(title, [_file(audit, note) for note in notes]) for title, notes in unread_files(audit)),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _headline(audit: Audit, findings: list[Finding]) -> str:
    noun = "new finding" if audit.comparison else "open finding"
    found = counted(len(findings), noun) if findings else f"no {noun}s"
    return ", ".join(filter(None, [found, unknown_count(audit)]))


def _scope(audit: Audit) -> str:
    kernels = counted(len(audit.kernels), "kernel")
    if audit.comparison:
        before, after = kernels_compared(audit, audit.comparison)
        kernels += _change(after - before, str)
    if mix := languages(audit):
        kernels += f" ({prose(mix)})"
    name = code(audit.scope.subfolder or audit.scope.name or ".")
    release = f" for ROCm {prose(audit.rocm)}" if audit.rocm else ""
    since = f", compared with {code(audit.comparison.against)}" if audit.comparison else ""
    return f"Audited {name}{release}{since}: {kernels} in {counted(audit.coverage.files, 'file')}."


def _counts(audit: Audit, findings: list[Finding]) -> str:
    impacts = Counter(finding.impact for finding in findings)
    statuses = Counter(finding.status for finding in audit.findings)
    others = {
        "fixed": len(audit.comparison.fixed) if audit.comparison else 0,
        "known before": statuses["baselined"],
        "of lower confidence": statuses["open"] - len(findings),
        "suppressed": statuses["suppressed"],
        "guarded": statuses["guarded"],
    }
    parts = [f"**{impacts[impact]:,} {impact}**" for impact in IMPACTS if impacts[impact]]
    parts += [f"{count:,} {label}" for label, count in others.items() if count]
    return f"Findings: {', '.join(parts)}." if parts else ""


def _effort_table(audit: Audit) -> str:
    headings = ["GPU", "Kernels ready", "Days (range)", "Lines to edit (range)"]
    has_fix = any(effort.after_fix for effort in audit.effort.values())
    has_optional = any(effort.optional for effort in audit.effort.values())
    headings += ["Days after the fix"] * has_fix + ["Days for full parity"] * has_optional
    changes = audit.comparison.effort if audit.comparison else {}
    has_unknown = any(effort.tiers.get("unknown") for effort in audit.effort.values())
    if has_unknown:
        headings.insert(2, "Unknown")
    rows = []
    for target, effort in audit.effort.items():
        info, change = audit.target_info.get(target), changes.get(target)
        row = [
            prose(f"{target} ({info.product})" if info else target),
            f"{effort.tiers.get('ready', 0):,} of {len(audit.kernels):,}",
            days_with_range(effort.required, audit.rates),
            lines_with_range(effort.required),
            *[days(effort.after_fix or effort.required, audit.rates)] * has_fix,
            *[days(effort.total, audit.rates)] * has_optional,
        ]
        if has_unknown:
            row.insert(2, f"{effort.tiers.get('unknown', 0):,}")
        if change:
            row[1] += _change(change.ready_after - change.ready_before, str)
            row.append(_signed(round(change.lines_after - change.lines_before, 1), figure) or "0")
        elif changes:
            row.append("unknown")
        rows.append(row)
    return table([*headings, "Change in lines"] if changes else headings, rows) if rows else ""


def _signed(difference: float, spell: Callable[[float], str]) -> str:
    return f"{'+' if difference > 0 else '-'}{spell(abs(difference))}" if difference else ""


def _change(difference: float, spell: Callable[[float], str]) -> str:
    return f" ({_signed(difference, spell)})" if difference else ""


def _entry(audit: Audit, finding: Finding, names: dict[str, str]) -> str:
    anchor = anchors(finding)[0]
    others = sorted((place for place in finding.locations if place is not anchor), key=lambda place: not place.new)
    lines = [
        f"**{finding.impact}** at {_place(audit, anchor)}: {_text(message_at(finding, anchor))}",
        anchor.excerpt.strip() and f"- Source: {code(clipped(anchor.excerpt.strip(), _MOST_EXCERPT))}",
        f"- Witness: {_text(finding.witness.text)}" if finding.witness else "",
        f"- Fix: {_text(finding.fix)}",
        *(f"- See {_place(audit, p)}{p.label and ': '}{_text(p.label)}" for p in others[:_MOST_OTHER_PLACES]),
    ]
    if len(others) > _MOST_OTHER_PLACES:
        lines[-1] += f" (and {counted(len(others) - _MOST_OTHER_PLACES, 'more place')})"
    if finding.kernels:
        lines.append(f"- Kernels: {some_of([code(names.get(kernel, kernel)) for kernel in finding.kernels], 5)}")
    lines.append(
        f"- Rule {code(finding.rule)}, {finding.confidence} confidence, on {prose(', '.join(finding.targets))}"
    )
    return "\n".join(line for line in lines if line)


def _gap(audit: Audit, shared: SharedGap) -> str:
    kernels = some_of([code(name) for name in shared.kernel_names], MOST_NAMED)
    return (
        f"- {_place(audit, shared.gap)}: {_text(shared.gap.reason)} ({kernels}; on {prose(', '.join(shared.targets))})"
    )


def _file(audit: Audit, note: FileNote) -> str:
    return f"{code(repository_path(audit, note.path))}: {_text(note.reason)}"


def _text(text: str) -> str:
    return prose(clipped(text, _MOST_TEXT))


def _place_text(audit: Audit, location: Location | Gap) -> str:
    return code(f"{repository_path(audit, location.path)}:{location.line}")


def _place(audit: Audit, location: Location | Gap) -> str:
    scope = audit.scope
    if not (scope.commit and scope.web_url.startswith(("https://", "http://"))):
        return _place_text(audit, location)
    page = quote(f"{scope.web_url}/blob/{scope.commit}/", safe=":/%") + quote(repository_path(audit, location.path))
    return f"[{_place_text(audit, location)}]({page}#L{location.line})"


def _folded(title: str, items: list[str]) -> str:
    if not items:
        return ""
    body = _fitted((f"- {item}" for item in items), len(items), _ROOM_FOR_A_LIST, separator="\n")
    return f"<details><summary>{title} ({len(items):,})</summary>\n\n{body}\n\n</details>"


def _fitted(items: Iterable[str], total: int, room: int, separator: str) -> str:
    """As many items as fit in `room` characters, and how many of `total` that leaves out."""
    kept = []
    for item in items:
        room -= len(item) + len(separator)
        if room < 0:
            break
        kept.append(item)
    rest = f"\n\n{total - len(kept):,} more left out; the HTML and JSON reports hold them all."
    return separator.join(kept) + (rest if len(kept) < total else "")
