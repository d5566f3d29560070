"""Follows a setup.py, or other Python that builds CUDA, through its syntax tree. It is never run or imported."""

import ast
import re
import warnings
from functools import partial

from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import Files, Unreadable, absolute
from wavescope.discover.build.setup_py_values import Evaluator
from wavescope.discover.build.word_lists import UNKNOWN, Value, Word, either
from wavescope.discover.build.world import World

_RESULT = "<result>"
_NAMES_SOURCES = re.compile(r"""\.(cu|hip|cpp|cc)['"]|Extension\(|\.sources|cuda_cflags|nvcc""")


def parse_python(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        raise Unreadable(f"not valid Python: {getattr(error, 'msg', 'nested too deeply')}") from error


class SetupReader(Machine):
    cuda_names_any_gpu = True  # as PyTorch has it

    def __init__(self, files: Files, world: World, entry: str) -> None:
        super().__init__(files, world, entry)
        self._evaluator = Evaluator(self, self._call)
        self._functions: dict[str, ast.FunctionDef] = {}
        self._uncalled: dict[ast.FunctionDef, None] = {}
        self._locals: dict[ast.FunctionDef, set[str]] = {}
        self._calling: set[ast.FunctionDef] = set()

    def read_entry(self) -> None:
        self.variables["__file__"] = (Word(absolute(self.path)),)
        self.variables["__name__"] = (Word("__main__"),)
        self._read(self.files.parsed(self.path, parse_python))
        self._read_uncalled()

    def _read_uncalled(self) -> None:
        """Setuptools may call these, as it does a command's methods. They may add sources, but prove no port."""
        self.guards, knows_amd = self.under_new_condition(self.guards), self.trace.knows_amd
        lines = self.files.text(self.path).split("\n")
        for function in list(self._uncalled):
            if function in self._uncalled and any(
                map(_NAMES_SOURCES.search, lines[function.lineno - 1 : function.end_lineno])
            ):
                self.mention(self._enter(function, [], {}, defaults=False))
        self.trace.knows_amd = knows_amd

    def _read(self, statements: list[ast.stmt]) -> None:
        evaluate = self._evaluator.value
        for statement in statements:
            self.spend()
            match statement:
                case ast.Assign(targets, value):
                    result = evaluate(value)
                    for target in targets:
                        self._evaluator.bind(target, result)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._evaluator.bind(target, evaluate(value))
                case ast.AugAssign(target, operator, value):
                    self._evaluator.bind(
                        target, evaluate(ast.copy_location(ast.BinOp(target, operator, value), statement))
                    )
                case ast.Delete(targets):
                    for target in targets:
                        self._evaluator.forget_part_of(target)
                case ast.Expr(value):
                    evaluate(value)
                case ast.If(test, body, otherwise):
                    self.branch(self._evaluator.truth(test), partial(self._read, body), partial(self._read, otherwise))
                case ast.For(target, items, body, otherwise):
                    self.for_each(evaluate(items), partial(self._round, target, body))
                    self.branch(None, partial(self._read, otherwise))
                case ast.While(_, body):
                    self.for_each(UNKNOWN, partial(self._round, None, body))
                case ast.With(_, body) | ast.ClassDef(body=body):
                    self._read(body)
                case ast.Try(body, handlers, otherwise, final):
                    self._read_alternatives([body + otherwise, *(handler.body for handler in handlers)])
                    self._read(final)
                case ast.Match(_, cases):
                    self._read_alternatives([*(case.body for case in cases), []])
                case ast.FunctionDef(name):
                    self._functions[name] = statement
                    self._uncalled[statement] = None
                case ast.Return(value):
                    self.variables[_RESULT] = evaluate(value) if value else ()
                    self.jump("return")
                case ast.Break():
                    self.jump("break")
                case ast.Continue():
                    self.jump("continue")

    def _read_alternatives(self, bodies: list[list[ast.stmt]]) -> None:
        self.branch(
            len(bodies) == 1 or None, partial(self._read, bodies[0]), partial(self._read_alternatives, bodies[1:])
        )

    def _round(self, target: ast.expr | None, body: list[ast.stmt], item: Value) -> None:
        if target:
            self._evaluator.bind(target, item)
        self._read(body)

    def _call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value | None:
        """The result of one of the script's own functions; None for any other."""
        function = self._functions.get(name)
        if function is None or function in self._calling or self.too_deep():
            return None
        return self._enter(function, arguments, keywords, defaults=True)

    def _enter(
        self, function: ast.FunctionDef, arguments: list[Value], keywords: dict[str, Value], *, defaults: bool
    ) -> Value:
        self._uncalled.pop(function, None)
        bound = self._bind(function.args, arguments, keywords) if defaults else {}
        if function not in self._locals:
            self._locals[function] = _local_names(function)
        local_names = self._locals[function]
        shadowed = {name: self.variables[name] for name in local_names if name in self.variables}
        self.variables.update(dict.fromkeys(local_names, UNKNOWN) | bound | {_RESULT: ()})
        self._calling.add(function)
        with self.reading(self.path):
            self.block("return", partial(self._read, function.body))
        self._calling.remove(function)
        result = self.variables[_RESULT]
        for name, given in bound.items():
            if added := self.variables[name][len(given) :]:  # it changed the caller's list
                self.use_arguments(either([added, ()]))
        self.variables = {name: value for name, value in self.variables.items() if name not in local_names} | shadowed
        return result

    def _bind(self, signature: ast.arguments, arguments: list[Value], keywords: dict[str, Value]) -> dict[str, Value]:
        names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        defaults = zip(reversed(names), map(self._evaluator.value, reversed(signature.defaults)), strict=False)
        bound = dict(defaults) | dict(zip(names, arguments, strict=False))
        named = {*names, *(parameter.arg for parameter in signature.kwonlyargs)}
        for value in (*arguments[len(names) :], *(value for name, value in keywords.items() if name not in named)):
            self.use_arguments(either([value, ()]))
        return bound | {name: value for name, value in keywords.items() if name in named}


def _local_names(function: ast.FunctionDef) -> set[str]:
    names, shared = {_RESULT}, set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
    return names - shared
