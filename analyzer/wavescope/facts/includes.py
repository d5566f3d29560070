"""Finds the file that an `#include` names, with no build to say where to look."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path


def shared_folders(path: str, other: str) -> int:
    """How close two files are in the tree."""
    return _shared_parts(path[: path.rfind("/") + 1], other[: other.rfind("/") + 1])


@lru_cache(maxsize=4096)
def _shared_parts(folder: str, other: str) -> int:
    pairs = zip(folder.split("/")[:-1], other.split("/")[:-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class IncludeResolver:
    def __init__(self, root: Path, paths: Iterable[str], include_dirs: Sequence[str]) -> None:
        self._root = root
        self._paths = set(paths)
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            self._by_name.setdefault(posixpath.basename(path).lower(), []).append(path)
        self._include_dirs = [Path(os.path.relpath(root / folder, root)).as_posix() for folder in include_dirs]
        self._known: dict[tuple[str, str], str | None] = {}

    def resolve(self, includer: str, header: str) -> str | None:
        key = posixpath.dirname(includer), header
        if key not in self._known:
            self._known[key] = self._search(key[0], header.replace("\\", "/"))
        found = self._known[key]
        return None if found == includer else found

    def _search(self, folder: str, header: str) -> str | None:
        if (beside := posixpath.normpath(posixpath.join(folder, header))) in self._paths:
            return beside
        for base in self._include_dirs:
            path = posixpath.normpath(posixpath.join(base, header))
            if path in self._paths or (base.startswith("..") and os.path.isfile(self._root / path)):
                return path
        tail = "/" + posixpath.normpath(header).lstrip("./").lower()
        named = self._by_name.get(posixpath.basename(tail), [])
        matches = [path for path in named if f"/{path.lower()}".endswith(tail)]
        return max(matches, key=lambda path: (shared_folders(path, folder + "/"), -len(path)), default=None)
