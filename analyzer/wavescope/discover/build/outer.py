"""Finds the build that holds the audited folder, when that is only a part of its repository."""

import os
from pathlib import Path

from wavescope.discover.checkout import repository_top

_ENTRIES = ("CMakeLists.txt", "Makefile", "makefile", "GNUmakefile", "setup.py", "compile_commands.json")


def outer_build_folder(root: Path, *, is_one_file: bool) -> Path | None:
    """The outermost one with a build file that the audit of `root`, or of one file in it, does not list."""
    top = repository_top(root)
    folders = (root, *root.parents) if is_one_file else root.parents
    inside = [folder for folder in folders if top and folder.is_relative_to(top)]
    return next(filter(_starts_a_build, reversed(inside)), None)


def _starts_a_build(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _ENTRIES) or any(folder.glob("*build*/compile_commands.json"))
