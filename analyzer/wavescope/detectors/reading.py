"""The IR as the build for some targets sees it, for the rules that read it without running it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from msgspec import Struct, structs

from wavescope.detectors.arch.tokens import squeezed
from wavescope.detectors.build_texts import build_texts
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.typed import shared_typing
from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, Site, View, passes
from wavescope.program.bounds import Bounds
from wavescope.program.effects import Effects
from wavescope.program.flow import Expression, Flow, name_of
from wavescope.program.scopes import Scope
from wavescope.syntax import ir


def shared_flow(context: Context) -> Flow:
    return Flow(context.shared(shared_typing))


def shared_effects(context: Context) -> Effects:
    return Effects(context.shared(shared_flow))


class Build(Struct):
    """Targets whose compiler passes take the same `#if` branches."""

    targets: list[Target]
    program: Program
    flow: Flow
    bounds: Bounds
    effects: Effects
    build_texts: list[str]
    is_nvidias: bool = False  # then it shows what `#if`s hide from the targets

    def view(self, node: Node | None) -> View:
        return passes(node, None if self.is_nvidias else self.targets[0])[0]

    def function(self, node: Node) -> Scope | None:
        view = self.view(node)
        return self.flow.scopes.function(node, view) if self.flow.is_seen(node, view) else None

    def functions(self, names: Iterable[str]) -> Iterator[Scope]:
        """Those that hold one of the names."""
        return filter(None, map(self.function, self.users(names)))

    def users(self, names: Iterable[str]) -> list[Node]:
        """In NVIDIA's build, only those that an `#if` can make differ."""
        nodes = self.flow.users(self.program.names.intersection(names))
        return [each for each in nodes if not self.is_nvidias or self._may_differ(each)]

    def _may_differ(self, node: Node) -> bool:
        macros = (each for each in self.program.graph.callees(node) if each.kind == "macro")
        parts = ((each, part.branch) for each in (node, *macros) for part in each.facts.references)
        state, view = self.program.preprocessor.branch_state, passes(node, self.targets[0])[0]
        return not all(state(each.file, branch, view) for each, branch in parts)

    def calls(self, names: Iterable[str]) -> Iterator[tuple[ir.Call, Expression]]:
        """Of functions that the tree does not define itself."""
        wanted = frozenset(names)
        for scope in self.functions(wanted):
            for call in scope.all(ir.Call):
                if name_of(call) in wanted and self.flow.library_name(place := Expression(call, scope)):
                    yield call, place

    def launches(self, kernel: Node) -> list[tuple[ir.Launch, Expression]]:
        """Those that are written with chevrons."""
        places = self.flow.calls_of(kernel, View(self.view(kernel).target, False))
        return [(each.syntax, each) for each in places if type(each.syntax) is ir.Launch]

    def is_called(self, function: Node) -> bool:
        """False if all its callers are in code that this build leaves out."""
        if function.kind == "kernel" or self.flow.calls_of(function, view := self.view(function)):
            return True
        return not self.flow.calls_of(function, View(None, view.device))

    def names_behind(self, call: Expression) -> set[str]:
        """Its callee's name, and every name in the functions and macros that it may lead to."""
        import networkx

        callees = self.flow.callee_nodes(call)
        layers = networkx.bfs_layers(self.program.graph.digraph, list(callees))
        return {name_of(call.syntax)}.union(*(node.names for layer in layers for node in layer))

    def quote(self, place: Expression) -> str:
        """The code as its author wrote it, in backticks."""
        written = next((site.file.text(site.start, site.end) for site in self.sites(place)), place.syntax.text)
        return f"`{squeezed(written)}`"

    def sites(self, place: Expression, label: str = "") -> list[Site]:
        return self.flow.sites(place.syntax, label)

    def evidence(self, place: Expression | None, label: str) -> list[Site]:
        return [site.as_role("evidence", label) for site in (self.sites(place) if place else ())][:1]


def builds(context: Context) -> list[Build]:
    program, flow = context.program, context.shared(shared_flow)
    alike: dict[tuple[int, ...], list[Target]] = {}
    for target in context.targets:
        key = tuple(id(program.preprocessor.states(view)) for view in passes(None, target))
        alike.setdefault(key, []).append(target)
    effects = context.shared(shared_effects)
    return [Build(each, program, flow, Bounds(flow), effects, context.shared(build_texts)) for each in alike.values()]


Check = Callable[[Build], Iterable[Detection]]


def for_each_build(rule: str, *, with_guarded: bool = False) -> Callable[[Check], Check]:
    """Registers a check. Detections that start at the same place with the same message become one.

    `with_guarded` also runs it on NVIDIA's build, for what no target sees.
    """

    def register(check: Check) -> Check:
        def detect(context: Context) -> Iterator[Detection]:
            yield from merged(check, context)
            if with_guarded:
                yield from _guarded(check, context)

        detect.__name__, detect.__module__ = check.__name__, check.__module__
        detector(rule)(detect)
        return check

    return register


def nvidias_build(context: Context) -> Build:
    return structs.replace(context.shared(builds)[0], targets=list(context.targets), is_nvidias=True)


def _guarded(check: Check, context: Context) -> Iterator[Detection]:
    for each in check(context.shared(nvidias_build)):
        if each.sites and not any(context.program.is_live(each.sites[0], target) for target in context.targets):
            each.guarded_by = context.program.guard(each.sites[0], context.targets[0])
            yield each


def merged(check: Check, context: Context) -> Iterator[Detection]:
    found: dict[tuple[object, ...], Detection] = {}
    for build in context.shared(builds):
        for each in (each for each in check(build) if each.sites):
            each.targets = build.targets if each.targets is None else each.targets
            first = found.setdefault((each.sites[0], each.message, each.confidence), each)
            first.sites = list(dict.fromkeys([*first.sites, *each.sites]))
            first.targets = [t for t in context.targets if t in each.targets or t in (first.targets or ())]
    return iter(found.values())


class Places:
    """Finds the node of the IR for a name that the tokens have shown."""

    def __init__(self, context: Context) -> None:
        self._program, self._target = context.program, context.targets[0]
        self._flow, self._effects = context.shared(shared_flow), context.shared(shared_effects)
        self._names = cache(_names_in)

    def view(self, site: Site) -> View:
        """A pass that sees the place: one of AMD's if there is one."""
        views = (*passes(site.owner, self._target), *passes(site.owner, None))
        return next(
            (each for each in views if self._program.preprocessor.state_at(site.file, site.start, each)), views[0]
        )

    def scopes(self, site: Site) -> Iterator[Scope]:
        """The function or macro around a place; then its `#if` arm alone, which the function may leave out."""
        owner, view, number = site.owner, self.view(site), site.file.branch_at(site.start)
        if owner:
            yield self._effects.body(owner, view)
            if number >= 0 and (arm := site.file.facts.branches[number]).start > owner.start:
                yield self._effects.code(Site(site.file, arm.body_start, arm.end), view)

    def at(self, site: Site) -> Expression | None:
        """The name or member access that ends there. None outside functions, and in code that does not parse."""
        is_macro = site.code in self._program.preprocessor.macro_names
        for scope in self.scopes(site):
            names = self._names(scope)
            for each in names.get(site.code) or ((e for es in names.values() for e in es) if is_macro else ()):
                if any(_ends_at(each, written, site) for written in self._flow.scopes.sites(each)):
                    return Expression(each, scope)
        return None

    def call_at(self, site: Site) -> tuple[ir.Call, Expression] | None:
        """The call of the name at a place."""
        place = self.at(site)
        if place and type(call := place.parent) is ir.Call and call.callee is place.syntax:
            return call, place.beside(call)
        return None


def _names_in(scope: Scope) -> dict[str, list[ir.Syntax]]:
    found: dict[str, list[ir.Syntax]] = {}
    for each in scope.parents:
        if isinstance(each, ir.Name | ir.Member):
            found.setdefault(each.name, []).append(each)
    return found


def _ends_at(name: ir.Syntax, written: Site, token: Site) -> bool:
    if written.file is not token.file or not written.start <= token.start < written.end:
        return False
    return written.end == token.end or getattr(name, "arguments", None) is not None


def shared_places(context: Context) -> Places:
    return Places(context)
