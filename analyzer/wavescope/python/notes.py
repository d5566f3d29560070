"""Collects what the observers find, as facts."""

import ast
from collections.abc import Iterable

from wavescope.model import GapKind, Role
from wavescope.python.kernels import Kernels
from wavescope.python.modules import Cursor, Scope
from wavescope.python.schema import Doubt, Use, UseKind
from wavescope.python.usage import Evaluator, Presence
from wavescope.python.values import Origin
from wavescope.syntax.text import Span


def place_of(at: Cursor | Origin, role: Role = "edit", label: str = "") -> Span:
    module = at.scope.module if isinstance(at, Cursor) else at.module
    return Span(module.path, *module.span(at.node), role, label)


def key_of(scope: Scope) -> Span:
    return Span(scope.module.path, scope.name_start, scope.name_start + len(scope.name))


def keyword_or_call(call: Cursor, name: str) -> Cursor:
    assert isinstance(call.node, ast.Call)
    return next((call.down(each) for each in call.node.keywords if each.arg == name), call)


class Notes:
    def __init__(self, evaluator: Evaluator, kernels: Kernels) -> None:
        self.evaluator, self.kernels, self.platforms = evaluator, kernels, evaluator.platforms
        self.uses: list[Use] = []
        self.doubts: list[Doubt] = []

    def targets(self, on: int) -> list[str]:
        return [target.id for target, bits in self.platforms.targets.items() if bits & on]

    def add(
        self, kind: UseKind, name: str, places: Iterable[Span], presence: Presence, kernels: dict[Scope, int]
    ) -> Use:
        sure = self.targets(presence.on & ~self.platforms.maybe)
        use = Use(
            kind=kind,
            name=name,
            places=list(dict.fromkeys(places)),
            sure=sure,
            doubtful=[each for each in self.targets(presence.on) if each not in sure],
            guard=presence.guard,
            kernels=[(key_of(kernel), self.targets(on)) for kernel, on in kernels.items()],
        )
        self.uses.append(use)
        return use

    def add_in_device_code(self, kind: UseKind, name: str, site: Cursor, on: int, *more: Span) -> Use:
        """`on` is where the value at fault occurs there."""
        evaluator = self.evaluator
        local = evaluator.home(site.scope.module).within(evaluator.only_on(on, "AMD GPUs get another value here"))
        local = local.within(evaluator.condition(site)) if local.on & self.platforms.amd else local
        presence = local.within(evaluator.runs(site.scope)) if local.on & self.platforms.amd else local
        return self.add(kind, name, [place_of(site), *more], presence, self.kernels_behind(site.scope, local.on))

    def kernels_behind(self, start: Scope, on: int) -> dict[Scope, int]:
        """The kernels that come to a function, each with where it does."""
        functions = self.kernels.functions
        start = next((each for each in start.enclosing() if each in functions), start)
        seen, pending = {start: on}, [start]
        for scope in pending:
            for user, way in (
                self.evaluator.users(scope) if scope in functions and not functions[scope].is_kernel else ()
            ):
                handed = self.kernels.launched_by(user)
                for caller in [user] if user in functions else [k for k in handed if scope in functions[k].handed]:
                    if caller and (caller not in seen or seen[scope] & way.on & ~seen[caller]):
                        seen[caller] = seen.get(caller, 0) | seen[scope] & way.on
                        pending.append(caller)
        kernels = (scope for scope in seen if scope in functions and functions[scope].is_kernel)
        return {each: seen[each] & self.platforms.amd and seen[each] & self.evaluator.runs(each).on for each in kernels}

    def doubt(self, kind: GapKind, site: Cursor, reason: str) -> None:
        if self.evaluator.presence(site).on & self.platforms.amd:
            self.doubts.append(Doubt(kind, place_of(site), reason))
