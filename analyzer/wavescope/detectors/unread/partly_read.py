"""Functions that were too large to analyse, and files that were not understood whole."""

from collections.abc import Iterator

from wavescope import limits
from wavescope.detectors.detection import Context, Partial, Unchecked, detector
from wavescope.detectors.gaps import kernels_behind
from wavescope.program import Site


@detector()
def large_functions(context: Context) -> Iterator[Unchecked | Partial]:
    program = context.program
    size = f"over {program.largest_function >> 10} KiB"
    if program.is_huge:
        size += f" in a tree with more than {limits.MAX_TREE_BYTES >> 20} MiB of functions"
    for file in (file for file in program.by_path.values() if file.names):
        large = [node for node in file.functions if node.end - node.start > program.largest_function]
        for node in large:
            reason = f"`{node.name}` is {size}, so only rules that read tokens were applied to it"
            yield Unchecked("budget", Site(file, node.facts.name_start, node.facts.name_start + 1), reason)
        if large and not file.external:
            count = f"{len(large)} of {len(file.functions)} functions"
            yield Partial(file.path, f"{count} are {size}; only rules that read tokens were applied to them")


@detector()
def garbled_files(context: Context) -> Iterator[Unchecked]:
    """Only the first place of a problem is known, so it concerns all of the file."""
    program = context.program
    for file in program.by_path.values():
        problems = file.facts.problems
        for target in context.targets if problems else ():
            kernels = kernels_behind([*file.functions, *file.macros], program, target)
            for problem in problems:
                reason = f"this file was not understood whole: {problem.reason}"
                start = file.line_starts[problem.line - 1]
                yield Unchecked("syntax", Site(file, start, start + 1), reason, kernels, [target])
