"""Finds where the entries start kernels in a way that the call graph cannot follow."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavescope.errors import WavescopeError
from wavescope.pipeline.entry.lookup import missing_ops
from wavescope.pipeline.entry.reach import Reach
from wavescope.program import Node, Program, Site

_BY_HANDLE = re.compile(r"(?:cu|hipModule)Launch(?:Cooperative)?Kernel(?:Ex)?|(?:cu|cuda|hip)GraphLaunch")
_SPEAKS_OF_LAUNCHING = re.compile(r"(?:\w*_)?(?:launch|Launch)(?:_?[kK]ernel\w*)?")
_NAMED_AS_CODE = re.compile(r'^"(\w+)"$|&\s*(?:\w+::)*(\w+)|(\w+)\s*<')
_MOST_NAMED = 3


class _Untied(NamedTuple):
    site: Site
    what: str


def check_entries(entries: Sequence[str], reach: Reach, program: Program) -> list[str]:
    """Warnings. Raises if no kernel was reached though one is launched, since that would read as a clean result."""
    hosts = sorted((node for node in reach.nodes if not node.runs_on_device), key=lambda node: node.id)
    missed = {kernel.name for kernel in program.kernels if kernel.id not in reach.kernels}
    holders = {node.file.path.partition("#")[0] for node in reach.nodes if "#" in node.file.path}
    untied = [
        *(each for node in hosts for each in _in_strings(node, missed, node.file.path in holders)),
        *_unresolved(hosts, reach, program),
    ]
    if not reach.kernels:
        untied += (each for node in hosts for each in _out_of_sight(node, program))
    names = ", ".join(map(repr, entries))
    ops = missing_ops(entries, program)
    absent = [f"{names} calls ops that are not in this tree, whose kernels are missing: {', '.join(ops)}"] * bool(ops)
    if not untied:
        return (
            absent if reach.kernels or ops else [f"no kernel is launched from {names}, so only host code was audited"]
        )
    places = list(dict.fromkeys(f"{site.file.path}:{site.line} {what}" for site, what in untied))
    more = f"; and {len(places) - _MOST_NAMED:,} more" if places[_MOST_NAMED:] else ""
    cause = f"cannot be tied to kernels ({'; '.join(places[:_MOST_NAMED])}{more})"
    remedy = "name the kernels with --entry too, or audit the whole tree"
    if not reach.kernels:
        raise WavescopeError(f"the launches behind {names} {cause}; {remedy}")
    return [f"some launches behind {names} {cause}, so kernels may be missing; {remedy}", *absent]


def _in_strings(node: Node, missed: set[str], is_read: bool) -> Iterator[_Untied]:
    for start, literal in node.file.facts.literals.within(node.start, node.end):
        site = Site(node.file, start, start + 1)
        for name in sorted(missed.intersection(map("".join, _NAMED_AS_CODE.findall(literal)))):
            yield _Untied(site, f"names the kernel `{name}` in a string")
        if "__global__" in literal and not is_read:
            yield _Untied(site, "holds a kernel in a string")


def _unresolved(hosts: list[Node], reach: Reach, program: Program) -> Iterator[_Untied]:
    for launch in program.graph.launch_sites:
        if not launch.kernels and launch.launcher in reach.nodes:
            yield _Untied(launch.site, "launches a kernel that was not found")
    for node in hosts:
        for name in sorted(filter(_BY_HANDLE.fullmatch, node.names)):
            yield from (_Untied(site, f"calls `{name}`") for site in node.find(name)[:1])


def _out_of_sight(node: Node, program: Program) -> Iterator[_Untied]:
    """Calls of what the tree only declares, or of a launcher from elsewhere."""
    symbols = program.symbols
    for name in sorted({call.name for part in node.facts.references for call in part.calls} - symbols.functions.keys()):
        is_declared = any(each.facts.kind == "prototype" for each in symbols.declared(name, node.file))
        if is_declared or _SPEAKS_OF_LAUNCHING.fullmatch(name):
            yield from (_Untied(site, f"calls `{name}`, which is not in this tree") for site in node.find(name)[:1])
