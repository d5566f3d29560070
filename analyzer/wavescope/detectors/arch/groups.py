"""Tells the names of cooperative groups from the project's own `reduce` or `wait`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.arch.declarations import local_variable
from wavescope.detectors.arch.tokens import call_arguments, follows, is_code, qualifier, receiver
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.features import DeviceFeature
from wavescope.program import Site, SourceFile
from wavescope.syntax.conditions import parse_integer

_NAMESPACE = "cooperative_groups"
_WIDEST_TILE = 64
_ALIAS = re.compile(r"namespace\s+(\w+)\s*=\s*(?:::)?\s*\Z")
_GROUP = re.compile(
    r"\b(?:thread_block(?:_tile)?|(?:grid|thread|coalesced)_group|this_(?:thread_block|grid)"
    r"|(?:tiled|binary|labeled)_partition|coalesced_threads)\b"
)
_CLUSTER = re.compile(r"\b(?:cluster_group|this_cluster)\b")
_TILE_SIZE = re.compile(r"\s*<\s*(\w+)\s*[,>]")


class _Namespace(NamedTuple):
    spellings: frozenset[str]
    opened_in: frozenset[SourceFile]  # by a `using`


def _namespace(context: Context) -> _Namespace:
    spellings, opened_in = {_NAMESPACE}, set()
    for site in context.program.occurrences([_NAMESPACE]):
        statement = site.statement()
        if alias := _ALIAS.search(site.file.code, statement.start, site.start):
            spellings.add(alias[1])
        elif re.match(r"using\s+(?:namespace\b|[\w:]+\s*;)", statement.code):
            opened_in.add(site.file)
    return _Namespace(frozenset(spellings), frozenset(opened_in))


def group_uses(feature: DeviceFeature, context: Context) -> Iterator[Site]:
    program = context.program
    if _NAMESPACE not in program.names:
        return
    yield from (site for site in program.occurrences(feature.group_names) if _is_in_namespace(site, context))
    for site in program.occurrences(feature.group_methods):
        group = receiver(site)
        if group and call_arguments(site) is not None:
            origin = _origin(group)
            # A cluster's queries stand or fall with the cluster, which is reported where it is made.
            if (_CLUSTER if feature.rule == "arch/cluster" else _GROUP).search(origin):
                yield site


def _origin(name: Site) -> str:
    """A name with the type and the initializer of the variable that it means."""
    found = local_variable(name.code, name)
    is_parameter = found and name.owner and found.site.start < name.owner.facts.body_start
    return f"{name.code} {found.type} {'' if is_parameter else found.initializer}" if found else name.code


def _is_in_namespace(site: Site, context: Context) -> bool:
    namespace = context.shared(_namespace)
    if follows(site, ".", "->") or not is_code(site):
        return False
    if scope := qualifier(site):
        outer = qualifier(scope) if scope.code == "experimental" else None
        return (outer or scope).code in namespace.spellings
    if context.program.defines(site.code, site.file, None):
        return False
    arguments = call_arguments(site)
    if arguments:  # found by its argument's namespace, with or without a `using`
        first = re.match(r"[\w:]*", arguments[0].code)[0]  # type: ignore[index]
        return bool(_GROUP.search(_origin(arguments[0].spanning(arguments[0].start, arguments[0].start + len(first)))))
    is_distinct = "_" in site.code and not (site.owner and site.owner.declares(site.code) and arguments is None)
    return is_distinct and not namespace.opened_in.isdisjoint(context.program.visibility.seen_from(site.file))


@detector("arch/cooperative-groups")
def wide_tiles(context: Context) -> Iterator[Detection]:
    for site in context.program.occurrences(["tiled_partition"]):
        written = _TILE_SIZE.match(site.file.code, site.end)
        size = parse_integer(written[1]) if written else None
        if size and size > _WIDEST_TILE:
            yield Detection(
                rule="arch/cooperative-groups",
                message=f"a tile of {size} threads spans several waves, which HIP's tiles cannot",
                sites=[site],
                fix="Use tiles of at most 32 threads, and combine them through shared memory.",
                subject="tiles of several warps",
            )
