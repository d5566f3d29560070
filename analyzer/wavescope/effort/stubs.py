"""Functions that are in the AMD build, but that a guard has emptied or made to trap."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from wavescope.detectors.arch.effects import Effect, effect_of, overall_effect
from wavescope.detectors.arch.other_branch import text_behind_macros
from wavescope.detectors.arch.statements import statements
from wavescope.detectors.arch.version_tests import branches_around
from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, passes
from wavescope.syntax.directives import NO_BRANCH

_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Stubs:
    def __init__(self, program: Program, target: Target) -> None:
        self._program = program
        self._target = target
        self._graph = program.graph_for(target)
        self.is_built = cache(program.is_built)
        self.effect = cache(self._effect)
        self.is_stub = cache(self._is_stub)

    def needed_by(self, kernel: Node) -> Node | None:
        """The kernel if it is a stub, or else a stub that it cannot do without."""
        for node in self._graph.reached_by(kernel):
            if node.runs_on_device and self.is_stub(node):
                way = self._graph.path(kernel, node)
                is_sure = all(self._has_no_choice(*call) for call in pairwise(way))
                if is_sure and (self.effect(node) > Effect.WORK or self._only_forwards(way)):
                    return node
        return None

    def real_versions(self, node: Node) -> list[Node]:
        """Its namesakes in the other arms of an `#if`, which only NVIDIA's build sees."""
        return [
            each
            for each in self._program.symbols.functions[node.name][node.file]
            if are_alternatives(each, node) and not self.is_built(each, self._target) and self.is_built(each, None)
            if has_work(each)
        ]

    def _is_stub(self, node: Node) -> bool:
        parts = node.facts.references
        if node.kind == "macro" or node.generated or all(part.branch == NO_BRANCH for part in parts):
            return False
        lost = (text for text, on_amd, on_nvidia in self._pieces(node) if on_nvidia and not on_amd)
        has_lost_work = _does_work(";".join(lost)) or bool(self.real_versions(node))
        return has_lost_work and self.effect(node) is not Effect.WORK

    def _effect(self, node: Node) -> Effect:
        effect = overall_effect(self._amd_body(node))
        if effect is Effect.WORK and len(node.facts.references) > 1:
            view = passes(node, self._target)[0]
            behind = overall_effect(text_behind_macros(self._program, node.file, node.facts.body_start, node.end, view))
            return max(effect, behind)
        return effect

    def _amd_body(self, node: Node) -> str:
        return " ".join(text for text, on_amd, _ in self._pieces(node) if on_amd)

    def _pieces(self, node: Node) -> Iterator[tuple[str, bool, bool]]:
        """The body between its directives, and whether the AMD and the NVIDIA build see each piece."""
        file, start = node.file, node.facts.body_start
        views = passes(node, self._target)[0], passes(node, None)[0]
        for cut, resume in [
            *(span for span in file.facts.directive_spans if start < span[0] < node.end),
            (node.end, 0),
        ]:
            on_amd, on_nvidia = (bool(self._program.preprocessor.state_at(file, start, view)) for view in views)
            yield file.text(start, cut), on_amd, on_nvidia
            start = resume

    def _has_no_choice(self, caller: Node, callee: Node) -> bool:
        """With overloads or specialisations to choose from, the stub may be one that is never used."""
        callees = self._graph.callees(caller)
        return not callees[callee].guessed and all(self.is_stub(node) for node in callees if node.name == callee.name)

    def _only_forwards(self, way: Sequence[Node]) -> bool:
        """An empty helper may be a hint that AMD can do without, unless calling it was all that the kernel did."""
        return all(sum(map(_is_work, _texts(self._amd_body(node)))) == 1 for node in way[:-1])


def has_work(node: Node) -> bool:
    """In any `#if` branch."""
    return _does_work(_DIRECTIVE.sub("", node.file.text(node.facts.body_start, node.end)))


def _texts(code: str) -> Iterator[str]:
    return (statement.text for statement in statements(code))


def _is_work(statement: str) -> bool:
    return effect_of(statement) is Effect.WORK


def _does_work(code: str) -> bool:
    return any(map(_is_work, _texts(code)))


def are_alternatives(one: Node, other: Node) -> bool:
    """Whether two functions of one file stand in different arms of an `#if`."""
    branches = one.file.facts.branches
    arms = {branches[number].group: number for number in branches_around(one.file, one.facts.name_start)}
    others = branches_around(other.file, other.facts.name_start)
    return any(arms.get(branches[number].group, number) != number for number in others)
