"""What a variable holds at a statement, and on which platforms a statement is reached.

Nothing runs forward: a question about a name is answered from the statements that write it.
"""

import ast
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from wavescope.python.modules import Block, Definition, Scope, name_of, names_in, targets_of, variable_of
from wavescope.python.operators import binary, item_of
from wavescope.python.strings import Text, hole, joined
from wavescope.python.values import (
    EVERYWHERE,
    OPAQUE,
    Alternative,
    Defined,
    Entries,
    Env,
    Frame,
    Items,
    Mark,
    Origin,
    Platforms,
    Turn,
    Unknown,
    Values,
    combinations,
    elements,
    one,
    only,
    sequence,
    union,
    where,
)

_MOST_TURNS, _MOST_COUNTED_TURNS = 64, 8
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_MAY_EXIT = frozenset({*_EXITS, ast.Assert, ast.Expr, ast.If, ast.Try, ast.With})


class Flow(ABC):
    def __init__(self, platforms: Platforms) -> None:
        self.platforms = platforms
        self._exits: dict[ast.stmt, bool] = {}
        self._block_exits: dict[ast.stmt, list[ast.stmt]] = {}  # by the first statement
        self._turns: dict[tuple[Frame, ast.stmt], tuple[list[Frame], bool]] = {}

    @abstractmethod
    def evaluate(self, node: ast.AST, env: Env) -> Values: ...

    @abstractmethod
    def test(self, node: ast.expr, env: Env) -> tuple[int, int]:
        """Where a condition may hold, and where it may fail."""

    @abstractmethod
    def attempt(self, statement: ast.Try, frame: Frame) -> tuple[int, int]:
        """Where the imports of a `try` may succeed, and where one may fail."""

    @abstractmethod
    def imported(self, statement: ast.Import | ast.ImportFrom, name: str, scope: Scope) -> Values: ...

    @abstractmethod
    def at_entry(self, name: str, frame: Frame) -> Values: ...

    @abstractmethod
    def remembered(self, frame: Frame, key: object, compute: Callable[[], Values]) -> Values: ...

    def before(self, name: str, statement: ast.stmt, frame: Frame) -> Values:
        parent, block, number = frame.scope.positions[statement]
        return self._at_end(name, block, parent, frame, number)

    def at_end(self, name: str, frame: Frame) -> Values:
        return self._at_end(name, frame.scope.body, None, frame)

    def _at_end(self, name: str, block: Block, parent: ast.stmt | None, frame: Frame, end: int | None = None) -> Values:
        writers = frame.scope.writers.get(name)
        if not writers:
            return self.at_entry(name, frame)
        if last := next(filter(writers.__contains__, reversed(block[:end])), None):
            return self.remembered(frame, (name, last), lambda: self._after(name, last, frame))
        if parent is None:
            return self.at_entry(name, frame)
        if isinstance(parent, ast.For | ast.While) and block is parent.body:
            return self._at_loop_start(name, parent, frame)
        is_bound_here = any(name in names_in(target) for target in targets_of(parent))
        return OPAQUE if is_bound_here else self._named_in_test(name, parent, frame) or self.before(name, parent, frame)

    def _named_in_test(self, name: str, statement: ast.stmt, frame: Frame) -> Values:
        is_candidate = isinstance(statement, ast.If) and statement in frame.scope.writers[name]
        for node in ast.walk(statement.test) if is_candidate and isinstance(statement, ast.If) else ():
            if isinstance(node, ast.NamedExpr) and node.target.id == name:
                return self.evaluate(node.value, Env(frame, statement))
        return ()

    def _at_loop_start(self, name: str, loop: ast.For | ast.While, frame: Frame) -> Values:
        turn = frame.turn if frame.turn and frame.turn.loop is loop else None
        if isinstance(loop, ast.For) and name in names_in(loop.target):
            item = turn.item if turn else elements(self.evaluate(loop.iter, Env(frame, loop)))
            return unpacked(loop.target, item).get(name, OPAQUE)
        if turn and turn.previous:
            return self._at_end(name, loop.body, loop, turn.previous)
        first = self.before(name, loop, turn.outer if turn else frame)
        return first if turn or loop not in frame.scope.writers[name] else union(first + OPAQUE)

    def _after(self, name: str, statement: ast.stmt, frame: Frame) -> Values:
        env = Env(frame, statement)
        match statement:
            case ast.Import() | ast.ImportFrom():
                return self.imported(statement, name, frame.scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return one(Defined(frame.scope.children[statement], frame))
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                target = next(each for each in targets_of(statement) if name in names_in(each))
                if isinstance(target, ast.Subscript):
                    return self._with_entry(self.before(name, statement, frame), target, value, env)
                return unpacked(target, self.evaluate(value, env)).get(name, OPAQUE)
            case ast.AugAssign(target, kind, value) if variable_of(target):
                pairs = combinations([self.before(name, statement, frame), self.evaluate(value, env)])
                origin = Origin(frame.scope.module, statement)
                return union(binary(kind, pair, on, origin) for pair, on in pairs)
            case ast.Expr(ast.Call(ast.Attribute(attr=method)) as call):
                return union(self._changed(self.before(name, statement, frame), method, call, env))
            case ast.If():
                return self._after_choice(name, statement, frame)
            case ast.Match(cases=cases):
                is_total = isinstance(last := cases[-1].pattern, ast.MatchAs) and not (last.pattern or cases[-1].guard)
                blocks: list[Block] = [*(each.body for each in cases), *([] if is_total else [[]])]
                return self._merged(name, statement, [(block, EVERYWHERE) for block in blocks], frame)
            case ast.While() if counted := self._after_counted_loop(name, statement, frame):
                return counted
            case ast.For() | ast.While():
                return self._after_loop(name, statement, frame)
            case ast.Try() if not frame.scope.writers[name].intersection(statement.finalbody):
                succeeds, fails = self.attempt(statement, frame)
                has_else = frame.scope.writers[name].intersection(statement.orelse)
                arms = [(statement.orelse if has_else else statement.body, succeeds)]
                arms += [(handler.body, fails) for handler in statement.handlers]
                return self._merged(name, statement, arms, frame) or self._merged(
                    name, statement, [(statement.body, EVERYWHERE)], frame
                )
            case ast.With(body=body) | ast.Try(finalbody=body):
                return self._at_end(name, body, statement, frame)
        return OPAQUE

    def _merged(self, name: str, statement: ast.stmt, arms: Sequence[tuple[Block, int]], frame: Frame) -> Values:
        live = [(block, on & self.passes(block, frame)) for block, on in arms if on]
        return union(each for block, on in live if on for each in only(self._at_end(name, block, statement, frame), on))

    def _after_choice(self, name: str, choice: ast.If, frame: Frame) -> Values:
        env = Env(frame, choice)
        true, false = self.test(choice.test, env)
        is_tested = any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(choice.test))
        if not is_tested or choice.orelse:
            return self._merged(name, choice, [(choice.body, true), (choice.orelse, false)], frame)
        kept = []  # `if n > 16: n = 16` leaves no larger value
        for each in self.before(name, choice, frame):
            on = each.on & self.test(choice.test, env.binding({name: (each,)}))[1]
            kept.append(Alternative(each.value, on) if each.mark is Mark.PER_WARP else each._replace(on=on))
        return union(self._merged(name, choice, [(choice.body, true)], frame) + tuple(each for each in kept if each.on))

    def _after_loop(self, name: str, loop: ast.For | ast.While, frame: Frame) -> Values:
        turns, is_complete = self._turns_of(loop, frame)
        found = self.before(name, loop, frame)
        for turn in turns:  # in order, so that each builds on what is remembered
            found = self._at_end(name, loop.body, loop, turn)
        return found if is_complete else union(map(_with_more, found))

    def _after_counted_loop(self, name: str, loop: ast.While, frame: Frame) -> Values:
        """Each value at which a `while` may stop; none unless it surely does so after a few turns."""
        found: list[Alternative] = []
        previous, running = None, EVERYWHERE
        for _ in range(_MOST_COUNTED_TURNS):
            previous = replace(frame, turn=Turn(loop, OPAQUE, frame, previous), known={})
            true, false = self.test(loop.test, Env(previous, loop.body[0]))
            found += only(self._at_loop_start(name, loop, previous), running & false)
            if not (running := running & true):
                return union(found)
        return ()

    def _turns_of(self, loop: ast.For | ast.While, frame: Frame) -> tuple[list[Frame], bool]:
        if (frame, loop) not in self._turns:
            items = sequence(self.evaluate(loop.iter, Env(frame, loop)) if isinstance(loop, ast.For) else OPAQUE)
            turns: list[Frame] = []
            for item in items.items[:_MOST_TURNS] or [OPAQUE] * items.is_open:
                turns.append(replace(frame, turn=Turn(loop, item, frame, turns[-1] if turns else None), known={}))
            self._turns[frame, loop] = turns, not items.is_open and len(items.items) <= _MOST_TURNS
        return self._turns[frame, loop]

    def _with_entry(self, holders: Values, target: ast.Subscript, value: ast.expr, env: Env) -> Values:
        if not any(isinstance(each.value, Entries) for each in holders) or not variable_of(target.value):
            return union(_with_more(each) if isinstance(each.value, Items) else each for each in holders)
        keys = self.evaluate(target.slice, env)
        key = keys[0].value if len(keys) == 1 else Unknown.OPAQUE
        return _updated(holders, one(Entries({key: self.evaluate(value, env)}, not isinstance(key, str | int))))

    def _changed(self, holders: Values, method: str, call: ast.Call, env: Env) -> Iterator[Alternative]:
        if not any(isinstance(each.value, Items | Entries) for each in holders):
            yield from holders
            return
        given = [self.evaluate(each, env) for each in call.args] or [one(Entries({}))]
        key = given[0][0].value if given[0] else None
        for each in holders:
            match each.value, method:
                case Items(items, is_open), "append" | "add" | "insert" | "extend":
                    more = sequence(given[0]) if method == "extend" else Items((given[-1],))
                    on = where(env.frame.turn.item) if env.frame.turn else EVERYWHERE
                    added = tuple(only(item, on) for item in more.items)
                    yield from only(one(sequence(one(Items(items + added, is_open or more.is_open)))), each.on)
                case Entries(), "update":
                    named = Entries({word.arg: self.evaluate(word.value, env) for word in call.keywords if word.arg})
                    yield from _updated(_updated((each,), given[0]), one(named))
                case Entries(entries, is_open), "setdefault" if isinstance(key, str):
                    yield each._replace(value=Entries({key: given[-1], **entries}, is_open))
                case Entries(entries, is_open), "pop" if isinstance(key, str):
                    yield each._replace(value=Entries({k: v for k, v in entries.items() if k != key}, is_open))
                case _:
                    yield Alternative(Unknown.OPAQUE, each.on)

    def passes(self, block: Block, frame: Frame, *, errors_stop: bool = True) -> int:
        """Where control may leave a block at its end."""
        on = EVERYWHERE
        for statement in self.exits(block):
            if not (on := on & self._passes(statement, frame, errors_stop)):
                break
        return on

    def exits(self, block: Block) -> list[ast.stmt]:
        """The statements after which control may not go on."""
        return [each for each in block if type(each) in _MAY_EXIT and self._may_exit(each)]

    def exits_before(self, statement: ast.stmt, scope: Scope) -> list[ast.stmt]:
        _, block, number = scope.positions[statement]
        if block[0] not in self._block_exits:
            self._block_exits[block[0]] = self.exits(block)
        found = self._block_exits[block[0]]
        return found[: bisect_left(found, number, key=lambda each: scope.positions[each].number)]

    def _passes(self, statement: ast.stmt, frame: Frame, errors_stop: bool) -> int:
        match statement:
            case ast.If(body=body, orelse=orelse):
                rest = [self.passes(block, frame, errors_stop=errors_stop) for block in (body, orelse)]
                if rest[0] == rest[1]:
                    return rest[0]
                true, false = self.test(statement.test, Env(frame, statement))
                return true & rest[0] | false & rest[1]
            case ast.Try():
                succeeds, fails = self.attempt(statement, frame)
                on = succeeds & self.passes([*statement.body, *statement.orelse], frame, errors_stop=errors_stop)
                for handler in statement.handlers:
                    on |= (fails if errors_stop else EVERYWHERE) & self.passes(
                        handler.body, frame, errors_stop=errors_stop
                    )
                return on
            case ast.With(body=body):
                return self.passes(body, frame, errors_stop=errors_stop)
            case ast.Assert(test):
                return self.test(test, Env(frame, statement))[0] if errors_stop and _asks_vendor(test) else EVERYWHERE
            case ast.Raise():
                return 0 if errors_stop else EVERYWHERE
        return 0

    def _may_exit(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Expr):
            return isinstance(statement.value, ast.Call) and name_of(statement.value) in ("skip", "skipTest")
        if not isinstance(statement, ast.If | ast.Try | ast.With):
            return isinstance(statement, (*_EXITS, ast.Assert))
        if statement not in self._exits:
            handlers = (each for handler in getattr(statement, "handlers", ()) for each in handler.body)
            inner = [*statement.body, *getattr(statement, "orelse", ()), *handlers]
            self._exits[statement] = any(self._may_exit(each) for each in inner if not isinstance(each, Definition))
        return self._exits[statement]

    def reaches(self, statement: ast.stmt, frame: Frame) -> int:
        """Where a run of the scope may come to a statement."""
        on = EVERYWHERE
        for each in frame.scope.outward(statement):
            parent, block, _ = frame.scope.positions[each]
            on &= self.enters(block, parent, frame) & self.passes(self.exits_before(each, frame.scope), frame)
        return on

    def enters(self, block: Block, parent: ast.stmt | None, frame: Frame) -> int:
        if isinstance(parent, ast.If):
            return self.test(parent.test, Env(frame, parent))[block is not parent.body]
        if isinstance(parent, ast.Try) and block is not parent.finalbody:
            return self.attempt(parent, frame)[block is not parent.body and block is not parent.orelse]
        return EVERYWHERE


def unpacked(target: ast.expr, values: Values) -> dict[str, Values]:
    if not isinstance(target, ast.Tuple | ast.List):
        return {variable_of(target): values}
    found: dict[str, Values] = {}
    for number, part in enumerate(target.elts):
        if isinstance(part, ast.Starred):
            break
        found |= unpacked(part, union(each for holder in values for each in item_of(holder, number)) or OPAQUE)
    return found


def _updated(holders: Values, changes: Values) -> Values:
    found = []
    for (holder, change), on in combinations([holders, changes]):
        if isinstance(old := holder.value, Entries):
            new = change.value if isinstance(change.value, Entries) else Entries({}, True)
            holder = holder._replace(value=Entries(old.entries | new.entries, old.is_open or new.is_open))
        found.append(holder._replace(on=on))
    return union(found)


def _with_more(each: Alternative) -> Alternative:
    """After a loop whose further turns were not followed."""
    match each.value:
        case Items() | Entries():
            return each._replace(value=replace(each.value, is_open=True))
        case Text():
            return each._replace(value=joined([each.value, Text(hole("a loop"))]))
        case int() | float():
            return Alternative(Unknown.FREE, each.on)
    return each


def _asks_vendor(test: ast.expr) -> bool:
    """Other assertions are about the data, and not worth following."""
    names = (name_of(node).lower() for node in ast.walk(test))
    return any(word in name for name in names for word in ("cuda", "hip", "rocm", "nvidia", "amd"))
