"""Picks the functions and declarations that a rule has to parse, and turns their nodes into sites."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from wavescope.detectors.compile.screening import may_be_refused
from wavescope.detectors.detection import Context
from wavescope.detectors.typed import gpu_files, shared_typing
from wavescope.program import Node, Site, SourceFile, State, View
from wavescope.program.scopes import Scope
from wavescope.program.symbols import Declared
from wavescope.program.views import macro_role
from wavescope.syntax import ir
from wavescope.syntax.directives import NO_BRANCH
from wavescope.syntax.words import identifiers

_LIST = re.compile(r"\{[^;{}]*\}")  # unlike a block, it holds no statement


class Reader:
    """For `context.shared`. It reads only what an AMD build gives the HIP compiler."""

    def __init__(self, context: Context) -> None:
        self.program = program = context.program
        self.typing = context.shared(shared_typing)
        self.scopes = self.typing.scopes
        self.files = sorted(context.shared(gpu_files), key=lambda file: file.path)
        # Targets that no `#if` tells apart see the same code.
        self.targets = list(
            {id(program.preprocessor.states(View(each, True))): each for each in context.targets}.values()
        )
        self.of = cache(self._of)

    def sees(self, file: SourceFile, offset: int, view: View) -> bool:
        return self.program.preprocessor.state_at(file, offset, view) > State.DEAD

    def _of(self, node: Node) -> list[Scope]:
        """A function in each pass that reads it differently, the device's first."""
        sides = (True, False) if node.facts.is_host_too else (node.runs_on_device,)
        views = (View(target, side) for side in sides for target in self.targets)
        seen = (view for view in views if self.sees(node.file, node.facts.name_start, view))
        by_text: dict[ir.Syntax, Scope] = {}
        for scope in filter(None, (self.scopes.function(node, view) for view in seen)):
            by_text.setdefault(scope.root, scope)
        return list(by_text.values())

    def around(self, sites: Iterable[Site]) -> Iterator[Scope]:
        """The functions and variables that hold the sites, or that use a macro which does."""
        functions: dict[Node, None] = {}
        variables: dict[tuple[SourceFile, int], Declared] = {}
        for site in sites:
            if owner := site.owner:
                functions.update(dict.fromkeys(self.typing.callers(owner) if owner.kind == "macro" else [owner]))
            elif (facts := site.file.declaration_at(site.start)) and facts.kind == "variable":
                variables[site.file, facts.start] = Declared(site.file, facts)
        for node in functions:
            yield from self.of(node) if node.kind != "macro" and not node.file.external else ()
        view = View(self.targets[0], True)
        for declared in variables.values():
            if self.sees(declared.file, declared.facts.start, view):
                yield from self.scopes.declared(declared, view)

    def naming(self, words: Iterable[str], files: Iterable[SourceFile] | None = None) -> Iterator[Scope]:
        wanted = frozenset(words)
        found = ((file, sorted(wanted & file.names)) for file in (self.files if files is None else files))
        return self.around(site for file, present in found for word in present for site in file.find(word))

    def matches(self, pattern: re.Pattern[str]) -> Iterator[Site]:
        """`pattern` must find all that the rule could report, and may find more."""
        return (Site(file, *match.span()) for file in self.files for match in pattern.finditer(file.code))

    @cached_property
    def with_lists(self) -> list[Scope]:
        """Those with a list in braces that may initialize a type of the tree's or of the toolkit's."""
        return list(self.around(site for site in self.matches(_LIST) if may_be_refused(site, self.program)))

    def site(self, syntax: ir.Syntax) -> list[Site]:
        """Where a node is written; empty if that is outside the audited tree."""
        return [site for site in self.scopes.sites(syntax) if not site.file.external][:1]

    def selecting_test(self, syntax: ir.Syntax) -> tuple[str, Site] | None:
        """The `#if` on one of NVIDIA's macros that leads AMD's build to a node, with that macro."""
        return next(filter(None, map(nvidia_test_around, self.scopes.sites(syntax))), None)


def nvidia_test_around(site: Site) -> tuple[str, Site] | None:
    """The innermost test of one of NVIDIA's macros that decides on a place, with that macro."""
    file, number = site.file, site.file.branch_at(site.start)
    branches = file.facts.branches
    while number != NO_BRANCH:
        for arm in (
            each for each in branches[branches[number].group : number + 1] if each.group == branches[number].group
        ):
            if macros := sorted(name for name in identifiers(arm.condition) if macro_role(name) == "nvidia_pattern"):
                return macros[0], Site(file, arm.start, arm.body_start)
        number = branches[number].parent
    return None


def name_site(node: Node) -> Site:
    end = node.end if node.generated else node.facts.name_start + len(node.name)
    return Site(node.file, node.facts.name_start, end)


def is_global_call(call: ir.Call, scope: Scope, reader: Reader) -> bool:
    """Whether it calls a function of the global namespace that the tree neither defines nor hides."""
    name = call.callee
    if type(name) is not ir.Name or name.qualifier is not None or reader.scopes.lookup(name, scope):
        return False
    return not reader.typing.callees(call, scope)
