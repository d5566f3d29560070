"""Lists the files of interest under a folder, without leaving it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wavescope.discover.checkout import Checkout, repository_top
from wavescope.discover.ignore import Patterns, exclusions, gitignore_in, gitignores_above, is_ignored
from wavescope.discover.kinds import NOTEBOOK_SUFFIX, kind_of, suffix_of
from wavescope.discover.sniffing import TOOL_FOLDERS, is_python_environment
from wavescope.discover.tree import obstacle_to_reading, unreadable


class _Folder(NamedTuple):
    path: str  # empty, or ends in `/`
    checkout: Checkout
    ignores: list[Patterns]
    is_ignored: bool = False  # so that only the tracked files in it count


class Walk:
    """Paths are relative to the root and spelled as on disk."""

    def __init__(self, root: Path, excludes: Sequence[str]) -> None:
        self.files: set[str] = set()  # sources, PTX and build files
        self.others: set[str] = set()  # whose names do not say whether they hold GPU code
        self.ignored: list[str] = []  # sources and folders that git ignores
        self.skipped: dict[str, str] = {}  # path -> reason
        self.unreadable: set[str] = set()  # of those, what was not passed over on purpose
        self._root = root
        self._excludes = exclusions(excludes)
        self._links: list[str] = []
        self._clones: list[_Folder] = []
        top = repository_top(root)
        checkout = Checkout(top or root)
        self._note_empty_submodules(checkout)
        self._walk([_Folder("", checkout, gitignores_above(root, checkout.top))])
        while self._clones and not top and not any(kind_of(path) == "source" for path in self.files):
            clones, self._clones = self._clones, []  # there is nothing else, so the clones are what was asked for
            self._walk(clones)
        for clone in self._clones:
            self.skipped[clone.path.rstrip("/")] = "another git repository or worktree"
        self._follow_links()

    def _walk(self, folders: list[_Folder]) -> None:
        while folders:
            folders += self._visit(folders.pop())

    def _visit(self, folder: _Folder) -> list[_Folder]:
        """Takes in one folder, and returns those below it."""
        here = self._root / folder.path
        try:
            with os.scandir(here) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            self._fail(folder.path.rstrip("/") or ".", unreadable(error))
            return []
        if folder.path and (reason := _generated_folder(here.name, set(entries))):
            self.skipped[folder.path.rstrip("/")] = reason
            return []
        if ".git" in entries and here != folder.checkout.top:
            is_submodule = folder.checkout.tracks(here)
            folder = _Folder(folder.path, Checkout(here), [])
            if not is_submodule:
                self._clones.append(folder)
                return []
        if folder.path and ".gitmodules" in entries:
            self._note_empty_submodules(Checkout(here))
        if ".gitignore" in entries:
            folder = folder._replace(ignores=folder.ignores + gitignore_in(self._root, folder.path))
        below = []
        for name, entry in entries.items():
            try:
                if name not in TOOL_FOLDERS and (inner := self._take(entry, folder)):
                    below.append(inner)
            except OSError as error:
                self._fail(folder.path + name, unreadable(error))
        return below

    def _take(self, entry: os.DirEntry[str], folder: _Folder) -> _Folder | None:
        path, kind, is_folder = folder.path + entry.name, kind_of(folder.path + entry.name), os.path.isdir(entry)
        shown = f"{path}/" if is_folder else path
        if not (is_folder or kind or suffix_of(path) == NOTEBOOK_SUFFIX) or is_ignored(self._excludes, shown):
            return None
        ignored = folder.is_ignored or is_ignored(folder.ignores, shown)
        if ignored and not folder.checkout.tracks(self._root / path):
            if (is_folder or kind in ("source", "module")) and not entry.is_symlink():
                self.ignored.append(path)
        elif entry.is_symlink():
            if is_folder or kind not in (None, "other"):
                self._links.append(path)
        elif is_folder:
            return folder._replace(path=shown, is_ignored=ignored)
        elif kind in (None, "other"):
            self.others.add(path)
        else:
            self._add(path, entry.stat())
        return None

    def _note_empty_submodules(self, checkout: Checkout) -> None:
        for name in checkout.submodules:
            folder = Path(os.path.normpath(checkout.top / name))
            if folder.is_relative_to(self._root) and not any(folder.glob("[!.]*")):
                path = folder.relative_to(self._root).as_posix()
                if not is_ignored(self._excludes, f"{path}/"):
                    self.skipped[path] = "a submodule that is not checked out"

    def _add(self, path: str, status: os.stat_result) -> None:
        if obstacle := obstacle_to_reading(status):
            self._cannot_open(path, obstacle)
        else:
            self.files.add(path)

    def _fail(self, path: str, reason: str) -> None:
        self.skipped[path] = reason
        self.unreadable.add(path)

    def _cannot_open(self, path: str, reason: str) -> None:
        """An audit can do without a build file, but not without a source."""
        if kind_of(path) in ("source", "ptx"):
            self._fail(path, reason)
        else:
            self.skipped[path] = reason

    def _follow_links(self) -> None:
        """A link counts only where it is the sole way to a file inside the tree, so nothing is audited twice."""
        audited_as = {path: path for path in self.files}
        for link in sorted(self._links):
            try:
                target = Path(os.path.realpath(self._root / link, strict=True))
                status = target.stat()
            except OSError as error:
                self._cannot_open(link, f"broken symbolic link: {error.strerror}")
                continue
            if not target.is_relative_to(self._root):
                self.skipped[link] = "symbolic link that leads out of the audited folder"
                continue
            inside = target.relative_to(self._root).as_posix()
            if target.is_dir():
                self.skipped[link] = f"symbolic link to the folder {inside}, not followed"
            elif audited_as.setdefault(inside, link) != link:
                self.skipped[link] = f"symbolic link to a file that is audited as {audited_as[inside]}"
            else:
                self._add(link, status)


def _generated_folder(name: str, names: set[str]) -> str | None:
    if is_python_environment(name, names):
        return "a Python environment"
    if "CMakeCache.txt" in names and "CMakeLists.txt" not in names:
        return "a CMake build folder"
    return None
