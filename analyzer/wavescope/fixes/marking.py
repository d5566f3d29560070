"""Tells each finding whether it would be mended, and by which lines of the patch."""

from collections.abc import Iterator

from wavescope.fixes.encoding import edited_text
from wavescope.fixes.fix import Fix, Replacement, line_of
from wavescope.fixes.patch_plan import Plan
from wavescope.model import Edit, Finding
from wavescope.program import Site, SourceFile

_MOST_EDITS = 20
_LONGEST_EDIT = 4000  # characters; generated code has lines of any length


def mark_fixable(plan: Plan) -> None:
    by_finding: dict[str, tuple[Finding, list[Fix]]] = {}
    for fix in plan.fixes:
        for finding in fix.findings:
            by_finding.setdefault(finding.fingerprint, (finding, []))[1].append(fix)
    layout = plan.layout(fix for fix in plan.fixes if not fix.obstacle)
    edits = {
        replacement: edit
        for file, replacements in layout.replacements.items()
        for replacement, edit in _line_edits(file, plan.request.sources[file].text, replacements)
    }
    for finding, fixes in by_finding.values():
        finding.fixable = not any(fix.obstacle for fix in fixes)
        if finding.fixable:
            shown = _at_finding(finding, [each for fix in fixes for each in fix.replacements])
            files = {each.file for each in shown} | {need.site.file for fix in fixes for need in fix.needs}
            shown += [layout.includes[file] for file in files if file in layout.includes]
            distinct = {(edit.path, edit.line): edit for edit in map(edits.get, shown) if edit}
            finding.edits = [distinct[key] for key in sorted(distinct)][:_MOST_EDITS]


def _at_finding(finding: Finding, replacements: list[Replacement]) -> list[Replacement]:
    """One fix may span many kernels. A finding shows what lies in its own functions, if anything does."""
    paths = {place.path for place in finding.locations}
    functions = {(place.path, place.function) for place in finding.locations}
    near = [each for each in replacements if each.file.path in paths]
    own = [each for each in near if (each.file.path, owner.id if (owner := each.site.owner) else "") in functions]
    return own or near or replacements[:_MOST_EDITS]


def _line_edits(file: SourceFile, text: str, replacements: list[Replacement]) -> Iterator[tuple[Replacement, Edit]]:
    runs: list[tuple[int, int, list[Replacement]]] = []
    for each in replacements:
        lines = line_of(Site(file, each.start, each.end + 1))  # with the next line, if it takes a line end
        if runs and lines.start <= runs[-1][1]:
            runs[-1] = runs[-1][0], max(lines.end, runs[-1][1]), [*runs[-1][2], each]
        else:
            runs.append((lines.start, lines.end, [each]))
    for start, end, run in runs:
        if end - start <= _LONGEST_EDIT:
            before, after = text[start:end].split("\n"), edited_text(text, run, start, end).split("\n")
            edit = Edit(path=file.path, line=file.line_of(start), before=before, after=after)
            yield from ((each, edit) for each in run)
