"""Functions that are in the AMD build, but that a guard has emptied or made to trap."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from wavescope.detectors.arch.version_tests import branches_around
from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, View, passes
from wavescope.program.effects import Effect, Effects
from wavescope.syntax.directives import NO_BRANCH


class Stubs:
    def __init__(self, program: Program, effects: Effects, target: Target) -> None:
        self._program = program
        self._effects = effects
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
            for each in self._program.symbols.functions.get(node.name, {}).get(node.file, ())
            if each is not node
            and are_alternatives(each, node)
            and not self.is_built(each, self._target)
            and self.is_built(each, None)
            if self.has_work(each)
        ]

    def has_work(self, node: Node) -> bool:
        """In NVIDIA's build."""
        is_python = node in self._program.python.definitions
        return is_python or self._effects.does_work(self._effects.body(node, _view(node, None)))

    def _is_stub(self, node: Node) -> bool:
        if node.kind == "macro" or node.generated or all(part.branch == NO_BRANCH for part in node.facts.references):
            return False
        has_lost_code = self._has_lost_branch(node)
        if not (has_lost_code or self.real_versions(node)) or self.effect(node) is Effect.WORK:
            return False
        return not has_lost_code or self.has_work(node)

    def _has_lost_branch(self, node: Node) -> bool:
        """Whether only NVIDIA's build sees some of the body. Most functions have none, and so need no parse."""
        state, file = self._program.preprocessor.branch_state, node.file
        branches = (part.branch for part in node.facts.references)
        on_amd, on_nvidia = _view(node, self._target), _view(node, None)
        return any(state(file, each, on_nvidia) and not state(file, each, on_amd) for each in branches)

    def _effect(self, node: Node) -> Effect:
        return self._effects.of_function(node, _view(node, self._target))

    def _has_no_choice(self, caller: Node, callee: Node) -> bool:
        """With overloads or specialisations to choose from, the stub may be one that is never used."""
        callees = self._graph.callees(caller)
        return not callees[callee].guessed and all(self.is_stub(node) for node in callees if node.name == callee.name)

    def _only_forwards(self, way: Sequence[Node]) -> bool:
        """An empty helper may be a hint that AMD can do without, unless calling it was all that the kernel did."""
        bodies = (self._effects.body(node, _view(node, self._target)) for node in way[:-1])
        return not any(map(self._effects.does_work, bodies))


def _view(node: Node, target: Target | None) -> View:
    return passes(node, target)[0]


def are_alternatives(one: Node, other: Node) -> bool:
    """Whether two functions of one file stand in different arms of an `#if`."""
    branches = one.file.facts.branches
    arms = {branches[number].group: number for number in branches_around(one.file, one.facts.name_start)}
    others = branches_around(other.file, other.facts.name_start)
    return any(arms.get(branches[number].group, number) != number for number in others)
