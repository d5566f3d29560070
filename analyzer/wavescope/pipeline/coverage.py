"""Says how much of the tree the audit understood."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from wavescope.detectors import Context, Detected
from wavescope.detectors.findings import shared_locator
from wavescope.detectors.reading import shared_effects
from wavescope.detectors.unread.unknown_calls import unknown_calls
from wavescope.facts.collection import TreeFacts
from wavescope.model import Coverage, FileNote, Finding
from wavescope.program import Node
from wavescope.triage.guards import guarded_out

_MOST_UNRESOLVED = 100


def describe_coverage(context: Context, facts: TreeFacts, detected: Detected, findings: list[Finding]) -> Coverage:
    program, tree = context.program, context.tree
    read = [path for path in tree.sources if path in facts.surveys and path not in tree.embedded]
    python = program.python.facts
    concerned = {file.path for file in program.files}.intersection(read).union(
        python.files.keys() & set(tree.python_files)
    )
    functions = [node for file in (*program.files, *program.python.files.values()) for node in file.functions]
    problems = [FileNote(path=file.path, reason=each.reason) for file in program.files for each in file.facts.problems]
    parsed = {node: detected.error_lines[node.id] for node in functions if node.id in detected.error_lines}
    launches = [launch for launch in program.graph.launch_sites if not launch.site.file.external]
    failures = (each for each in detected.unchecked if each.kind == "failure")
    lost = [*detected.unread, *(FileNote(path=each.site.file.path, reason=each.reason) for each in failures)]
    unreadable = [note for note in tree.skipped if note.path in tree.unreadable]
    locator, unresolved = context.shared(shared_locator), _unresolved_calls(context)
    calls = {(call.name, call.site.owner): call.site for call in context.shared(unknown_calls)}
    return Coverage(
        files=len(read) + python.read + len(tree.ptx_files),
        skipped=_by_file([*tree.skipped, *facts.skipped, *python.skipped, *python.failed]),
        partial=_by_file(
            [*problems, *python.partial, *_syntax_errors(parsed), *detected.partial, *lost, *context.build.unread]
        ),
        failed=_by_file([*unreadable, *facts.skipped, *python.failed, *lost]),
        vendored=tree.vendored,
        not_built=_by_file(FileNote(path=path, reason=why) for path, why in context.build.not_built.items()),
        guarded_out=guarded_out(program, context.shared(shared_effects), context.targets, findings),
        lines=sum(facts.surveys[path].lines for path in read) + python.lines,
        host_only_files=len(read) + python.read - len(concerned),
        functions=len(functions),
        functions_parsed=len(parsed),
        functions_parsed_cleanly=sum(not line for line in parsed.values()),
        launches=len(launches),
        launches_resolved=sum(bool(launch.kernels) for launch in launches),
        unresolved_calls=unresolved,
        unresolved_call_sites=locator.occurrences((name, at) for (name, _), at in calls.items() if name in unresolved),
        unresolved_launches=locator.occurrences(("", launch.site) for launch in launches if not launch.kernels),
    )


def _syntax_errors(parsed: Mapping[Node, int]) -> Iterator[FileNote]:
    lines: dict[str, list[int]] = {}
    for node in filter(parsed.get, parsed):
        lines.setdefault(node.file.path, []).append(parsed[node])
    for path, found in lines.items():
        count = "1 function" if len(found) == 1 else f"{len(found)} functions"
        yield FileNote(path=path, reason=f"syntax not understood in {count}, first on line {min(found)}")


def _by_file(notes: Iterable[FileNote]) -> list[FileNote]:
    reasons: dict[str, dict[str, None]] = {}
    for note in notes:
        reasons.setdefault(note.path, {})[note.reason] = None
    return [FileNote(path=path, reason="; ".join(reasons[path])) for path in sorted(reasons)]


def _unresolved_calls(context: Context) -> dict[str, int]:
    """The names that the most functions call."""
    counts = Counter(name for name, _ in {(call.name, call.site.owner) for call in context.shared(unknown_calls)})
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:_MOST_UNRESOLVED])
