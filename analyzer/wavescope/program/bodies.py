"""Functions and declarations as the IR: macros expanded for one compiler pass, parsed and lowered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from wavescope.program.arms import Arms
from wavescope.program.program import Program
from wavescope.program.source import Node, Site, SourceFile
from wavescope.program.symbols import Declared
from wavescope.program.views import View
from wavescope.syntax import ir
from wavescope.syntax.attributes import blank_attributes
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.lower import Lowering
from wavescope.syntax.parsing import parse, syntax_errors
from wavescope.syntax.smoothing import smooth
from wavescope.syntax.text import Text
from wavescope.syntax.words import words_of

_MOST_HELD = 3 << 20  # characters; each takes some 40 bytes once lowered


class Body(Struct, eq=False):
    file: SourceFile
    parts: Sequence[ir.Syntax]
    names: frozenset[str]  # the identifiers and macros that it is made of
    errors: Sequence[ir.Syntax] = ()  # what the grammar did not understand
    macro_files: frozenset[SourceFile] = frozenset()
    too_large: bool = False  # or its macros are


class Reading(NamedTuple):
    """All that an analysis looked at, which is what its result can be cached under."""

    bodies: set[Body]
    functions: dict[Node, Body]


class Bodies:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_pass: dict[tuple[object, ...], Body] = {}
        self._by_text: dict[tuple[object, ...], Body] = {}  # most code is alike in all passes
        self._held = 0
        self.reading = Reading(set(), {})

    def start_reading(self) -> Reading:
        """Bodies are only forgotten here, since one analysis needs its nodes to stay the same objects."""
        if self._held > _MOST_HELD:
            self._held = 0
            self._by_pass.clear()
            self._by_text.clear()
        self.reading = Reading(set(), {})
        return self.reading

    def function(self, node: Node, view: View) -> tuple[Body, ir.Function | None]:
        body = self.reading.functions[node] = self._body(node.file, ((node.start, node.end),), view)
        found = [each for each in _flattened(body.parts) if type(each) is ir.Function and each.body]
        named = [each for each in found if each.name == node.name]
        return body, next(iter(named or found), None)

    def declaration(self, declared: Declared, view: View) -> list[ir.Syntax]:
        """A class comes without its methods' definitions, which are functions of their own."""
        file, facts = declared
        edges = [facts.start]
        for start, end in self._left_out(file, facts.start, facts.end, view) if facts.kind == "class" else ():
            if start >= edges[-1]:
                edges += start, end
        edges.append(facts.end)
        ranges = tuple(zip(edges[::2], edges[1::2], strict=True))
        is_open = facts.kind in ("class", "enum")
        is_typedef = is_open and file.code.startswith("typedef", facts.start)
        return list(_flattened(self._body(file, ranges, view, "", " _;" if is_typedef else ";" * is_open).parts))

    def _left_out(self, file: SourceFile, start: int, end: int, view: View) -> list[tuple[int, int]]:
        """A class's methods, and the arms that it does not take: the pieces between methods cannot tell those."""
        spans = [(node.start, node.end) for node in file.functions if start <= node.start < end]
        if spans and file.facts.branches:
            hidden = Arms(file, start, end, self._program.preprocessor.states(view)[file], {}).hidden
            arms = (file.facts.branches[number] for number in hidden)
            spans += [(arm.body_start, arm.end) for arm in arms if start < arm.start and arm.end < end]
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    def expression(self, site: Site, view: View) -> ir.Syntax:
        parts = self._body(site.file, ((site.start, site.end),), view, "int _=(", ");").parts
        return next((each.value for each in parts if type(each) is ir.Variable and each.value), ir.NOTHING)

    def statements(self, site: Site, view: View) -> Body:
        """A range inside a function, such as an `#if` arm, or a macro's body, as the body of a function."""
        return self._body(site.file, ((site.start, site.end),), view, "void _(){", "\n;}")

    def sites(self, syntax: ir.Syntax) -> list[Site]:
        """Where a node is written, and then the macro uses that lead there, innermost first."""
        files = self._program.by_path
        return [Site(files[each.path], each.start, each.end) for each in syntax.spans() if each.path in files]

    def _body(
        self, file: SourceFile, ranges: tuple[tuple[int, int], ...], view: View, before: str = "", after: str = ""
    ) -> Body:
        key = file, ranges, before, view
        if (body := self._by_pass.get(key)) is None:
            body = self._by_pass[key] = self._read(file, ranges, view, before, after)
        self.reading.bodies.add(body)
        return body

    def _read(self, file: SourceFile, ranges: tuple[tuple[int, int], ...], view: View, before: str, after: str) -> Body:
        preprocessor, attributes = self._program.preprocessor, self._program.attributes
        macros: set[str] = set()

        def is_attribute(macro: str) -> bool:
            macros.add(macro)
            return macro in attributes

        if sum(end - start for start, end in ranges) > self._program.largest_function:
            return Body(file, (), frozenset(), too_large=True)
        text = Text()
        try:
            for start, end in ranges:
                text.append(preprocessor.expand(file, start, end, view, keep=is_attribute))
        except ExpansionTooLarge:
            return Body(file, (), frozenset(macros), too_large=True)
        definitions = frozenset(filter(None, (preprocessor.macro(name, file, ranges[-1][1], view) for name in macros)))
        key = file, ranges, before, text.string, definitions
        if key not in self._by_text:
            source = ir.Source(text, before, after)
            words = words_of(source.string)
            self._held += len(source.string)
            parts, errors = _lowered(source, smooth(blank_attributes(source.string, words, attributes)))
            self._by_text[key] = Body(
                file, parts, frozenset(words | macros), errors, frozenset(each.file for each in definitions)
            )
        return self._by_text[key]


def _lowered(source: ir.Source, code: str) -> tuple[list[ir.Syntax], list[ir.Syntax]]:
    if not (tree := parse(code)):
        return [], [ir.Syntax(source, 0, len(code))]
    errors = [ir.Syntax(source, start, end) for start, end in syntax_errors(tree.root_node)]
    return Lowering(source, code, tree.language).children(tree.root_node), errors


def _flattened(parts: Sequence[ir.Syntax]) -> Iterator[ir.Syntax]:
    for part in parts:
        if isinstance(part, ir.Group):
            yield from _flattened(part.parts)
        else:
            yield part
