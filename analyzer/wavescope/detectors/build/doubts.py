"""Settings that may go either way, where only one way can be followed and the other concerns lanes."""

import re
from collections.abc import Iterable, Iterator

from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, Site, SourceFile, State, View
from wavescope.syntax.directives import NO_BRANCH
from wavescope.syntax.words import identifiers

_CROSS_LANE = re.compile(r"\b__(?:shfl|ballot|activemask|any|all|match_|reduce_)|\bwarpSize\b")
# A value that is just a wave's width or a full mask.
_WIDTH = re.compile(r"(?:\A|=|return|define \w+)[\s(]*(?:32|64|0[xX](?:[fF]{8}){1,2})[uUlL]*[\s)]*(?:;|\Z)")
_ADVICE = "settle it with -D or -U"


@detector()
def settings_in_doubt(context: Context) -> Iterator[Unchecked]:
    program = context.program
    for target in context.targets:
        for file in program.files:
            yield from _arms_in_functions(file, program, target)
            yield from _definitions(file, program, target)
        yield from _values_of_the_build(program, target)


def _arms_in_functions(file: SourceFile, program: Program, target: Target) -> Iterator[Unchecked]:
    branches = file.facts.branches
    for node in file.functions if branches else ():
        is_followed = node.end - node.start <= program.largest_function  # or else it is a gap already
        if is_followed and len(node.facts.references) > 1 and _uses_lanes(program.graph.callees(node), node):
            for number in program.preprocessor.arms_left_out(node, View(target, node.runs_on_device)):
                code = file.code[branches[number].body_start : branches[number].end]
                named = (each for each in program.graph.callees(node) if each.name in identifiers(code))
                if any(map(_concerns_lanes, (code, *(each.file.code[each.start : each.end] for each in named)))):
                    site = Site(file, branches[number].start, branches[number].body_start)
                    reason = f"the build may take this branch, whose values were not followed; {_ADVICE}"
                    yield Unchecked("unreached", site, reason, targets=[target])


def _definitions(file: SourceFile, program: Program, target: Target) -> Iterator[Unchecked]:
    """A macro, a helper or a constant with one definition in an unlikely branch, and another that is used."""
    states = program.preprocessor.states(View(target, True))[file]
    if State.UNLIKELY not in states[:NO_BRANCH]:
        return
    graph = program.graph_for(target)
    spans = [
        (node.name, node.facts.body_start, node.end)
        for node in (*file.macros, *file.functions)
        if node.kind != "kernel"
    ]
    spans += [(each.names[0], each.start, each.end) for each in file.facts.declarations if each.kind == "variable"]
    by_state = [(states[file.branch_at(start)], name, start, end) for name, start, end in spans]
    used = {name: file.code[start:end].split() for state, name, start, end in by_state if state > State.UNLIKELY}
    for state, name, start, end in by_state:
        code = file.code[start:end]
        is_other = state == State.UNLIKELY and used.get(name, code.split()) != code.split()
        if is_other and _concerns_lanes(code):
            kernels = _kernels_using(name, file, program, target)
            kernels = [each for each in kernels if _CROSS_LANE.search(code) or _uses_lanes(graph.reached_by(each))]
            reason = f"the build may take this definition of `{name}`, and another was followed; {_ADVICE}"
            yield Unchecked("unreached", Site(file, start, end), reason, kernels, [target])


def _values_of_the_build(program: Program, target: Target) -> Iterator[Unchecked]:
    graph = program.graph_for(target)
    for kernel in program.kernels:
        conflicting = program.preprocessor.conflicting(kernel.file, View(target, True))
        for name in sorted(conflicting) if conflicting and _uses_lanes(graph.reached_by(kernel)) else ():
            for site in [site for node in graph.reached_by(kernel) for site in node.find(name)][:1]:
                reason = f"the build does not always give `{name}` the same value; {_ADVICE}"
                yield Unchecked("undecided", site, reason, [kernel], [target])


def _kernels_using(name: str, home: SourceFile, program: Program, target: Target) -> list[Node]:
    graph = program.graph_for(target)
    files = (file for file in program.visibility.seen_from(home) if name in file.names)
    users = (node for file in files for node in file.nodes if name in node.names)
    kernels = dict.fromkeys(kernel for user in users for kernel in graph.kernels_reaching(user))
    return [kernel for kernel in kernels if home in program.visibility.seen_from(kernel.file)]


def _uses_lanes(nodes: Iterable[Node], *more: Node) -> bool:
    return any(_CROSS_LANE.search(" ".join(node.names)) for node in (*nodes, *more))


def _concerns_lanes(code: str) -> bool:
    return bool(_CROSS_LANE.search(code) or _WIDTH.search(code))
