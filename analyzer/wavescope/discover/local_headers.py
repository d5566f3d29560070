"""The local headers of a file that is audited alone."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from wavescope.discover.ignore import exclusions, is_ignored
from wavescope.discover.kinds import kind_of
from wavescope.discover.tree import read_regular_file
from wavescope.errors import WavescopeError

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\r\n]{1,1024})[">]')


def with_local_headers(root: Path, name: str, excludes: Sequence[str], include_dirs: Sequence[str]) -> set[str]:
    """The file and all it includes, from beside the including file, beside the first one, or `include_dirs`."""
    excluded = exclusions(excludes)
    by_identity = {os.path.realpath(root / name): name}
    unread = [name]
    while unread:
        including = unread.pop()
        folders = [posixpath.dirname(including), "", *include_dirs]
        for header in _included_names(root / including):
            candidates = (os.path.normpath(root / folder / header) for folder in folders)
            file = next(filter(os.path.isfile, candidates), None)
            if file and (identity := os.path.realpath(file)) not in by_identity and kind_of(identity) == "source":
                path = Path(os.path.relpath(file, root)).as_posix()
                if not is_ignored(excluded, path):
                    by_identity[identity] = path
                    unread.append(path)
    return set(by_identity.values())


def _included_names(file: Path) -> Iterator[str]:
    try:
        content = read_regular_file(file)
    except WavescopeError:
        return  # the audit reads it again, and reports why it cannot
    for spelling in _INCLUDE.findall(content.replace(b"\0", b"")):  # without NULs, UTF-16 reads as ASCII
        header = spelling.decode("utf-8", "surrogateescape").replace("\\", "/")
        if not os.path.isabs(header):
            yield header
