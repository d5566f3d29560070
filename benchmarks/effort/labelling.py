"""Counts the lines that a port edited by hand, from its two commits.

Comments, blank lines, renames, alias lines, toolkit includes, docs, CI and test sources are free, and so is a long
line that was copied from elsewhere in the tree. A deleted hunk costs 1. Guard lines count.
"""

import re
from collections import Counter
from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.effort.clones import files_at

_BUILD = re.compile(
    r"(?i)cmake|makefile|\.(mk|bazel|bzl|vcxproj|ac|am)$|(^|/)(setup\.py|meson\w*\.\w+|configure|build\.rs)$"
)
_SOURCE = re.compile(r"\.(cuh?|hip|[ch](pp|xx|c|h)?|in[cl]|[it]pp|py|pyx|rs|go)(\.in)?$")
_HASH_COMMENTS = re.compile(r"\.pyx?$")
_FREE_FILE = re.compile(r"(?i)(^|/)(\.\w+|docs?|ci|docker|tests?|testing)/|(^|[/_-])tests?[_.-][^/]*$")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_SCRIPT_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
_VENDOR = re.compile(r"cuda|rocm|hip|gpu|(?<![a-z])(?:cu|roc|nv)(?=[a-z_])")
_ALIAS = re.compile(r"#define(@\w+)\1$|#define\w*@\w*@\w*$|(using|constexprauto|typedef)\w*@\w*=?\w*@\w*;$")
_TOOLKIT_INCLUDE = re.compile(r'#include(<[^>]*@|"@_?runtime)')
_SHORTEST_COPY = 25


def edited_lines(clone: Path, before: str, after: str, paths: str) -> Counter[str]:
    """By file."""
    old = {path: _lines(path, text) for path, text in files_at(clone, before, paths) if _counts(path)}
    known = {line for lines in old.values() for line in lines if len(line) >= _SHORTEST_COPY}
    edited: Counter[str] = Counter()
    for path, text in files_at(clone, after, paths):
        if _counts(path) and (new := _lines(path, text)) != old.get(path):
            origin = old[path] if path in old else _model_of(new, old.values())
            edited[path] = _cost(origin, new, set() if is_build(path) else known)
    return +edited


def is_build(path: str) -> bool:
    return bool(_BUILD.search(path))


def _counts(path: str) -> bool:
    return is_build(path) or bool(_SOURCE.search(path) and not _FREE_FILE.search(path))


def _model_of(new: list[str], files: Iterable[list[str]]) -> list[str]:
    """The file that a new one was copied from, if any."""
    lines = set(new)
    closest = max(files, key=lambda old: len(lines.intersection(old)) / len(lines.union(old) or [""]), default=[])
    return closest if len(lines.intersection(closest)) * 2 > len(lines) else []


def _lines(path: str, content: bytes) -> list[str]:
    """Without comments and spaces, and with one mark for every vendor's prefix."""
    comment = _SCRIPT_COMMENT if is_build(path) or _HASH_COMMENTS.search(path) else _COMMENT
    text = comment.sub("", content.decode(errors="replace")).lower()
    lines = ("".join((line if is_build(path) else _VENDOR.sub("@", line)).split()) for line in text.split("\n"))
    return [line for line in lines if line and not _ALIAS.match(line) and not _TOOLKIT_INCLUDE.match(line)]


def _cost(old: list[str], new: list[str], copied: Set[str]) -> int:
    hunks = (each for each in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if each[0] != "equal")
    return sum(sum(line not in copied for line in new[start:end]) if end > start else 1 for *_, start, end in hunks)
