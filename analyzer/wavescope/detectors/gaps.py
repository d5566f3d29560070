"""Turns what the detectors left unchecked into the gaps of each kernel."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from wavescope.detectors.detection import Unchecked
from wavescope.knowledge.targets import Target
from wavescope.model import Gap
from wavescope.program import Node, Program


def gaps_by_kernel(places: Iterable[Unchecked], program: Program, target: Target) -> dict[str, list[Gap]]:
    """Sorted and distinct, by kernel id."""
    gaps: defaultdict[str, set[Gap]] = defaultdict(set)
    for unchecked in places:
        if unchecked.targets is None or target in unchecked.targets:
            site = unchecked.site
            gap = Gap(kind=unchecked.kind, path=site.file.path, line=site.line, reason=unchecked.reason)
            for kernel in _kernels(unchecked, program, target):
                gaps[kernel.id].add(gap)
    return {kernel: sorted(found) for kernel, found in gaps.items()}


def _kernels(unchecked: Unchecked, program: Program, target: Target) -> Iterable[Node]:
    site = unchecked.site
    if unchecked.kernels is not None:
        return unchecked.kernels
    if not program.is_live(site, target):
        return ()
    return kernels_behind([site.owner] if site.owner else [*site.file.functions, *site.file.macros], program, target)


def kernels_behind(owners: Sequence[Node], program: Program, target: Target) -> list[Node]:
    """Those of a target's build that reach one of these functions, or that one of them launches."""
    graph = program.graph_for(target)
    reaching = {kernel for owner in owners for kernel in graph.kernels_reaching(owner)}
    launched = {kernel for owner in owners if not owner.runs_on_device for kernel in graph.kernels_launched_by(owner)}
    return [kernel for kernel in reaching | launched if program.is_built(kernel, target)]
