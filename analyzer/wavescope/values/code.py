"""Source ranges made ready to evaluate: macros expanded for one compiler pass, parsed and lowered."""

import gc
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal

from wavescope import limits
from wavescope.program import Node, Program, Site, SourceFile, View
from wavescope.program.symbols import Declared
from wavescope.syntax.attributes import blank_attributes
from wavescope.syntax.brackets import arguments
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.parsing import first_error, parse
from wavescope.syntax.smoothing import smooth
from wavescope.syntax.text import Text
from wavescope.syntax.words import words_of
from wavescope.values.ir import NOTHING, Expr, Routine, Variable
from wavescope.values.meanings import Meanings
from wavescope.values.places import Code, Place, Source
from wavescope.values.relevance import Relevance
from wavescope.values.statements import Lowering
from wavescope.values.thinning import (
    is_check,
    without_idle_checks,
    without_launch_arguments,
    without_nested_statements,
)

Needs = Literal["all", "launches", "sizes"]  # what evaluation looks for in a piece of code

_DECLARES_SIZES = re.compile(
    r"(?:static\s+)?(?:constexpr|const\s+(?:int|unsigned)|using|typedef|enum)|[\w\s]*__shared__"
)
_MOST_HELD = 3 << 20  # characters; each takes some 40 bytes once lowered
_EXPRESSION_FRAME = "int _=(", ");"
_CALL_FRAME = "void _(){_._", ";}"


@lru_cache(maxsize=1024)
def count_arguments(brackets: str) -> int:
    return len(arguments(brackets, 0))


class CodeStore:
    def __init__(self, program: Program, relevance: Relevance) -> None:
        self.program = program
        self.meanings = Meanings(program)
        self.too_large: set[SourceFile] = set()  # since `start_file`
        self.parsed: dict[Node, Code] = {}  # likewise
        self._relevance = relevance
        self.sites = lru_cache(maxsize=1024)(self._sites)
        self._keeps = cache(self._is_left_unexpanded)
        self._codes: dict[tuple[object, ...], Code] = {}
        self._held = 0  # characters
        self._lowered: dict[tuple[str, Needs], tuple[Expr, int | None]] = {}  # most code is alike for all targets

    def start_file(self) -> None:
        """Code is only forgotten between files, since one file's places must stay the same objects."""
        self.too_large.clear()
        self.parsed.clear()
        if self._held > _MOST_HELD:
            self._held = 0
            self._codes.clear()
            self._lowered.clear()
            gc.collect()

    def function(self, node: Node, view: View, sizes_only: bool = False) -> tuple[Code, Routine | None]:
        """`sizes_only` keeps just the declarations that shared-memory sizes rest on."""
        if node.end - node.start > limits.MAX_FUNCTION_BYTES:  # coverage names it
            return Code(node.file, Source(Text()), NOTHING), None
        needs: Needs = "sizes" if sizes_only else "all" if view.device else "launches"
        code = self.parsed[node] = self._code(node.file, node.start, node.end, view, needs=needs)
        routines = [each for each in code.root.parts if type(each) is Routine and each.kind == "lambda"]
        if len(routines) == 1:
            return code, routines[0]
        named = [each for each in routines if each.text == node.name]
        return code, next(iter(named or routines), None)

    def declaration(self, declared: Declared, view: View) -> Code:
        """A class is reduced to its head, since its members are declarations of their own."""
        file, facts = declared
        if facts.kind == "class":
            return self._code(file, facts.start, facts.body_start, view, ("", "{};"))
        return self._code(file, facts.start, facts.end, view, ("", ";" if facts.kind == "enum" else ""))

    def expression(self, site: Site, view: View) -> tuple[Code, Expr]:
        code = self._code(site.file, site.start, site.end, view, _EXPRESSION_FRAME)
        variable = next(iter(code.root.parts), None)
        return code, variable.value or NOTHING if isinstance(variable, Variable) else NOTHING

    def launch_arguments(self, emptied: Place) -> tuple[Code, Sequence[Expr]]:
        """What stands in the brackets after a `<<<>>>`, which a function's own code leaves out."""
        key = (emptied,)
        if key not in self._codes:
            root, _ = self._lower(emptied.text.join(_CALL_FRAME))
            shift = emptied.code.shift - emptied.start + len(_CALL_FRAME[0])
            self._codes[key] = Code(emptied.code.file, emptied.code.source, root, shift)
        code = self._codes[key]
        call = next((each for routine in code.root.parts for each in routine.parts if each.kind == "call"), None)
        return code, call.parts if call else [NOTHING] * count_arguments(emptied.text)

    def prototype(self, declared: Declared, view: View) -> tuple[Code, list[Variable]]:
        code = self.declaration(declared, view)
        source = self._prepare(code.source.string)
        tree = parse(source)
        return code, Lowering(source, tree.language).prototype_parameters(tree.root_node) if tree else []

    def _code(
        self,
        file: SourceFile,
        start: int,
        end: int,
        view: View,
        frame: tuple[str, str] = ("", ""),
        needs: Needs = "all",
    ) -> Code:
        key = file, start, end, view, needs
        if key not in self._codes:
            source = Source(self._expand(file, start, end, view))
            self._held += len(source.string)
            root, error_at = self._lower(source.string.join(frame), needs)
            self._codes[key] = Code(file, source, root, len(frame[0]), error_at)
        return self._codes[key]

    def _expand(self, file: SourceFile, start: int, end: int, view: View) -> Text:
        preprocessor = self.program.preprocessor
        try:
            return preprocessor.expand(file, start, end, view, keep=self._keeps)
        except ExpansionTooLarge:
            self.too_large.add(file)
            return Text.at(preprocessor.live_text(file, start, end, view), file.path, start)

    def _is_left_unexpanded(self, macro: str) -> bool:
        """Attributes are blanked afterwards, and a check reads best as a call."""
        return macro in self.program.attributes or (is_check(macro) and not self._launches(macro))

    def _launches(self, macro: str) -> bool:
        homes = self.program.preprocessor.macros.get(macro, {})
        nodes = (home.macros[index] for home, indices in homes.items() for index in indices)
        return any(self.program.graph.kernels_launched_by(node) for node in nodes)

    def _prepare(self, source: str, needs: Needs = "all") -> str:
        source = without_nested_statements(source) if needs == "sizes" else source
        source = without_launch_arguments(source)
        words = words_of(source)
        source = without_idle_checks(source, words, self._relevance) if needs == "launches" else source
        return smooth(blank_attributes(source, words, self.program.attributes))

    def _lower(self, source: str, needs: Needs = "all") -> tuple[Expr, int | None]:
        if (source, needs) not in self._lowered:
            self._lowered[source, needs] = _lowered(self._prepare(source, needs), sizes_only=needs == "sizes")
        return self._lowered[source, needs]

    def _sites(self, place: Place) -> Sequence[Site]:
        """Where a place is written, and then the macro uses that lead there, innermost first."""
        shift, files = place.code.shift, self.program.by_path
        span, uses = place.code.source.locate(place.start - shift, place.end - shift)
        return [Site(files[each.path], each.start, each.end) for each in (span, *uses[::-1]) if each.path in files]


def _lowered(source: str, sizes_only: bool) -> tuple[Expr, int | None]:
    """And the offset of the first syntax error."""
    if not (tree := parse(source)):
        return NOTHING, 0
    root, lowering = tree.root_node, Lowering(source, tree.language, _DECLARES_SIZES if sizes_only else None)
    return lowering.other(root), first_error(root) if root.has_error else None
