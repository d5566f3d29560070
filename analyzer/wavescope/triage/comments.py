"""Reads `wavescope: ignore[rule] reason` comments, and works out which lines each covers."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.facts.schema import Comment
from wavescope.model import Location
from wavescope.program import Program, SourceFile
from wavescope.triage.hosts import HostLines
from wavescope.triage.selectors import selected_rules, unknown_rule

_MARK = "wavescope:"
_SUPPRESSION = re.compile(r"wavescope:\s*ignore(-file)?\s*\[([^\]]*)\](.*)", re.IGNORECASE | re.DOTALL)
_MEANT_AS_ONE = re.compile(r"^\W*wavescope:|wavescope:\s*ignore", re.IGNORECASE)
_PLAIN_COMMENT = re.compile(r"#|(?<!:)//")  # in a build script, or in PTX
_LINE_DECORATION = re.compile(r"^\s*\*+|\\$", re.MULTILINE)


class Suppression(Struct):
    """One rule, or category, of one comment."""

    path: str
    line: int
    selector: str
    rules: tuple[str, ...]
    reason: str
    lines: range | None  # None: the whole file
    used: bool = False

    def covers(self, rule: str, place: Location) -> bool:
        lines = self.lines
        return rule in self.rules and (lines is None or (place.line < lines.stop and lines.start <= place.end_line))


class Comments(Struct):
    by_path: dict[str, list[Suppression]] = {}
    warnings: list[str] = []
    hosts: HostLines | None = None  # if the tree has CUDA in strings

    def at(self, rule: str, place: Location) -> list[Suppression]:
        """A place in a string is also covered by the comments of the file that holds the string."""
        places = [place, *([written] if (written := self.written(place)) is not place else [])]
        return [each for at in places for each in self.by_path.get(at.path, ()) if each.covers(rule, at)]

    def written(self, place: Location) -> Location:
        if not (self.hosts and self.hosts.holds(place.path)):
            return place
        path, line, _ = self.hosts.position(place.path, place.line, place.column)
        return replace(place, path=path, line=line, end_line=line)

    def add(self, path: str, comment: Comment, lines: range) -> None:
        match = _SUPPRESSION.search(comment.text.removesuffix("*/"))
        selectors = re.findall(r"[^\s,]+", match[2]) if match else []
        if not match or not selectors:
            if _MEANT_AS_ONE.search(comment.text):
                self.warnings.append(
                    f"{path}:{comment.line}: not a suppression; "
                    "write `wavescope: ignore[rule] reason` or `wavescope: ignore-file[rule] reason`"
                )
            return
        reason = " ".join(_LINE_DECORATION.sub("", match[3]).split()).lstrip(":- ") or "no reason given"
        for selector in selectors:
            if (rules := selected_rules(selector)) is None:
                self.warnings.append(f"{path}:{comment.line}: suppression of {unknown_rule(selector)}")
            else:
                suppression = Suppression(path, comment.line, selector, rules, reason, None if match[1] else lines)
                self.by_path.setdefault(path, []).append(suppression)


def read_comments(program: Program, tree: Tree) -> Comments:
    comments = Comments(hosts=HostLines(tree) if tree.embedded else None)
    for file in program.files:
        for comment in file.facts.suppressions:
            comments.add(file.path, comment, _lines_covered(file, comment))
    for file in program.python.files.values():
        for comment in file.facts.suppressions:
            comments.add(file.path, comment, _python_lines_covered(file, comment))
    for path in (each for each in (*tree.build_files, *tree.ptx_files) if each not in program.python.files):
        for comment, line in _plain_comments(tree, path):
            comments.add(path, comment, range(line, line + 1))
    return comments


def _lines_covered(file: SourceFile, comment: Comment) -> range:
    """The function or macro whose head the comment is on or above; otherwise that line's statements."""
    lines = [comment.line] if comment.trailing else range(comment.end_line, len(file.line_starts))
    for line in lines:
        start = file.line_starts[line - 1]
        text = file.code[start : file.line_starts[line] - 1].rstrip("\\ \t")
        code = text.lstrip()
        if code and (comment.trailing or not code.startswith("#pragma unroll")):
            return _lines_around(file, line, start + len(text) - len(code), start + len(text) - 1)
    return range(0)


def _lines_around(file: SourceFile, line: int, first: int, last: int) -> range:
    for owner in filter(None, (file.owner_at(first), file.owner_at(last))):
        if file.line_of(owner.start) <= line <= file.line_of(owner.facts.body_start):
            return range(file.line_of(owner.start), owner.end_line + 1)
    start, _ = file.statement_at(first, first + 1)
    _, end = file.statement_at(last, last + 1)
    return range(file.line_of(start), file.line_of(max(end - 1, last)) + 1)


def _python_lines_covered(file: SourceFile, comment: Comment) -> range:
    """The function whose head or decorator the comment is on or above; otherwise that line's statement."""
    for line in [comment.line] if comment.trailing else range(comment.end_line, len(file.line_starts)):
        start = file.line_starts[line - 1]
        text = file.code[start : file.line_starts[line] - 1]
        if text.strip():
            first = start + len(text) - len(text.lstrip())
            if (owner := file.owner_at(first)) and first < owner.facts.body_start:
                return range(file.line_of(owner.start), owner.end_line + 1)
            start, end = file.statement_at(first, first + 1)
            is_inside = file.line_of(start) < line  # of a long call or list, whose other lines may hold other faults
            return range(line, line + 1 if is_inside else file.line_of(max(end - 1, first)) + 1)
    return range(0)


def _plain_comments(tree: Tree, path: str) -> Iterator[tuple[Comment, int]]:
    """The comments of a file that is not C++, each with the line that it is about."""
    try:
        data = tree.read(path)
        lines = decode(data).split("\n") if _MARK.encode() in data.replace(b"\0", b"") else []
    except WavescopeError:
        return  # coverage names the file
    waiting = []
    for number, line in enumerate(lines, start=1):
        code, *rest = _PLAIN_COMMENT.split(line, maxsplit=1)
        if rest and _MARK in rest[0]:
            waiting.append(Comment(number, number, rest[0], bool(code.strip())))
        if code.strip() or number == len(lines):
            yield from ((comment, number) for comment in waiting)
            waiting = []
