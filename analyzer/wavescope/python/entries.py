"""Follows a Python function or class that `--entry` names to its kernels, and to the C++ ops that it calls."""

import ast
import re
from collections.abc import Iterator, Mapping

from wavescope.python.kernels import written_sites
from wavescope.python.modules import Cursor, Module, Scope
from wavescope.python.notes import Notes, key_of
from wavescope.python.schema import Entry
from wavescope.python.strings import Text
from wavescope.python.values import Compiled, Defined, Entries, External, Instance, Items, Values

_REGISTRARS = re.compile(r"(?:custom_op|triton_op|\.impl|register_kernel)\(")
_TORCHS_OWN = tuple(f"torch.ops.{each}." for each in ("aten", "prims", "higher_order", "_c10d_functional", "symm_mem"))
_INSTALLED = ("builtins.", "torch.", "triton.", "numpy.", "typing.", "math.", "os.")


class EntryFinder:
    """`sources` are the paths of embedded CUDA, by the call that compiles it."""

    def __init__(self, notes: Notes, sources: Mapping[ast.AST, list[str]]) -> None:
        self._notes, self._evaluator, self._sources = notes, notes.evaluator, sources
        self._ops: dict[str, list[Scope]] | None = None

    def follow(self, written: str) -> Entry | None:
        found = dict.fromkeys(self._named(written))
        if not found:
            return None
        order, ops, sources = list(found), set[str](), set[str]()
        for scope in order:
            for value in self._used_by(scope):
                fresh: list[Scope] = []
                match value:
                    case Defined(used) | Instance(used):
                        fresh = [used]
                    case Compiled(call):
                        sources.update(self._sources.get(call, ()))
                    case External(name) if op := _op(name):
                        fresh = self._python_ops().get(op.rpartition("::")[2], []) if "::" in op else []
                        ops.update(() if fresh else [op])
                order += (each for each in fresh if each not in found)
                found |= dict.fromkeys(fresh)
            sources.update(
                path for call, paths in self._sources.items() if _holds(scope, call, paths) for path in paths
            )
        return Entry(
            functions=[key_of(each) for each in order if each.is_function],
            modules=sorted({each.module.path for each in order}),
            ops=sorted(ops),
            sources=sorted(sources),
        )

    def _named(self, written: str) -> Iterator[Scope]:
        """`name`, `Class.method`, `package.module.name` or `path.py::name`."""
        dotted = re.sub(r"\.py::|::|[:/]", ".", written.strip())
        last = dotted.rpartition(".")[2]
        if written.startswith("torch.ops."):
            yield from self._python_ops().get(dotted.removesuffix(".default").rpartition(".")[2], ())
            return
        found: list[Scope] = []
        for module in self._evaluator.project.holding([f"def {last}", f"class {last}"]):
            prefix = self._evaluator.project.location(module).replace("/", ".")
            found += (x for x in module.top.descendants() if f".{prefix}.{x.qualified_name}".endswith(f".{dotted}"))
        yield from [each for each in found if not each.module.is_test] or found

    def _used_by(self, scope: Scope) -> Iterator[object]:
        """A class stands for all its methods, since a framework is what calls most of them."""
        yield from map(Defined, scope.children.values())
        if scope.is_class:
            yield from map(Defined, self._evaluator.lineage(scope))
            return
        yield from map(Defined, self._notes.kernels.launched_by(scope))
        for written in scope.dotted_names():
            yield from _parts(self._meaning(written, scope))
            if (holder := written.rpartition(".")[0]) and holder != "self":  # `Function.apply`, `layer.forward`
                yield from (x for x in _parts(self._meaning(holder, scope)) if isinstance(x, Defined | Instance))

    def _meaning(self, written: str, scope: Scope) -> Values:
        root = written.partition(".")[0]
        if root in scope.parameter_names and root != "self":
            return ()
        if root != "self" and root not in scope.writers:
            return self._notes.kernels.meaning(written, scope)
        called = next((each for each in written_sites(scope, written) if each.call() or root == "self"), None)
        return self._evaluator.value_at(called) if called else ()

    def _python_ops(self) -> dict[str, list[Scope]]:
        """By name, the functions behind the ops that are registered from Python."""
        if self._ops is None:
            self._ops = {}
            for module in self._evaluator.project.holding(["custom_op", "triton_op", "torch.library"]):
                for name, scope in self._registered(module):
                    self._ops.setdefault(name.rpartition("::")[2], []).append(scope)
        return self._ops

    def _registered(self, module: Module) -> Iterator[tuple[str, Scope]]:
        for call in (each for each in module.matches(_REGISTRARS) if isinstance(each.node, ast.Call)):
            given = self._evaluator.arguments_at(call)
            names = [str(x.value) for x in given.get("op_name", 0) if isinstance(x.value, Text)]
            functions = [x.value.scope for x in given.get("op_func", 1) if isinstance(x.value, Defined)]
            yield from ((name, scope) for name in names for scope in functions or _decorated(call))


def _decorated(call: Cursor) -> list[Scope]:
    return [call.scope.children[call.statement]] if call.statement in call.scope.children else []


def _parts(values: Values, depth: int = 0) -> Iterator[object]:
    """With what tables of functions hold."""
    for each in values:
        yield each.value
        if depth < 2 and isinstance(each.value, Items | Entries):
            inner = each.value.items if isinstance(each.value, Items) else each.value.entries.values()
            yield from (part for item in inner for part in _parts(item, depth + 1))


def _holds(scope: Scope, call: ast.AST, paths: list[str]) -> bool:
    is_here = paths[0].startswith(f"{scope.module.path}#")
    return is_here and scope.span[0] <= scope.module.span(call)[0] < scope.span[1]


def _op(name: str) -> str:
    """`namespace::op` for `torch.ops`, and the bare name for what may be an extension module's function."""
    if name.startswith("torch.ops."):
        return "::".join(name.split(".")[2:4]) if name.count(".") > 2 and not name.startswith(_TORCHS_OWN) else ""
    return "" if name.startswith(_INSTALLED) else name.rpartition(".")[2]
