"""Finds the file that an `#include` names, with no build to say where to look."""

import os
import posixpath
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from wavescope.discover import Tree
from wavescope.discover.kinds import rendered_name
from wavescope.discover.outside import Outside


def shared_folders(path: str, other: str) -> int:
    """How close two files are in the tree."""
    return _shared_parts(path[: path.rfind("/") + 1], other[: other.rfind("/") + 1])


@lru_cache(maxsize=4096)
def _shared_parts(folder: str, other: str) -> int:
    pairs = zip(folder.split("/")[:-1], other.split("/")[:-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class IncludeResolver:
    def __init__(self, tree: Tree, include_dirs: Sequence[str]) -> None:
        self.external: set[str] = set()  # found through an include folder that is not the project's
        self.excluded: set[str] = set()  # headers, as written, that are there but were left out by the user
        self._external_folders: set[str] = set()
        self._root = tree.root
        self._outside = Outside(tree)
        self._paths = {*tree.sources, *tree.others}
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            self._by_name.setdefault(posixpath.basename(path).lower(), []).append(path)
        for path in tree.sources:
            if (rendered := rendered_name(path)) not in self._paths:
                self._by_name.setdefault(posixpath.basename(rendered).lower(), []).append(path)
        self._sources = set(tree.sources)
        self._include_dirs = [
            Path(os.path.relpath(tree.root / folder, tree.root)).as_posix() for folder in include_dirs
        ]
        self._known: dict[tuple[str, str], str | None] = {}
        self._own_file = cache(self._outside.own_file)
        self._elsewhere = cache(self._outside.search)

    def resolve(self, includer: str, header: str) -> str | None:
        key = posixpath.dirname(includer), header
        if key not in self._known:
            found = self._search(key[0], header.replace("\\", "/"))
            if found and found not in self._paths and found not in self.external and self._outside.is_excluded(found):
                self.excluded.add(header)
                found = None
            self._known[key] = found
        found = self._known[key]
        return None if found == includer else found

    def _search(self, folder: str, header: str) -> str | None:
        is_external = folder in self._external_folders
        for base in (folder, *self._include_dirs):
            path = posixpath.normpath(posixpath.join(base, header))
            if path in self._sources:
                return path
            if base is folder and "." not in header:  # `<array>` is not the program of that name
                continue
            if not posixpath.isabs(header) and (own := self._own_file(path, base is folder and not is_external)):
                return own
            if (is_external or base is not folder) and base.startswith("..") and os.path.isfile(self._root / path):
                self.external.add(path)
                self._external_folders.add(posixpath.dirname(path))
                return path
        tail = "/" + posixpath.normpath(header).lstrip("./").lower()
        named = self._by_name.get(posixpath.basename(tail), []) if "." in tail else []
        matches = [path for path in named if any(f"/{p.lower()}".endswith(tail) for p in (path, rendered_name(path)))]
        nearest = max(matches, key=lambda path: (shared_folders(path, folder + "/"), -len(path)), default=None)
        return nearest or (None if posixpath.isabs(header) else self._elsewhere(header))
