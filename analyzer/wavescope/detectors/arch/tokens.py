"""Reads what stands around an identifier."""

import re
from collections.abc import Iterable

from wavescope.program import Site, SourceFile
from wavescope.syntax.brackets import LONGEST_SCAN, arguments, closing_angle, opening_angle

_REACH = 120
_SPACE = re.compile(r"[\s\\]*")
_LAST_WORD = re.compile(r"(?<!\w)\w+\Z")
_LEADS_AN_EXPRESSION = frozenset({"return", "else", "do", "case", "throw", "template", "typename"})
_MOST_NAMED = 3


def end_before(site: Site) -> int:
    """The offset just past the token that precedes a site."""
    floor = max(site.start - _REACH, 0)
    return floor + len(site.file.code[floor : site.start].rstrip(" \t\n\\"))


def follows(site: Site, *tokens: str) -> bool:
    return site.file.code.endswith(tokens, 0, end_before(site))


def word_before(file: SourceFile, end: int) -> Site | None:
    """The identifier that ends at `end`, or that the template arguments which end there belong to."""
    end = end_before(Site(file, end, end))
    if file.code.endswith(">", 0, end) and not file.code.endswith("->", 0, end):
        end = max(opening_angle(file.code, end - 1), 0)
    word = _LAST_WORD.search(file.code, max(end - _REACH, 0), end)
    return Site(file, *word.span()) if word else None


def qualifier(site: Site) -> Site | None:
    """The `a` of `a::name` or of `a<T>::name`."""
    found = word_before(site.file, end_before(site) - 2) if follows(site, "::") else None
    return None if found is None or found.code in _LEADS_AN_EXPRESSION else found


def receiver(site: Site) -> Site | None:
    """The last name in the expression before `.name` or `->name`: `b` for `a.b[i].name` and for `b(x)->name`."""
    if not follows(site, ".", "->"):
        return None
    code, end = site.file.code, end_before(site) - (1 if follows(site, ".") else 2)
    depth, floor = 0, max(end - _REACH, 0)
    while end > floor and (depth or code[end - 1] in ")] \t\n"):
        end -= 1
        depth += (code[end] in ")]") - (code[end] in "([")
    return word_before(site.file, end)


def next_offset(code: str, offset: int) -> int:
    """Where the next token starts."""
    return _SPACE.match(code, offset).end()  # type: ignore[union-attr]


def call_arguments(site: Site) -> list[Site] | None:
    """The arguments in the parentheses that follow a name and its template arguments; None if there are none."""
    code = site.file.code
    opening = next_offset(code, site.end)
    if code.startswith("<", opening):
        opening = next_offset(code, max(closing_angle(code, opening), opening))
    if not code.startswith("(", opening):
        return None
    spans = arguments(code, opening, opening + LONGEST_SCAN)
    return [Site(site.file, next_offset(code, start), end) for start, end in spans]


def is_code(site: Site) -> bool:
    """Whether a name is in code or in a macro's body, and not in a condition or the name of a definition."""
    owner = site.owner
    if owner and owner.kind == "macro":
        return site.start >= owner.facts.body_start
    return not site.file.directive_at(site.start) and not (owner and owner.facts.name_start == site.start)


def is_free_call(site: Site) -> bool:
    """Whether a name is called as a function of the global namespace."""
    if not is_code(site) or follows(site, ".", "->") or qualifier(site) or call_arguments(site) is None:
        return False
    previous = None if follows(site, ">") else word_before(site.file, site.start)
    is_declared = previous and previous.code not in _LEADS_AN_EXPRESSION and is_code(previous)
    return not is_declared or not previous or previous.code.isupper()


def by_file(sites: Iterable[Site]) -> list[list[Site]]:
    """The sites of each file, in file order."""
    groups: dict[SourceFile, list[Site]] = {}
    for site in sites:
        groups.setdefault(site.file, []).append(site)
    return [sorted(group, key=lambda site: site.start) for group in groups.values()]


def squeezed(code: str, limit: int = 80) -> str:
    """Code on one line, for a message."""
    line = " ".join(code.replace("\\\n", " ").split())
    return line if len(line) <= limit else f"{line[: limit - 3]}..."


def listed(names: Iterable[str]) -> str:
    """The first few distinct names, as a phrase."""
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(quoted) > _MOST_NAMED:
        quoted[_MOST_NAMED - 1 :] = [f"{len(quoted) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
