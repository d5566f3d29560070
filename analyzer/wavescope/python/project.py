"""All of a tree's Python files, and which of them import which. No file is parsed for that."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from wavescope.facts.includes import shared_folders
from wavescope.knowledge.python import python_table
from wavescope.python.modules import Module

_IMPORT = re.compile(
    r"\n([ \t]*+)(?:lazy )?(?:from[ \t]++(\.*+)([\w.]*+)[ \t]++)?import[ \t]++(\([^()]*+\)|(?:[^\n#;\\]++|\\\n)*+)"
)
_IMPORTED_NAME = re.compile(r"#.*|([\w.]+|\*)(?:\s+as\s+(\w+))?")


class Import(NamedTuple):
    """Found in the text, so it may turn out to stand in a string."""

    importer: Module
    offset: int
    is_indented: bool
    name: str  # the location of a module of the tree, or else the dotted name of what is imported
    taken: dict[str, list[str]]  # the names taken from that module, with their aliases; none if it is bound whole


class Project:
    """`package` is the dotted name of the audited folder, if that is itself a package."""

    def __init__(self, texts: Mapping[str, str], package: str = "") -> None:
        self.modules = [Module(number, path, text) for number, (path, text) in enumerate(texts.items())]
        self._prefix = package.replace(".", "/")
        self._by_location: dict[str, Module | None] = {}  # `a/b` for a/b.py, a/b/__init__.py or a bare folder
        self._by_name: dict[str, list[str]] = {}
        for module in self.modules:
            location = self.location(module)
            self._by_location[location] = module
            while (location := posixpath.dirname(location)) and location not in self._by_location:
                self._by_location[location] = None
        for location in self._by_location:
            self._by_name.setdefault(posixpath.basename(location), []).append(location)
        self._candidates = cache(self._ending_in)
        self.mentions = cache(lambda word: any(word in module.text for module in self.modules))
        self.imports_of = cache(self._read_imports)

    @cached_property
    def _for_amd(self) -> list[Module]:
        return [each for each in self.modules if not each.is_test and python_table().is_for_amd(each.path)]

    def has_amd_backend(self, beside: Module) -> bool:
        return bool(self._for_amd) and beside not in self._for_amd

    def holding(self, words: Iterable[str]) -> list[Module]:
        """The files with any of these in their text."""
        wanted = list(words)
        return [module for module in self.modules if any(word in module.text for word in wanted)]

    def location(self, module: Module) -> str:
        path = f"{self._prefix}/{module.path}" if self._prefix else module.path
        return path.rpartition("/" if module.is_package else ".")[0]

    def at(self, location: str) -> Module | None:
        return self._by_location.get(location)

    def inside(self, package: str, name: str) -> str | None:
        location = f"{package}/{name}".lstrip("/")
        return location if location in self._by_location else None

    def resolve(self, importer: Module, name: str, level: int = 0) -> str | None:
        """The location of an imported module; None if it is not the tree's."""
        here, tail = self.location(importer), name.replace(".", "/")
        if level:
            ups = [".."] * (level - importer.is_package)
            location = posixpath.normpath(posixpath.join(here, *ups, tail))
            return "" if location == "." else location if location in self._by_location else None
        found = [each for each in self._candidates(tail) if self._is_importable(each, tail, here)]
        if len(found) > 1:
            found.sort(key=lambda location: (-shared_folders(location, here), len(location)))
        return found[0] if found else None

    def _ending_in(self, tail: str) -> list[str]:
        return [each for each in self._by_name.get(posixpath.basename(tail), ()) if f"/{each}".endswith(f"/{tail}")]

    def _is_importable(self, location: str, tail: str, here: str) -> bool:
        """Whether the folder that makes `tail` of a location could be on the import path."""
        folder, first = location.removesuffix(tail).rstrip("/"), tail.partition("/")[0]
        if first in python_table().known_imports:  # a script or a plain folder of that name hides no library
            top = self.at(posixpath.join(folder, first))
            return bool(top and top.is_package and not self.at(folder))
        return not (folder and self.at(folder)) or (folder == posixpath.dirname(here) and location != here)

    def _read_imports(self, module: Module) -> tuple[list[Import], list[Import]]:
        """Those of the tree's modules, and the others."""
        own, foreign = list[Import](), list[Import]()
        for match in _IMPORT.finditer("\n" + module.text):
            indent, dots, source, names = match.groups()
            offset, is_indented = match.end(1) - 1, bool(indent)
            package = self.resolve(module, source, len(dots)) if dots is not None else None
            taken: dict[str, list[str]] = {}
            for name, alias in (each for each in _IMPORTED_NAME.findall(names) if each[0]):
                location = (
                    self.resolve(module, name) if dots is None else package is not None and self.inside(package, name)
                )
                if location:
                    own.append(Import(module, offset, is_indented, location, {}))
                if package is not None:  # a package may have a function of its module's name
                    taken.setdefault(name, []).append(alias or name)
                elif not (location or dots):
                    foreign.append(Import(module, offset, is_indented, f"{source}.{name}" if source else name, {}))
            if package is not None:
                own.append(Import(module, offset, is_indented, package, taken))
        return own, foreign

    @cached_property
    def _importers(self) -> dict[str, list[Import]]:
        found: dict[str, list[Import]] = {}
        for module in self.modules:
            for each in self.imports_of(module)[0]:
                found.setdefault(each.name, []).append(each)
        return found

    def importers(self, module: Module) -> list[Import]:
        return self._importers.get(self.location(module), [])

    def namers(self, home: Module, written: str) -> list[tuple[Module, str]]:
        """The files that may use a module's global, each with what it is called there."""
        found = [(home, written)]
        seen = set(found)
        for module, name in found:
            for importer, _, _, _, taken in self.importers(module):
                names = taken.get(name) or ([name] if "*" in taken or (not taken and name in importer.text) else [])
                fresh = [(importer, each) for each in names if (importer, each) not in seen]
                seen.update(fresh)
                found += fresh
        return found

    def members(self, package: Module) -> Iterator[Module]:
        """The modules right below a package, each of which brings it along."""
        return iter(self._members.get(self.location(package), ()) if package.is_package else ())

    @cached_property
    def _members(self) -> dict[str, list[Module]]:
        found: dict[str, list[Module]] = {}
        for module in self.modules:
            found.setdefault(posixpath.dirname(self.location(module)), []).append(module)
        return found
