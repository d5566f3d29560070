"""Names that the project defines itself: helpers with a library's prefix, and shims for its AMD build."""

import re
from functools import cached_property

from wavescope.detectors.detection import Context
from wavescope.detectors.library.states import SiteStates
from wavescope.knowledge.catalogue import ApiFact
from wavescope.program import Site, SourceFile, View

_ENUM_NAME = re.compile(r"\benum\s+(?:class\s+|struct\s+)?(\w+)")


class OwnNames:
    def __init__(self, context: Context, states: SiteStates) -> None:
        self._program = context.program
        self._target = context.targets[0]
        self._states = states
        self._members: dict[str, bool] = {}

    def defines(self, name: str) -> bool:
        """Anywhere, and in any build."""
        symbols = self._program.symbols
        is_declared = name in symbols.functions or name in symbols.declarations or name in self._enumerations
        return is_declared or name in self._program.preprocessor.macros

    @cached_property
    def _enumerations(self) -> set[str]:
        """The symbols hold only their enumerators."""
        enums = (
            (file, each) for file in self._program.files for each in file.facts.declarations if each.kind == "enum"
        )
        return {name for file, each in enums for name in _ENUM_NAME.findall(file.code, each.start, each.body_start)}

    def shims(self, fact: ApiFact, file: SourceFile) -> bool:
        """Whether the AMD build gets the name from the project. A macro that only renames it does not count."""
        program, name = self._program, fact.name
        if not self.defines(name):
            return False
        macro = program.preprocessor.definition(name, file, len(file.code), View(self._target, False))
        if macro and macro.parameters is None and macro.body == fact.hip and fact.verdict != "absent":
            return False
        # A header made for the AMD build is often forced in by a compiler flag, so it counts without an #include.
        homes = program.preprocessor.macros.get(name, {}).keys() | program.symbols.functions.get(name, {}).keys()
        for_hip = (home for home in homes if any(each.header.startswith("hip") for each in home.facts.includes))
        return any(program.defines(name, home, self._target) for home in (file, *for_hip))

    def has_member(self, qualified: str) -> bool:
        """Whether the AMD build sees the project put this name, or a scope around it, into the library's namespace."""
        if qualified not in self._members:
            scope, _, name = qualified.rpartition("::")
            self._members[qualified] = bool(scope) and (self.has_member(scope) or self._declares(scope, name))
        return self._members[qualified]

    def _declares(self, scope: str, name: str) -> bool:
        symbols = self._program.symbols
        declared = (each for found in symbols.declarations.get(name, {}).values() for each in found)
        functions = (node for nodes in symbols.functions.get(name, {}).values() for node in nodes)
        sites = [Site(file, facts.start, facts.end) for file, facts in declared if _is_named(facts.scope, scope)]
        sites += [Site(node.file, node.start, node.end) for node in functions if _is_named(node.facts.scope, scope)]
        return any(not site.file.external and self._states.of(site) for site in sites)


def _is_named(scope: str, written: str) -> bool:
    """Inside its own namespace a project writes `cuda::x` for `project::cuda::x`."""
    return f"::{scope}".endswith(f"::{written}")
