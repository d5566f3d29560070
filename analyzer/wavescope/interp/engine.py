"""Puts the interpreter's parts together."""

from collections.abc import Callable
from typing import Any

from wavescope.interp.branches import Branches
from wavescope.interp.calls import Calls
from wavescope.interp.classes import Classes
from wavescope.interp.code import Code
from wavescope.interp.domain import Domain
from wavescope.interp.expressions import Expressions
from wavescope.interp.invocations import Invocations
from wavescope.interp.library import Library
from wavescope.interp.memory import Memory
from wavescope.interp.names import Lookup
from wavescope.interp.outlines import Outlines
from wavescope.interp.overloads import Overloads
from wavescope.interp.scopes import Scope
from wavescope.interp.state import OutOfSteps, State
from wavescope.interp.statements import Statements
from wavescope.interp.templates import Templates
from wavescope.interp.values import GUESS, NONE, OPAQUE, Operand, opaque
from wavescope.syntax import ir


class Interpreter:
    """It keeps the constants and classes that it has worked out from one run to the next."""

    def __init__(self, code: Code, domain: Domain) -> None:
        self.code = code
        self.state = state = State()
        self.memory = memory = Memory(state, domain)
        templates = Templates(self, memory)
        self.classes = classes = Classes(self, memory, templates, code)
        self.lookup = Lookup(self, memory, classes, code, domain)
        self.overloads = Overloads(templates, code, domain)
        self.calls = calls = Calls(self, state, memory, classes, self.overloads, domain)
        self.library = library = Library(state, memory, domain)
        branches = Branches(self, state, memory, domain)
        expressions = Expressions(self, memory, classes, calls, branches, library, code, domain)
        self.invocations = Invocations(
            self, state, memory, classes, self.lookup, calls, expressions, library, code, domain
        )
        self._in_full: dict[type, Callable[[Any, Scope], Any]] = {
            ir.Name: self.lookup.name,
            ir.Group: self._group,
            ir.Unparsed: self._unparsed,
            ir.Case: lambda node, scope: NONE,
            **expressions.handlers,
            **self.invocations.handlers,
            **Statements(self, state, memory, classes, calls, branches, domain).handlers,
        }
        self._in_outline = self._in_full | Outlines(self, branches, domain, self._in_full).handlers
        self._handlers = self._in_full

    def start(self, threads: int, steps: int, in_outline: bool = False) -> None:
        """In outline, only the declarations that matter to the domain are run, and all of them."""
        self.state.start(threads, steps)
        self.state.open("stop")
        self._handlers = self._in_outline if in_outline else self._in_full

    def evaluate(self, node: ir.Syntax, scope: Scope) -> Operand:
        self.state.steps += 1
        return self._handlers[type(node)](node, scope) or NONE

    def execute(self, node: ir.Syntax, scope: Scope) -> None:
        state = self.state
        state.steps += 1
        if state.steps > state.most_steps:
            raise OutOfSteps
        self._handlers[type(node)](node, scope)

    def _group(self, node: ir.Group, scope: Scope) -> Operand:
        result: Operand = NONE
        for part in node.parts:
            if self.state.count:
                result = self.evaluate(part, scope)
        return result

    def _unparsed(self, node: ir.Unparsed, scope: Scope) -> Operand:
        self._group(node, scope)
        return opaque("unparsed", node.start, tags=GUESS | OPAQUE)
