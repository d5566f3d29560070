"""Writes the launches of CuPy's and PyCUDA's kernels as C++, so that their blocks and grids are analysed too."""

import ast
import re
from collections.abc import Iterator

from wavescope.discover.embedded import KERNEL
from wavescope.python.modules import Cursor, name_of
from wavescope.python.strings import Text, joined, place, written_at
from wavescope.python.usage import Evaluator
from wavescope.python.values import Compiled, Env

_CALL = re.compile(r"[\w)\]]\(")
_PARAMETER_NAME = re.compile(r"(\w+)\s*$")
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "/",
    ast.Mod: "%",
    ast.RShift: ">>",
    ast.LShift: "<<",
}
_CONVERSION = re.compile(r"u?int(?:c|p|32|64)?")
_DEEPEST = 8


class _Differs(Exception):
    """Between the platforms, so that one launch in C++ cannot stand for it."""


def launchers(compiling: Cursor, source: Text, evaluator: Evaluator) -> Iterator[Text]:
    signatures = {found[1]: found[2] for found in KERNEL.finditer(source) if found[2].count("\0") == 0}
    for call in compiling.scope.module.matches(_CALL) if signatures and "template" not in source else ():
        if isinstance(node := call.node, ast.Call) and len(node.args) + len(node.keywords) > 1:
            for value, *_ in evaluator.value_at(call.down(node.func)):
                if isinstance(value, Compiled) and value.call is compiling.node and value.kernel in signatures:
                    try:
                        yield _Launch(call, evaluator).written(node, value.kernel, signatures[value.kernel])
                    except _Differs:
                        continue


class _Launch:
    def __init__(self, call: Cursor, evaluator: Evaluator) -> None:
        self._call, self._evaluator = call, evaluator
        self._unknown: dict[str, str] = {}  # by their source, the launcher's parameters

    def written(self, call: ast.Call, kernel: str, signature: str) -> Text:
        env, named = self._evaluator.env_at(self._call), {each.arg: each.value for each in call.keywords}
        is_pycuda = "block" in named and "args" not in named
        given = dict(zip(() if is_pycuda else ("grid", "block", "args"), call.args, strict=False)) | named
        listed = given.get("args")
        arguments = call.args if is_pycuda else listed.elts if isinstance(listed, ast.Tuple | ast.List) else []
        shared = given.get("shared_mem") or given.get("shared")
        parts = [self._own(f"{kernel}<<<"), self._shape(given.get("grid"), env), self._own(", ")]
        parts += [
            self._shape(given.get("block"), env),
            *([self._own(", "), self._number(shared, env)] if shared else []),
        ]
        parts.append(self._own(">>>("))
        parameters = []
        for number, parameter in enumerate(filter(str.strip, signature.split(","))):
            name = _PARAMETER_NAME.search(parameter)
            parts.append(self._own(", " * bool(number)))
            if (
                number < len(arguments)
                and "*" not in parameter
                and re.search(r"\b(?:int|unsigned|size_t)\b", parameter)
            ):
                parts.append(self._number(arguments[number], env))
            elif name:
                parameters.append(" ".join(parameter.split()))
                parts.append(self._own(name[1]))
        parameters += (f"int {name}" for name in self._unknown.values())
        launcher = f"{self._call.scope.name or 'launch'}_{call.lineno}"
        return joined([self._own(f"\nvoid {launcher}({', '.join(parameters)}) {{\n"), *parts, self._own(");\n}\n")])

    def _own(self, code: str) -> Text:
        return written_at(code, place(self._call.scope.module.number, self._call.span[0]))

    def _shape(self, node: ast.expr | None, env: Env) -> Text:
        if isinstance(node, ast.Name) and (found := self._definition(node.id, env)):
            node, env = found
        if not isinstance(node, ast.Tuple | ast.List):
            return self._number(node, env) if node else self._own("1")
        sizes = [piece for each in node.elts for piece in (self._own(", "), self._number(each, env))][1:]
        return joined([self._own("dim3("), *sizes, self._own(")")])

    def _number(self, node: ast.expr, env: Env, depth: int = 0) -> Text:
        """Arithmetic is kept as it is written, since a 32 in it may be what is at fault."""
        module = env.frame.scope.module
        here = place(module.number, module.span(node)[0])
        match node:
            case ast.BinOp(left, kind, right) if type(kind) in _OPERATORS and depth < _DEEPEST:
                sides = [self._number(each, env, depth + 1) for each in (left, right)]
                marks = [written_at(each, here) for each in ("(", f" {_OPERATORS[type(kind)]} ", ")")]
                return joined([marks[0], sides[0], marks[1], sides[1], marks[2]])
            case ast.Call(args=[inner]) if _CONVERSION.fullmatch(name_of(node)):
                return self._number(inner, env, depth + 1)
            case ast.Name(name) if depth < _DEEPEST and (found := self._definition(name, env)):
                if isinstance(found[0], ast.BinOp | ast.Constant):
                    return self._number(*found, depth + 1)
        values = self._evaluator.evaluate(node, env)
        if len(values) == 1 and type(values[0].value) is int:
            return written_at(str(values[0].value), here)
        if any(each.on & self._evaluator.platforms.all != self._evaluator.platforms.all for each in values):
            raise _Differs
        return written_at(self._unknown.setdefault(module.source(node), f"size{len(self._unknown)}_"), here)

    def _definition(self, name: str, env: Env) -> tuple[ast.expr, Env] | None:
        """Of a variable that is assigned once."""
        for scope in env.frame.scope.enclosing():
            writers = list(scope.writers.get(name, ()))
            if name in scope.parameter_names or writers:
                if len(writers) != 1 or name in scope.parameter_names or not isinstance(writers[0], ast.Assign):
                    return None
                is_plain = isinstance(writers[0].targets[0], ast.Name)
                return (writers[0].value, Env(self._evaluator.frame_of(scope), writers[0])) if is_plain else None
        return None
