"""`.gitignore` files and `--exclude` patterns, which share git's syntax."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wavescope.discover.tree import read_regular_file
from wavescope.errors import WavescopeError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Matching backtracks once for each wildcard, so a pattern with many of them may never finish.
_MOST_WILDCARDS = 6


class Patterns(NamedTuple):
    """One file's patterns. A path from the root becomes one from that file's folder by `above + path[below:]`."""

    spec: "GitIgnoreSpec"
    above: str = ""
    below: int = 0


def is_ignored(layers: Sequence[Patterns], path: str) -> bool:
    """A folder's path ends in `/`. The innermost file that speaks of the path decides."""
    for spec, above, below in reversed(layers):
        verdict = spec.check_file(above + path[below:]).include
        if verdict is not None:
            return verdict
    return False


def exclusions(globs: Sequence[str]) -> list[Patterns]:
    patterns = [re.sub(r"^\./", "/", glob) for glob in globs]
    for glob, pattern in zip(globs, patterns, strict=True):
        if _compile([pattern]) is None:
            raise WavescopeError(f"cannot exclude {glob!r}: not a usable pattern")
    spec = _compile(patterns) if patterns else None
    return [Patterns(spec)] if spec else []


def gitignore_in(root: Path, folder: str) -> list[Patterns]:
    """`folder` is empty or ends in `/`."""
    spec = _compile_valid(_lines(root / folder / ".gitignore"))
    return [Patterns(spec, below=len(folder))] if spec else []


def gitignores_above(root: Path, top: Path) -> list[Patterns]:
    """Those between the repository's top and the root; none if they ignore the root, which the user asked for."""
    layers: list[Patterns] = []
    for folder in reversed(root.parents[: len(root.parts) - len(top.parts)]):
        if spec := _compile_valid(_lines(folder / ".gitignore")):
            layers.append(Patterns(spec, above=f"{root.relative_to(folder).as_posix()}/"))
    return [] if is_ignored(layers, "") else layers


def _lines(file: Path) -> list[str]:
    with suppress(WavescopeError):
        return read_regular_file(file).decode("utf-8-sig", "surrogateescape").splitlines()
    return []


def _compile_valid(lines: list[str]) -> "GitIgnoreSpec | None":
    """Like git, passes over malformed lines."""
    return (_compile(lines) or _compile([line for line in lines if _compile([line])])) if lines else None


def _compile(lines: list[str]) -> "GitIgnoreSpec | None":
    from pathspec import GitIgnoreSpec

    if any(len(re.findall(r"\*+", line)) > _MOST_WILDCARDS for line in lines):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # `re` warns of brackets such as `[[a]`
            return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        return None
