"""The files of an audit, and the one way to read them."""

import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from wavescope import limits
from wavescope.discover.embedded import Embedded
from wavescope.errors import WavescopeError
from wavescope.model import FileNote, VendoredLibrary


class Tree(Struct, kw_only=True):
    """Paths are sorted, use `/`, and are relative to `root`. Included files may start with `../`."""

    root: Path
    sources: list[str] = []
    ptx_files: list[str] = []
    build_files: list[str] = []
    others: list[str] = []  # files of no known kind, which become sources once one includes them
    excludes: Sequence[str] = ()
    skipped: list[FileNote] = []
    unreadable: set[str] = set()  # of `skipped`, what was not passed over on purpose
    is_one_file: bool = False  # with its headers
    vendored: list[VendoredLibrary] = []
    names_on_disk: dict[str, str] = {}  # for the paths that had to be escaped to be valid text
    overlay: Mapping[str, bytes] = {}  # contents in place of the disk's, so that a fix is audited before it is written
    python_files: list[str] = []
    requirement_files: list[str] = []  # requirements.txt and its kin, and pyproject.toml
    embedded: dict[str, Embedded] = {}  # by the path under which it is one of `sources`

    def file(self, path: str) -> Path:
        return Path(os.path.normpath(self.root / self.names_on_disk.get(path, path)))

    def read(self, path: str) -> bytes:
        """Raises a `WavescopeError` whose message is the cause alone, ready for a `FileNote`."""
        if path in self.embedded:
            return self.embedded[path].text.encode(errors="replace")
        if path in self.overlay:
            return self.overlay[path]
        return read_regular_file(self.root / self.names_on_disk.get(path, path))


def read_regular_file(file: Path) -> bytes:
    try:
        # Without blocking, in case it has become a FIFO since it was listed.
        with open(file, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as stream:
            if obstacle := obstacle_to_reading(os.fstat(stream.fileno())):
                raise WavescopeError(obstacle)
            return stream.read()
    except OSError as error:
        raise WavescopeError(unreadable(error)) from error


def obstacle_to_reading(status: os.stat_result) -> str | None:
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    if status.st_size > limits.MAX_FILE_BYTES:
        return f"larger than the limit of {limits.MAX_FILE_BYTES >> 20} MiB"
    return None


def unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"


def printable(path: str) -> str:
    r"""The path with each byte that is not UTF-8 written as `\xNN`."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")
