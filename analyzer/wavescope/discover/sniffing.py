"""Looks for GPU code where the names of files do not promise any, or where the audit does not go."""

import os
import re
from pathlib import Path

from wavescope.discover.kinds import GPU_SUFFIXES, NOTEBOOK_SUFFIX, kind_of, rendered_name, suffix_of
from wavescope.discover.tree import read_regular_file
from wavescope.errors import WavescopeError

TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", "__pycache__", "node_modules", "CMakeFiles", ".ipynb_checkpoints"})

_CUDA = re.compile(rb"__(?:global|device)__\s+(?:void|int|float|double|bool|auto|static|inline|__\w+)\b[^;{}]{0,400}\(")
_CPP = re.compile(rb"^[ \t]*(?:#[ \t]*(?:include[ \t]*[\"<]|pragma once)|template[ \t]*<)", re.MULTILINE)
_KERNEL_LANGUAGES = {
    b"@triton.jit": "Triton",
    b"@gluon.jit": "Gluon",
    b"@cuda.jit": "Numba",
    b"@cute.kernel": "CuTe DSL",
    b"@T.prim_func": "TileLang",
    b"attributes(global)": "CUDA Fortran",
}
_MOST_SEARCHED = 20_000  # entries of an ignored folder, which may hold a data set


def _text_of(file: Path) -> bytes:
    try:
        content = read_regular_file(file)
    except WavescopeError:
        return b""
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return content.replace(b"\0", b"")
    return b"" if b"\0" in content[:4096] else content


def is_cpp(file: Path) -> bool:
    content = _text_of(file)
    return bool(_CPP.search(content) or _CUDA.search(content) or b"<<<" in content)


def unread_gpu_code(file: Path) -> str | None:
    """What a file that is no source holds for a GPU, as the reason of a note."""
    content = _text_of(file)
    for mark, language in _KERNEL_LANGUAGES.items():
        if mark in content:
            return f"holds {language} kernels, but only C++ and .py files are read"
    if not _CUDA.search(content):
        return None
    if suffix_of(file.name) == NOTEBOOK_SUFFIX:
        return "a notebook with CUDA in it; export it to a .py file to audit it"
    return "holds CUDA, but has no source's suffix and no source includes it"


def is_gpu_source(file: Path) -> bool:
    if suffix_of(rendered_name(file.name)) in (*GPU_SUFFIXES, "cuh"):
        return True
    if kind_of(file.name) == "module":
        return unread_gpu_code(file) is not None
    return kind_of(file.name) == "source" and bool(_CUDA.search(_text_of(file)))


def may_hold_gpu_sources(folder: Path) -> bool:
    """True also for a folder that is too large to search. What is installed in a Python environment does not count."""
    searched = 0
    for parent, folders, names in os.walk(folder):
        if is_python_environment(os.path.basename(parent), {*names, *folders}):
            folders.clear()
            continue
        folders[:] = sorted(set(folders) - TOOL_FOLDERS)
        searched += len(names) + len(folders)
        if searched > _MOST_SEARCHED or any(is_gpu_source(Path(parent, name)) for name in names):
            return True
    return False


def is_python_environment(folder: str, names: set[str]) -> bool:
    return folder in ("site-packages", "dist-packages") or "pyvenv.cfg" in names or "conda-meta" in names
