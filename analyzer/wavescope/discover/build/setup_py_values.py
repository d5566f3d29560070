"""Evaluates the expressions of a setup.py. Strings, paths, lists and dictionaries all become lists of words."""

import ast
import posixpath
from collections.abc import Callable, Iterable
from itertools import starmap

from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import locate, may_be_compiled
from wavescope.discover.build.word_lists import (
    ANY,
    OFF,
    ON,
    UNKNOWN,
    Compiler,
    Truth,
    Value,
    Word,
    all_of,
    any_of,
    concatenate,
    either,
    for_compiler,
    is_exact,
    is_filled,
    negate,
    only_for,
    scalar,
    texts,
    unsure,
)
from wavescope.discover.build.world import compiler_vendor, switch_vendor
from wavescope.discover.kinds import GPU_SUFFIXES, suffix_of

OwnCall = Callable[[str, list[Value], dict[str, Value]], Value | None]

# Other mentions of CUDA, such as `torch.cuda.is_available()`, hold on ROCm too.
_NVIDIA_PROBES = ("CUDA_HOME", "torch.version.cuda")
_NVIDIA_REQUESTS = ("FORCE_CUDA", "TORCH_CUDA_ARCH_LIST")  # environment variables that an AMD build leaves unset
_PASS_THROUGH = frozenset(
    {"str", "list", "tuple", "set", "sorted", "Path", "abspath", "realpath", "relpath", "normpath"}
)
_KEEP_SUBJECT = frozenset({"resolve", "absolute", "as_posix", "relative_to", "copy", "strip", "values"})
_COMPILERS: dict[object, Compiler] = {"nvcc": "gpu", "hipcc": "gpu", "cxx": "host", "gcc": "host"}
_RUNS_A_COMMAND = frozenset({"run", "call", "check_call", "check_output", "Popen", "system", "spawn"})
_HARMLESS = frozenset({"print", "warn", "len", "exists", "isfile", "isdir"})


def dotted_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _chain(values: Iterable[Value]) -> Value:
    return tuple(word for value in values for word in value)


def _compiler_named(key: ast.expr | None) -> Compiler | None:
    """In `extra_compile_args`, which may be a dictionary."""
    return _COMPILERS.get(key.value) if isinstance(key, ast.Constant) else None


def _of_truth(truth: Truth) -> Value:
    return UNKNOWN if truth is None else (Word(ON if truth else OFF),)


def _parent(path: Value) -> Value:
    return tuple(word._replace(text=posixpath.dirname(word.text) or ANY) for word in path)


class Evaluator:
    def __init__(self, machine: Machine, own_call: OwnCall) -> None:
        self._machine = machine
        self._own_call = own_call

    def bind(self, target: ast.expr, value: Value) -> None:
        variables = self._machine.variables
        match target:
            case ast.Name(name):
                variables[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self.bind(part, either([value, UNKNOWN]))
            case ast.Subscript(container, key) if compiler := _compiler_named(key):
                name = dotted_name(container)
                variables[name] = tuple(word for word in variables.get(name, UNKNOWN) if word.compiler != compiler)
                self._add_to(target, value)
            case _:
                self._add_to(target, value)

    def forget_part_of(self, container: ast.expr) -> None:
        while isinstance(container, ast.Subscript):
            container = container.value
        if (name := dotted_name(container)) in self._machine.variables:
            self._machine.variables[name] = unsure(self._machine.variables[name])

    def _add_to(self, container: ast.expr, value: Value) -> None:
        while isinstance(container, ast.Subscript):
            value = only_for(_compiler_named(container.slice), value)
            container = container.value
        self._machine.mention(value)  # other names may share the container
        name, variables = dotted_name(container), self._machine.variables
        variables[name] = tuple(dict.fromkeys(variables.get(name, UNKNOWN) + value))
        self._machine.spend(len(variables[name]) // 16)

    def truth(self, node: ast.expr) -> Truth:
        match node:
            case ast.BoolOp(operator, operands):
                return (all_of if isinstance(operator, ast.And) else any_of)(map(self.truth, operands))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.truth(operand))
            case ast.Compare(left, [operator], [right]):
                truth = self._compare(self._tested(left), operator, right)
                return negate(truth) if isinstance(operator, ast.NotEq | ast.IsNot | ast.NotIn) else truth
            case ast.Compare():
                return None
        value = self._tested(node)
        return None if scalar(value) == "0" else is_filled(value)  # the number is false, the string true

    def _tested(self, node: ast.expr) -> Value:
        return self._machine.tested(dotted_name(node.func if isinstance(node, ast.Call) else node), self.value(node))

    def _compare(self, left: Value, operator: ast.cmpop, right: ast.expr) -> Truth:
        match operator, right:
            case ast.Is() | ast.IsNot(), ast.Constant(None):
                return negate(is_filled(left)) if left else None
            case ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot(), _:
                return self._machine.equal(left, self.value(right))
            case ast.In() | ast.NotIn(), ast.List(choices) | ast.Tuple(choices) | ast.Set(choices):
                return any_of(self._machine.equal(left, self.value(choice)) for choice in choices)
            case ast.In() | ast.NotIn(), _ if dotted_name(right) in ("sys.argv", "os.environ"):
                name = scalar(left) or ""
                return is_filled(self._machine.switch(name)) if switch_vendor(name) == "amd" else None
        return None

    def value(self, node: ast.expr) -> Value:
        value = self._evaluate(node)
        self._machine.spend(1 + len(value) // 4)
        return value

    def _evaluate(self, node: ast.expr) -> Value:
        machine = self._machine
        match node:
            case ast.Constant(None | True | False as constant):
                return _of_truth(bool(constant))
            case ast.Constant(str() as text):
                return concatenate([text.encode("utf-8", "replace").decode()], machine.path, node.lineno)
            case ast.Constant(int() as number) if number < 1 << 64:
                return (Word(str(number)),)
            case ast.Attribute(path, "parent"):
                return _parent(self.value(path))
            case ast.Name() | ast.Attribute():
                return self._variable(dotted_name(node))
            case ast.Tuple([first, second]):
                name, value = self.value(first), self.value(second)
                if len(name) == 1 and name[0].text.isidentifier():
                    name = (name[0]._replace(paired=ANY if scalar(value) is None else scalar(value)),)
                return name + value
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return _chain(map(self.value, items))
            case ast.Dict(keys, items):
                pairs = zip(map(_compiler_named, keys), map(self.value, items), strict=True)
                return _chain(starmap(only_for, pairs))
            case ast.Starred(inner) | ast.FormattedValue(inner):
                return self.value(inner)
            case ast.JoinedStr(parts):
                return concatenate(map(self._piece, parts), machine.path, node.lineno)
            case ast.BinOp(left, ast.Div(), right):
                return self._join_path([self.value(left), self.value(right)])
            case ast.BinOp(left, ast.Add(), right):
                if any(isinstance(side, ast.Constant | ast.JoinedStr) for side in (left, right)):
                    return concatenate([self._piece(left), self._piece(right)], machine.path, node.lineno)
                return self.value(left) + self.value(right)
            case ast.IfExp(test, then, otherwise):
                truth = self.truth(test)
                if truth is None:
                    return either([self.value(then), self.value(otherwise)])
                return self.value(then if truth else otherwise)
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return _of_truth(self.truth(node))
            case ast.BoolOp(_, operands):
                truth = self.truth(node)
                if truth is False:
                    return _of_truth(truth)
                return (_of_truth(truth) if truth else UNKNOWN) + self._lost(operands)[1:]
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                return self._comprehension(item, loop)
            case ast.Subscript(container, key) if dotted_name(container) == "os.environ":
                return self._environment(self.value(key), UNKNOWN)
            case ast.Subscript(container, key) if compiler := _compiler_named(key):
                return for_compiler(self.value(container), compiler)
            case ast.Subscript(container):
                return either([self.value(container), UNKNOWN])
            case ast.Call():
                return self._call(node)
        return self._lost(child for child in ast.walk(node) if isinstance(child, ast.Constant | ast.Name))

    def _lost(self, parts: Iterable[ast.expr]) -> Value:
        """A value made from these in some way that we do not follow."""
        words = _chain(map(self.value, parts))
        patterns = (word._replace(text=word.text.replace("%s", ANY).replace("{}", ANY)) for word in words)
        return UNKNOWN + unsure(tuple(word for word in patterns if word.text not in (ON, OFF)))

    def _piece(self, node: ast.expr) -> str | Value:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value.encode("utf-8", "replace").decode()
        return self.value(node)

    def _variable(self, name: str) -> Value:
        if name in self._machine.variables or switch_vendor(name) == "amd" or name.endswith(_NVIDIA_PROBES):
            return self._machine.lookup(name)
        return UNKNOWN

    def _environment(self, key: Value, default: Value) -> Value:
        name = scalar(key) or ""
        if name in _NVIDIA_REQUESTS and self._machine.world.is_for("nvidia") is False:
            return default
        return self._machine.option(name if switch_vendor(name) == "amd" else "", default)

    def _join_path(self, parts: list[Value]) -> Value:
        *folders, names = parts
        prefix = posixpath.join("", *(scalar(folder) or ANY for folder in folders))
        return tuple(name._replace(text=posixpath.join(prefix, name.text)[-1000:]) for name in names)

    def _comprehension(self, item: ast.expr, loop: ast.comprehension) -> Value:
        results: list[Word] = []
        for word in self.value(loop.iter):
            self.bind(loop.target, (word._replace(sure=True),))
            kept = all_of([word.sure or None, *map(self.truth, loop.ifs)])
            if kept is not False:
                results += self.value(item) if kept else unsure(self.value(item))
        return tuple(results)

    def _call(self, node: ast.Call) -> Value:
        name = dotted_name(node.func)
        method = name.rpartition(".")[2]
        arguments = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        given = _chain([*arguments, *keywords.values()])
        if (result := self._own_call(name, arguments, keywords)) is not None:
            return result
        if name.endswith(("getenv", "environ.get")) and arguments:
            return self._environment(arguments[0], _chain([*arguments[1:], *keywords.values()]) or _of_truth(False))
        if (name.endswith("path.join") or name in ("osp.join", "join")) and arguments:
            return self._join_path(arguments)
        if name in ("glob", "glob.glob", "glob.iglob"):
            return self._machine.glob(_chain(arguments[:1]), recursive="recursive" in keywords)
        if method in _PASS_THROUGH or name == "dict":
            return _chain([*arguments, *(only_for(_COMPILERS.get(key), value) for key, value in keywords.items())])
        if method == "dirname":
            return _parent(given)
        if name == "bool" and node.args:
            return _of_truth(self.truth(node.args[0]))
        if name == "int" and scalar(given) in ("0", "1", ON, OFF):
            return _of_truth(scalar(given) in ("1", ON))
        if method == "split" and len(node.args) == (name == "shlex.split") and isinstance(node.func, ast.Attribute):
            return given or self.value(node.func.value)  # a string is a list of words already
        if method in _HARMLESS:
            return UNKNOWN
        if isinstance(node.func, ast.Attribute) and (result := self._method(node.func, given)) is not None:
            return result
        if "extra_cuda_cflags" in keywords:  # PyTorch's `load` and `load_inline`
            self._machine.use_arguments(keywords["extra_cuda_cflags"] + keywords.get("extra_ldflags", ()))
        if method in _RUNS_A_COMMAND and arguments:
            self._use_command(arguments[0])
        if not self._use_extension(name, arguments, keywords):
            self._machine.mention(given)
            subject = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            return self._lost(subject) + unsure(given)
        return (Word("<extension>"),)

    def _method(self, method: ast.Attribute, given: Value) -> Value | None:
        if method.attr in ("append", "extend", "insert", "update", "add"):
            self._add_to(method.value, given)
            return ()
        if method.attr == "remove" and isinstance(method.value, ast.Name) and is_exact(given):
            self.bind(method.value, tuple(word for word in self.value(method.value) if word.text not in texts(given)))
            return ()
        if method.attr in ("remove", "pop", "clear"):
            self.forget_part_of(method.value)
        if method.attr in ("glob", "rglob"):
            patterns = self._join_path([self.value(method.value), given])
            return self._machine.glob(patterns, recursive=method.attr == "rglob" or "**" in "".join(texts(given)))
        if method.attr in ("lower", "upper"):
            change = str.lower if method.attr == "lower" else str.upper
            return tuple(word._replace(text=change(word.text)) for word in self.value(method.value))
        return self.value(method.value) if method.attr in _KEEP_SUBJECT else None

    def _use_command(self, words: Value) -> None:
        """Asking nvcc for its version builds nothing."""
        vendor = self._machine.world.vendor
        compiler = next((word for word in words if compiler_vendor(word.text) == vendor), None)
        if compiler and any(word.text in ("-o", "-c") or may_be_compiled(word.text) for word in words):
            self._machine.use_toolchain(vendor, compiler)
            self._machine.use_arguments(words)

    def _use_extension(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> bool:
        if not name.endswith("Extension") and "extra_compile_args" not in keywords:
            return False
        machine = self._machine
        machine.mention(_chain([*arguments, *keywords.values()]))
        machine.use_arguments(_chain(keywords.get(key, ()) for key in ("extra_compile_args", "extra_link_args", "")))
        machine.use("library", keywords.get("libraries", ()))
        machine.use_include_dirs(keywords.get("include_dirs", ()))
        pairs = (word for word in keywords.get("define_macros", ()) if word.paired is not None)
        defined = tuple(word._replace(text=word.text + f"={word.paired}" * (word.paired != OFF)) for word in pairs)
        machine.use("define", defined)
        flags = (
            *(word._replace(text=f"-D{word.text}") for word in defined),
            *(word._replace(text=f"-U{word.text}") for word in keywords.get("undef_macros", ())),
            *keywords.get("extra_compile_args", ()),
            *unsure(keywords.get("", ())),
        )
        sources = _chain([*arguments[1:2], keywords.get("sources", ())])
        names = [locate(machine.folder, word.text) for word in sources]
        on_gpu = {name for name in names if suffix_of(name) in GPU_SUFFIXES or name.endswith(ANY)}
        machine.compile(on_gpu, for_compiler(flags, "gpu"))
        machine.compile(set(names) - on_gpu, for_compiler(flags, "host"))
        return True
