"""The audited sources as they are now, for the questions of a comparison that an audit does not answer."""

import os
from functools import cache, cached_property
from pathlib import Path

from wavescope.decoding import decode
from wavescope.discover import discover
from wavescope.discover.kinds import kind_of
from wavescope.discover.tree import read_regular_file
from wavescope.errors import WavescopeError
from wavescope.model import Location
from wavescope.settings import Settings


class WorkTree:
    def __init__(self, audited: Path, settings: Settings) -> None:
        self.folder = (audited if audited.is_dir() else audited.parent).resolve()
        self._audited, self._settings = audited, settings
        self._bare_lines = cache(self._without_spaces)

    def leaves_out(self, path: str) -> bool:
        """Whether a file is there, but is none of the audited ones."""
        is_found_by_name = kind_of(path) not in (None, "other") and not path.startswith("../")
        return is_found_by_name and os.path.lexists(self.folder / path) and path not in self._discovered

    def lines_like(self, place: Location) -> list[int]:
        """The numbers of the lines of its file that read as an earlier audit's place did."""
        text = "".join(place.excerpt.split())
        return [number for number, line in enumerate(self._bare_lines(place.path), 1) if text and line.startswith(text)]

    @cached_property
    def _discovered(self) -> set[str]:
        tree = discover(self._audited, self._settings.excludes, self._settings.include_dirs)
        return {*tree.sources, *tree.ptx_files, *tree.build_files, *tree.python_files, *tree.requirement_files}

    def _without_spaces(self, path: str) -> list[str]:
        return ["".join(line.split()) for line in read_lines(self.folder / path)]


def read_lines(file: Path) -> list[str]:
    """None of a file that cannot be read."""
    try:
        return decode(read_regular_file(file)).split("\n")
    except WavescopeError:
        return []
