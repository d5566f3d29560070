"""What git knows of a work tree: the files that it tracks, and its submodules."""

import os
import posixpath
import re
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from wavescope.discover.tree import read_regular_file
from wavescope.errors import WavescopeError

_SUBMODULE_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s])', re.MULTILINE)


def repository_top(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


class Checkout:
    """`top` need not be a repository: an archive has `.gitmodules` too. Paths are relative to it."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @cached_property
    def files(self) -> list[str]:
        """Those in the index; none if git cannot tell."""
        if not os.path.lexists(self.top / ".git"):
            return []
        # A hook's variables would point git at another repository, and a monitor is a program that the tree chooses.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = [
            "git",
            "--git-dir=.git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "protocol.allow=never",
            "ls-files",
            "-z",
        ]
        with suppress(OSError):
            listing = subprocess.run(
                command, cwd=self.top, env=environment, stdin=subprocess.DEVNULL, capture_output=True
            )
            return os.fsdecode(listing.stdout).split("\0")[:-1]
        return []

    @cached_property
    def submodules(self) -> set[str]:
        with suppress(WavescopeError):
            text = read_regular_file(self.top / ".gitmodules").decode("utf-8-sig", "surrogateescape")
            return set(map(posixpath.normpath, _SUBMODULE_PATH.findall(text)))
        return set()

    def tracks(self, path: Path) -> bool:
        """Whether git tracks the file, or anything in the folder."""
        return path.relative_to(self.top).as_posix() in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        found = set(self.submodules)
        for path in self.files:
            while path and path not in found:
                found.add(path)
                path = path.rpartition("/")[0]
        return found
