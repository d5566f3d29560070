"""Evaluates expressions. Only what is asked for is evaluated, and each question has a budget."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

from wavescope import limits
from wavescope.knowledge.python import python_table
from wavescope.python.flow import Flow, unpacked
from wavescope.python.library import Library, merged
from wavescope.python.modules import Module, name_of, variable_of
from wavescope.python.operators import NotPlain, as_text, binary, compare, item_of, plain, truth
from wavescope.python.parsing import parse_expression
from wavescope.python.strings import Field, Text, is_code, joined, place, read_literal, written_at
from wavescope.python.values import (
    CUT,
    EVERYWHERE,
    MOST_ITEMS,
    OPAQUE,
    Alternative,
    Arguments,
    Entries,
    Env,
    External,
    Frame,
    Instance,
    Items,
    Lambda,
    Mark,
    Origin,
    Platforms,
    Unknown,
    Values,
    combinations,
    derived,
    elements,
    one,
    only,
    sequence,
    union,
    where,
)


class Expressions(Flow):
    def __init__(self, platforms: Platforms) -> None:
        super().__init__(platforms)
        self.library = Library(platforms)
        self._steps = self._depth = 0

    @abstractmethod
    def attribute(self, holder: Alternative, name: str, origin: Origin | None) -> Values: ...

    @abstractmethod
    def call(self, node: ast.Call, env: Env) -> Values: ...

    def remembered(self, frame: Frame, key: object, compute: Callable[[], Values]) -> Values:
        if key not in frame.known:
            frame.known[key] = OPAQUE  # for a value that depends on itself
            frame.known[key] = self._deeper(compute)
        return frame.known[key]

    def once(self, frame: Frame, key: object, compute: Callable[[], Values]) -> Values:
        """For what many questions share. It has a budget of its own, so it does not matter which asks first."""
        if key in frame.known:
            return frame.known[key]
        spent, self._steps = self._steps, 0
        try:
            return self.remembered(frame, key, compute)
        finally:
            self._steps = spent

    @property
    def may_follow_calls(self) -> bool:
        """What is left of the budget then is for the rest of the expression."""
        return self._steps < limits.MAX_PYTHON_STEPS // 10

    def _deeper(self, compute: Callable[[], Values]) -> Values:
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth >= limits.MAX_PYTHON_DEPTH or self._steps > limits.MAX_PYTHON_STEPS:
            return CUT
        self._depth += 1
        try:
            return compute()
        finally:
            self._depth -= 1

    def evaluate(self, node: ast.AST, env: Env) -> Values:
        if type(node) is ast.Constant and not isinstance(node.value, str | bytes):
            return one(node.value, Origin(env.frame.scope.module, node))
        if env.bound:
            return self._deeper(lambda: self._evaluate(node, env))
        return self.remembered(env.frame, node, lambda: self._evaluate(node, env))

    def _evaluate(self, node: ast.AST, env: Env) -> Values:
        origin = Origin(env.frame.scope.module, node)
        match node:
            case ast.Name(name):
                if name in env.bound:
                    return env.bound[name]
                return self.guessed(self.before(name, env.statement, env.frame), name)
            case ast.Attribute(holder, "type") if name_of(holder).endswith("device"):
                return one("cuda")  # on ROCm too
            case ast.Attribute(holder, name):
                if variable_of(node) in env.frame.scope.writers:
                    return self.guessed(self.before(variable_of(node), env.statement, env.frame), name)
                found = (
                    x for each in self.evaluate(holder, env) for x in only(self.attribute(each, name, origin), each.on)
                )
                return self.guessed(self._in_doubt(union(found), name), name)
            case ast.Call():
                return self.call(node, env)
            case ast.Constant() | ast.JoinedStr():
                return self._string(origin, env)
            case ast.BinOp(ast.BinOp(), ast.Add()):
                return self._sum(node, env)
            case ast.BinOp(left, kind, right):
                pairs = combinations([self.evaluate(left, env), self.evaluate(right, env)])
                return union(binary(kind, pair, on, origin) for pair, on in pairs)
            case ast.UnaryOp(ast.USub(), operand):
                return union(binary(ast.Sub(), (Alternative(0), x), x.on, origin) for x in self.evaluate(operand, env))
            case ast.UnaryOp(ast.Not(), operand):
                return union(Alternative(_negation(each), each.on) for each in self.evaluate(operand, env))
            case ast.BoolOp():
                return self._either(node, env)
            case ast.Compare(left, [kind], [right]):
                pairs = combinations([self.evaluate(left, env), self.evaluate(right, env)])
                return union(Alternative(compare(kind, pair, on), on) for pair, on in self._by_platform(pairs))
            case ast.Compare(left, kinds, rights):
                links = zip([left, *rights], kinds, rights, strict=False)
                return self._either(ast.BoolOp(ast.And(), [ast.Compare(a, [kind], [b]) for a, kind, b in links]), env)
            case ast.IfExp(test, body, orelse):
                arms = zip((body, orelse), self.test(test, env), strict=True)
                return union(each for arm, on in arms if on for each in only(self.evaluate(arm, env), on))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                items = self._items(parts, env)
                firsts = (x for item in items.items[:1] for x in item if x.mark is Mark.CAPABILITY)
                return (derived(items, EVERYWHERE, firsts if len(parts) == 2 else (), origin),)  # `(major, minor)`
            case ast.Dict(keys, values):
                return merged([self._entry(key, value, env) for key, value in zip(keys, values, strict=True)])
            case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
                return one(self._comprehension(item, loops, env), origin)
            case ast.Subscript(holder, index):
                pairs = combinations([self.evaluate(holder, env), self._index(index, env)])
                return union(x for (each, key), on in pairs for x in only(item_of(each, key.value), on)) or OPAQUE
            case ast.NamedExpr(value=value) | ast.keyword(value=value):
                return self.evaluate(value, env)
            case ast.Lambda():
                return one(Lambda(node, env))
        return OPAQUE

    def _in_doubt(self, values: Values, name: str) -> Values:
        """A setting that is not known, and that is called like a guard, is in doubt wherever it is passed."""
        if not any(each.value is Unknown.OPAQUE for each in values) or not python_table().names_a_guard(name):
            return values
        return tuple(x._replace(on=x.on & self.platforms.maybe) if x.value is Unknown.OPAQUE else x for x in values)

    def guessed(self, values: Values, name: str, arguments: Arguments | None = None) -> Values:
        """With what the name implies in place of what could not be followed."""
        unknown = where(each for each in values if isinstance(each.value, Unknown))
        if not arguments and python_table().is_flag(name):
            unknown |= where(each for each in values if isinstance(each.value, External))
        elif not arguments:
            return values
        if (unknown or not values) and (meant := self.library.by_name(name, arguments)):
            unknown = self.platforms.surely(unknown) if values else EVERYWHERE
            return union(only(meant, unknown) + only(values, self.platforms.all & ~unknown))
        return values

    def _by_platform(
        self, pairs: list[tuple[tuple[Alternative, ...], int]]
    ) -> Iterator[tuple[tuple[Alternative, ...], int]]:
        """The items of a tuple may differ between platforms."""
        for pair, on in pairs:
            is_split = any(isinstance(each.value, Items) for each in pair)
            parts = (self.platforms.nvidia, *self.platforms.targets.values()) if is_split else (EVERYWHERE,)
            yield from ((pair, on & part) for part in parts if on & part)

    def test(self, node: ast.expr, env: Env) -> tuple[int, int]:
        """A condition that was not understood, and that reads like a guard, leaves both ways in doubt."""
        true = false = 0
        for each in self.evaluate(node, env):
            holds, on = truth(each.value), each.on
            if holds is None and each.value is not Unknown.FREE and reads_like_a_guard(node, env.frame.scope.module):
                on &= self.platforms.maybe
            true, false = true | (0 if holds is False else on), false | (0 if holds else on)
        return (true, false) if true or false else (EVERYWHERE, EVERYWHERE)

    def _either(self, node: ast.BoolOp, env: Env) -> Values:
        is_or, found, left = isinstance(node.op, ast.Or), list[Alternative](), EVERYWHERE
        for operand in node.values[:-1]:
            true, false = self.test(operand, env)
            values = self.evaluate(operand, env)
            ending = (each for each in values if truth(each.value) is not (not is_or))
            decided = (x if truth(x.value) is not None else Alternative(is_or, x.on) for x in ending)
            found += only(decided, left & (true if is_or else false))
            if not (left := left & (false if is_or else true)):
                return union(found)
        last = only(self.evaluate(node.values[-1], env), left)
        if is_or and any(type(each.value) not in (bool, Unknown) for each in last):  # `given or default`
            found = [Alternative(Unknown.OPAQUE, each.on) if each.value is True else each for each in found]
        return union([*found, *last])

    def _sum(self, node: ast.BinOp, env: Env) -> Values:
        """Without recursion, since source is often joined from hundreds of lines."""
        steps: list[ast.BinOp] = []
        first: ast.expr = node
        while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add):
            steps.append(first)
            first = first.left
        found = self.evaluate(first, env)
        for step in reversed(steps):
            pairs = combinations([found, self.evaluate(step.right, env)])
            found = union(binary(step.op, pair, on, Origin(env.frame.scope.module, step)) for pair, on in pairs)
        return found

    def _string(self, origin: Origin, env: Env) -> Values:
        module = origin.module
        parts = list(read_literal(module.text, *module.span(origin.node), module.number))
        fields = list({each.source: each for each in parts if isinstance(each, Field)}.values())
        nodes = (parse_expression(*each) for each in fields)
        found = []
        for chosen, on in combinations([self.evaluate(node, env) or OPAQUE if node else OPAQUE for node in nodes]):
            texts = {field.source: as_text(x.value, field.source) for field, x in zip(fields, chosen, strict=True)}
            pieces = (_placed(texts[x.source], module, x.offset) if isinstance(x, Field) else x for x in parts)
            found.append(derived(joined(pieces), on, chosen, origin))
        return union(found)

    def _items(self, parts: list[ast.expr], env: Env) -> Items:
        items: list[Values] = []
        is_open = len(parts) > MOST_ITEMS
        for part in parts[:MOST_ITEMS]:
            if isinstance(part, ast.Starred):
                more = sequence(self.evaluate(part.value, env))
                items, is_open = [*items, *more.items][:MOST_ITEMS], is_open or more.is_open
            else:
                items.append(self.evaluate(part, env) or OPAQUE)
        return Items(tuple(items), is_open)

    def _entry(self, key: ast.expr | None, value: ast.expr, env: Env) -> Values:
        values = self.evaluate(value, env)
        if key is None:
            return values
        keys = self._index(key, env)
        return one(Entries({keys[0].value if len(keys) == 1 else Unknown.OPAQUE: values}, len(keys) != 1))

    def _index(self, index: ast.expr, env: Env) -> Values:
        if not isinstance(index, ast.Slice):
            return tuple(each._replace(value=_key(each)) for each in self.evaluate(index, env))
        bounds = [self.evaluate(each, env) if each else one(None) for each in (index.lower, index.upper)]
        numbers = [each[0].value for each in bounds if len(each) == 1 and isinstance(each[0].value, int | None)]
        return one(slice(*numbers)) if len(numbers) == 2 and not index.step else OPAQUE

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension], env: Env) -> Items:
        turns, is_open = [(env, EVERYWHERE)], False
        for loop in loops:
            inner = []
            for outer, on in turns:
                items = sequence(self.evaluate(loop.iter, outer))
                is_open |= items.is_open
                for each in items.items or [OPAQUE] * items.is_open:
                    inner.append((outer.binding(unpacked(loop.target, each)), on & where(each)))
            is_open |= len(inner) > MOST_ITEMS
            turns = inner[:: len(inner) // MOST_ITEMS + 1]
            for condition in loop.ifs:
                turns = [(each, on & self.test(condition, each)[0]) for each, on in turns]
        return Items(tuple(filter(None, (only(self.evaluate(item, each), on) for each, on in turns if on))), is_open)

    def turn_values(self, loop: ast.comprehension, env: Env) -> dict[str, Values]:
        return unpacked(loop.target, elements(self.evaluate(loop.iter, env)))

    def arguments(self, call: ast.Call, env: Env) -> Arguments:
        plain_ones = next((n for n, each in enumerate(call.args) if isinstance(each, ast.Starred)), len(call.args))
        return Arguments(
            [partial(self.evaluate, each, env) for each in call.args[:plain_ones]],
            {each.arg: partial(self.evaluate, each.value, env) for each in call.keywords if each.arg},
            [partial(self.evaluate, each.value, env) for each in call.keywords if not each.arg],
            plain_ones < len(call.args),
        )


def _negation(each: Alternative) -> object:
    holds = truth(each.value)
    return not holds if holds is not None else each.value if isinstance(each.value, Unknown) else Unknown.OPAQUE


def _key(each: Alternative) -> object:
    try:
        return Unknown.OPAQUE if isinstance(each.value, Instance | Items | Entries) else plain(each.value, each.on)
    except NotPlain:
        return Unknown.OPAQUE


def _placed(text: Text, module: Module, offset: int) -> Text:
    return text if is_code(text) else written_at(text, place(module.number, offset))


def reads_like_a_guard(node: ast.expr, module: Module) -> bool:
    is_written = hasattr(node, "lineno")  # and not a link of a chained comparison
    return is_written and python_table().names_a_guard(module.source(node))
