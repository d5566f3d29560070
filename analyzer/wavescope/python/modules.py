"""One Python file: its scopes, where each statement stands, and what lies at an offset."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from wavescope import limits
from wavescope.errors import WavescopeError
from wavescope.python.parsing import masked, parse, without_bodies
from wavescope.syntax.text import line_starts
from wavescope.syntax.words import find_word

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Block = Sequence[ast.stmt]

MUTATORS = frozenset({"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear"})
_DOTTED_NAME = re.compile(r"[A-Za-z_](?<![\w.].)[\w.]*+")
_TEST_PATH = re.compile(r"(?:^|/)(?:(?:tests?|testing|benchmarks?|examples?)/|(?:test_[^/]*|conftest\.py)$)")


class Position(NamedTuple):
    parent: ast.stmt | None  # None at the top of a scope
    block: Block
    number: int


class Module:
    """Each part is parsed when it is first needed. One that does not parse is empty, and leaves a problem."""

    def __init__(self, number: int, path: str, text: str) -> None:
        self.number, self.path, self.text = number, path, text
        self.problems: dict[int, str] = {}  # by the start of a function's body, or 0 for the whole file
        self.is_test = bool(_TEST_PATH.search(path))
        self.is_package = f"/{path}".endswith("/__init__.py")
        self.top = Scope(self, ast.Module([], []), None)
        self._bodies: dict[int, int] = {}

    def __repr__(self) -> str:
        return f"Module({self.path!r})"

    @cached_property
    def code(self) -> str:
        return masked(self.text)

    def _outline(self) -> list[ast.stmt]:
        if len(self.text) > limits.MAX_PYTHON_BYTES:
            self.problems[0] = f"larger than the limit of {limits.MAX_PYTHON_BYTES >> 20} MiB for Python"
            return []
        outline, self._bodies = without_bodies(self.text, self.code)
        try:
            return parse(outline)
        except WavescopeError:
            self._bodies = {}  # odd indentation may have misled it
            return self._parsed(0, len(self.text), 1)

    def body_of(self, node: ast.Module | Definition) -> list[ast.stmt]:
        if isinstance(node, ast.Module):
            return self._outline()
        if not isinstance(node, ast.ClassDef):
            line = node.body[0].lineno
            if end := self._bodies.pop(start := self._line_starts[line - 1], 0):
                return self._parsed(start, end, line)
        return node.body

    def _parsed(self, start: int, end: int, line: int) -> list[ast.stmt]:
        try:
            return parse(self.text[start:end], line)
        except WavescopeError as error:
            self.problems[start] = str(error)
            return []

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return line_starts(self.text)

    def span(self, node: ast.AST) -> tuple[int, int]:
        assert isinstance(node, ast.stmt | ast.expr | ast.keyword | ast.alias)
        starts = self._line_starts
        return starts[node.lineno - 1] + node.col_offset, starts[(node.end_lineno or 1) - 1] + (
            node.end_col_offset or 0
        )

    def start(self, statement: ast.stmt) -> int:
        """With its decorators."""
        if isinstance(statement, Definition) and statement.decorator_list:
            return self.code.rfind("@", 0, self.span(statement.decorator_list[0])[0])
        return self.span(statement)[0]

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def mentions(self, word: str, within: "Scope | None" = None) -> Iterator["Cursor"]:
        """Where a word stands as a name, an attribute, a keyword or an imported name."""
        for offset in find_word(self.code, word, *within.span if within else ()):
            if (site := self.site_at(offset)) and _spells(site.node, word):
                yield site

    def matches(self, pattern: re.Pattern[str], within: "Scope | None" = None) -> Iterator["Cursor"]:
        """The innermost expression at the end of each match in the code."""
        found = pattern.finditer(self.code, *within.span if within else ())
        return filter(None, (self.site_at(match.end() - 1) for match in found))

    def site_at(self, offset: int) -> "Cursor | None":
        scope, block, statement = self.top, self.top.body, None
        while inner := self._holding(block, offset):
            if statement and isinstance(statement, Definition):
                scope = scope.children[statement]
            statement = inner
            if isinstance(inner, Definition):
                block = scope.children[inner].body if offset >= self.start(inner.body[0]) else []
            else:
                block = next((each for each in blocks_of(inner) if self._holding(each, offset)), [])
        path: list[ast.AST] = [statement] if statement else []
        while path and (child := next((each for each in _parts(path[-1]) if self._holds(each, offset)), None)):
            path.append(child)
        return Cursor(scope, statement, tuple(path[1:])) if statement else None

    def _holding(self, block: Block, offset: int) -> ast.stmt | None:
        after = bisect_right(block, offset, key=self.start)
        return block[after - 1] if after and offset < self.span(block[after - 1])[1] else None

    def _holds(self, node: ast.AST, offset: int) -> bool:
        start, end = self.span(node)
        return start <= offset < end


class Scope:
    """A module, a class or a function."""

    def __init__(self, module: Module, node: ast.Module | Definition, parent: "Scope | None") -> None:
        self.module, self.node, self.parent = module, node, parent
        self.name = "" if isinstance(node, ast.Module) else node.name
        self.is_class = isinstance(node, ast.ClassDef)
        self.is_function = bool(parent) and not self.is_class
        self.is_nested: bool = bool(parent and (parent.is_function or parent.is_nested))
        self.is_method = self.is_function and bool(parent and parent.is_class)

    def __repr__(self) -> str:
        return f"Scope({self.module.path!r}, {self.qualified_name!r})"

    @cached_property
    def body(self) -> list[ast.stmt]:
        return self.module.body_of(self.node)

    @property
    def qualified_name(self) -> str:
        return f"{self.parent.qualified_name}.{self.name}".lstrip(".") if self.parent else ""

    @cached_property
    def span(self) -> tuple[int, int]:
        node, module = self.node, self.module
        return (0, len(module.text)) if isinstance(node, ast.Module) else (module.start(node), module.span(node)[1])

    @property
    def code(self) -> str:
        return self.module.code[slice(*self.span)]

    @property
    def body_start(self) -> int:
        return 0 if isinstance(self.node, ast.Module) else self.module.start(self.node.body[0])

    @property
    def name_start(self) -> int:
        return next(find_word(self.module.code, self.name, self.module.span(self.node)[0]), self.span[0])

    @property
    def definition(self) -> "Cursor":
        assert self.parent and not isinstance(self.node, ast.Module)
        return Cursor(self.parent, self.node, ())

    @property
    def decorators(self) -> list["Cursor"]:
        return [] if isinstance(self.node, ast.Module) else list(map(self.definition.down, self.node.decorator_list))

    @cached_property
    def parameters(self) -> ast.arguments:
        node = self.node
        return (
            node.args
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            else ast.arguments([], [], None, [], [], None, [])
        )

    @cached_property
    def parameter_names(self) -> list[str]:
        return [each.arg for each in ast.iter_child_nodes(self.parameters) if isinstance(each, ast.arg)]

    @cached_property
    def positions(self) -> dict[ast.stmt, Position]:
        """Of its own statements, in the order of the source."""
        found: dict[ast.stmt, Position] = {}

        def add(parent: ast.stmt | None, block: Block) -> None:
            for number, statement in enumerate(block):
                found[statement] = Position(parent, block, number)
                for inner in () if isinstance(statement, Definition) else blocks_of(statement):
                    add(statement, inner)

        add(None, self.body)
        return found

    @cached_property
    def children(self) -> dict[ast.stmt, "Scope"]:
        return {each: Scope(self.module, each, self) for each in self.positions if isinstance(each, Definition)}

    def descendants(self) -> Iterator["Scope"]:
        is_leaf = self.is_function and self.module.code.find("def ", self.body_start, self.span[1]) < 0
        for child in () if is_leaf else self.children.values():
            yield child
            yield from child.descendants()

    @cached_property
    def writers(self) -> dict[str, set[ast.stmt]]:
        """By name, the statements that bind or change it, and those around them. `self.x` counts as a name."""
        found: dict[str, set[ast.stmt]] = {}
        for statement in self.positions:
            for name in filter(None, _written(statement)):
                found.setdefault(name, set()).update(self.outward(statement))
        return found

    def outward(self, statement: ast.stmt | None) -> Iterator[ast.stmt]:
        """A statement, and those that hold it."""
        while statement:
            yield statement
            statement = self.positions[statement].parent

    def dotted_names(self) -> list[str]:
        """Each distinct `a.b.c` in its body."""
        return list(dict.fromkeys(_DOTTED_NAME.findall(self.module.code, self.body_start, self.span[1])))

    def enclosing(self) -> Iterator["Scope"]:
        """Itself, and the scopes around it."""
        yield self
        yield from self.parent.enclosing() if self.parent else ()


class Cursor(NamedTuple):
    """A statement, or an expression in it with those around that, outermost first."""

    scope: Scope
    statement: ast.stmt
    path: tuple[ast.AST, ...]

    @property
    def node(self) -> ast.AST:
        return self.path[-1] if self.path else self.statement

    @property
    def up(self) -> "Cursor":
        return Cursor(self.scope, self.statement, self.path[:-1])

    def down(self, child: ast.AST) -> "Cursor":
        return Cursor(self.scope, self.statement, (*self.path, child))

    @property
    def span(self) -> tuple[int, int]:
        return self.scope.module.span(self.node)

    def outward(self) -> Iterator["Cursor"]:
        """Itself and the expressions around it."""
        return (Cursor(self.scope, self.statement, self.path[:end]) for end in range(len(self.path), 0, -1))

    def call(self) -> "Cursor | None":
        """The call that has this as its function."""
        around = self.up.node
        return self.up if isinstance(around, ast.Call) and around.func is self.node else None


def blocks_of(statement: ast.stmt) -> list[list[ast.stmt]]:
    arms = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    own = (getattr(statement, field, None) for field in ("body", "orelse", "finalbody"))
    return [*filter(None, own), *(arm.body for arm in arms)]


def name_of(node: ast.AST) -> str:
    """The last part of a name, or of what a call calls."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function):
            return name_of(function)
    return ""


def variable_of(node: ast.AST) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name("self" | "ctx" as owner), name):
            return f"{owner}.{name}"
    return ""


def targets_of(statement: ast.AST) -> list[ast.expr]:
    match statement:
        case ast.Assign(targets) | ast.Delete(targets):
            return targets
        case ast.AnnAssign(target, value=ast.expr()) | ast.AugAssign(target) | ast.For(target):
            return [target]
        case ast.With(items):
            return [each.optional_vars for each in items if each.optional_vars]
    return []


def names_in(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Name(name):
            yield name
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                yield from names_in(part)
        case ast.Starred(inner) | ast.Subscript(inner):
            yield from names_in(inner)
        case _:
            yield variable_of(target)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _written(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            yield from map(bound_name, aliases)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.Expr(ast.Call(ast.Attribute(changed, method))) if method in MUTATORS:
            yield variable_of(changed)
        case ast.If(test):
            yield from (each.target.id for each in ast.walk(test) if isinstance(each, ast.NamedExpr))
    for target in targets_of(statement):
        yield from names_in(target)


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """The expressions, keywords and imported names right below a node."""
    for child in () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
        if isinstance(child, ast.expr | ast.keyword | ast.alias):
            yield child
        elif not isinstance(child, ast.stmt):
            yield from _parts(child)


def _spells(node: ast.AST, word: str) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.keyword(arg=name):
            return name == word
    return isinstance(node, ast.alias)
