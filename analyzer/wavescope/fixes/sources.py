"""The files as they are on disk, and which of them may be edited."""

import os
from typing import NamedTuple

from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.discover.kinds import is_template
from wavescope.errors import WavescopeError
from wavescope.knowledge.fixes import source_table
from wavescope.program import SourceFile
from wavescope.syntax.masking import mask


class Source(NamedTuple):
    data: bytes
    text: str  # with comments; offsets are those of the file's `code`
    obstacle: str = ""  # why it may not be edited


class Sources:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._read: dict[SourceFile, Source] = {}

    def __getitem__(self, file: SourceFile) -> Source:
        if file not in self._read:
            self._read[file] = self._load(file)
        return self._read[file]

    def _load(self, file: SourceFile) -> Source:
        if obstacle := "lies outside the audited sources" if file.external else self.obstacle_at(file.path):
            return Source(b"", file.code, f"{file.path} {obstacle}")
        try:
            data = self._tree.read(file.path)
            text = decode(data)
        except WavescopeError as error:
            return Source(b"", file.code, f"{file.path}: {error}")
        if mask(text).code != file.code:
            return Source(b"", file.code, f"{file.path} has changed since it was read")
        return Source(data, text)

    def obstacle_at(self, path: str) -> str:
        """What its path alone says against editing a file."""
        if path.startswith("../"):
            return "lies outside the audited folder"
        if not source_table().foreign_folders.isdisjoint(path.lower().split("/")[:-1]):
            return "is another project's code"
        if path in self._tree.embedded:
            return "is CUDA in a string"
        if is_template(path):
            return "is compiled from another place, where the header would not be found"
        file = self._tree.file(path)
        return "is reached through a link" if os.path.realpath(file) != str(file) else ""
