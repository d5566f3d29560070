"""CUDA in strings is audited as sources of its own. At the end, every place in them moves to where it was written."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct, structs

from wavescope.decoding import decode
from wavescope.detectors import Context, Detected, Unchecked
from wavescope.discover import BuildKnowledge, Tree
from wavescope.errors import WavescopeError
from wavescope.facts.nvrtc import embedded_in_cpp, may_embed
from wavescope.model import Audit, Finding, severity_order
from wavescope.program import Site
from wavescope.python.schema import PythonFacts
from wavescope.triage.hosts import HostLines

T = TypeVar("T")

_THIRTY_TWO = re.compile(r"\b32\b")
_LONGEST_EXCERPT, _MOST_LINES = 300, 4


def add_embedded(tree: Tree, build: BuildKnowledge, python: PythonFacts) -> None:
    sources = list(python.embedded)
    for path in tree.sources:
        try:
            sources += embedded_in_cpp(path, decode(data)) if may_embed(data := tree.read(path)) else ()
        except WavescopeError:
            continue  # it is read again, and then named
    tree.embedded = {source.path: source for source in sources}
    tree.sources = sorted([*tree.sources, *tree.embedded])
    build.not_built |= {source.path: source.guard for source in sources if source.guard}


def doubt_unread_readers(detected: Detected, context: Context) -> None:
    """A result that follows the wave size is wrong only if its reader counts with 32, and Python's is not followed."""
    program = context.program
    for finding in (each for each in detected.findings if each.rule == "warp/width-in-result"):
        place = finding.locations[0]
        source, file = context.tree.embedded.get(place.path), program.by_path.get(place.path)
        if source and file and source.is_launched_by_host and not _THIRTY_TWO.search(program.by_path[source.host].code):
            finding.confidence, start = "low", file.line_starts[place.line - 1] + place.column - 1
            targets = [each for each in context.targets if each.id in finding.targets]
            reason = "this result depends on the wave size, and the Python that reads it is not followed"
            detected.unchecked.append(Unchecked("undecided", Site(file, start, start + 1), reason, None, targets))


def without_repeats(findings: list[Finding], context: Context) -> list[Finding]:
    """A string that is part of several sources has its fault once."""
    hosts, distinct = HostLines(context.tree), dict[object, Finding]()
    for finding in findings:
        first = finding.locations[0]
        key: object = id(finding)
        if hosts.holds(first.path):
            key = finding.rule, finding.status, *finding.targets, hosts.position(first.path, first.line, first.column)
        kept = distinct.setdefault(key, finding)
        kept.kernels = sorted({*kept.kernels, *finding.kernels})
    return list(distinct.values())


def on_real_lines(audit: Audit, tree: Tree) -> Audit:
    if not tree.embedded:
        return audit
    coverage = audit.coverage
    coverage.not_built = [note for note in coverage.not_built if note.path not in tree.embedded]
    moved = _Mover(tree, [each.id for each in audit.functions]).move(audit)
    moved.findings.sort(key=severity_order)
    return moved


class _Mover:
    """Every part of an audit calls a place `path` and `line`, and a function by its id, so one walk serves all."""

    def __init__(self, tree: Tree, ids: Sequence[str]) -> None:
        self._embedded, self._hosts = tree.embedded, HostLines(tree)
        self._names: dict[str, str] = {path: source.host for path, source in tree.embedded.items()}
        seen = Counter(each.partition("#")[0] for each in ids if each.partition("::")[0] not in self._embedded)
        for old in ids:
            path, _, name = old.partition("::")
            if path in self._embedded:
                new = f"{self._embedded[path].host}::{name.partition('#')[0]}"
                seen[new] += 1
                self._names[old] = new + (f"#{seen[new]}" if seen[new] > 1 else "")

    def move(self, value: T) -> T:
        moved: Any = value
        if isinstance(value, str):
            moved = self._renamed(value) if ".cu" in value and "#" in value else value
        elif isinstance(value, list):
            moved = [self.move(each) for each in value]
        elif isinstance(value, dict):
            moved = {self.move(key): self.move(each) for key, each in value.items()}
        elif isinstance(value, Struct):
            fields = structs.asdict(value)
            place = self._place(fields) if fields.get("path") in self._embedded and fields.get("line") else {}
            moved = structs.replace(value, **({name: self.move(each) for name, each in fields.items()} | place))
        return moved  # type: ignore[no-any-return]

    def _renamed(self, text: str) -> str:
        if text in self._names:
            return self._names[text]
        for path, source in self._embedded.items():
            text = text.replace(path, source.host)
        return text

    def _column_of_name(self, old: dict[str, Any]) -> int | None:
        """Pieces from far apart may share a line."""
        name, line = old.get("name", "").rpartition("::")[2], self._hosts.lines(old["path"])[old["line"] - 1]
        return line.index(name) + 1 if name and name in line else None

    def _place(self, old: dict[str, Any]) -> dict[str, Any]:
        hosts, virtual = self._hosts, old["path"]
        path, line, column = hosts.position(virtual, old["line"], old.get("column") or self._column_of_name(old))
        end = hosts.position(virtual, old.get("end_line") or old["line"], max(old.get("end_column", 0) - 1, 0) or -1)
        lines = hosts.lines(path)
        if end[0] != path or end[1:] < (line, column):
            end = path, line, len(lines[line - 1])
        new = {
            "path": path,
            "line": line,
            "column": column,
            "end_line": end[1],
            "end_column": end[2] + 1,
            "statement_line": min(hosts.position(virtual, old.get("statement_line") or old["line"])[1], line),
            "excerpt": lines[line - 1][:_LONGEST_EXCERPT].rstrip(),
            "continuation": [
                each[:_LONGEST_EXCERPT].rstrip() for each in lines[line : min(end[1], line + _MOST_LINES)]
            ],
        }
        return {name: value for name, value in new.items() if name in old}
