"""Finds how a variable or a type alias was declared, as far as tokens tell."""

import re
from typing import NamedTuple

from wavescope.program import Node, Program, Site
from wavescope.syntax.brackets import arguments
from wavescope.syntax.words import identifiers

_QUALIFIER = r"(?:const|volatile|static|extern|constexpr|inline|struct|typename|register|thread_local|mutable|__\w+__)"
_POINTERS = rf"(?:[\s*&]|{_QUALIFIER}\b)*+"
_BEFORE_NAME = re.compile(
    rf"\s*(?:for\s*\(\s*)?(?:{_QUALIFIER}\s+|__align__\(\w+\)\s*)*+(?!(?:return|else|using|case|delete)\b)"
    rf"((?:(?:unsigned|signed|long|short)\s+(?=int|char|long|short|double))*+[\w:]++(?:\s*<[^;]*>[\w:]*+)?)(?=[\s*&])"
    rf"{_POINTERS}(?:\w++[^;,()]*+,{_POINTERS})*+"
)
_ENDS_ALIAS_NAME = re.compile(r"\s*[=;]")
_LONGEST_HEAD = 300


class Variable(NamedTuple):
    type: str  # without qualifiers and pointers
    site: Site  # its name

    @property
    def initializer(self) -> str:
        return self.site.file.code[self.site.end : self.site.statement().end]

    @property
    def type_name(self) -> str:
        """The type without its namespace and template arguments."""
        return re.sub(r"<.*>", "", self.type, flags=re.DOTALL).rpartition("::")[2].strip()


def parameters(node: Node) -> list[tuple[int, int]]:
    facts, code = node.facts, node.file.code
    opening = code.find("(", facts.name_start, facts.body_start)
    return arguments(code, opening, facts.body_start) if opening >= 0 else []


def declared_at(name: Site) -> Variable | None:
    """The variable or parameter that a name declares at this very place."""
    owner, start = name.owner, name.file.statement_start(name.start)
    if owner and name.start < owner.facts.body_start:
        start = next((first for first, last in parameters(owner) if first <= name.start < last), name.start)
    found = _BEFORE_NAME.fullmatch(name.file.code, max(start, name.start - _LONGEST_HEAD), name.start)
    return Variable(found[1], name) if found else None


def local_variable(name: str, at: Site) -> Variable | None:
    owner = at.owner
    earlier = at.file.find(name, owner.start, at.end) if owner else []
    return next(filter(None, map(declared_at, reversed(earlier))), None)


def variable(name: str, at: Site, program: Program) -> Variable | None:
    """The local variable that a name means; or else the global or field, if all of that name have one type."""
    if local := local_variable(name, at):
        return local
    homes = (each for each in program.symbols.declared(name, at.file) if each.facts.kind == "variable")
    found = [
        each for home, facts in homes for each in map(declared_at, home.find(name, facts.start, facts.end)) if each
    ]
    return found[0] if len({each.type for each in found}) == 1 else None


def aliased(name: str, at: Site, program: Program) -> list[Site]:
    """The `using` and `typedef` statements that may define a name; a local one hides the others."""
    owner = at.owner
    for site in at.file.find(name, owner.start, at.start) if owner else ():
        if not _ENDS_ALIAS_NAME.match(site.file.code, site.end):
            continue
        statement = site.statement()
        if re.fullmatch(rf"using\s+{name}\s*=.*|typedef\b.*\b{name}\s*;", statement.code, re.DOTALL):
            return [statement]
    found = program.symbols.declared(name, at.file)
    return [Site(home, facts.start, facts.end) for home, facts in found if facts.kind == "alias"]


def underlying_types(name: str, at: Site, program: Program) -> set[str]:
    """The type names that a name stands for, through plain aliases in any `#if` branch."""
    found: set[str] = set()
    pending, seen = [(name, at)], set[Site]()
    for word, place in pending:
        aliases = aliased(word, place, program)
        found.update(() if aliases else [word])
        for alias in aliases:
            words = identifiers(alias.code) - {"using", "typedef", "const", "struct", word}
            if len(words) != 1:
                found.add(word)
            elif alias not in seen:
                seen.add(alias)
                pending.append((words.pop(), alias))
    return found or {name}
