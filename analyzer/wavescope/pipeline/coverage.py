"""Says how much of the tree the audit understood."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from wavescope.detectors import Context
from wavescope.facts.collection import TreeFacts
from wavescope.knowledge.platform import is_builtin
from wavescope.model import Coverage, FileNote
from wavescope.program import Node, Program

_MOST_UNRESOLVED = 100


def describe_coverage(context: Context, facts: TreeFacts) -> Coverage:
    program, tree = context.program, context.tree
    read = [path for path in tree.sources if path in facts.surveys]
    functions = [node for file in program.files for node in file.functions]
    problems = [FileNote(path=file.path, reason=each) for file in program.files for each in file.facts.problems]
    parsed = {node: context.parsed[node.id] for node in functions if node.id in context.parsed}
    launches = [launch for launch in program.graph.launch_sites if not launch.site.file.external]
    return Coverage(
        files=len(read) + len(tree.ptx_files),
        skipped=_by_file([*tree.skipped, *facts.skipped]),
        partial=_by_file([*problems, *_syntax_errors(parsed), *context.partial, *context.build.unread]),
        vendored=tree.vendored,
        not_built=_by_file(FileNote(path=path, reason=why) for path, why in context.build.not_built.items()),
        lines=sum(facts.surveys[path].lines for path in read),
        host_only_files=len(read) - len(program.files),
        functions=len(functions),
        functions_parsed=len(parsed),
        functions_parsed_cleanly=sum(not line for line in parsed.values()),
        launches=len(launches),
        launches_resolved=sum(bool(launch.kernels) for launch in launches),
        unresolved_calls=_unresolved_calls(program),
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


def _unresolved_calls(program: Program) -> dict[str, int]:
    """The names that most kernel-side functions call without the tree or CUDA defining them."""
    counts: Counter[str] = Counter()
    known = program.symbols.functions.keys() | program.symbols.declarations.keys() | program.preprocessor.macros.keys()
    for node in program.nodes.values():
        if node.runs_on_device and program.graph.kernels_reaching(node):
            calls = (call for part in node.facts.references for call in part.calls)
            names = {call.name for call in calls if call.style == "free" and not call.qualifier} - known
            counts.update(name for name in names if not is_builtin(name) and not node.declares(name))
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:_MOST_UNRESOLVED])
