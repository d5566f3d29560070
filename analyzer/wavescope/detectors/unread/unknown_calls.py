"""Calls from device code to functions that are in neither the tree, CUDA nor a known library.

Much that is not a function looks like a call. A name counts only if the code around it does nothing but call it: a
local, a parameter, a functor or a type shows itself by standing somewhere without arguments.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.facts.schema import Call
from wavescope.knowledge.device_calls import is_known_call, is_known_namespace, known_namespaces
from wavescope.program import Node, Program, Site, SourceFile, View
from wavescope.program.fragments import is_pasted
from wavescope.syntax.brackets import closing, closing_angle

_CONTEXT = 200
_NEXT = re.compile(r"[\s\\]*+(::|.?)")
_TYPE_BEFORE = re.compile(r"(?:\b(?!(?:return|else|do|case|throw|not|and|or)\b)\w+|\w>|>>|\bauto\s*[&*]+)[\s\\]*$")
_FURTHER_DECLARATOR = re.compile(r"[;{}]\s*(?!return\b|else\b)[\w:<>]+\s[\w\s]*\w\s*\([^;{}]*\)\s*,\s*$")
_MEMBER_OR_PASTED = re.compile(r"(?:\.|->|##|~)[\s\\]*(?:template\s+)?$")
_ATTRIBUTE = re.compile(r"\b(?:__attribute__|__attribute|__declspec)\s*\(|\[\[")
_USING_NAMESPACE = re.compile(r"using\s+namespace\s+(?:::)?(\w+)")


class UnknownCall(NamedTuple):
    name: str  # as written
    site: Site
    is_ambiguous: bool  # the tree has many functions of that name, and the caller sees none


@detector()
def calls_to_unread_code(context: Context) -> Iterator[Unchecked]:
    branch_state = context.program.preprocessor.branch_state
    for name, site, is_ambiguous in context.shared(unknown_calls):
        branch = site.file.branch_at(site.start)
        targets = [each for each in context.targets if branch_state(site.file, branch, View(each, True))]
        reason = f"`{name}` is called, but is in neither the code that was read nor a known library"
        if is_ambiguous:
            reason = f"`{name}` is called without a declaration, and too many functions have that name to choose one"
        yield Unchecked("unknown-call", site, reason, targets=targets)


def unknown_calls(context: Context) -> list[UnknownCall]:
    """The first of each name in each `#if` branch of the functions and macros that kernels reach."""
    program, finder = context.program, _Finder(context)
    reached = (node for node in program.nodes.values() if node.kind != "host" and program.graph.kernels_reaching(node))
    return [call for node in reached for call in finder.calls_in(node)]


def sharing_locals(node: Node, program: Program) -> list[Node]:
    """The node, the code that it is pasted into, and the macros and fragments that are pasted into those."""
    users = [node]
    for each in users:
        if each is each.file.fragment or (each is node and node.kind == "macro"):
            users += [caller for caller in program.graph.callers(each) if caller not in users]
    found = dict.fromkeys(users)
    for user in users:
        fresh = [each for each in program.graph.callees(user) if is_pasted(each) and each not in found]
        found |= dict.fromkeys(fresh)
        users += (each for each in fresh if each is each.file.fragment)
    return list(found)


class _Finder:
    def __init__(self, context: Context) -> None:
        self._program = context.program
        self._targets = context.targets
        self._may_be_unknown = cache(self._is_foreign)
        self._is_explained = cache(self._is_explained_at_file_scope)
        self._is_open = cache(_opens_a_library)

    def calls_in(self, node: Node) -> Iterator[UnknownCall]:
        calls = (call for part in node.facts.references for call in part.calls if call.style == "free")
        distinct = {(call.qualifier, call.name): call for call in calls if self._has_no_callee(call, node)}
        for call in distinct.values():
            if self._is_unknown(call, node):
                sites = [site for site in node.find(call.name) if _is_plain_call(site, node)]
                written = f"{call.qualifier}::{call.name}".removeprefix("::")
                firsts = {site.file.branch_at(site.start): site for site in reversed(sites)}
                is_ambiguous = call.name in self._program.symbols.functions
                yield from (UnknownCall(written, site, is_ambiguous) for site in firsts.values())

    def _has_no_callee(self, call: Call, node: Node) -> bool:
        symbols = self._program.symbols
        return self._may_be_unknown(call.name) and (
            call.name not in symbols.functions or symbols.resolve(call, node).is_ambiguous
        )

    def _is_foreign(self, name: str) -> bool:
        is_own = name in self._program.symbols.type_names or name in self._program.preprocessor.macros
        return not (is_own or name[0].isdigit() or is_known_call(name))

    def _is_unknown(self, call: Call, node: Node) -> bool:
        program = self._program
        scopes = sharing_locals(node, program)
        if root := call.qualifier.lstrip(":").partition("::")[0]:
            if is_known_namespace(root) or self._is_type_or_alias(root, scopes):
                return False
        elif is_known_namespace(node.facts.scope.partition("::")[0]):
            return False
        return not (
            any(_binds(scope, call.name) for scope in scopes if call.name in scope.names)
            or any(self._is_open(file) for file in program.visibility.seen_from(node.file))
            or not known_namespaces().by_argument.isdisjoint(node.file.names)
            or self._is_explained(call.name, node.file)
            or _is_given(call.name, node, program, [View(target, True) for target in self._targets])
        )

    def _is_type_or_alias(self, root: str, scopes: list[Node]) -> bool:
        """As opposed to a namespace of the project's, or of a library that is not known."""
        if root in self._program.symbols.declarations or root in self._program.preprocessor.macros:
            return True
        sites = (site for file in {scope.file for scope in scopes} for site in file.find(root))
        return any(
            _following(site) == "="
            if site.file.code.endswith("namespace ", 0, site.start)
            else _following(site) != "::"
            for site in sites
        )

    def _is_explained_at_file_scope(self, name: str, file: SourceFile) -> bool:
        """By a variable, a class's template parameter, a `using`, or a macro that may define it.

        A prototype explains nothing, unless it names an intrinsic with `asm`. Neither does a file without an outline.
        """
        for home in self._program.visibility.seen_from(file):
            for site in home.find(name) if name in home.names and (home.functions or home.facts.declarations) else ():
                if not site.owner and not home.directive_at(site.start):
                    around = home.declaration_at(site.start)
                    if not around or around.kind != "prototype" or "asm" in home.code[site.end : around.end]:
                        return True
        return False


def _opens_a_library(file: SourceFile) -> bool:
    libraries = known_namespaces().open
    return not libraries.isdisjoint(file.names) and not libraries.isdisjoint(_USING_NAMESPACE.findall(file.code))


def _is_given(name: str, node: Node, program: Program, views: list[View]) -> bool:
    """By `-D`."""
    return any(program.preprocessor.definition(name, node.file, node.start, view) for view in views)


def _following(site: Site) -> str:
    """The token after a name and its template arguments."""
    code, end = site.file.code, site.end
    while (after := _NEXT.match(code, end)) and after[1] == "<" and (close := closing_angle(code, after.start(1))) > 0:
        end = close
    return after[1] if after else ""


def _before(site: Site) -> str:
    """Back to the directive before it, whose last word is no type."""
    text = site.file.code[max(site.start - _CONTEXT, 0) : site.start]
    lines = text.split("\n")
    last = max((at for at, line in enumerate(lines) if line.lstrip().startswith("#")), default=-1)
    return "\n".join(lines[last + 1 :])


def _binds(node: Node, name: str) -> bool:
    """Whether the name stands without arguments, or is declared with them, as in `Tile tile(data)`."""
    sites = (site for site in node.find(name) if not _MEMBER_OR_PASTED.search(_before(site)))
    return any(
        _following(site) != "(" or _TYPE_BEFORE.search(before := _before(site)) or _FURTHER_DECLARATOR.search(before)
        for site in sites
    )


def _is_plain_call(site: Site, node: Node) -> bool:
    """Not an initializer of a constructor, a member, a piece of a pasted name or an attribute."""
    code = site.file.code
    if site.start < node.facts.body_start or _MEMBER_OR_PASTED.search(code[max(site.start - 40, 0) : site.start]):
        return False
    openings = (match.end() - 1 for match in _ATTRIBUTE.finditer(code, node.facts.body_start, site.start))
    return all(closing(code, opening, site.start) > 0 for opening in openings)
