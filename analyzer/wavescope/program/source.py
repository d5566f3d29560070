"""Files, functions and places of the linked program."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import NamedTuple

from wavescope.facts.references import innermost_branch
from wavescope.facts.schema import FileFacts, Function
from wavescope.model import FunctionKind, Role
from wavescope.syntax.outline import ANONYMOUS, Declaration
from wavescope.syntax.words import find_word

_STATEMENT_END = re.compile(r"[;{}]")
_ASSIGNMENT = re.compile(r"=(?!=)")
_AFTER_TYPE = re.compile(r"(?:[\w>]\s+|\w\s*[*&]+\s*|\.|->)$")
_AFTER_KEYWORD = re.compile(r"(?:return|else)\W*$")
_START = attrgetter("start")
_LONGEST_STATEMENT = 1000


class SourceFile:
    """A file's facts, with look-ups by offset. `code` has comments and the insides of literals blanked."""

    def __init__(self, path: str, facts: FileFacts, digest: str = "", external: bool = False) -> None:
        self.path = path
        self.facts = facts
        self.code = facts.code
        self.digest = digest
        self.external = external  # outside the audited tree, and read only for its definitions
        self.names = frozenset(facts.names)
        self.functions: list[Node] = []  # in file order, without macros
        self.macros: list[Node] = []  # parallel to `facts.macros`
        self.included: list[SourceFile | None] = []  # parallel to `facts.includes`
        self.includers: list[SourceFile] = []

    @classmethod
    def plain(cls, path: str, text: str) -> "SourceFile":
        """A file that is not C++, such as a build script, so that findings can point into it."""
        return cls(path, FileFacts(code=text))

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return array("I", accumulate([len(line) + 1 for line in self.code.split("\n")], initial=0))

    @cached_property
    def classes(self) -> list[Declaration]:
        return [each for each in self.facts.declarations if each.kind == "class"]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def text(self, start: int, end: int) -> str:
        """`code[start:end]` with its string literals put back."""
        if self.code.find('"', start, end) < 0:
            return self.code[start:end]
        pieces = []
        for offset, literal in self.facts.literals.within(start, end):
            pieces += [self.code[start:offset], literal[: end - offset]]
            start = offset + len(literal)
        return "".join(pieces) + self.code[start:end]

    def find(self, word: str, start: int = 0, end: int | None = None) -> list["Site"]:
        """Where an identifier stands, directives included."""
        offsets = find_word(self.code, word, start, end) if word in self.names else []
        return [Site(self, offset, offset + len(word)) for offset in offsets]

    def branch_at(self, offset: int) -> int:
        """The number of the innermost `#if` branch at `offset`; a directive belongs to the branch around it."""
        return innermost_branch(self.facts.branches, offset)

    def directive_at(self, offset: int) -> tuple[int, int] | None:
        spans = self.facts.directive_spans
        index = bisect_right(spans, offset, key=itemgetter(0)) - 1
        return spans[index] if index >= 0 and offset < spans[index][1] else None

    def owner_at(self, offset: int) -> "Node | None":
        """The macro, or else the function, that holds `offset`."""
        for nodes in (self.macros, self.functions):
            index = bisect_right(nodes, offset, key=_START) - 1
            if index >= 0 and offset < nodes[index].end:
                return nodes[index]
        return None

    def declaration_at(self, offset: int) -> Declaration | None:
        """The innermost declaration at namespace or class scope that holds `offset`, other than a class."""
        declarations = self.facts.declarations
        index = bisect_right(declarations, offset, key=_START) - 1
        found = declarations[index] if index >= 0 else None
        return found if found and offset < found.end and found.kind != "class" else None

    def statement_at(self, start: int, end: int) -> tuple[int, int]:
        """The span of the statement around a range, or of the directive."""
        directive = self.directive_at(start)
        spans = self.facts.directive_spans
        before = bisect_right(spans, start, key=itemgetter(0)) - 1
        floor, ceiling = directive or (spans[before][1] if before >= 0 else 0, len(self.code))
        floor = max(floor, start - _LONGEST_STATEMENT)
        first = max(floor, *(self.code.rfind(mark, floor, start) + 1 for mark in ";{}"))
        last = _STATEMENT_END.search(self.code, max(end - 1, start), min(ceiling, end + _LONGEST_STATEMENT))
        first += len(self.code[first:start]) - len(self.code[first:start].lstrip())
        return first, last.end() if last else min(ceiling, end + _LONGEST_STATEMENT)


@dataclass(eq=False, slots=True)
class Node:
    """A function or a macro: a node of the call graph."""

    file: SourceFile
    facts: Function
    name: str
    kind: FunctionKind
    start: int
    end: int
    id: str = ""
    generated: bool = False  # defined by a macro use, which `start` and `end` then span
    _names: frozenset[str] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, file: SourceFile, facts: Function) -> "Node":
        return cls(file, facts, facts.name, facts.kind, facts.start, facts.end)

    def __repr__(self) -> str:
        return f"Node({self.id!r})"

    @property
    def qualified_name(self) -> str:
        scopes = [scope for scope in self.facts.scope.split("::") if scope and scope != ANONYMOUS]
        return "::".join(scopes if self.kind == "kernel" and self.name == "operator()" else [*scopes, self.name])

    @property
    def names(self) -> frozenset[str]:
        """The identifiers in its parameters and body, in every `#if` branch."""
        if self._names is None:
            self._names = frozenset(name for part in self.facts.references for name in part.names)
        return self._names

    @property
    def line(self) -> int:
        return self.file.line_of(self.facts.name_start)

    @property
    def end_line(self) -> int:
        return self.file.line_of(self.end - 1)

    @property
    def runs_on_device(self) -> bool:
        return self.kind in ("kernel", "device")

    def find(self, word: str) -> list["Site"]:
        return self.file.find(word, self.start, self.end)

    def declares(self, name: str) -> bool:
        """Whether a name first appears here as a parameter, a local variable or a field."""
        code = self.file.code
        for site in self.find(name)[:1]:
            before, after = code[max(site.start - 30, 0) : site.start], code[site.end : site.end + 20].lstrip()
            if _ASSIGNMENT.match(after):
                return True
            return bool(_AFTER_TYPE.search(before)) and not _AFTER_KEYWORD.search(before) and after[:1] != "<"
        return False


class Site(NamedTuple):
    """A range of a file: a token, an expression, a statement or a directive, never a whole function."""

    file: SourceFile
    start: int
    end: int
    role: Role = "edit"
    label: str = ""

    @property
    def code(self) -> str:
        return self.file.code[self.start : self.end]

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    @property
    def owner(self) -> Node | None:
        return self.file.owner_at(self.start)

    def statement(self) -> "Site":
        start, end = self.file.statement_at(self.start, self.end)
        return self._replace(start=start, end=end)

    def as_role(self, role: Role, label: str = "") -> "Site":
        return self._replace(role=role, label=label or self.label)
