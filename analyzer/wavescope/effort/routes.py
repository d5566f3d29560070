"""Judges the routes other than a HIP port. They take the sources as NVIDIA's compiler sees them."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from wavescope.detectors import Context
from wavescope.detectors.library.uses import uses_in_scope
from wavescope.detectors.ptx.analysis import statements_in_scope
from wavescope.effort.waiting import shared_waiting
from wavescope.knowledge.libraries import CORE_LIBRARIES, Library
from wavescope.knowledge.routes import UNDOCUMENTED, Claim, RouteFacts, claim_about, name_pattern, route_table
from wavescope.knowledge.targets import Target
from wavescope.model import LANGUAGE_NAMES, Finding, Kernel, Route, RouteBlocker
from wavescope.program import Node, Site, SourceFile
from wavescope.program.edges import LaunchSite

_PARTLY = Claim("", "unknown", "Only a part of the library is supported, so check each call.")
_UNREAD = Claim("", "unknown", "The audit could not read some of the code that these kernels need.")
_OTHER_LANGUAGE = Claim("", "unknown", "The route is judged for CUDA C++ only.")
_UNREAD_KINDS = ("unknown-call", "missing-header", "syntax")


class _Demands(Struct):
    """What the tree asks of a route, each with the kernels that ask it."""

    instructions: dict[tuple[str, str], set[str]] = {}  # by family title and name
    calls: dict[tuple[Library, str], set[str]] = {}
    features: dict[tuple[str, str], set[str]] = {}  # by title and id
    unread: set[str] = set()
    languages: dict[str, set[str]] = {}  # other than CUDA C++


def judge_routes(findings: Sequence[Finding], kernels: Sequence[Kernel], context: Context) -> list[Route]:
    """The kernels come with their effort, which holds their gaps."""
    program = context.program
    built = [kernel.id for kernel in kernels if program.is_built(program.nodes[kernel.id], None)]
    demands = _Collector(context, frozenset(built)).collect(findings, kernels, context)
    return [_judge(route, demands, built, context.targets) for route in route_table().route]


class _Collector:
    def __init__(self, context: Context, kernels: frozenset[str]) -> None:
        self._program = context.program
        self._kernels = kernels
        self._waiting = context.shared(shared_waiting)(context.program.graph)
        self._is_live: dict[tuple[SourceFile, int, Node | None], bool] = {}
        self._launched_at = cache(self._kernels_launched_at)
        self._launches: dict[Node | None, list[LaunchSite]] = {}
        for launch in context.program.graph.launch_sites:
            self._launches.setdefault(launch.launcher, []).append(launch)

    def collect(self, findings: Sequence[Finding], described: Sequence[Kernel], context: Context) -> _Demands:
        demands = _Demands()
        for statement in statements_in_scope(context):
            if (kernels := self._kernels_at(statement.asm.place)) is not None:
                for name, family in statement.instructions:
                    if not name.startswith("."):  # a declaration
                        demands.instructions.setdefault((family.title, name), set()).update(kernels)
        for use in uses_in_scope(context):
            if (kernels := self._kernels_at(use.site)) is not None:
                launched = self._launched_at(use.site.owner) if use.fact.library.id in CORE_LIBRARIES else ()
                demands.calls.setdefault((use.fact.library, use.fact.name), set()).update(kernels, launched)
        any_feature = name_pattern("|".join(each.names for each in route_table().feature if each.names))
        names = list(filter(any_feature.fullmatch, self._program.names))
        for feature in route_table().feature:
            found = {kernel for each in findings if each.rule == feature.rule for kernel in each.kernels}
            for site in self._program.occurrences(filter(name_pattern(feature.names).fullmatch, names)):
                found.update(self._kernels_at(site) or ())
            if found & self._kernels:
                demands.features[feature.title, feature.id] = found & self._kernels
        for kernel in described:
            gaps = (gap for effort in kernel.targets.values() for gap in effort.gaps)
            if kernel.id in self._kernels and any(gap.kind in _UNREAD_KINDS for gap in gaps):
                demands.unread.add(kernel.id)
            if kernel.id in self._kernels and kernel.language != "cuda":
                demands.languages.setdefault(kernel.language, set()).add(kernel.id)
        return demands

    def _kernels_launched_at(self, owner: Node | None) -> frozenset[str]:
        """A launcher that a route cannot build or run starts none of its kernels, nor those that it is handed."""
        if not owner or owner.runs_on_device:
            return frozenset()
        graph, launches = self._program.graph, self._launches.get(owner, [])
        kernels = [*graph.kernels_launched_by(owner), *(kernel for each in launches for kernel in each.kernels)]
        if launches and not kernels:
            kernels = [kernel for caller in graph.callers(owner) for kernel in graph.kernels_launched_by(caller)]
        return self._kernels.intersection(kernel.id for kernel in kernels)

    def _kernels_at(self, site: Site) -> frozenset[str] | None:
        """None where NVIDIA's build does not see the place."""
        key = site.file, site.file.branch_at(site.start), site.owner
        if key not in self._is_live:
            self._is_live[key] = self._program.is_live(site, None)
        return self._kernels & self._waiting.depending_on(site) if self._is_live[key] else None


def _judge(facts: RouteFacts, demands: _Demands, kernels: list[str], targets: Sequence[Target]) -> Route:
    obstacles: dict[tuple[str, Claim], set[str]] = {}
    for subject, claim, waiting in _claims(facts, demands):
        if claim.verdict != "carried":
            obstacles.setdefault((subject, claim), set()).update(waiting)
    blockers = [_blocker(subject, claim, waiting) for (subject, claim), waiting in obstacles.items()]
    blockers.sort(key=lambda blocker: (blocker.verdict, -len(blocker.kernels), blocker.subject, blocker.note))
    blocked = {kernel for blocker in blockers if blocker.verdict == "blocked" for kernel in blocker.kernels}
    unknown = {kernel for blocker in blockers for kernel in blocker.kernels} - blocked
    route = Route(
        id=facts.id,
        name=facts.name,
        summary=facts.summary,
        version=facts.version,
        source=facts.source,
        kernels_carried=sorted(set(kernels) - blocked - unknown),
        kernels_blocked=sorted(blocked),
        kernels_unknown=sorted(unknown),
        blockers=[*_unsupported_targets(facts, targets), *blockers],
    )
    for library, name in sorted(demands.calls, key=lambda call: call[0].id):
        verdict = route.libraries.setdefault(library.id, claim_about(library.id, facts.libraries).verdict)
        if verdict == "carried" and claim_about(name, facts.calls).verdict == "blocked":
            route.libraries[library.id] = "partial"
    return route


def _claims(facts: RouteFacts, demands: _Demands) -> Iterator[tuple[str, Claim, set[str]]]:
    if demands.unread:
        yield "Code that was not read", _UNREAD, demands.unread
    for language, kernels in demands.languages.items():
        yield f"Kernels in {LANGUAGE_NAMES[language]}", _OTHER_LANGUAGE, kernels
    for (title, name), kernels in demands.instructions.items():
        yield f"Inline PTX: {title}", claim_about(name, facts.instructions), kernels
    for (title, feature), kernels in demands.features.items():
        yield title, claim_about(feature, facts.features), kernels
    for (library, name), kernels in demands.calls.items():
        of_call, of_library = claim_about(name, facts.calls), claim_about(library.id, facts.libraries)
        if of_call is not UNDOCUMENTED:
            yield f"`{name}`", of_call, kernels
        elif of_library.verdict != "partial":
            yield library.name, of_library, kernels
        elif kernels and library.id not in CORE_LIBRARIES:  # whose device side the features cover
            yield library.name, _PARTLY, kernels


def _unsupported_targets(facts: RouteFacts, targets: Sequence[Target]) -> Iterator[RouteBlocker]:
    for target in targets if facts.targets else ():
        if (claim := claim_about(target.id, facts.targets)).verdict != "carried":
            yield _blocker(f"{target.product} ({target.id})", claim, set())


def _blocker(subject: str, claim: Claim, kernels: set[str]) -> RouteBlocker:
    if claim.verdict == "blocked":
        return RouteBlocker(subject=subject, verdict="blocked", note=claim.note, kernels=sorted(kernels))
    return RouteBlocker(subject=subject, verdict="unknown", note=claim.note, kernels=sorted(kernels))
