"""The tree as build scripts see it: their own text, and the files that their words may name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, TypeVar

from wavescope import limits
from wavescope.decoding import decode
from wavescope.discover.build.word_lists import ANY
from wavescope.discover.kinds import GPU_SUFFIXES, UNIT_SUFFIXES, suffix_of
from wavescope.discover.tree import Tree
from wavescope.errors import WavescopeError

T = TypeVar("T")

ROOT = "/<root>"  # where scripts believe the tree to be
_OBJECT_SUFFIXES = frozenset({"o", "obj", "lo"})
_COMPILED_SUFFIXES = UNIT_SUFFIXES | _OBJECT_SUFFIXES
_GPU_WORDS = re.compile(r"cuda|nvcc|rocm|hip(?<![a-z]hip)|\.cu\b")
_RUNS_NVCC = (b"extra_cuda_cflags", b"CUDAExtension", b"nvcc'", b'nvcc"', b"nvcc -")
_WILDCARD = re.compile(rf"[*?%{ANY}]")


class Unreadable(Exception):
    """A build file that cannot be understood; the message is the cause."""


def locate(folder: str, name: str) -> str:
    """The path from the root, starting with `/` or `..` if it is outside the tree and with ANY if that is unknown."""
    if name.startswith(ANY):
        return name
    return posixpath.normpath(posixpath.join(ROOT, folder, name)).removeprefix(ROOT + "/").replace(ROOT, "")


def absolute(path: str) -> str:
    return f"{ROOT}/{path}".rstrip("/")


def may_be_compiled(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _COMPILED_SUFFIXES and "." in name


def stem_of(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def matches(path: str, pattern: str) -> bool:
    return fnmatchcase(path, pattern.replace(ANY, "*").replace("%", "*"))


class Files:
    def __init__(self, tree: Tree) -> None:
        self.scripts = set(tree.build_files)
        self.units = {path for path in tree.sources if suffix_of(path) in UNIT_SUFFIXES}
        self.headers = [path for path in tree.sources if path not in self.units]
        self.gpu_units = [path for path in tree.sources if suffix_of(path) in GPU_SUFFIXES]
        self.problems: dict[str, str] = {}  # path -> why it was not understood
        self._tree = tree
        self._texts: dict[str, str] = {}
        self._concerns_gpu: dict[str, bool] = {}
        self._parsed: dict[str, Any] = {}
        self._below: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in (*tree.sources, *tree.build_files):
            folder = path
            while folder:
                folder = folder.rpartition("/")[0]
                self._below[folder].append(path)
            if path in self.units:
                self._by_stem[stem_of(path)].append(path)
                self._by_place[posixpath.dirname(path), stem_of(path)].append(path)

    @cached_property
    def python_builds(self) -> list[str]:
        """The Python files, other than a setup.py, that may run nvcc."""
        return [path for path in self._tree.python_files if path not in self.scripts and self._may_run_nvcc(path)]

    def _may_run_nvcc(self, path: str) -> bool:
        with suppress(WavescopeError):  # reported with the Python files
            content = self._tree.read(path).replace(b"\0", b"")  # as UTF-16 has between its letters
            return suffix_of(path) == "py" and any(word in content for word in _RUNS_NVCC)
        return False

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = ""
            try:
                content = self._tree.read(path)
                if len(content) > limits.MAX_BUILD_FILE_BYTES:
                    raise WavescopeError(f"larger than the limit of {limits.MAX_BUILD_FILE_BYTES >> 20} MiB")
                self._texts[path] = re.sub(r"[\1\2]", " ", decode(content))
            except WavescopeError as error:
                self.problems[path] = str(error)
        return self._texts[path]

    def parsed(self, path: str, parse: Callable[[str], list[T]]) -> list[T]:
        if path not in self._parsed:
            self._parsed[path] = []
            try:
                self._parsed[path] = parse(self.text(path))
            except Unreadable as error:
                self.problems[path] = str(error)
        return list(self._parsed[path])

    def concerns_gpu(self, folder: str) -> bool:
        """Whether a folder is worth reading: it holds GPU sources, or scripts that speak of them."""
        if folder not in self._concerns_gpu:
            below = self._below.get(folder, [])
            self._concerns_gpu[folder] = any(suffix_of(path) in GPU_SUFFIXES for path in below) or any(
                _GPU_WORDS.search(self.text(path).lower()) for path in below if path in self.scripts
            )
        return self._concerns_gpu[folder]

    def is_folder(self, path: str) -> bool:
        return path in self._below

    def glob(self, pattern: str, *, recursive: bool = False) -> list[str]:
        """Sources and scripts that match a located pattern. Unless `recursive`, only ANY stands for folders."""
        folder = _WILDCARD.split(pattern, maxsplit=1)[0].rpartition("/")[0]
        depth = None if recursive or ANY in pattern else pattern.count("/")
        if recursive:
            pattern = pattern.replace("**/", "*")
        below = self._below.get(folder, [])
        return [path for path in below if depth in (None, path.count("/")) and matches(path, pattern)]

    def units_meant_by(self, name: str) -> list[str]:
        """The translation units that a located name may stand for: itself, or the source of a copy or an object."""
        if name in self.units:
            return [name]
        stem = stem_of(name)
        if _WILDCARD.search(stem):
            return self._units_matching(name)
        # HIPIFY tools rename `a_cuda.cu` to `a_hip.hip`, and `a.cpp` to `a_hip.cpp`.
        spellings = dict.fromkeys([stem, stem.replace("hip", "cuda"), stem.removesuffix("_hip")])
        folder = posixpath.dirname(name)
        beside = [path for spelling in spellings for path in self._by_place.get((folder, spelling), [])]
        return beside or [path for spelling in spellings for path in self._by_stem.get(spelling, [])]

    def _units_matching(self, pattern: str) -> list[str]:
        is_derived = suffix_of(pattern) in _OBJECT_SUFFIXES or "hip" in pattern.lower()
        if not is_derived:
            return [path for path in self.glob(pattern, recursive=True) if path in self.units]
        stem = stem_of(pattern)
        return [path for each, paths in self._by_stem.items() if matches(each, stem) for path in paths]
