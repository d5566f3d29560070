"""A copy of an earlier commit's sources in a scratch folder. The work tree and the repository are only read."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from wavescope.pipeline.git import Repository, TreeEntry


class Snapshot:
    def __init__(self, repository: Repository, root: Path) -> None:
        self.repository = repository
        self.root = root
        self.warnings: list[str] = []
        (root / ".git").mkdir(parents=True)  # marks the top of the repository

    def counterpart(self, path: Path) -> Path:
        """Where a path of the work tree lies in the snapshot. One outside the repository stays as it is."""
        top = self.repository.root
        return self.root / path.relative_to(top) if path.is_relative_to(top) else path

    def export(self, commit: str, wanted: Callable[[str], bool]) -> None:
        links: dict[Path, bytes] = {}
        self._export(self.repository, commit, "", wanted, links)
        # Links come last and never lie inside one another, so that nothing is written through one.
        for link, target in links.items():
            if links.keys().isdisjoint(link.parents):
                link.parent.mkdir(parents=True, exist_ok=True)
                with suppress(OSError, ValueError):  # where links cannot be made, the work tree has none either
                    link.symlink_to(target.decode(errors="surrogateescape"))

    def borrow(self, files: Iterable[Path]) -> None:
        """Copy in files of the work tree that the commit lacks, so that they do not count as a change."""
        for file in files:
            copy = self.counterpart(file)
            if copy.resolve().is_relative_to(self.root) and file.is_file() and not copy.exists():
                with suppress(OSError):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)

    def borrow_ignored(self, files: Iterable[Path]) -> None:
        """They are ignored here too, so that they count only where the earlier sources included them."""
        lacking = [file for file in files if not self.counterpart(file).exists()]
        self.borrow(lacking)
        paths = (file.relative_to(self.repository.root).as_posix() for file in lacking)
        patterns = "".join("/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path) + "\n" for path in paths)
        ignore_file = self.root / ".gitignore"
        ignore_file.unlink(missing_ok=True)  # a committed link, which must not be written through
        ignore_file.write_bytes(os.fsencode(patterns))

    def _export(
        self, repository: Repository, commit: str, prefix: str, wanted: Callable[[str], bool], links: dict[Path, bytes]
    ) -> None:
        entries = [entry for entry in repository.tree(commit) if _stays_inside(entry.path)]
        files = (
            entry for entry in entries if not entry.is_submodule and (entry.is_link or wanted(prefix + entry.path))
        )
        for entry, content in repository.contents(files):
            file = self.root / prefix / entry.path
            if entry.is_link:
                links[file] = content
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        for entry in entries:
            submodule = Repository(repository.root / entry.path) if entry.is_submodule else None
            if submodule and (submodule.root / ".git").exists() and (pinned := self._pinned(submodule, entry)):
                self._export(submodule, pinned, f"{prefix}{entry.path}/", wanted, links)

    def _pinned(self, submodule: Repository, entry: TreeEntry) -> str:
        if commit := submodule.commit(entry.object_id):
            return commit
        self.warnings.append(
            f"the submodule {entry.path} lacks its earlier commit {entry.object_id[:12]}, "
            "so what its update adds is not reported; fetch its history"
        )
        return submodule.commit("HEAD")


def _stays_inside(path: str) -> bool:
    native = Path(path)
    return not native.anchor and {"..", ".git"}.isdisjoint((*native.parts, *PurePosixPath(path.lower()).parts))
