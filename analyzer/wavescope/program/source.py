"""Files, functions and places of the linked program."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from wavescope.facts.packing import unpack
from wavescope.facts.references import innermost_branch
from wavescope.facts.schema import FileFacts, Function
from wavescope.model import FunctionKind, Role
from wavescope.syntax.directives import Include
from wavescope.syntax.outline import Declaration, named_scope
from wavescope.syntax.text import line_starts
from wavescope.syntax.words import find_word

_STATEMENT_END = re.compile(r"[;{}]")
_ASSIGNMENT = re.compile(r"=(?!=)")
_TYPE_BACKWARDS = re.compile(r"\s+[\w>]|\s*[*&]+\s*\w|\n?(?:\.|>-)")  # the end of a type, or a member access
_AFTER_KEYWORD = re.compile(r"(?:return|else)\W*$")
_PRAGMA_ONCE = re.compile(r"#[ \t]*pragma[ \t]+once")
_TYPE_PARAMETER = re.compile(r"\b(?:typename|class)[\s.]+(\w+)\s*[,>=]")
_START = attrgetter("start")
_LONGEST_STATEMENT = 1000
_MOST_SEARCHES = 1000  # of a whole file; after that, an index of its words is cheaper


def _compact_set(names: Iterable[str]) -> frozenset[str]:
    """Half the size of a set that has grown one name at a time."""
    return frozenset(dict.fromkeys(names))


_shared_set = lru_cache(maxsize=16_384)(_compact_set)  # generated files repeat their helpers


class SourceFile:
    """A file's facts, with look-ups by offset. `code` has comments and the insides of literals blanked."""

    def __init__(self, path: str, facts: FileFacts, digest: str = "", external: bool = False) -> None:
        self.path = path
        self.facts = facts
        if not facts.packed_code:
            self.code = facts.code
        self.digest = digest  # of its text, and of the macros that the build gives it
        self.external = external  # outside the audited tree, and read only for its definitions
        self.names = _compact_set(facts.names)
        self.macros = [Node.of(self, each) for each in facts.functions if each.kind == "macro"]  # as in `facts.macros`
        self.set_functions([Node.of(self, each) for each in facts.functions if each.kind != "macro"])
        self.included: list[SourceFile | None] = []  # parallel to `facts.includes`
        self.includers: list[SourceFile] = []
        self.fragments: list[tuple[Include, SourceFile]] = []  # what it includes inside a function
        self.fragment: Node | None = None  # stands for all of it, if it is included inside a function
        self._searches = 0
        # Bisecting plain offsets is several times as fast as bisecting with a key.
        self._macro_starts = [macro.start for macro in self.macros]
        self._directive_starts = [start for start, _ in facts.directive_spans]

    def set_functions(self, nodes: list["Node"]) -> None:
        """In file order, without macros."""
        self.functions = nodes
        self._function_starts = [node.start for node in nodes]

    @classmethod
    def plain(cls, path: str, text: str) -> "SourceFile":
        """A file that is not C++, such as a build script, so that findings can point into it."""
        return cls(path, FileFacts(code=text))

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return line_starts(self.code)

    @cached_property
    def classes(self) -> list[Declaration]:
        return [each for each in self.facts.declarations if each.kind == "class"]

    @cached_property
    def has_guard(self) -> bool:
        """Whether including it again adds nothing."""
        first = next(iter(self.facts.branches), None)
        if first and not self.code[first.end :].partition("\n")[2].strip():
            defined = (f"!defined({macro.name})" for macro in self.facts.macros if macro.branch == 0)
            if first.condition.replace(" ", "") in defined:
                return True
        return bool(_PRAGMA_ONCE.search(self.code))

    @property
    def nodes(self) -> list["Node"]:
        return [*self.functions, *self.macros, *filter(None, [self.fragment])]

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
        if word not in self.names:
            return []
        self._searches += end is None
        is_indexed = end is None and not start and self._searches > _MOST_SEARCHES
        offsets = self._offsets.get(word, []) if is_indexed else find_word(self.code, word, start, end)
        return [Site(self, offset, offset + len(word)) for offset in offsets]

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for word in re.finditer(r"\w+", self.code):
            found.setdefault(word[0], []).append(word.start())
        return found

    def branch_at(self, offset: int) -> int:
        """The number of the innermost `#if` branch at `offset`; a directive belongs to the branch around it."""
        return innermost_branch(self.facts.branches, offset)

    def directive_at(self, offset: int) -> tuple[int, int] | None:
        spans, index = self.facts.directive_spans, bisect_right(self._directive_starts, offset) - 1
        return spans[index] if index >= 0 and offset < spans[index][1] else None

    def owner_at(self, offset: int) -> "Node | None":
        """The macro, or else the function or the fragment, that holds `offset`."""
        if (after := bisect_right(self._macro_starts, offset)) and offset < self.macros[after - 1].end:
            return self.macros[after - 1]
        if (after := bisect_right(self._function_starts, offset)) and offset < self.functions[after - 1].end:
            return self.functions[after - 1]
        return self.fragment

    def declaration_at(self, offset: int) -> Declaration | None:
        """The innermost declaration at namespace or class scope that holds `offset`, other than a class."""
        declarations = self.facts.declarations
        index = bisect_right(declarations, offset, key=_START) - 1
        found = declarations[index] if index >= 0 else None
        return found if found and offset < found.end and found.kind != "class" else None

    def statement_at(self, start: int, end: int) -> tuple[int, int]:
        """The span of the statement around a range, or of the directive."""
        ceiling = min(self._surroundings(start)[1], end + _LONGEST_STATEMENT)
        last = _STATEMENT_END.search(self.code, max(end - 1, start), ceiling)
        return self.statement_start(start), last.end() if last else ceiling

    def statement_start(self, offset: int) -> int:
        before = self.code[max(self._surroundings(offset)[0], offset - _LONGEST_STATEMENT) : offset]
        return offset - len(before.rpartition(";")[2].rpartition("{")[2].rpartition("}")[2].lstrip())

    def _surroundings(self, offset: int) -> tuple[int, int]:
        """The directive that holds `offset`, or else all that follows the last one."""
        after = bisect_right(self._directive_starts, offset)
        start, end = self.facts.directive_spans[after - 1] if after else (0, 0)
        return (start, end) if offset < end else (end, len(self.code))


class PackedFile(SourceFile):
    """A large file, whose code is held compressed."""

    @property
    def code(self) -> str:  # type: ignore[override]
        return unpack(self.facts.packed_code)


class Node(Struct, eq=False):
    """A function or a macro: a node of the call graph."""

    file: SourceFile
    facts: Function
    name: str
    kind: FunctionKind
    start: int
    end: int
    id: str = ""
    generated: bool = False  # defined by a macro use, which `start` and `end` then span
    _names: frozenset[str] | None = None

    @classmethod
    def of(cls, file: SourceFile, facts: Function) -> "Node":
        return cls(file, facts, facts.name, facts.kind, facts.start, facts.end)

    def __repr__(self) -> str:
        return f"Node({self.id!r})"

    @property
    def qualified_name(self) -> str:
        scope = named_scope(self.facts.scope)
        if self.kind == "kernel" and self.name == "operator()":
            return scope
        return f"{scope}::{self.name}" if scope else self.name

    @property
    def names(self) -> frozenset[str]:
        """The identifiers in its parameters and body, in every `#if` branch."""
        if self._names is None:
            self._names = _shared_set(tuple(chain.from_iterable(part.names for part in self.facts.references)))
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

    def template_parameters(self) -> set[str]:
        """The type parameters of the function and of the classes around it."""
        code, file = self.file.code, self.file
        heads = [code[each.start : each.body_start] for each in file.classes if each.start < self.start < each.end]
        return set(_TYPE_PARAMETER.findall(" ".join([*heads, code[self.start : self.facts.name_start]])))

    def declares(self, name: str) -> bool:
        """Whether a name first appears here as a parameter, a local variable or a field."""
        code = self.file.code
        start = next(find_word(code, name, self.start, self.end), None)
        if start is None:
            return False
        before, after = code[max(start - 30, 0) : start], code[start + len(name) : start + len(name) + 20].lstrip()
        if _ASSIGNMENT.match(after):
            return True
        return after[:1] != "<" and bool(_TYPE_BACKWARDS.match(before[::-1])) and not _AFTER_KEYWORD.search(before)


class Site(Struct, frozen=True):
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
        return self.spanning(*self.file.statement_at(self.start, self.end))

    def spanning(self, start: int, end: int) -> "Site":
        return Site(self.file, start, end, self.role, self.label)

    def as_role(self, role: Role, label: str = "") -> "Site":
        return Site(self.file, self.start, self.end, role, label or self.label)
