"""Declarations of one function that disagree on `__host__` and `__device__`. nvcc joins them, and clang overloads."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader, name_site
from wavescope.detectors.compile.spaces import BOTH, head_words, spaces_among, spelled
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import NVIDIA_DEVICE, Node, Site, SourceFile, View
from wavescope.program.scopes import Scope
from wavescope.program.symbols import Declared, class_of
from wavescope.syntax import ir
from wavescope.syntax.heads import arity_range

RULE = "arch/space-mismatch"

_SPECIALIZATION = re.compile(r"\btemplate\s*<\s*>")
_INSTANTIATION = re.compile(r"\btemplate\b(?!\s*<)")


class _Head(NamedTuple):
    name: Site
    text: str  # before the name
    spaces: frozenset[str]  # empty for `constexpr`, which clang takes for both sides

    @property
    def refers_to_template(self) -> bool:
        return bool(_SPECIALIZATION.search(self.text) or _INSTANTIATION.search(self.text))


@detector(RULE)
def space_mismatches(context: Context) -> Iterator[Detection]:
    return detections(RULE, _Comparison(context.shared(Reader)).faults())


class _Comparison:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._program = reader.program
        self._view = View(reader.targets[0], True)

    def faults(self) -> Iterator[Fault]:
        functions = (node for file in self._reader.files for node in file.functions if not node.generated)
        for node in functions:
            prototypes = [each for each in self._reader.scopes.resolver.prototypes(node) if _is_beside(each, node)]
            if (prototypes or node.facts.is_template) and (defined := self._definition(node)):
                for other, is_a_use in self._rivals(node, defined, prototypes):
                    wrong, right = (other, defined) if is_a_use else (defined, other)
                    message = "a function's declarations disagree on `__host__` and `__device__`"
                    evidence = right.name.as_role("evidence", f"`{spelled(right.spaces)}` here")
                    yield Fault([wrong.name, evidence], "spaces", message)

    def _rivals(self, node: Node, defined: _Head, prototypes: list[Declared]) -> Iterator[tuple[_Head, bool]]:
        """With whether the rival is the one to change."""
        declared = [(each, head) for each in prototypes if (head := self._prototype(each, node.name))]
        if defined.refers_to_template:
            templates = self._templates(node, [head for _, head in declared])
            if templates and all(each.spaces and each.spaces != defined.spaces for each in templates):
                yield templates[0], False
            return
        same = [head for each, head in declared if head.spaces != defined.spaces and self._is_same(each, node)]
        is_matched = any(head.spaces == defined.spaces and self._is_same(each, node) for each, head in declared if same)
        for head in () if is_matched else same:
            if (
                head.spaces
                and not head.refers_to_template
                and (BOTH in (head.spaces, defined.spaces) or node.facts.is_method)
            ):
                yield head, False
        if node.facts.is_template and len(self._templates(node, [])) == 1:
            instantiations = (head for _, head in declared if _INSTANTIATION.search(head.text))
            yield from ((head, True) for head in instantiations if head.spaces and head.spaces != defined.spaces)

    def _templates(self, node: Node, prototypes: list[_Head]) -> list[_Head]:
        """The templates of the function's name, which a specialization must agree with one of."""
        nodes = self._program.visibility.visible(node.file, self._program.symbols.functions[node.name])
        defined = (self._definition(each) for each in nodes if each.facts.scope == node.facts.scope)
        heads = [each for each in (*defined, *prototypes) if each and not each.refers_to_template]
        return [each for each in heads if "template" in each.text]

    def _definition(self, node: Node) -> _Head | None:
        head = self._head(node.file, node.start, name_site(node))
        return head if head and head.spaces else None

    def _prototype(self, declared: Declared, name: str) -> _Head | None:
        file, facts = declared
        names = file.find(name.partition("operator")[1] or name, facts.start, facts.body_start)
        return self._head(file, min(file.statement_start(facts.start), facts.start), names[-1]) if names else None

    def _head(self, file: SourceFile, start: int, name: Site) -> _Head | None:
        """None if the pass does not see it, or if it has a macro that may stand for an attribute."""
        if not self._reader.sees(file, name.start, self._view):
            return None
        words = head_words(self._program, file, start, name.start, self._view)
        text = file.code[start : name.start]
        is_after_branch = file.code[max(start - 40, 0) : start].rstrip().endswith("#endif")  # which may hold attributes
        if is_after_branch and words.isdisjoint(self._program.attributes):
            return None
        if "friend" in words or any(self._may_be_attribute(word, text) for word in words):
            return None
        spaces, attributes = spaces_among(words, self._program.attributes), self._program.attributes
        # Macros that give each vendor other attributes were written with HIP in mind, or we have misread their tests.
        if spaces != spaces_among(head_words(self._program, file, start, name.start, NVIDIA_DEVICE), attributes):
            return None
        return _Head(name, text, frozenset() if "constexpr" in words else spaces)

    def _may_be_attribute(self, word: str, head: str) -> bool:
        is_known = word in self._program.attributes or word in self._program.symbols.type_names
        is_parameter = head.lstrip().startswith("template") and word in head.rpartition(">")[0]
        return word.isupper() and not is_known and not is_parameter

    def _is_same(self, prototype: Declared, node: Node) -> bool:
        if node.name == class_of(node):  # alone, a constructor's declaration reads as a call
            others = self._reader.scopes.resolver.prototypes(node)
            alike = [each for each in others if _most_arguments(each) == node.facts.most_arguments]
            return alike == [prototype] and not any(each.start < node.start < each.end for each in node.file.classes)
        declared = self._reader.scopes.declared(prototype, self._view)
        defined = self._reader.scopes.function(node, self._view)
        signature = _signature(defined) if defined else None
        return signature is not None and any(_signature(each) == signature for each in declared)


def _most_arguments(prototype: Declared) -> int:
    return arity_range(prototype.file.code, prototype.facts.body_start)[1]


def _is_beside(prototype: Declared, node: Node) -> bool:
    return prototype.facts.scope == node.facts.scope


def _signature(scope: Scope) -> list[str] | None:
    """The parameters as they are written, without their names and defaults, and then any `const`."""
    function = scope.root
    if type(function) is not ir.Function:
        return None
    code = function.source.string
    written = [code[each.start : each.value.start if each.value else each.end] for each in function.parameters]
    unnamed = [
        re.sub(rf"\b{each.name}\b|[\s=]", "", text) for each, text in zip(function.parameters, written, strict=True)
    ]
    head = code[function.start : function.body.start if function.body else function.end]
    return [*unnamed, *re.findall(r"\)\s*(const)\b", head)]
