"""Functions that were too large to analyse, and files that were not understood whole."""

from collections.abc import Iterator

from wavescope import limits
from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.detectors.gaps import kernels_behind
from wavescope.program import Site


@detector()
def large_functions(context: Context) -> Iterator[Unchecked]:
    for node in context.program.nodes.values():
        if node.kind != "macro" and node.file.names and node.end - node.start > limits.MAX_FUNCTION_BYTES:
            size = f"{limits.MAX_FUNCTION_BYTES >> 10} KiB"
            reason = f"`{node.name}` is over {size}, so only rules that read tokens were applied to it"
            yield Unchecked("budget", Site(node.file, node.facts.name_start, node.facts.name_start + 1), reason)


@detector()
def garbled_files(context: Context) -> Iterator[Unchecked]:
    """Only the first place of a problem is known, so it concerns all of the file."""
    program = context.program
    for file in program.by_path.values():
        problems = [each for each in file.facts.problems if each.kind == "syntax"]
        for target in context.targets if problems else ():
            kernels = kernels_behind([*file.functions, *file.macros], program, target)
            for problem in problems:
                reason = f"this file was not understood whole: {problem.reason}"
                start = file.line_starts[problem.line - 1]
                yield Unchecked("syntax", Site(file, start, start + 1), reason, kernels, [target])
