"""Puts a brief into words."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff
from textwrap import dedent

from wavescope.model import LANGUAGE_NAMES, Edit, Estimate, Finding, KernelEffort, Location, Rates
from wavescope.report.brief.contents import Brief, Briefs
from wavescope.report.brief.document import Block, Bullets, Heading, Listing, Paragraph, Table, as_markdown, as_text
from wavescope.report.effort_wording import days_with_range
from wavescope.report.json import render_json
from wavescope.report.terminal import Terminal
from wavescope.report.unchecked import shared_gaps
from wavescope.report.wording import counted, figure, lines_with_range, rates_note


def render_briefs(briefs: Briefs, format: str, terminal: Terminal) -> str:
    if format == "json":
        return render_json(briefs)
    blocks = [block for brief in briefs.briefs for block in _blocks(brief, briefs)]
    return as_markdown(blocks) if format == "markdown" else as_text(blocks, terminal)


def _blocks(brief: Brief, common: Briefs) -> Iterator[Block]:
    kernel, scope = brief.kernel, common.scope
    tree = f"`{scope.name}`" + (f" at {scope.commit[:10]}" if scope.commit else "")
    yield Heading(1, f"Porting brief: `{kernel.name}`")
    place = f"with ROCm {common.rocm}. It is at `{kernel.path}:{kernel.line}` in {tree}."
    if kernel.language == "cuda":
        yield Paragraph(
            f"Port this CUDA kernel to HIP {place} HIPIFY does the renaming; this brief lists what is left."
        )
    else:
        language = LANGUAGE_NAMES.get(kernel.language, kernel.language)
        yield Paragraph(f"Make this {language} kernel run on AMD GPUs {place}")
    yield from _effort(brief, common.rates)
    yield from _launchers(brief)
    yield Heading(2, "Call tree")
    rows = (f"{'  ' * call.depth}{call.name}  {call.path}:{call.line}" for call in brief.call_tree)
    yield Listing([row + "  (by name alone)" * call.guessed for row, call in zip(rows, brief.call_tree, strict=True)])
    yield from _edits(brief, common)
    yield from _gaps(brief)
    yield from _target_facts(common)
    yield Heading(2, "What to test afterwards")
    yield Bullets(brief.checks)


def _effort(brief: Brief, rates: Rates) -> Iterator[Block]:
    efforts = brief.kernel.targets
    columns = [_effort_column(effort, rates) for effort in efforts.values()]
    yield Heading(2, "Effort")
    yield Table(["", *efforts], [[name, *(column[name] for column in columns)] for name in columns[0]])
    notes = {
        effort.note: [target for target in efforts if efforts[target].note == effort.note]
        for effort in efforts.values()
    }
    yield from (Paragraph(f"{', '.join(targets)}: {note}") for note, targets in notes.items() if note)
    optional = dict.fromkeys(effort.optional for effort in efforts.values() if effort.optional)
    yield from (Paragraph(f"A build can do without it: {reason.rstrip('.')}.") for reason in optional)
    parts: dict[tuple[str, str], dict[str, str]] = {}
    for target, effort in efforts.items():
        for item in effort.breakdown:
            name = "its body" if item.place == "body" else f"{item.place} `{item.name}`"
            parts.setdefault((name, item.function), {})[target] = f"{figure(item.lines)} ({item.basis})"
    if parts:
        rows = [[name, *(lines.get(target, "0") for target in efforts)] for (name, _), lines in parts.items()]
        yield Table(["Lines in", *efforts], rows)
        yield Paragraph(rates_note(rates))


def _effort_column(effort: KernelEffort, rates: Rates) -> dict[str, str]:
    estimate = Estimate(lines=effort.standalone_lines, low_lines=effort.low_lines, high_lines=effort.high_lines)
    return {
        "Tier": effort.tier,
        "Lines to edit": lines_with_range(estimate),
        "  to make it build": figure(effort.budgets.build),
        "  to make it correct": figure(effort.budgets.correct),
        "Its share, if all are ported": figure(effort.share_lines),
        "More lines to make it fast": figure(effort.budgets.fast),
        "Engineer-days": days_with_range(estimate, rates),
    }


def _launchers(brief: Brief) -> Iterator[Block]:
    yield Heading(2, "Launchers")
    if not brief.kernel.launches:
        yield Paragraph("No launch was found in this tree.")
        return
    lines = []
    for launch in brief.kernel.launches:
        launcher = launch.function.removeprefix(f"{launch.path}::").partition("#")[0]
        lines += [
            f"{launch.path}:{launch.line}" + (f", in {launcher}" if launcher else ""),
            *_quoted(launch.excerpt, launch.continuation),
        ]
        for each in launch.configuration:
            lines += [f"  configured at {each.path}:{each.line}", *_quoted(each.excerpt, each.continuation)]
    yield Listing(lines)


def _edits(brief: Brief, common: Briefs) -> Iterator[Block]:
    needed = [finding for finding in brief.findings if finding.impact != "performance"]
    optional = [finding for finding in brief.findings if finding.impact == "performance"]
    yield Heading(2, "Edits")
    if not needed:
        is_built = all(effort.tier in ("ready", "unknown") for effort in brief.kernel.targets.values())
        yield Paragraph("None was found." if is_built else "Let the kernel into the AMD build. Nothing else was found.")
    if any(effort.tier == "rewrite" for effort in brief.kernel.targets.values()):
        yield Paragraph(
            "Where the tier is `rewrite`, these lines are only the start: the layout of the data changes with them, "
            "in each function that is listed under Effort."
        )
    for number, finding in enumerate(needed, 1):
        yield from _edit(number, finding, common)
    if optional:
        yield Heading(2, "Optional, for speed")
    for number, finding in enumerate(optional, len(needed) + 1):
        yield from _edit(number, finding, common)


def _edit(number: int, finding: Finding, common: Briefs) -> Iterator[Block]:
    yield Heading(3, f"{number}. {finding.message}")
    yield Listing([line for place in finding.locations for line in _place(place)])
    yield Bullets(list(_advice(finding, common)))
    if finding.edits:
        yield Paragraph("`wavescope fix` mends this. Here is its patch at these places; it may need the rest too:")
        yield Listing([line for edit in finding.edits for line in _diff(edit)])


def _diff(edit: Edit) -> list[str]:
    lines = unified_diff(edit.before, edit.after, n=len(edit.before), lineterm="")
    return [f"@@ {edit.path}:{edit.line}", *list(lines)[3:]]


def _place(place: Location) -> Sequence[str]:
    lines = f"{place.line}-{place.end_line}" if place.end_line > place.line else str(place.line)
    label = f": {place.label}" if place.label else ""
    return f"{place.path}:{lines} ({place.role}{label})", *_quoted(place.excerpt, place.continuation)


def _quoted(first: str, rest: Sequence[str]) -> list[str]:
    return [f"    {line}".rstrip() for line in dedent("\n".join([first, *rest])).split("\n")]


def _advice(finding: Finding, common: Briefs) -> Iterator[str]:
    yield f"Rule: `{finding.rule}`; {finding.impact}, {finding.confidence} confidence, on {', '.join(finding.targets)}."
    if finding.status == "guarded":
        yield f"Hidden until the kernel is enabled: {finding.status_reason}."
    if finding.witness:
        yield f"Witness: {finding.witness.text}"
    if rule := common.rules.get(finding.rule):
        yield f"Why: {rule.why}"
    fixes: dict[str, list[str]] = {}
    for target in finding.targets:
        fixes.setdefault(finding.target_fixes.get(target, finding.fix), []).append(target)
    for fix, targets in fixes.items():
        yield f"Fix: {fix}" if len(fixes) == 1 else f"Fix for {', '.join(targets)}: {fix}"
    if len(finding.kernels) > 1:
        yield f"The same cause affects {counted(len(finding.kernels), 'kernel')} in all."


def _gaps(brief: Brief) -> Iterator[Block]:
    if gaps := shared_gaps([(brief.kernel, brief.kernel.targets)]):
        yield Heading(2, "What was not checked")
        yield Paragraph("Each of these could hide a fault, so without edits left the tier is `unknown`, not `ready`.")
        yield Bullets([f"`{gap.path}:{gap.line}`, on {', '.join(on)}: {gap.reason}" for gap, _, on in gaps])


def _target_facts(common: Briefs) -> Iterator[Block]:
    targets = common.targets.values()
    names = dict.fromkeys(name for target in targets for name in target.facts)
    yield Heading(2, "Targets")
    yield Table(
        ["", *(f"{target.id} {target.product}" for target in targets)],
        [[name, *(target.facts.get(name, "") for target in targets)] for name in names],
    )
