"""One finding, laid out as a compiler's diagnostic."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from wavescope.model import Audit, Finding, Location
from wavescope.report.terminal import Terminal
from wavescope.report.text.excerpt import excerpt_of, indents, source_lines, unmarked
from wavescope.report.wording import counted, headline, some_of

_MOST_LOCATIONS = 5
_MOST_KERNELS = 3


class Diagnostics:
    """Lays out an audit's findings in turn. A rule's reason is given with the first of its findings only."""

    def __init__(self, audit: Audit, terminal: Terminal, show_all: bool) -> None:
        self._audit = audit
        self._terminal = terminal
        self._show_all = show_all
        self._kernel_names = {kernel.id: kernel.name for kernel in audit.kernels}
        self._explained: set[str] = set()

    def block(self, finding: Finding) -> list[str]:
        terminal = self._terminal
        shown = list(finding.locations) if self._show_all else _telling_locations(finding.locations)
        shown[1:] = (replace(location, continuation=[]) for location in shown[1:])
        gutter = " " * max(2, *(len(str(location.line + len(location.continuation))) for location in shown))
        lead = f"{finding.impact}[{finding.rule}]: "
        lines = terminal.wrap(headline(finding.message), lead, style="strong", lead_style=finding.impact, hang=4)
        for locations in _by_file(shown):
            lines += self._snippet(finding, locations, gutter)
        for name, text in self._notes(finding, shown):
            lines += terminal.wrap(text, f"{gutter} = {name}: ", lead_style="frame")
        return lines

    def _snippet(self, finding: Finding, locations: list[Location], gutter: str) -> Iterator[str]:
        """The locations in one file: the first one names the place, and all are quoted in line order."""
        if not any(location.excerpt for location in locations):
            yield from (self._place(location, gutter, _label(finding, location)) for location in locations)
            return
        paint = self._terminal.paint
        bar = paint(f"{gutter} |", "frame")
        yield self._place(locations[0], gutter)
        yield bar
        marked = defaultdict(list)
        for location in sorted(locations, key=lambda location: location.column):
            marked[location.line].append(location)
        lines = source_lines(locations)
        for position, (number, indent) in enumerate(indents(lines).items()):
            if position and number - 1 not in lines:
                yield paint("...", "frame")
            margin = f"{paint(f'{number:>{len(gutter)}} |', 'frame')} {' ' * indent}"
            room = self._terminal.width - len(gutter) - 3 - indent
            if not marked[number]:
                yield (margin + paint(unmarked(lines[number], room))).rstrip()
            quoted = None
            for location in marked[number]:
                code, offset, carets = excerpt_of(location, room)
                if code != quoted:
                    yield (margin + paint(code)).rstrip()
                quoted = code
                mark, style = ("^", finding.impact) if location.role == "edit" else ("-", "frame")
                marks = self._marks(indent + offset, mark * carets, _label(finding, location), style)
                yield from (f"{bar} {line}" for line in marks)
        yield bar

    def _marks(self, offset: int, carets: str, label: str, style: str) -> Iterator[str]:
        """The carets and their label, which goes below them if it does not fit beside them."""
        paint, room = self._terminal.paint, self._terminal.width - 8
        if offset + len(carets) + len(label) < room and (carets or label):
            yield " " * offset + paint(f"{carets} {label}".strip(), style)
            return
        if carets:
            yield " " * offset + paint(carets, style)
        if label:
            yield " " * max(0, min(offset, room - len(label))) + paint(label, style)

    def _place(self, location: Location, gutter: str, label: str = "") -> str:
        place = f"{location.path}:{location.line}:{location.column}" + (f": {label}" if label else "")
        return f"{gutter}{self._terminal.paint('-->', 'frame')} {self._terminal.paint(place)}"

    def _notes(self, finding: Finding, shown: list[Location]) -> Iterator[tuple[str, str]]:
        if hidden := len(finding.locations) - len(shown):
            files = len({location.path for location in finding.locations} - {location.path for location in shown})
            elsewhere = f" and {counted(files, 'more file')}" if files else ""
            yield "also", f"{counted(hidden, 'more place')}{elsewhere} (see --all)"
        doubt = "" if finding.confidence == "high" else f" ({finding.confidence} confidence)"
        yield "on", ", ".join(finding.targets) + doubt
        if finding.witness:
            yield "witness", finding.witness.text
        if finding.rule not in self._explained and (rule := self._audit.rules.get(finding.rule)):
            self._explained.add(finding.rule)
            yield "why", rule.why
        yield from _fixes(finding)
        if finding.fixable:
            yield "or run", "`wavescope fix`, which mends this"
        if finding.kernels:
            names = list(dict.fromkeys(self._kernel_names.get(kernel, kernel) for kernel in finding.kernels))
            listed = some_of(names, len(names) if self._show_all else _MOST_KERNELS)
            yield "reaches", listed if len(finding.kernels) == 1 else f"{len(finding.kernels):,} kernels: {listed}"
        if len(finding.call_path) > 1:
            yield "via", " -> ".join(step.name for step in finding.call_path)


def _telling_locations(locations: list[Location]) -> list[Location]:
    """The primary location and a few others: what a comparison found new, and each role, for a mismatch's two ends."""
    news = [index for index, location in enumerate(locations) if location.new or location.changed]
    first_of_role = {location.role: index for index, location in reversed(list(enumerate(locations)))}
    labels = {location.label: index for index, location in reversed(list(enumerate(locations))) if location.label}
    telling = [0, *news[:1], *first_of_role.values(), *news, *sorted(labels.values())]
    wanted = dict.fromkeys([*telling, *range(len(locations))])
    return [locations[index] for index in sorted(list(wanted)[:_MOST_LOCATIONS])]


def _label(finding: Finding, location: Location) -> str:
    """Where only some of a finding's places are new, they say so."""
    if location.changed:
        remark = "(changed)"
    elif location.new and not all(other.new or other.role == "evidence" for other in finding.locations):
        remark = "(new)"
    else:
        remark = ""
    repeats_code = any(location.label.strip("`") in line for line in (location.excerpt, *location.continuation))
    return f"{'' if repeats_code else location.label} {remark}".strip()


def _by_file(locations: list[Location]) -> list[list[Location]]:
    files = defaultdict(list)
    for location in locations:
        files[location.path].append(location)
    return list(files.values())


def _fixes(finding: Finding) -> Iterator[tuple[str, str]]:
    targets_by_fix = defaultdict(list)
    for target in finding.targets:
        targets_by_fix[finding.target_fixes.get(target, finding.fix)].append(target)
    if len(targets_by_fix) <= 1:
        yield "fix", next(iter(targets_by_fix), finding.fix)
    else:
        yield from (("fix", f"({', '.join(targets)}) {fix}") for fix, targets in targets_by_fix.items())
