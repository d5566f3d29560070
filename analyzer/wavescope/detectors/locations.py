"""Turns sites into the locations that users see."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Set

from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.model import Location
from wavescope.model.occurrence import MOST_OCCURRENCES, Occurrence
from wavescope.program import Site, SourceFile
from wavescope.program.python_files import PythonFile

_LONGEST_EXCERPT = 300
_USUAL_CONTINUATION, _LONGEST_CONTINUATION = 4, 40  # lines
_MOST_HELD = 32 << 20  # characters


class Locator:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[SourceFile, str] = {}

    def excerpt(self, file: SourceFile, line: int) -> str:
        start = file.line_starts[line - 1]
        end = min(file.line_starts[line] - 1, start + _LONGEST_EXCERPT)
        return sys.intern(self._text(file)[start:end].rstrip())  # generated code repeats its lines

    def continuation(self, site: Site) -> list[str]:
        """The next few lines of a site, and more of them if its launch configuration or its label comes later."""
        file, line, end_line = site.file, site.line, _end_line(site)
        last = line + _USUAL_CONTINUATION
        if last < end_line:
            text = self._text(file)
            points = (text.find(word, site.start, site.end) for word in (">>>", *_spellings(site.label)))
            last = max(last, file.line_of(next((point for point in points if point >= 0), 0)))
        return [self.excerpt(file, at) for at in range(line + 1, min(last, end_line, line + _LONGEST_CONTINUATION) + 1)]

    def occurrences(self, named: Iterable[tuple[str, Site]], guarded: Set[Site] = frozenset()) -> list[Occurrence]:
        """In file order."""
        found, seen = [], Counter[str]()
        for name, site in sorted(named, key=lambda each: (each[1].file.path, each[1].start, each[0])):
            seen[name] += 1
            if seen[name] <= MOST_OCCURRENCES:
                found.append(
                    Occurrence(
                        name=name,
                        path=site.file.path,
                        line=site.line,
                        end_line=_end_line(site),
                        function=owner.qualified_name if (owner := site.owner) else "",
                        excerpt=self.excerpt(site.file, site.line),
                        continuation=self.continuation(site.as_role(site.role, name)),
                        guarded=site in guarded,
                    )
                )
        return found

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
        end, line, end_line = _end(site), site.line, _end_line(site)
        excerpt = self.excerpt(file, line)
        statement = (
            file.text(*file.statement_at(site.start, end)) if file.names or isinstance(file, PythonFile) else excerpt
        )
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
            continuation=self.continuation(site),
            digest=hashlib.sha256(compact.encode(errors="replace")).hexdigest()[:8],
        )


def _end(site: Site) -> int:
    return min(max(site.end, site.start + 1), len(site.file.code))


def _end_line(site: Site) -> int:
    return site.file.line_of(max(_end(site) - 1, site.start))


def _spellings(label: str) -> list[str]:
    """A macro may fill in the end of an instruction's name, so its first part will do."""
    return [word for word in (label, label.partition(".")[0]) if word]
