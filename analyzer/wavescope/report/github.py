"""GitHub workflow commands, which annotate a pull request."""

from collections import Counter
from collections.abc import Iterator

from wavescope.model import Audit, Confidence, FileNote, Finding, Impact, Location
from wavescope.report.review import (
    anchors,
    clipped,
    kernel_names,
    message_at,
    ranked_findings,
    repository_path,
    rule_of,
)
from wavescope.report.terminal import printable
from wavescope.report.unchecked import named_files, reported_gaps, unknown_count, unread_files
from wavescope.report.wording import counted, some_of

_LEVELS: dict[Impact, str] = {
    "wrong-result": "error",
    "runtime-error": "error",
    "build-error": "warning",
    "performance": "notice",
}
_MOST_PER_LEVEL = 10  # GitHub shows no more for one step
_MOST_CHARACTERS = 4096
_MOST_TITLE_CHARACTERS = 255
_MOST_OTHER_PLACES = 5
_MOST_FILES = 20

Annotation = tuple[Finding, Location]


def render_github(audit: Audit, *, min_confidence: Confidence = "medium") -> str:
    findings = ranked_findings(audit, min_confidence)
    candidates = list(_without_repeats(findings))
    gaps = list(_gaps(audit))
    notices = gaps[: _MOST_PER_LEVEL - 1]  # these matter more than notes on performance
    shown = _within_caps(candidates, notices=_MOST_PER_LEVEL - len(notices))
    if len(shown) + len(notices) < len(candidates) + len(gaps):
        shown = _within_caps(candidates, notices=_MOST_PER_LEVEL - len(notices) - 1)  # one notice tells of the rest
    names = kernel_names(audit)
    lines = [_annotation(audit, finding, location, names) for finding, location in shown] + notices
    if left_out := len(candidates) + len(gaps) - len(lines):
        message = (
            f"{counted(left_out, 'more annotation')} left out, since GitHub shows {_MOST_PER_LEVEL} of each level. "
            "The HTML and JSON reports hold them all."
        )
        lines.append(workflow_command("notice", message, title="wavescope"))
    for title, notes in unread_files(audit):
        files = [FileNote(path=repository_path(audit, note.path), reason=note.reason) for note in notes]
        lines.append(printable(f"wavescope: {title.lower()}, {named_files(files, _MOST_FILES)}"))
    found = counted(len(findings), "new finding" if audit.comparison else "open finding")
    lines.append(f"wavescope: {', '.join(filter(None, [found, unknown_count(audit)]))}")
    return "\n".join(lines) + "\n"


def _gaps(audit: Audit) -> Iterator[str]:
    for shared in reported_gaps(audit):
        gap = shared.gap
        file, title = repository_path(audit, gap.path), f"Unknown kernel ({gap.kind})"
        yield workflow_command("notice", shared.message, file=file, line=gap.line, title=title)


def workflow_command(level: str, message: str, **properties: str | int) -> str:
    """One line, whatever the message and the properties hold."""
    text = clipped("\n".join(map(printable, message.split("\n"))), _MOST_CHARACTERS)
    settings = ",".join(f"{name}={_escaped_property(str(value))}" for name, value in properties.items())
    return f"::{level} {settings}::{_escaped(text)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escaped_property(text: str) -> str:
    return printable(_escaped(text).replace(":", "%3A").replace(",", "%2C"))


def _without_repeats(findings: list[Finding]) -> Iterator[Annotation]:
    """Every finding's best place comes before any finding's second."""
    places = [(finding, anchors(finding)) for finding in findings]
    firsts = [(finding, locations[0]) for finding, locations in places]
    others = [(finding, location) for finding, locations in places for location in locations[1:] if location.changed]
    seen = set()
    for finding, location in firsts + others:
        key = finding.rule, finding.message, location.path, location.line
        if key not in seen:
            seen.add(key)
            yield finding, location


def _within_caps(candidates: list[Annotation], notices: int) -> list[Annotation]:
    room = Counter(error=_MOST_PER_LEVEL, warning=_MOST_PER_LEVEL, notice=notices)
    shown = []
    for finding, location in candidates:
        if room[level := _LEVELS[finding.impact]]:
            room[level] -= 1
            shown.append((finding, location))
    return shown


def _annotation(audit: Audit, finding: Finding, location: Location, names: dict[str, str]) -> str:
    region = {"line": location.line, "endLine": location.end_line}
    if location.line == location.end_line and location.end_column > location.column:
        region |= {"col": location.column, "endColumn": location.end_column - 1}
    return workflow_command(
        _LEVELS[finding.impact],
        "\n".join(_paragraphs(audit, finding, location, names)),
        file=repository_path(audit, location.path),
        **region,
        title=clipped(f"{rule_of(audit, finding).title} ({finding.rule})", _MOST_TITLE_CHARACTERS),
    )


def _paragraphs(audit: Audit, finding: Finding, location: Location, names: dict[str, str]) -> Iterator[str]:
    yield message_at(finding, location)
    if finding.witness:
        yield f"Witness: {finding.witness.text}"
    yield f"Fix: {finding.fix}"
    yield f"Impact: {finding.impact} on {', '.join(finding.targets)} ({finding.confidence} confidence)"
    if finding.kernels:
        yield f"Kernels: {some_of([names.get(kernel, kernel) for kernel in finding.kernels], 5)}"
    others = [place for place in finding.locations if place is not location]
    for place in others[:_MOST_OTHER_PLACES]:
        yield f"See {repository_path(audit, place.path)}:{place.line}{place.label and ': '}{place.label}"
    if len(others) > _MOST_OTHER_PLACES:
        yield f"and {counted(len(others) - _MOST_OTHER_PLACES, 'more place')}"
