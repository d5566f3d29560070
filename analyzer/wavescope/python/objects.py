"""Names across scopes and files, attributes, and calls of the tree's own functions."""

import ast
import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache

from wavescope import limits
from wavescope.knowledge.python import python_table
from wavescope.python.expressions import Expressions
from wavescope.python.modules import Cursor, Module, Scope, bound_name, name_of
from wavescope.python.project import Project
from wavescope.python.strings import Text
from wavescope.python.values import (
    CUT,
    EVERYWHERE,
    FREE,
    OPAQUE,
    Alternative,
    Arguments,
    Defined,
    Entries,
    Env,
    External,
    Frame,
    Instance,
    Items,
    Lambda,
    Mark,
    Origin,
    Package,
    Platforms,
    Symbol,
    Unknown,
    Values,
    derived,
    flag,
    one,
    only,
    union,
    where,
)

_GLOBAL = re.compile(r"global [\w, ]*\w")
_FIELD_ASSIGNED = re.compile(r"(self|ctx)\.(\w++)(?=[^=\n(]*+=(?!=))")
_MOST_BASES = 16


class Objects(Expressions):
    def __init__(self, project: Project, platforms: Platforms) -> None:
        super().__init__(platforms)
        self.project = project
        self.frame_of = cache(self._general_frame)
        self.lineage = cache(self._lineage)
        self.import_outcome = cache(self._import_outcome)
        self._assigners = cache(_global_assigners)
        self._setters = cache(_setters)
        self._constructors: dict[Instance, Frame] = {}

    @abstractmethod
    def passed(self, scope: Scope, name: str) -> Values:
        """What the callers of a function give for a parameter."""

    @abstractmethod
    def follows_calls_of(self, function: Scope) -> bool: ...

    def _general_frame(self, scope: Scope) -> Frame:
        closure = self.frame_of(scope.parent) if scope.parent else None
        return Frame(scope, None, closure, Instance(scope.parent) if scope.is_method and scope.parent else None)

    def at_entry(self, name: str, frame: Frame) -> Values:
        return self.remembered(frame, name, lambda: self._at_entry(name, frame))

    def _at_entry(self, name: str, frame: Frame) -> Values:
        scope = frame.scope
        if "." in name:
            holder = frame.receiver if scope.name != "__init__" else None
            return self.attribute(Alternative(holder), name.partition(".")[2], None) if holder else OPAQUE
        if name in scope.parameter_names:
            return self._parameter(name, frame)
        return self.outside(name, frame)

    def outside(self, name: str, frame: Frame) -> Values:
        """What a name means around a scope."""
        inner, outer = frame, frame.closure
        while outer and outer.scope.is_class:
            inner, outer = outer, outer.closure
        if outer is None:
            return self._starred(name, frame.scope.module) or one(External(f"builtins.{name}"))
        if outer.scope.parent is None:
            return self.global_value(name, outer.scope.module) or one(External(f"builtins.{name}"))
        definition = inner.scope.definition.statement
        is_later = all(each.lineno >= definition.lineno for each in outer.scope.writers.get(name, ()))
        is_later = is_later and name not in outer.scope.parameter_names
        return self.at_end(name, outer) if is_later else self.before(name, definition, outer)

    def global_value(self, name: str, module: Module) -> Values:
        frame = self.frame_of(module.top)
        return self.once(frame, ("global", name), lambda: self._global_value(name, frame))

    def _global_value(self, name: str, frame: Frame) -> Values:
        scope, unbound = frame.scope, External(f"builtins.{name}")
        found = [each for each in self.at_end(name, frame) if each.value != unbound]
        for assigner in self._assigners(scope.module).get(name, ()):
            found += self._assigned(name, self.frame_of(assigner))
        if found:
            return union(found)
        for statement in scope.positions:  # declared for type checkers, and made by `__getattr__`
            if isinstance(statement, ast.AnnAssign) and name_of(statement.target) == name:
                env = Env(frame, statement)
                return self.evaluate(statement.value, env) if statement.value else self._declared(statement, env)
        return OPAQUE if name in scope.writers else ()

    def _assigned(self, name: str, frame: Frame) -> Iterator[Alternative]:
        """Each value that a function gives to a variable that outlives it."""
        for statement in filter(frame.scope.writers.get(name, set()).__contains__, frame.scope.positions):
            if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom):
                yield from only(self._after(name, statement, frame), self.reaches(statement, frame))

    def _declared(self, statement: ast.AnnAssign, env: Env) -> Values:
        """An object of a class that has a subclass for each vendor, such as a project's `current_platform`."""
        found = []
        for each in self.evaluate(statement.annotation, env):
            if isinstance(each.value, Defined) and (base := each.value.scope).is_class:
                for vendor, on in (("nvidia", self.platforms.nvidia), ("amd", self.platforms.amd)):
                    found.append(Alternative(Instance(next(self._subclasses(base, vendor), base)), on))
        return tuple(found) or OPAQUE

    def _subclasses(self, base: Scope, vendor: str) -> Iterator[Scope]:
        pattern = re.compile(rf"class (?i:{python_table().vendors[vendor]})\w*\([^)]*\b{re.escape(base.name)}\b")
        for module in dict.fromkeys([base.module, *(each.importer for each in self.project.importers(base.module))]):
            if not module.is_test and pattern.search(module.text):
                yield from (each for each in module.top.children.values() if pattern.match(each.code))

    def _starred(self, name: str, module: Module) -> Values:
        found: Values = ()
        for statement in filter(module.top.writers.get("*", set()).__contains__, module.top.positions):
            if isinstance(statement, ast.ImportFrom):
                location = self.project.resolve(module, statement.module or "", statement.level)
                if source := self.project.at(location or ""):
                    found += only(self.global_value(name, source), self.reaches(statement, self.frame_of(module.top)))
        return found

    def _parameter(self, name: str, frame: Frame) -> Values:
        scope = frame.scope
        if scope.is_method and name == scope.parameter_names[0] and takes_receiver(scope):
            return one(frame.receiver)
        return self.given(scope, name, frame.arguments) if frame.arguments else self.passed(scope, name)

    def given(self, function: Scope, name: str, arguments: Arguments) -> Values:
        """What one call gives for a parameter."""
        parameters = function.parameters
        ordered = [each.arg for each in (*parameters.posonlyargs, *parameters.args)][takes_receiver(function) :]
        if parameters.vararg and name == parameters.vararg.arg:
            return one(Items(tuple(each() for each in arguments.positional[len(ordered) :]), arguments.is_starred))
        if parameters.kwarg and name == parameters.kwarg.arg:
            rest = {key: each() for key, each in arguments.keywords.items() if key not in function.parameter_names}
            return one(Entries(dict(rest.items()), bool(arguments.spread)))
        position = ordered.index(name) if name in ordered else None
        return arguments.get(name, position, self.default(function, name)) or OPAQUE

    def default(self, function: Scope, name: str) -> Values:
        parameters = function.parameters
        ordered = reversed([*parameters.posonlyargs, *parameters.args])
        pairs = [*zip(ordered, reversed(parameters.defaults), strict=False)]
        for parameter, value in (*pairs, *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)):
            if parameter.arg == name and value:
                return self.evaluate(
                    value, Env(self.frame_of(function.definition.scope), function.definition.statement)
                )
        return ()

    def imported(self, statement: ast.Import | ast.ImportFrom, name: str, scope: Scope) -> Values:
        alias = next(each for each in reversed(statement.names) if bound_name(each) == name)
        origin = Origin(scope.module, alias)
        if isinstance(statement, ast.Import):
            return self._module(alias.name if alias.asname else name, 0, origin)
        [source] = self._module(statement.module or "", statement.level, origin)
        if isinstance(source.value, Package) and self.project.at(source.value.location) is scope.module:
            inner = self.project.inside(source.value.location, alias.name)
            return one(Package(inner)) if inner else OPAQUE
        return self.attribute(source._replace(origin=None), alias.name, origin)

    def _module(self, name: str, level: int, origin: Origin) -> Values:
        location = self.project.resolve(origin.module, name, level)
        return one(External("." * level + name) if location is None else Package(location), origin)

    def attempt(self, statement: ast.Try, frame: Frame) -> tuple[int, int]:
        succeeds, fails, module = EVERYWHERE, 0, frame.scope.module
        for each in statement.body:
            if isinstance(each, ast.Import | ast.ImportFrom):
                start, end = module.span(each)
                own, foreign = (
                    [x.name for x in some if start <= x.offset < end] for some in self.project.imports_of(module)
                )
                for yes, no in (*map(self.library.importable, foreign), *map(self.import_outcome, own)):
                    succeeds, fails = succeeds & yes, fails | no
            elif isinstance(each, ast.Expr | ast.Assign) and name_of(each.value) == "import_module":
                assert isinstance(each.value, ast.Call)
                for name in self.arguments(each.value, Env(frame, each)).get("name", 0):
                    yes, no = self.library.importable(str(name.value))
                    succeeds, fails = succeeds & yes, fails | no
        return succeeds, fails

    def _import_outcome(self, location: str) -> tuple[int, int]:
        """By the packages that a module of the tree needs at once, itself or through others."""
        succeeds, fails, found = EVERYWHERE, 0, [location]
        for each in found:
            own, foreign = self.project.imports_of(module) if (module := self.project.at(each)) else ([], [])
            for yes, no in (self.library.importable(x.name) for x in foreign if not x.is_indented):
                succeeds, fails = succeeds & yes, fails | no
            if len(found) < limits.MAX_PYTHON_CALLERS:
                found += {x.name: None for x in own if not x.is_indented and x.name not in found}
        return succeeds, fails

    def attribute(self, holder: Alternative, name: str, origin: Origin | None) -> Values:
        match holder.value:
            case External(path):
                is_imported = holder.origin and isinstance(holder.origin.node, ast.alias)
                keeps_import = is_imported and path.startswith(python_table().nvidia_modules)
                return self.library.external(f"{path}.{name}", holder.origin if keeps_import else origin)
            case Package(location):
                module, inner = self.project.at(location), self.project.inside(location, name)
                found = self.global_value(name, module) if module and (name in module.text or not inner) else ()
                return one(Package(inner)) if inner and found in ((), OPAQUE) else found or self._stand_in(name)
            case Instance() as instance:
                return self._field(instance, name) or self._member(instance.scope, name, instance)
            case Defined(scope) if scope.is_class:
                return self._member(scope, name, Instance(scope))
            case Defined() if name in ("fn", "value"):
                return (holder,)
            case Entries(entries) if name in entries:
                return entries[name]
            case Items(items) if holder.mark is Mark.CAPABILITY and name in ("major", "minor") and len(items) == 2:
                return tuple(each._replace(mark=Mark.CAPABILITY) for each in items[name == "minor"])
            case int() | Text() if name == "value":  # of a `tl.constexpr`
                return (holder,)
        keeps_mark = holder.mark is Mark.CAPABILITY or name in python_table().views
        return self.library.field(name) or (derived(Unknown.OPAQUE, EVERYWHERE, [holder] * keeps_mark),)

    def _stand_in(self, name: str) -> Values:
        return self.library.external(name) if name in python_table().aliases else OPAQUE

    def _lineage(self, scope: Scope) -> list[Scope]:
        found = [scope]
        for each in found:
            assert isinstance(each.node, ast.ClassDef)
            env = Env(self.frame_of(each.definition.scope), each.node)
            bases = (base.value if isinstance(base, ast.Subscript) else base for base in each.node.bases)
            for value, *_ in (x for base in bases for x in self.evaluate(base, env) if len(found) < _MOST_BASES):
                if isinstance(value, Defined) and value.scope.is_class and value.scope not in found:
                    found.append(value.scope)
        return found

    def _member(self, scope: Scope, name: str, receiver: Instance) -> Values:
        home = next((each for each in self.lineage(scope) if name in each.writers), None)
        if home is None:
            return OPAQUE
        assert isinstance(home.node, ast.ClassDef)
        if any(name_of(base).endswith("Enum") for base in home.node.bases):
            return one(Symbol(f"{home.name}.{name}"))
        found: list[Alternative] = []
        for each in self.at_end(name, self.frame_of(home)):
            if isinstance(function := each.value, Defined) and function.scope.is_method:
                bound = Defined(function.scope, function.closure, receiver)
                is_property = any(name_of(site.node).endswith("property") for site in function.scope.decorators)
                found += only(self._run(bound, Arguments(), 1) if is_property else one(bound), each.on)
            else:
                found.append(each)
        return union(found)

    def _field(self, instance: Instance, name: str) -> Values:
        found: list[Alternative] = []
        for home in self.lineage(instance.scope):
            fields = _fields_of(home)
            if name in fields:
                default = self._member(home, name, instance) if name in home.writers else ()
                return instance.arguments.get(name, fields.index(name), default) if instance.arguments else OPAQUE
            for method, variable in self._setters(home).get(name, {}).items():
                if method.name == "__init__" and variable in method.writers:
                    frame = self._constructor(method, instance) if home is instance.scope else self.frame_of(method)
                    found += self.at_end(variable, frame)
                else:
                    found += self._assigned(variable, self.frame_of(method))
            if found:
                break
        return union(found)

    def _constructor(self, method: Scope, instance: Instance) -> Frame:
        if instance.arguments is None:
            return self.frame_of(method)
        frame = Frame(method, instance.arguments, self.frame_of(instance.scope), instance, 1)
        return self._constructors.setdefault(instance, frame)

    def call(self, node: ast.Call, env: Env) -> Values:
        given, origin, found = self.arguments(node, env), Origin(env.frame.scope.module, node), list[Alternative]()
        name = name_of(node.func)
        if python_table().is_capability_test(name):
            return self.library.by_name(name, given)
        if isinstance(node.func, ast.Attribute):
            callees: list[Alternative] = []
            for holder in self.evaluate(node.func.value, env):
                if isinstance(holder.value, External | Package | Instance | Defined):
                    callees += only(self.attribute(holder, name, origin), holder.on)
                else:
                    found += only(self.library.method(holder, name, given, origin), holder.on)
        elif isinstance(node.func, ast.Name) and name not in env.bound:
            callees = list(self.before(name, env.statement, env.frame))
        else:
            callees = list(self.evaluate(node.func, env))
        for callee in callees:
            found += only(self._result(callee.value, given, origin, env), callee.on)
        return self.guessed(union(found), name, given) or OPAQUE

    def _result(self, callee: object, given: Arguments, origin: Origin, env: Env) -> Values:
        match callee:
            case External("builtins.getattr" | "builtins.hasattr" as name):
                return self._reflected(name, given, origin)
            case External("builtins.bool") if isinstance(origin.node, ast.Call) and origin.node.args:
                return flag(*self.test(origin.node.args[0], env))
            case External(name) if name.startswith("torch.") and "dtype" in given.keywords:
                return self.library.tensor(given.get("dtype"))
            case External(name):
                return self.library.call(name, given, origin)
            case Defined(scope) if scope.is_class:
                return one(Instance(scope, given))
            case Defined():
                return self._run(callee, given, env.frame.depth + 1)
            case Lambda(node, closure):
                names = [each.arg for each in node.args.args]
                bound = {name: given.get(name, position, FREE) for position, name in enumerate(names)}
                return self.evaluate(node.body, closure.binding(bound))
        return OPAQUE

    def _reflected(self, function: str, given: Arguments, origin: Origin) -> Values:
        holders, names = given.get("", 0), given.get("", 1)
        if len(names) != 1 or not isinstance(name := names[0].value, Text):
            return OPAQUE
        if function == "builtins.hasattr":
            is_sure = name in ("hip", "cuda") and where(x for x in holders if x.value == External("torch.version"))
            return one(True) if is_sure else FREE
        return union(x for each in holders for x in only(self.attribute(each, name, origin), each.on))

    def _run(self, function: Defined, given: Arguments, depth: int) -> Values:
        scope = function.scope
        if depth > limits.MAX_PYTHON_CALL_DEPTH or python_table().is_device_decorator(map(_written, scope.decorators)):
            return OPAQUE
        if not self.follows_calls_of(scope):
            return OPAQUE
        closure = function.closure or self.frame_of(scope.definition.scope)
        if scope.parameter_names[takes_receiver(scope) :]:
            return (
                self.returned(Frame(scope, given, closure, function.receiver, depth)) if self.may_follow_calls else CUT
            )
        return self.once(
            closure, (scope, function.receiver), lambda: self.returned(Frame(scope, given, closure, function.receiver))
        )

    def returned(self, frame: Frame) -> Values:
        found: list[Alternative] = []
        for statement in frame.scope.positions:
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Yield | ast.YieldFrom):
                return OPAQUE
            if isinstance(statement, ast.Return) and statement.value and (on := self.reaches(statement, frame)):
                found += only(self.evaluate(statement.value, Env(frame, statement)), on)
        return union(found) or OPAQUE

    def env_at(self, site: Cursor) -> Env:
        """For all calls of its function, and all turns of the comprehensions around it."""
        env = Env(self.frame_of(site.scope), site.statement)
        for node in site.path[:-1]:
            if isinstance(node, ast.Lambda):
                env = env.binding({each.arg: FREE for each in node.args.args})
            for loop in getattr(node, "generators", ()):
                env = env.binding(self.turn_values(loop, env))
        return env

    def value_at(self, site: Cursor) -> Values:
        return self.evaluate(site.node, self.env_at(site))


def takes_receiver(function: Scope) -> bool:
    return function.is_method and function.parameter_names[:1] in (["self"], ["cls"], ["ctx"])


def _written(decorator: Cursor) -> str:
    return name_of(decorator.node)


def _fields_of(scope: Scope) -> list[str]:
    """Of a dataclass or a named tuple."""
    assert isinstance(scope.node, ast.ClassDef)
    if not {"dataclass", "NamedTuple"}.intersection(map(name_of, (*scope.node.decorator_list, *scope.node.bases))):
        return []
    return [name_of(each.target) for each in scope.body if isinstance(each, ast.AnnAssign)]


def _setters(scope: Scope) -> dict[str, dict[Scope, str]]:
    """By field, the methods of a class that assign to it, each with how it spells the field."""
    found: dict[str, dict[Scope, str]] = {}
    for method in scope.children.values():
        for holder, name in _FIELD_ASSIGNED.findall(scope.module.code, *method.span):
            found.setdefault(name, {})[method] = f"{holder}.{name}"
    return found


def _global_assigners(module: Module) -> dict[str, list[Scope]]:
    found: dict[str, list[Scope]] = {}
    for site in module.matches(_GLOBAL):
        for name in site.statement.names if isinstance(site.statement, ast.Global) and site.scope.parent else ():
            found.setdefault(name, []).append(site.scope)
    return found
