"""Spells out names of C++ libraries that a file writes through aliases and `using`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from wavescope.detectors.library.states import SiteStates
from wavescope.knowledge.libraries import matches, matching, namespace_members
from wavescope.program import Program, Site, SourceFile

Kind = Literal["namespace", "directive", "declaration", "type"]
Form = Literal["use", "include", "namespace", "indirect"]  # indirect: through a type alias or an object

_PATH = r"(?:typename\s+)?(?:::)?(?P<path>\w+(?:\s*::\s*\w+)*+)"
_BINDINGS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("namespace", re.compile(rf"namespace\s+(?P<name>\w+)\s*=\s*{_PATH}")),
    ("directive", re.compile(rf"using\s+namespace\s+{_PATH}")),
    ("declaration", re.compile(rf"using\s+{_PATH}\s*;")),
    ("type", re.compile(rf"using\s+(?P<name>\w+)\s*=\s*{_PATH}")),
    ("type", re.compile(rf"typedef\s+{_PATH}[^;{{}}()]{{0,2000}}?\b(?P<name>\w+)\s*;")),
)
_TEMPLATE_PARAMETER = re.compile(r"(?:typename|class) \w+[,> ]$")
_MEMBERS = re.compile(r"(?:\s*::\s*(?:template\s+)?\w+)*")


class _Binding(Struct, frozen=True):
    """A name that stands for `path`, or a `using namespace`. An empty path hides a library's name with another's."""

    kind: Kind
    name: str
    path: str
    site: Site
    until: int | None  # the end of its function or class; None at namespace scope
    is_seen: bool


Spelled = tuple[Site, str, Form]  # with the library's full name


class Namespaces:
    def __init__(self, program: Program, states: SiteStates) -> None:
        self._program = program
        self._states = states
        self._roots = {namespace.partition("::")[0] for namespace in namespace_members()} & program.names
        self._exported: dict[SourceFile, list[_Binding]] = {}
        self._members: dict[str, tuple[set[str], set[str]]] = {}  # by namespace: the names tried, and its own

    def names(self) -> Iterator[Spelled]:
        """Headers come before the files that include them, and so pass their aliases on."""
        included_by = self._program.visibility.included_by
        for file in sorted(self._program.files if self._roots else (), key=lambda file: len(included_by(file))):
            ranks = included_by(file)
            homes = sorted(self._exported.keys() & ranks.keys(), key=ranks.__getitem__, reverse=True)
            scope = _Scope([binding for home in homes for binding in self._exported[home]], self._roots, self._states)
            if scope.directives or self._heads(scope, file):
                yield from self._read(file, scope)

    def _read(self, file: SourceFile, scope: "_Scope") -> Iterator[Spelled]:
        declared: set[int] = set()
        for kind, match in _declarations(file):
            written = Site(file, *match.span("path"))
            path = scope.resolve("".join(match["path"].split()), written)[0]
            name = match.groupdict().get("name") or (
                "" if kind == "directive" else match["path"].split(":")[-1].strip()
            )
            if path or name in scope.named or name in self._roots:
                binding = _Binding(
                    kind, name, path, written, _scope_end(file, match.start()), bool(self._states.of(written))
                )
                scope.add(binding)
                if binding.until is None:
                    self._exported.setdefault(file, []).append(binding)
                declared.update(match.start(group) for group in match.groupdict() if group == "name" or kind != "type")
                if path and kind != "type":
                    yield written, path, "use" if kind == "declaration" else "namespace"
        for head in sorted(self._heads(scope, file)):
            for site in file.find(head):
                if site.start not in declared and (spelled := _spell(site, scope)):
                    yield spelled

    def _heads(self, scope: "_Scope", file: SourceFile) -> set[str]:
        """The identifiers of the file with which a library's name may begin."""
        heads = (self._roots | scope.named.keys()) & file.names
        for namespace in {binding.path for binding in scope.directives} & namespace_members().keys():
            heads |= {name for name in self._members_in(file, namespace) if not self._is_own(name, file)}
        return heads

    def _members_in(self, file: SourceFile, namespace: str) -> set[str]:
        tried, members = self._members.setdefault(namespace, (set(), set()))
        members |= matching(namespace_members()[namespace], file.names - tried)
        tried |= file.names
        return members & file.names

    def _is_own(self, name: str, file: SourceFile) -> bool:
        symbols = self._program.symbols
        functions = self._program.visibility.visible(file, symbols.functions.get(name, {}))
        before = (file.code[max(site.start - 9, 0) : site.end + 1] for site in file.find(name))
        return bool(functions or symbols.declared(name, file)) or any(map(_TEMPLATE_PARAMETER.search, before))


class _Scope:
    """The bindings that one file sees."""

    def __init__(self, inherited: list[_Binding], roots: set[str], states: SiteStates) -> None:
        self.named: dict[str, list[_Binding]] = {}
        self.directives: list[_Binding] = []
        self._roots = roots
        self._states = states
        for binding in inherited:
            self.add(binding)

    def add(self, binding: _Binding) -> None:
        (self.directives if binding.kind == "directive" else self.named.setdefault(binding.name, [])).append(binding)

    def resolve(self, written: str, site: Site) -> tuple[str, Kind | None]:
        """The library's name that `written` means at a place, or an empty one, and the kind of binding on the way."""
        head, separator, rest = written.partition("::")
        for binding in reversed(self.named.get(head, ())):
            if self._holds(binding, site):
                return (binding.path and binding.path + separator + rest), binding.kind
        if head in self._roots:
            return written, None
        for each in self.directives:
            if each.path and matches(namespace_members().get(each.path, ""), head) and self._holds(each, site):
                return f"{each.path}::{written}", "directive"
        return "", None

    def _holds(self, binding: _Binding, site: Site) -> bool:
        """A binding that the AMD build skips explains only code that it skips too."""
        if binding.site.file is site.file and not binding.site.start <= site.start < (binding.until or site.end):
            return False
        return binding.is_seen or not self._states.of(site)


def _declarations(file: SourceFile) -> list[tuple[Kind, re.Match[str]]]:
    found = [(kind, match) for kind, pattern in _BINDINGS for match in pattern.finditer(file.code)]
    return sorted(found, key=lambda pair: pair[1].start())


def _scope_end(file: SourceFile, offset: int) -> int | None:
    if owner := file.owner_at(offset):
        return owner.end
    classes = file.classes
    before = reversed(range(bisect_right(classes, offset, key=attrgetter("start"))))
    return next((classes[index].end for index in before if offset < classes[index].end), None)


def is_member(code: str, start: int) -> bool:
    """Whether the name at `start` follows an object or a scope other than the global one."""
    before = code[max(start - 20, 0) : start].rstrip().removesuffix("template").rstrip()
    return before.endswith((".", "->")) or (
        before.endswith("::") and (before[-3:-2].isalnum() or before.endswith(("_::", ">::")))
    )


def _spell(head: Site, scope: _Scope) -> Spelled | None:
    code = head.file.code
    if is_member(code, head.start) or code.endswith("namespace ", 0, head.start):
        return None
    members = _MEMBERS.match(code, head.end)
    site = Site(head.file, head.start, members.end()) if members else head
    name, kind = scope.resolve("".join(site.code.replace("template ", "").split()), site)
    if "::" not in name or (kind == "namespace" and site.end == head.end):
        return None
    return site, name, "indirect" if kind == "type" else "use"
