"""The constants, aliases and macros through which a name, such as `warpSize`, reaches code that does not spell it."""

import re
from collections.abc import Iterable

from wavescope.knowledge.lanes import lanes
from wavescope.program import Node, Program, Site

_ACCESS = re.compile(r"(::|\.|->)\s*(?:template\s+)?\Z")
_LONGEST_ACCESS = 40  # characters
_MOST_HOMES = 40  # names like `value` and `type` belong to hundreds of classes, and say nothing of this one


class Carriers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._free = {*lanes().width_names()}  # the carriers that any code may name
        self._members: dict[str, bool] = {}  # the others, and whether each is static

    def of(self, names: Iterable[str]) -> frozenset[str]:
        """The names, and all that is defined through them."""
        found = set(names)
        fresh = set(found)
        while fresh:
            sites = filter(self._refers, self._program.occurrences(fresh - set(lanes().intrinsics)))
            fresh = {name for site in sites for name in self.defined_at(site)} - found
            found |= fresh
        return frozenset(found)

    def defined_at(self, site: Site) -> list[str]:
        """What a place outside any function helps to define."""
        if owner := site.owner:
            return self._noted([owner.name], None) if owner.kind == "macro" else []
        declaration = site.file.declaration_at(site.start)
        if not declaration or declaration.kind == "prototype":
            return []
        before, classes = site.file.code[declaration.start : site.start], _classes_around(site)
        homes = self._program.symbols.declarations
        names = [name for name in declaration.names if len(homes.get(name, ())) <= _MOST_HOMES]
        if not classes:
            return self._noted(names, None)
        if declaration.kind == "variable" and "=" not in before and before.count("[") > before.count("]"):
            return self._noted(classes[-1], None)  # the length of a field shapes its class, not its values
        return self._noted(names, declaration.kind != "variable" or "static" in before)

    def is_used_by(self, name: str, node: Node) -> bool:
        """For a name that the function or macro holds."""
        return not self._is_member(name) or node.kind == "macro" or any(map(self._refers, node.find(name)))

    def _noted(self, names: list[str], is_static: bool | None) -> list[str]:
        if is_static is None:
            self._free.update(names)
        else:
            self._members |= {name: is_static and self._members.get(name, True) for name in names}
        return names

    def _is_member(self, name: str) -> bool:
        return name in self._members and name not in self._free

    def _refers(self, site: Site) -> bool:
        """Members have names like `value` or `size`, which mean something else wherever they stand alone."""
        if not self._is_member(name := site.code):
            return True
        if access := _ACCESS.search(site.file.code, max(site.start - _LONGEST_ACCESS, 0), site.start):
            return access[1] != "->" or not self._members[name]
        owner = site.owner
        return bool(_classes_around(site)) or bool(owner and (owner.kind == "macro" or owner.facts.is_method))


def _classes_around(site: Site) -> list[list[str]]:
    return [each.names for each in site.file.classes if each.body_start < site.start < each.end]
