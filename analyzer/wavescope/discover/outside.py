"""Finds the included files that the walk did not list: ignored ones, and those elsewhere in the repository."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from wavescope.discover.checkout import Checkout, repository_top
from wavescope.discover.ignore import exclusions, is_ignored
from wavescope.discover.kinds import kind_of
from wavescope.discover.tree import Tree, printable
from wavescope.discover.vendored import split_vendored
from wavescope.discover.walk import Walk
from wavescope.knowledge.headers import is_foreign_header
from wavescope.knowledge.libraries import library_of_header

_BUILD_FILES = ("CMakeLists.txt", "setup.py", "pyproject.toml", "Makefile")
_LEVELS_TO_A_BUILD_FILE = 3


class Outside:
    """Paths are relative to the audited folder."""

    def __init__(self, tree: Tree) -> None:
        self._root = tree.root
        self._excluded = exclusions(tree.excludes)
        self._libraries = tuple(f"{library.path}/" for library in tree.vendored)
        self._repository = repository_top(tree.root)
        self._top = self._repository or _project_top(tree.root)

    def is_excluded(self, path: str) -> bool:
        return is_ignored(self._excluded, path)

    def own_file(self, path: str, is_spelled_out: bool = False) -> str | None:
        """The path without links, if a file of the project is there. `is_spelled_out`: a source gives the whole way."""
        if not os.path.isfile(self._root / path):
            return None
        file = Path(os.path.realpath(self._root / path))
        # Without a repository nothing says where the project ends, so the sources' own `../` is believed.
        is_named = is_spelled_out and not self._repository and kind_of(path) == "source"
        is_named = is_named and _has_no_link(self._root / path)
        real = Path(os.path.relpath(file, self._root)).as_posix()
        if not (file.is_relative_to(self._top) or is_named) or ".git" in file.parts or real != printable(real):
            return None
        return None if real.startswith(self._libraries) or _is_of_a_library(real) else real

    def search(self, header: str) -> str | None:
        """A header beside a folder above the audited one, or else the project's only file of that name."""
        if self._top == self._root or is_foreign_header(header):
            return None
        levels = range(1, len(self._root.parts) - len(self._top.parts) + 1)
        nearby = (posixpath.normpath("../" * up + folder + header) for up in levels for folder in ("", "include/"))
        if found := next(filter(None, map(self.own_file, nearby)), None):
            return found
        tail = "/" + posixpath.normpath(header).lstrip("./")
        matches = [path for path in self._by_name.get(posixpath.basename(tail), ()) if f"/{path}".endswith(tail)]
        return self.own_file(os.path.relpath(self._top / matches[0], self._root)) if len(matches) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: Iterable[str] = Checkout(self._top).files
        if not files:
            walk = Walk(self._top, ())
            files = walk.files | walk.others
        found: dict[str, list[str]] = {}
        for path in split_vendored(set(files))[0]:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found


def _project_top(root: Path) -> Path:
    """Outside a repository, the nearest folder above that has a build file."""
    if any(os.path.isfile(root / name) for name in ("setup.py", "pyproject.toml")):
        return root
    above = root.parents[:_LEVELS_TO_A_BUILD_FILE]
    return next((folder for folder in above if any(os.path.isfile(folder / name) for name in _BUILD_FILES)), root)


def _has_no_link(file: Path) -> bool:
    return os.path.realpath(file) == os.path.normpath(file)


def _is_of_a_library(path: str) -> bool:
    """Such as `../third_party/cutlass/include/cute/tensor.hpp`."""
    _, folder, header = path.rpartition("include/")
    return bool(folder and library_of_header(header))
