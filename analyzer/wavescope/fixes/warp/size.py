"""Tells the built-in `warpSize`, and the device's property of that name, from a project's own variables."""

import re
from collections.abc import Callable
from functools import cache

from wavescope.detectors.arch.tokens import end_before, is_code, qualifier, receiver, word_before
from wavescope.knowledge.features import feature_table
from wavescope.program import Node, Program, Site
from wavescope.program.symbols import class_of
from wavescope.syntax.brackets import closing
from wavescope.syntax.words import identifiers

_NAME = "warpSize"
_LEADS_A_VALUE = frozenset({"return", "else", "case", "do", "and", "or", "not", "sizeof"})
_REFERENCE_TYPE = re.compile(r"\b(?:int|unsigned|auto|const|\w+_t)\s*[&*]+\Z")
_INITIALIZED = re.compile(r"\s*=(?!=)")
_WRITTEN = re.compile(r"\s*(?:[-+*/|&]?=(?!=)|\+\+|--)")
_ADDRESS = re.compile(r"(?:^|[(,=])\s*&\s*\Z")
_OPERAND_END = re.compile(r"(?:\w+|::|\.|->)\s*\Z")
_REACH = 200


def builtin_uses(program: Program) -> Callable[[Site], set[bool]]:
    """For a `warpSize` that is no member access: whether it is the built-in one, in each use of its macro."""

    @cache
    def at(site: Site) -> set[bool]:
        return _verdicts(program, site, set())

    return at


def _verdicts(program: Program, site: Site, seen: set[Node]) -> set[bool]:
    owner = site.owner
    if site.code == _NAME and (not is_code(site) or qualifier(site) or _is_declaration(site)):
        return {False}
    if owner is None or owner.kind != "macro":
        return {_is_builtin_at(program, site)}
    if owner.find(_NAME)[:1] and (owner.find(_NAME)[0].start < owner.facts.body_start or _is_local(owner, site)):
        return {False}
    if owner in seen:
        return set()
    seen.add(owner)
    uses = (use for user in program.graph.callers(owner) for use in user.find(owner.name) if is_code(use))
    return {verdict for use in uses for verdict in _verdicts(program, use, seen)} or {True}


def _is_builtin_at(program: Program, site: Site) -> bool:
    owner, file = site.owner, site.file
    if owner and _is_local(owner, site):
        return False
    if owner and not owner.runs_on_device and not {"__device__", "__global__"} & owner.names:
        # A lambda that a macro makes a device function reads the built-in one too, and nothing else can.
        return not program.symbols.declarations.get(_NAME) and _NAME not in program.preprocessor.macros
    heads = (file.code[each.start : each.body_start] for each in file.classes if each.start < site.start < each.end)
    related = identifiers(" ".join(heads))  # the classes around it, their bases and their template parameters
    if _NAME in related or any(program.is_built(each, None) for each in _macros(program, site)):
        return False
    declaration = file.declaration_at(site.start)
    scope = owner.facts.scope if owner else declaration.scope if declaration else ""
    related |= {*scope.split("::"), *([class_of(owner)] if owner else [])}
    used = {name.rpartition("::")[2] for each in file.facts.declarations if each.kind == "using" for name in each.names}
    declared = (each.facts for each in program.symbols.declared(_NAME, file))
    return not any(each.scope.rpartition("::")[2] in {"", "(anonymous)", *related, *used} for each in declared)


def _macros(program: Program, site: Site) -> list[Node]:
    homes = program.preprocessor.macros.get(_NAME, {})
    seen = program.visibility.seen_from(site.file) if homes else {}
    return [home.macros[index] for home, indexes in homes.items() if home in seen for index in indexes]


def _is_declaration(site: Site) -> bool:
    code, end = site.file.code, end_before(site)
    previous = word_before(site.file, site.start) if code[end - 1 : end] != ">" else None
    if previous and is_code(previous):
        return previous.code not in _LEADS_A_VALUE
    return bool(_REFERENCE_TYPE.search(code, max(end - _REACH, 0), end) or _INITIALIZED.match(code, site.end))


def _is_local(owner: Node, site: Site) -> bool:
    """Whether a parameter or a variable of that name is in scope."""
    code = owner.file.code
    for declared in filter(_is_declaration, owner.file.find(_NAME, owner.start, site.start)):
        openings = (at for at in range(declared.start, owner.facts.body_start - 1, -1) if code[at] == "{")
        end = next((end for at in openings if (end := closing(code, at, owner.end)) > declared.start), owner.end)
        if site.start < end:
            return True
    return False


def member_read(member: Site) -> Site | None:
    """The whole of `a.warpSize`; None if it is written to, or wrapped already."""
    code, start = member.file.code, _operand_start(member)
    before = code[max(start - _REACH, 0) : start]
    if _WRITTEN.match(code, member.end) or _ADDRESS.search(before) or before.rstrip().endswith("WARP32_HOST_SIZE("):
        return None
    return Site(member.file, start, member.end) if is_code(member) else None


def is_device_property(program: Program, member: Site) -> bool | None:
    """None if the project has a field of that name too, and the object's type is not written out."""
    homes = program.symbols.declarations.get(_NAME, {}).values()
    if not any(each.facts.scope.rpartition("::")[2] in program.symbols.type_names for found in homes for each in found):
        return True
    if (holder := receiver(member)) is None:
        return None
    capability, name, owner = feature_table().capability, holder.code, holder.owner
    if name in ("this", *capability.property_getters):
        return name != "this"
    if owner and owner.declares(name):
        first = owner.find(name)[0]
        parameter = re.split(r"[(,]", first.file.code[owner.start : first.start])[-1]
        texts = [parameter if first.start < owner.facts.body_start else first.statement().code]
    else:
        texts = [home.code[facts.start : facts.end] for home, facts in program.symbols.declared(name, holder.file)]
        functions = program.symbols.functions.get(name, {})
        texts += [home.code[node.start : node.facts.name_start] for home, nodes in functions.items() for node in nodes]
    words = identifiers(" ".join(texts))
    if not words.isdisjoint([*capability.property_types, *capability.property_getters]):
        return True
    return False if words and "auto" not in words else None


def _operand_start(member: Site) -> int:
    """Where the postfix expression that ends in a member starts."""
    code, start, wants_name = member.file.code, member.start, False
    while start > 0:
        end = end_before(Site(member.file, start, start))
        if wants_name and code[end - 1] in ")]":
            depth = 0
            for start in range(end - 1, -1, -1):
                depth += (code[start] in ")]") - (code[start] in "([")
                if not depth:
                    break
            name = word_before(member.file, start)
            if code[start] == "(" and name and name.end <= start and code[name.end : start].startswith("<"):
                start, wants_name = name.start, False
            elif code[start] == "(" and not (name and name.end == start):
                return start
            continue
        token = _OPERAND_END.search(code, max(end - _REACH, 0), end)
        is_name = bool(token and (token[0][0].isalnum() or token[0][0] == "_"))
        if not token or is_name != wants_name or token[0] in _LEADS_A_VALUE:
            return start
        start, wants_name = token.start(), not is_name
    return start
