"""Branches and loops, for threads that may disagree."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray

from wavescope.interp.arithmetic import binary
from wavescope.interp.domain import Domain, Walk
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Scope
from wavescope.interp.state import Guard, State
from wavescope.interp.types import BOOL
from wavescope.interp.values import GUESS, SAMPLE, TRUE, UNCERTAIN, Value, Vector
from wavescope.knowledge.language import language
from wavescope.syntax import ir
from wavescope.syntax.ir import NOTHING, Syntax

T = TypeVar("T")


def leaves(statement: Syntax) -> bool:
    """Whether it ends in a jump, or ends the program."""
    while type(statement) is ir.Block and statement.body:
        statement = statement.body[-1]
    if type(statement) is ir.Call and type(statement.callee) is ir.Name:
        return statement.callee.name in language().stops
    return type(statement) is ir.Jump


class Branches:
    def __init__(self, walk: Walk, state: State, memory: Memory, domain: Domain) -> None:
        self._walk = walk
        self._state = state
        self._memory = memory
        self._domain = domain

    def truth(self, node: Syntax, scope: Scope) -> Value:
        value = self._memory.value(self._walk.evaluate(node, scope))
        if value.type is BOOL:
            return value
        return self._memory.convert(value if value.type.kind == "opaque" else self._memory.number(value), BOOL)

    def fork(
        self,
        node: Syntax,
        condition: Value,
        then: Syntax,
        otherwise: Syntax,
        scope: Scope,
        run: Callable[[Syntax, Scope], T],
    ) -> tuple[Vector | None, T, T | None]:
        """The threads that took `then` and what each arm gave; or, if they all agree, None and the one result."""
        state, holds, tags = self._state, condition.data, condition.tags
        explorer = self._domain.explorer
        if tags:
            explorer.decided(node, condition)
        if tags & UNCERTAIN and (forced := explorer.forced(node, condition)) is not None:
            holds = bool(forced)
        if type(holds) is ndarray:
            mask, count = state.split(holds)
            if 0 < count < state.count:
                return self._diverge(node, condition, mask, count, then, otherwise, scope, run)
            holds = count > 0
        arm, other = (then, otherwise) if holds else (otherwise, then)
        if not tags:
            return None, run(arm, scope), None
        where = None if type(condition.data) is not ndarray or tags & UNCERTAIN & ~SAMPLE else condition.data == holds
        state.guards.append(Guard(state.serial + 1, tags, node, where))
        if tags & UNCERTAIN:
            explorer.taken(node, holds)
            if explorer.missed(node, not holds, None if other is NOTHING and leaves(arm) else other, condition):
                test, assumed = node.condition if isinstance(node, ir.Conditional) else None, scope
                if type(test) is ir.Binary and test.operator == ("!=" if holds else "=="):
                    assumed = self._assuming(test.left, test.right, scope)
                with state.speculation():
                    run(other, assumed)
        result = run(arm, scope)
        state.guards.pop()
        if tags & self._domain.observer.watched_tags:
            self._domain.observer.branch(node, condition, not state.count)
        return None, result, None

    def _diverge(
        self,
        node: Syntax,
        condition: Value,
        mask: Vector,
        count: int,
        then: Syntax,
        otherwise: Syntax,
        scope: Scope,
        run: Callable[[Syntax, Scope], T],
    ) -> tuple[Vector, T, T]:
        state = self._state
        everyone, total, frontier, tags = state.mask, state.count, state.frontier, condition.tags
        if tags & UNCERTAIN:
            self._domain.explorer.taken(node, 0)
            self._domain.explorer.taken(node, 1)
        state.guards.append(guard := Guard(state.serial + 1, tags, node, condition.data))
        state.frontier = state.serial + 1
        state.run_only(mask, count)
        first = run(then, scope)
        kept, remaining = state.mask, state.count
        state.frontier = state.serial + 1
        state.run_only(everyone ^ mask, total - count)
        state.guards[-1] = guard if otherwise is NOTHING else guard._replace(holds=~condition.data)
        second = run(otherwise, scope)
        state.guards.pop()
        if remaining + state.count == total:
            state.run_only(everyone, total)
        elif remaining:
            state.run_only(kept | state.mask if state.count else kept, remaining + state.count)
        state.rejoin(frontier)
        return mask, first, second

    def _assuming(self, variable: Syntax, constant: Syntax, scope: Scope) -> Scope:
        """For an arm that is run although no stand-in equals its constant."""
        inner = scope.inner()
        if type(variable) is ir.Name and not variable.qualifier:
            value = self._memory.value(self._walk.evaluate(constant, scope))
            if value.constant is not None:
                inner.names[variable.name] = value.tagged(GUESS)
        return inner

    def loop(self, node: ir.Loop, scope: Scope) -> None:
        def conditions(inner: Scope) -> Iterator[Value]:
            self._walk.execute(node.init, inner)
            if not node.tests_first:
                yield TRUE
            while self._state.count:
                yield self.truth(node.condition, inner) if node.condition else TRUE

        inner = scope.inner()
        self.repeat(node, conditions(inner), node.body, node.step, inner)

    def repeat(self, node: Syntax, conditions: Iterator[Value], body: Syntax, step: Syntax, scope: Scope) -> None:
        state, explorer = self._state, self._domain.explorer
        done, depth, started = state.open("break"), len(state.guards), state.steps
        may_continue, tags, limit = "continue" in body.text, 0, 1
        for iteration, condition in enumerate(conditions):
            holds = condition.data
            if not iteration or condition.tags & ~tags:
                tags |= condition.tags
                state.guards[depth:] = [
                    Guard(state.guards[depth].serial if iteration else state.serial + 1, tags, node)
                ]
            if not iteration and tags & UNCERTAIN and explorer.forced(node, condition):
                holds = True
            if type(holds) is ndarray:
                mask, count = state.split(holds)
                if 0 < count < state.count:
                    state.wait(done, state.mask ^ mask, state.count - count)
                    state.run_only(mask, count)
                holds = count > 0
            if not iteration and tags & UNCERTAIN:
                explorer.taken(node, holds)
                if not holds and explorer.missed(node, 1, body, condition):
                    with state.speculation():
                        self._iterate(body, scope, True)
            if not holds:
                break
            if iteration == 1:
                limit = explorer.iterations(node, state.steps - started, tags)
            if iteration >= limit:
                explorer.cut(node, tags)
                break
            self._iterate(body, scope, may_continue)
            if not state.count:
                break
            self._walk.execute(step, scope)
        del state.guards[depth:]
        state.close(done)

    def _iterate(self, body: Syntax, scope: Scope, may_continue: bool) -> None:
        again = self._state.open("continue") if may_continue else None
        self._walk.execute(body, scope)
        if again:
            self._state.close(again)

    def switch(self, node: ir.Switch, scope: Scope) -> None:
        state, explorer, memory = self._state, self._domain.explorer, self._memory
        scope = scope.inner()
        subject = memory.number(memory.value(self._walk.evaluate(node.subject, scope)))
        entries, tags = self._entries(node, subject, scope)
        subject = subject.tagged(tags)
        explorer.decided(node, subject)
        state.guards.append(Guard(state.serial + 1, subject.tags, node))
        if subject.tags & UNCERTAIN:
            if (forced := explorer.forced(node, subject)) is not None:
                entries = [state.mask & (number == forced) for number in range(len(entries))]
            for number, (case, entry) in enumerate(zip(node.cases, entries, strict=False)):
                code = next((each for each in node.cases[number:] if each.body), case)
                if entry.any():
                    explorer.taken(node, number)
                elif explorer.missed(node, number, code, subject):
                    with state.speculation():
                        assumed = self._assuming(node.subject, case.label or NOTHING, scope)
                        self._cases(
                            node.cases, [state.mask & (each == number) for each in range(len(entries))], assumed
                        )
        self._cases(node.cases, entries, scope)
        state.guards.pop()
        if subject.tags & self._domain.observer.watched_tags:
            self._domain.observer.branch(node, subject, not state.count)

    def _entries(self, node: ir.Switch, subject: Value, scope: Scope) -> tuple[list[Vector], int]:
        """The threads that enter at each case, and last those that enter at none."""
        rest, tags = self._state.mask, 0
        entries: list[Any] = []
        for case in node.cases:
            if case.label is None:
                entries.append(None)
                continue
            label = self._memory.number(self._memory.value(self._walk.evaluate(case.label, scope)))
            self._domain.observer.constant_needed(case.label, label, "a `case` label")
            entries.append(rest & binary("==", subject, label).data)
            rest, tags = rest ^ entries[-1], tags | label.tags
        has_default = any(each is None for each in entries)
        return [*(rest if each is None else each for each in entries), rest & (not has_default)], tags

    def _cases(self, cases: Sequence[ir.Case], entries: Sequence[Vector], scope: Scope) -> None:
        state = self._state
        total, frontier, done = state.count, state.frontier, state.open("break")
        counts = [int(np.count_nonzero(each)) for each in entries]
        state.count = 0
        for case, entry, count in zip(cases, entries, counts, strict=False):
            if count:
                state.run_only(entry | state.mask if state.count else entry, state.count + count)
            if state.count and state.count < total:
                state.frontier = state.serial + 1
            for statement in case.body:
                if state.count:
                    self._walk.execute(statement, scope)
        if counts[-1]:
            state.wait(done, entries[-1], counts[-1])
        state.close(done)
        state.rejoin(frontier)
