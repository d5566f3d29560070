"""Gathers the facts of a tree's Python, from the cache or from a worker process."""

import ast
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import msgspec

from wavescope import limits
from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.discover.embedded import with_names
from wavescope.errors import WavescopeError
from wavescope.knowledge.python import python_table
from wavescope.knowledge.targets import Target
from wavescope.model import FileNote
from wavescope.python import capability, cuda_strings, fp8, imports, kernel_calls, launch_arguments, requirements
from wavescope.python.entries import EntryFinder
from wavescope.python.file_outlines import describe_files
from wavescope.python.kernels import Kernels
from wavescope.python.modules import Module
from wavescope.python.notes import Notes, key_of, place_of
from wavescope.python.project import Project
from wavescope.python.schema import Launch, PythonFacts
from wavescope.python.usage import Evaluator
from wavescope.python.values import Platforms
from wavescope.runtime.cache import Cache, cache_key
from wavescope.runtime.workers import Failure, finished_tasks

T = TypeVar("T")

_FILES_PER_ALLOWANCE = 100
_FRAMES_PER_LEVEL = 25  # of Python's stack, for each level of an evaluation


def collect_python(tree: Tree, targets: Sequence[Target], entries: Sequence[str], cache: Cache) -> PythonFacts:
    paths = [*tree.python_files, *tree.requirement_files]
    if not paths:
        return PythonFacts()
    seconds = limits.MAX_FILE_SECONDS * (1 + len(paths) // _FILES_PER_ALLOWANCE)
    [(_, result)] = finished_tasks(lambda _: _cached(tree, paths, targets, entries, cache), [None], 1, seconds, 1)
    if isinstance(result, Failure):
        return PythonFacts(failed=[FileNote(path=path, reason=result.reason) for path in tree.python_files])
    return msgspec.msgpack.decode(result, type=PythonFacts)


def _cached(tree: Tree, paths: list[str], targets: Sequence[Target], entries: Sequence[str], cache: Cache) -> bytes:
    texts, skipped = {}, []
    for path in paths:
        try:
            texts[path] = decode(tree.read(path))
        except WavescopeError as error:
            skipped.append(FileNote(path=path, reason=str(error)))
    package = _package_of(tree)
    settings = repr((package, [each.id for each in targets], entries, skipped, sys.version_info[:2]))
    key = cache_key("python", settings, *(part for each in texts.items() for part in each))
    if known := cache.get(key, bytes):
        return known
    lists = {path: texts.pop(path) for path in tree.requirement_files if path in texts}
    facts = read_python(texts, lists, targets, entries, package)
    facts.failed += skipped
    encoded = msgspec.msgpack.encode(facts)
    cache.put(key, encoded)
    return encoded


def _package_of(tree: Tree) -> str:
    """The audited folder's dotted name, which its own modules import it by."""
    folders = (tree.root, *tree.root.parents)
    count = next((n for n, each in enumerate(folders) if not os.path.isfile(each / "__init__.py")), 0)
    return ".".join(each.name for each in reversed(folders[:count]))


def read_python(
    texts: Mapping[str, str],
    lists: Mapping[str, str],
    targets: Sequence[Target],
    entries: Sequence[str] = (),
    package: str = "",
) -> PythonFacts:
    """`lists` are the requirements files."""
    with _deep_recursion():
        return _Reading(Project(texts, package), Platforms(targets)).facts(lists, entries)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, limits.MAX_PYTHON_DEPTH * _FRAMES_PER_LEVEL))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Reading:
    def __init__(self, project: Project, platforms: Platforms) -> None:
        self._project = project
        self._evaluator = Evaluator(project, platforms)
        self._kernels = Kernels(self._evaluator)
        self._notes = Notes(self._evaluator, self._kernels)
        self._failed: dict[Module, None] = {}

    def _each(self, items: Iterable[T], home: Callable[[T], Module], step: Callable[[T], object]) -> None:
        """What goes wrong with one item costs only that one, and makes the kernels of its file unknown."""
        for item in list(items):
            module = home(item)
            try:
                step(item)
            except RecursionError:
                module.problems.setdefault(0, "nests too deeply to be analysed whole")
            except Exception as error:
                if os.environ.get("WAVESCOPE_DEBUG") == "1":
                    raise
                module.problems.setdefault(0, f"internal error ({type(error).__name__})")
                self._failed[module] = None

    def _modules(self, modules: Iterable[Module], step: Callable[[Module], object]) -> None:
        self._each(modules, lambda module: module, step)

    def facts(self, lists: Mapping[str, str], entries: Sequence[str]) -> PythonFacts:
        project, notes = self._project, self._notes
        self._device_code()
        self._host_code()
        for path, text in lists.items():
            requirements.observe_list(path, text, lists.keys(), notes)
        facts = PythonFacts(uses=notes.uses, doubts=notes.doubts, read=len(project.modules))
        facts.lines = sum(module.text.count("\n") for module in project.modules)
        for function in self._kernels.functions.values():
            kernel_calls.observe_problems(function, notes)
        finder = EntryFinder(notes, self._strings(facts))
        facts.entries = {entry: found for entry in entries if (found := finder.follow(entry))}
        facts.launches = [
            Launch(place_of(site), list(map(key_of, each))) for site, each in self._kernels.launches.items()
        ]
        facts.files = describe_files(facts, notes, lists)
        for module in project.modules:
            notes_of_its_kind = facts.partial if module.problems and module.top.body else facts.skipped
            notes_of_its_kind += (FileNote(path=module.path, reason=reason) for reason in module.problems.values())
        facts.failed = [FileNote(path=module.path, reason=module.problems[0]) for module in self._failed]
        return facts

    def _device_code(self) -> None:
        kernels, notes = self._kernels, self._notes
        candidates = kernels.candidates()
        self._modules(candidates, kernels.find_functions)
        functions = partial(self._each, kernels.functions.values(), lambda each: each.scope.module)
        functions(kernels.find_callees)
        self._modules(kernels.launching_modules(), kernels.find_launches)
        kernels.settle()
        functions(kernels.find_other_launches)
        functions(lambda each: kernel_calls.observe_function(each, notes))
        functions(
            lambda each: launch_arguments.observe_tuning(each.scope, notes) if each.language.has_options else None
        )
        self._modules(candidates, lambda module: kernel_calls.observe_module(module, notes))
        self._each(
            kernels.launches.items(),
            lambda each: each[0].scope.module,
            lambda each: launch_arguments.observe_launch(*each, notes),
        )
        self._modules(
            self._project.holding(["inline_asm("]), lambda module: kernel_calls.observe_mlir_assembly(module, notes)
        )
        kernel_calls.observe_languages(notes)

    def _host_code(self) -> None:
        project, notes, table = self._project, self._notes, python_table()
        importing = (x for x in project.modules if any(table.package_of(y.name) for y in project.imports_of(x)[1]))
        self._modules(importing, lambda module: imports.observe_imports(module, notes))
        self._modules(project.holding(["import_module("]), lambda module: imports.observe_late_imports(module, notes))
        names = capability.capability_names(project)
        self._modules(names, lambda module: capability.observe_capability(module, names[module], notes))
        wrapping = project.holding(["_device_capability"])
        self._modules(wrapping, lambda module: capability.observe_wrapped_tests(module, notes))
        self._modules(project.holding(fp8.FP8_WORDS), lambda module: fp8.observe_fp8(module, notes))
        setups = (each for each in project.modules if f"/{each.path}".endswith("/setup.py"))
        self._modules(setups, lambda module: requirements.observe_setup(module, notes))

    def _strings(self, facts: PythonFacts) -> dict[ast.AST, list[str]]:
        project, notes = self._project, self._notes
        sources: list[cuda_strings.Source] = []
        compiling = project.holding(python_table().compiler_words)
        self._modules(compiling, lambda module: sources.extend(cuda_strings.compiled_sources(module, notes)))
        others = (each for each in project.holding(["__global__"]) if not each.is_test)
        self._modules(others, lambda module: sources.extend(cuda_strings.stray_sources(module, sources, notes)))
        sources = list({(str(each.text), *each.text.places[:1]): each for each in sources}.values())
        facts.embedded = with_names([cuda_strings.as_embedded(each, notes) for each in sources])
        paths: dict[ast.AST, list[str]] = {}
        for source, embedded in zip(sources, facts.embedded, strict=True):
            paths.setdefault(source.site.node, []).append(embedded.path)
        return paths
