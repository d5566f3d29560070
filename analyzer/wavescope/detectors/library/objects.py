"""Follows an object of a library's type to its method calls, which name the library nowhere."""

import re
from collections.abc import Iterator

from wavescope.detectors.library.namespaces import is_member
from wavescope.program import Site
from wavescope.syntax.brackets import closing_angle

_DECLARED = re.compile(r"[\s*&>]++(?:const\s+)?(\w+)\s*[;,=)({]")
_ASSIGNED = re.compile(r"\bauto[\s*&]+(\w+)\s*=\s*$")
_METHOD_CALL = re.compile(r"\s*(?:\.|->)\s*\w+(?=\s*\()")


def method_calls(use: Site) -> Iterator[Site]:
    """The calls on the variable that `use` declares or initializes, and on those that such calls initialize."""
    file, owner = use.file, use.owner
    end = owner.end if owner else len(file.code)
    followed: set[str] = set()
    pending = [use]
    for origin in pending:
        name = _variable(origin)
        if name and name not in followed:
            followed.add(name)
            for site in file.find(name, origin.end, end):
                if (call := _METHOD_CALL.match(file.code, site.end)) and not is_member(file.code, site.start):
                    pending.append(Site(file, site.start, call.end(), "use"))
                    yield pending[-1]


def _variable(site: Site) -> str:
    code = site.file.code
    before = code[max(site.start - 80, 0) : site.start]
    if "auto" in before and (assigned := _ASSIGNED.search(before)):
        return assigned[1]
    after = max(closing_angle(code, site.end), site.end) if code.startswith("<", site.end) else site.end
    declared = _DECLARED.match(code, after)
    return declared[1] if declared else ""
