"""Compares the audits before and after a patch: what is mended, and what the patch has brought in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavescope.fixes.fix import Fix, Request
from wavescope.model import Finding, open_findings
from wavescope.program import NVIDIA_DEVICE, NVIDIA_HOST, Node, Site, View
from wavescope.program.bodies import Bodies

Owner = tuple[str, str]  # a path, and the id of a function or else nothing: neither changes with a patch


class Harm(NamedTuple):
    text: str
    places: set[Owner]
    kernels: frozenset[str] = frozenset()


def _place(site: Site) -> Owner:
    return site.file.path, owner.id if (owner := site.owner) else ""


def places_of(fix: Fix) -> set[Owner]:
    return set(map(_place, fix.sites))


def _marks(finding: Finding) -> set[tuple[str, ...]]:
    kind = finding.rule, "" if finding.category == "warp" else finding.subject
    return {(*kind, each.path, each.function) for each in finding.locations if each.role != "evidence"}


def mended(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """The faults of which nothing is left in any of their functions."""
    left = {mark for each in open_findings(after, "low") for mark in _marks(each)}
    faults = (each for each in open_findings(before, "medium") if each.impact != "performance")
    return [each for each in faults if _marks(each).isdisjoint(left)]


def added(before: Iterable[Finding], after: Iterable[Finding]) -> list[Finding]:
    """The places that show a warp fault move as it is edited. Any other finding is new if one of its functions is."""
    known = {mark for each in open_findings(before, "low") for mark in _marks(each)}
    return [
        each
        for each in open_findings(after, "medium")
        if (_marks(each).isdisjoint(known) if each.category == "warp" else not _marks(each) <= known)
    ]


def harms(before: Request, after: Request, edited: set[Owner]) -> Iterator[Harm]:
    for finding in added(before.findings, after.findings):
        if finding.impact != "performance":  # a slower kernel is no reason to leave one that is wrong
            places = {(each.path, each.function) for each in finding.locations}
            text = f"it would add a finding of {finding.rule}: {finding.message}"
            yield Harm(text, places, frozenset(finding.kernels))
    old, new = before.program, after.program
    old_bodies, new_bodies = Bodies(old), Bodies(new)
    for path, function in sorted(edited):
        files = old.by_path.get(path), new.by_path.get(path)
        if files[0] and files[1] and len(files[1].facts.problems) > len(files[0].facts.problems):
            yield Harm(f"it would add a syntax error to {path}", {(path, function)})
        elif function in old.nodes and function in new.nodes:
            node = new.nodes[function]
            if not _parses(new_bodies, node, after) and _parses(old_bodies, old.nodes[function], before):
                yield Harm(f"it would add a syntax error to {node.name}", {(path, function)})


def _parses(bodies: Bodies, node: Node, request: Request) -> bool:
    bodies.start_reading()
    views = View(request.context.targets[0], node.runs_on_device), NVIDIA_DEVICE if node.runs_on_device else NVIDIA_HOST
    return node.kind == "macro" or not any(bodies.function(node, view)[0].errors for view in views)


def culprits(harm: Harm, fixes: list[Fix]) -> list[Fix]:
    """Those nearest to it: in the same function, the same kernel, the same file, or else all."""
    paths = {path for path, _ in harm.places}
    functions = {function for _, function in harm.places} | harm.kernels
    return (
        [fix for fix in fixes if not places_of(fix).isdisjoint(harm.places) or not fix.kernels.isdisjoint(functions)]
        or [fix for fix in fixes if any(not harm.kernels.isdisjoint(each.kernels) for each in fix.findings)]
        or [fix for fix in fixes if any(site.file.path in paths for site in fix.sites)]
        or fixes
    )
