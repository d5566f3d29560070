"""Describes the files that have something to show: their functions and their suppression comments."""

from collections.abc import Iterator, Mapping

from wavescope.facts.schema import Comment
from wavescope.python.modules import Module, Scope
from wavescope.python.notes import Notes, key_of
from wavescope.python.parsing import comments
from wavescope.python.schema import Definition, File, PythonFacts
from wavescope.syntax.text import line_starts


def describe_files(facts: PythonFacts, notes: Notes, lists: Mapping[str, str]) -> dict[str, File]:
    project, kernels = notes.evaluator.project, notes.kernels
    modules = {module.path: module for module in project.modules}
    places = [*(place for use in facts.uses for place in use.places), *(each.place for each in facts.launches)]
    hosts = (_function_at(modules[each.path], each.start) for each in places if each.path in modules)
    scopes = dict.fromkeys([*kernels.functions, *filter(None, hosts)])
    paths = {each.path for each in places} | {scope.module.path for scope in scopes}
    paths |= {run.path for source in facts.embedded for run in source.runs}
    paths |= {module.path for module in project.holding(["wavescope:"])}
    files = {}
    for path in sorted(paths):
        text = lists[path] if path in lists else modules[path].text
        module = modules.get(path) or Module(0, path, text)
        code = module.code if path in modules else text
        files[path] = File(code=code, line_starts=list(line_starts(text)), comments=list(_comments(module)))
    required = {use.name for use in facts.uses if use.kind == "requirement" and use.sure}
    extras = {use.name for use in facts.uses if use.kind == "requirement"} - required
    optional = {use.places[0].path for use in facts.uses if use.kind == "package" and use.name in extras and use.sure}
    packages = tuple(path.removesuffix("__init__.py") for path in optional if path.endswith("/__init__.py"))
    for path, file in files.items():
        file.is_optional = path in optional or path.startswith(packages)
    left_out = _left_out(facts, notes)
    for scope in sorted(scopes, key=lambda each: each.span):
        function, key = kernels.functions.get(scope), key_of(scope)
        callees = dict.fromkeys([*(function.callees if function else ()), *kernels.launched_by(scope)])
        files[scope.module.path].definitions.append(
            Definition(
                name=key,
                scope=scope.parent.qualified_name.replace(".", "::") if scope.parent else "",
                kind="host" if not function else "kernel" if function.is_kernel else "device",
                language=function.language.id if function else "",
                start=scope.span[0],
                body_start=scope.body_start,
                end=scope.span[1],
                calls=list(map(key_of, callees)),
                left_out=left_out.get(scope, {}),
            )
        )
    return files


def _function_at(module: Module, offset: int) -> Scope | None:
    scope = module.top
    while inner := next((x for x in scope.children.values() if x.span[0] <= offset < x.span[1]), None):
        scope = inner
        if scope.is_function and "def " not in module.code[scope.body_start : scope.span[1]]:
            break
    return next((each for each in scope.enclosing() if each.is_function), None)


def _comments(module: Module) -> Iterator[Comment]:
    for found in comments(module.text) if "wavescope:" in module.text else ():
        if "wavescope:" in found[0]:
            line, start = module.line_of(found.start()), module.text.rfind("\n", 0, found.start()) + 1
            yield Comment(line, line, found[0], bool(module.text[start : found.start()].strip()))


def _left_out(facts: PythonFacts, notes: Notes) -> dict[Scope, dict[str, str]]:
    """A kernel with a fault is not ready merely because AMD GPUs are kept away from it, unless it has a twin."""
    faulty = {kernel for use in facts.uses if use.kind not in ("layout", "tuned-warps") for kernel, _ in use.kernels}
    scopes = [scope for scope, each in notes.kernels.functions.items() if each.is_kernel]
    in_language = {kernel: on for use in facts.uses if use.kind == "language" for kernel, on in use.kernels}
    found = {}
    for scope in (each for each in scopes if key_of(each) in faulty):
        twins = (x for x in scopes if x.name == scope.name and x.parent is scope.parent)
        running = {target for twin in twins for target in notes.targets(notes.evaluator.runs(twin).on)}
        running = set(in_language.get(key_of(scope), running))
        guard = notes.evaluator.runs(scope).guard or "behind a guard"
        found[scope] = {target.id: guard for target in notes.platforms.targets if target.id not in running}
    return found
