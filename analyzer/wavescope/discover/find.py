"""Turns the path that the user gave into a `Tree`."""

import os
import stat
from collections.abc import Collection, Sequence
from pathlib import Path

from wavescope.discover.kinds import Kind, is_template, kind_of
from wavescope.discover.local_headers import with_local_headers
from wavescope.discover.sniffing import is_cpp, is_gpu_source, may_hold_gpu_sources, unread_gpu_code
from wavescope.discover.tree import Tree, obstacle_to_reading, printable
from wavescope.discover.vendored import split_vendored
from wavescope.discover.walk import Walk
from wavescope.errors import WavescopeError
from wavescope.model import FileNote


def discover(path: Path, excludes: Sequence[str] = (), include_dirs: Sequence[str] = ()) -> Tree:
    """The files under a folder, or one file and its headers, which `include_dirs` help to find. It may be empty."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            return _folder(Path(os.path.realpath(path)), excludes)
        if obstacle := obstacle_to_reading(status):
            raise WavescopeError(f"{printable(str(path))}: {obstacle}")
    except OSError as error:
        raise WavescopeError(f"{printable(str(path))}: {error.strerror}") from error
    root = Path(os.path.realpath(path.parent))
    is_source = _kind(root, path.name) == "source"
    files = with_local_headers(root, path.name, excludes, include_dirs) if is_source else {path.name}
    tree = _tree(root, files, excludes)
    tree.is_one_file = True
    return tree


def list_files(root: Path) -> Tree:
    """Only the names of the project's own files under a folder, with no notes on what is left out."""
    return _tree(root, split_vendored(Walk(root, ()).files)[0], ())


def _folder(root: Path, excludes: Sequence[str]) -> Tree:
    walk = Walk(root, excludes)
    own, vendored = split_vendored(walk.files | walk.others)
    tree = _tree(root, own, excludes)
    tree.vendored, tree.unreadable = vendored, set(map(printable, walk.unreadable))
    libraries = tuple(f"{library.path}/" for library in vendored)
    unread = (walk.others & own).difference(tree.sources)
    reasons = walk.skipped | {path: reason for path in unread if (reason := unread_gpu_code(root / path))}
    for path in walk.ignored:
        if may_hold_gpu_sources(root / path) if os.path.isdir(root / path) else is_gpu_source(root / path):
            reasons[path] = "ignored by .gitignore and not tracked"
    notes = sorted((printable(path), printable(reason)) for path, reason in reasons.items())
    tree.skipped = [FileNote(path=path, reason=reason) for path, reason in notes if not path.startswith(libraries)]
    return tree


def _kind(root: Path, path: str) -> Kind | None:
    """Only its content tells whether `name.jinja` makes C++."""
    kind = kind_of(path)
    return "source" if kind == "other" and is_template(path) and is_cpp(root / path) else kind


def _tree(root: Path, files: Collection[str], excludes: Sequence[str]) -> Tree:
    tree = Tree(root=root, excludes=excludes)
    lists = {"source": tree.sources, "ptx": tree.ptx_files, "other": tree.others}
    lists |= {"module": tree.python_files, "requirements": tree.requirement_files}
    for on_disk in sorted(files, key=lambda path: (printable(path), path)):
        path = printable(on_disk)
        if path != on_disk:
            while path in files or path in tree.names_on_disk:  # another file is really called that
                path = f"./{path}"
            tree.names_on_disk[path] = on_disk
        if kind := _kind(root, on_disk):
            lists.get(kind, tree.build_files).append(path)
        if kind == "python":
            tree.python_files.append(path)
    return tree
