"""Describes the program's kernels and the call graph around them for the `Audit`."""

from collections.abc import Sequence

from wavescope.detectors import Context
from wavescope.detectors.findings import shared_locator
from wavescope.model import Finding, Function, Kernel
from wavescope.pipeline.launch_excerpts import describe_launch
from wavescope.program import Node, Program


def describe_kernels(context: Context) -> list[Kernel]:
    graph, locator = context.program.graph, context.shared(shared_locator)
    return [
        Kernel(
            id=kernel.id,
            name=kernel.qualified_name,
            path=kernel.file.path,
            line=kernel.line,
            end_line=kernel.end_line,
            language=context.program.python.language(kernel),
            launches=[describe_launch(site, launcher, locator) for site, launcher, _ in graph.launches(kernel)],
        )
        for kernel in graph.kernels
    ]


def describe_functions(program: Program, kernels: Sequence[Kernel], findings: Sequence[Finding]) -> list[Function]:
    graph = program.graph
    shown: set[Node] = {
        program.nodes[place.function] for each in findings for place in each.locations if place.function
    }
    for kernel in kernels:
        shown.update(graph.reached_by(program.nodes[kernel.id]), graph.launchers(program.nodes[kernel.id]))
    functions = []
    for node in filter(shown.__contains__, program.nodes.values()):
        calls = {each.id: edge for each, edge in graph.callees(node).items() if each in shown and each.kind != "kernel"}
        functions.append(
            Function(
                id=node.id,
                name=node.qualified_name,
                kind=node.kind,
                path=node.file.path,
                line=node.line,
                end_line=node.end_line,
                calls=sorted(calls),
                guessed_calls=sorted(callee for callee, edge in calls.items() if edge.guessed),
            )
        )
    return functions
