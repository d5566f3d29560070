"""Runs a function in outline: every declaration that matters, on whichever path it stands, and nothing else."""

from collections.abc import Callable, Sequence
from typing import Any

from wavescope.interp.branches import Branches
from wavescope.interp.domain import Domain, Walk
from wavescope.interp.scopes import Scope
from wavescope.interp.values import UNCERTAIN, Operand
from wavescope.syntax import ir


class _LazyNames(dict[str, Operand]):
    """Runs a declaration when its name is first looked up."""

    def __init__(self, run: Callable[[ir.Syntax], None]) -> None:
        super().__init__()
        self.pending: dict[str, ir.Syntax] = {}
        self._run = run

    def get(self, name: str, default: Any = None) -> Any:
        if declaration := self.pending.pop(name, None):
            self._run(declaration)
        return super().get(name, default)


class Outlines:
    """A function that has nothing that matters is run in full, since it is called for its value."""

    def __init__(
        self, walk: Walk, branches: Branches, domain: Domain, in_full: dict[type, Callable[[Any, Scope], Any]]
    ) -> None:
        self._walk = walk
        self._branches = branches
        self._domain = domain
        self._in_full = in_full
        self.handlers: dict[type, Callable[[Any, Scope], Any]] = {ir.Block: self._block}

    def _block(self, node: ir.Block, scope: Scope) -> None:
        if self._domain.explorer.matters(node):
            self._statements(node.body, scope)
        else:
            self._in_full[ir.Block](node, scope)

    def _statements(self, statements: Sequence[ir.Syntax], outer: Scope) -> None:
        scope = outer.inner()
        scope.names = names = _LazyNames(lambda declaration: self._walk.execute(declaration, scope))
        matters = self._domain.explorer.matters
        for written in statements:
            for node in written.parts if type(written) is ir.Group else (written,):
                if matters(node) or "__shared__" in getattr(node, "specifiers", ()):
                    self._statement(node, scope)
                elif type(node) is ir.Enum:
                    self._walk.execute(node, scope)
                elif isinstance(node, ir.Variable | ir.Alias | ir.Class):
                    names.pending[node.name] = node

    def _statement(self, node: ir.Syntax, scope: Scope) -> None:
        if type(node) is ir.If:
            holds = self._branches.truth(node.condition, scope)
            if node.is_constexpr:
                self._domain.observer.constant_needed(node.condition, holds, "`if constexpr`")
            is_known = type(holds.data) is bool and not holds.tags & UNCERTAIN
            for arm in [node.then if holds.data else node.otherwise] if is_known else (node.then, node.otherwise):
                self._statements([arm], scope)
        elif isinstance(node, ir.Loop | ir.RangeLoop):
            self._statements([node.init if type(node) is ir.Loop else ir.NOTHING, node.body], scope)
        elif type(node) is ir.Switch:
            self._statements([each for case in node.cases for each in case.body], scope)
        elif type(node) is ir.Jump:
            self._walk.evaluate(node.value or ir.NOTHING, scope)
        else:
            self._walk.execute(node, scope)
