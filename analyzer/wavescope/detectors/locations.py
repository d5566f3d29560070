"""Turns sites into the locations that users see."""

import hashlib
import sys

from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.model import Location
from wavescope.program import Site, SourceFile
from wavescope.syntax.decoding import decode

_LONGEST_EXCERPT = 300
_MOST_HELD = 32 << 20  # characters


class Locator:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[SourceFile, str] = {}

    def excerpt(self, file: SourceFile, line: int) -> str:
        start = file.line_starts[line - 1]
        end = min(file.line_starts[line] - 1, start + _LONGEST_EXCERPT)
        return sys.intern(self._text(file)[start:end].rstrip())  # generated code repeats its lines

    def _text(self, file: SourceFile) -> str:
        """The source with its comments, or without them if it has changed since it was parsed."""
        if file not in self._texts:
            if sum(map(len, self._texts.values())) > _MOST_HELD:
                self._texts.clear()
            try:
                text = decode(self._tree.read(file.path))
            except WavescopeError:
                text = ""
            self._texts[file] = text if len(text) == len(file.code) else file.code
        return self._texts[file]

    def locate(self, site: Site) -> Location:
        file, owner = site.file, site.owner
        end = min(max(site.end, site.start + 1), len(file.code))
        line, end_line = file.line_of(site.start), file.line_of(max(end - 1, site.start))
        excerpt = self.excerpt(file, line)
        statement = file.text(*file.statement_at(site.start, end)) if file.names else excerpt
        compact = "".join(statement.replace("\\\n", "").split())
        return Location(
            path=file.path,
            line=line,
            end_line=end_line,
            role=site.role,
            column=site.start - file.line_starts[line - 1] + 1,
            end_column=end - file.line_starts[end_line - 1] + 1,
            label=site.label,
            function=owner.id if owner else "",
            excerpt=excerpt,
            digest=hashlib.sha256(compact.encode(errors="replace")).hexdigest()[:8],
        )
