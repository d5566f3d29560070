"""Tells the names of cooperative groups from the project's own `reduce` or `wait`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.arch.tokens import follows, is_code, qualifier
from wavescope.detectors.detection import Context
from wavescope.detectors.reading import shared_flow, shared_places
from wavescope.knowledge.features import DeviceFeature
from wavescope.program import Site, SourceFile
from wavescope.program.flow import Expression, Flow, name_of
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

_NAMESPACE = "cooperative_groups"
_ALIAS = re.compile(r"namespace\s+(\w+)\s*=\s*(?:::)?\s*\Z")
_GROUP = re.compile(
    r"thread_block(?:_tile)?|(?:grid|thread|coalesced)_group|this_(?:thread_block|grid)"
    r"|(?:tiled|binary|labeled)_partition|coalesced_threads"
)
_CLUSTER = re.compile(r"cluster_group|this_cluster")


class _Namespace(NamedTuple):
    spellings: frozenset[str]
    opened_in: frozenset[SourceFile]  # by a `using`


def _namespace(context: Context) -> _Namespace:
    """The IR keeps no `using` and no alias of a namespace."""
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
    named = program.occurrences(feature.group_names)
    yield from (site for site in named if _is_in_namespace(site, context) and not _is_supplied(site, context))
    # A cluster's queries stand or fall with the cluster, which is reported where it is made.
    kinds = _CLUSTER if feature.rule == "arch/cluster" else _GROUP
    for site in program.occurrences(feature.group_methods):
        if (
            follows(site, ".", "->")
            and _may_hold(kinds, site)
            and (found := context.shared(shared_places).call_at(site))
        ):
            call, place = found
            method = call.callee
            if type(method) is ir.Member and _is_group(place.beside(method.object), kinds, context.shared(shared_flow)):
                yield site


def _is_supplied(site: Site, context: Context) -> bool:
    """Whether the tree itself puts the function into the namespace, for the AMD build."""
    program = context.program
    visible = program.visibility.visible(site.file, program.symbols.functions.get(site.code, {}))
    own = (node for node in visible if node.facts.scope.rpartition("::")[2] == _NAMESPACE)
    return any(all(program.is_built(node, target) for target in context.targets) for node in own)


def _may_hold(kinds: re.Pattern[str], site: Site) -> bool:
    """So that a file without any group need not be parsed."""
    return any(map(kinds.fullmatch, site.owner.names if site.owner else ()))


def _is_group(value: Expression, kinds: re.Pattern[str], flow: Flow) -> bool:
    """By the call that makes it, or by the type or the initializer of its variable."""
    variable = flow.variable(value)
    if variable is None or type(variable.syntax) is not ir.Variable:
        return bool(kinds.fullmatch(name_of(value.syntax)))
    written = variable.syntax.type, variable.syntax.value
    return any(kinds.fullmatch(name_of(each)) for each in written) or any(
        type(each) is ir.Name and kinds.fullmatch(each.name) for part in written[:1] if part for each in walk(part)
    )


def _is_in_namespace(site: Site, context: Context) -> bool:
    namespace, program = context.shared(_namespace), context.program
    if follows(site, ".", "->") or not is_code(site):
        return False
    if scope := qualifier(site):
        outer = qualifier(scope) if scope.code == "experimental" else None
        return (outer or scope).code in namespace.spellings
    is_opened = "_" in site.code and not namespace.opened_in.isdisjoint(program.visibility.seen_from(site.file))
    if not (is_opened or _may_hold(_GROUP, site)) or program.defines(site.code, site.file, None):
        return False
    place, flow = context.shared(shared_places).at(site), context.shared(shared_flow)
    if place is None:
        return is_opened and site.owner is None
    if flow.variable(place):
        return False
    if type(call := place.parent) is ir.Call and call.callee is place.syntax and call.arguments:
        return _is_group(place.beside(call.arguments[0]), _GROUP, flow)  # found by its argument's namespace
    return is_opened
