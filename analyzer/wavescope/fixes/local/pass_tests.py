"""Tests of NVIDIA's macros that ask which pass or which compiler this is, and not which GPU."""

import re
from collections import Counter
from collections.abc import Iterator

from wavescope.fixes.fix import Part, Replacement, Request
from wavescope.model import Finding
from wavescope.program import Site
from wavescope.program.views import mentions_amd
from wavescope.syntax.words import identifiers

_DEVICE = "__CUDA_ARCH__"
_DIRECTIVE = re.compile(r"#\s*(if|elif)(n?def)?\b\s*")
_DEFINED = r"defined\s*(?:\(\s*{0}\s*\)|\s{0}\b)"
_ABOVE_ZERO = r"{0}\s*(?:>|!=)\s*0\b"
_ALONE = r"(?<![<>=*/+-])(?<![<>=*/+-]\s)\b{0}\b(?!\s*[<>=!*/+-])"


def device_test(request: Request, finding: Finding) -> Iterator[Part]:
    sites = _with_partners(request, request.sites(finding)) if finding.subject == _DEVICE else []
    parts = [_obstacle(request, site) or _widened(site, _DEVICE, "__HIP_DEVICE_COMPILE__") for site in sites]
    yield from [each for each in parts if isinstance(each, str)] or parts


def _with_partners(request: Request, sites: list[Site]) -> list[Site]:
    """And the other tests for device code in the same function, or around what the opened branches use."""
    for site in sites:
        names = identifiers(_whole_group(site).code)
        for file in request.program.visibility.included_by(site.file):
            for branch in file.facts.branches if _DEVICE in file.names else ():
                other = Site(file, branch.start, branch.body_start)
                is_known = any(each.file is file and other.start <= each.start < other.end for each in sites)
                if _DEVICE in branch.condition and not is_known and not mentions_amd(branch.condition):
                    is_needed = other.owner is site.owner if other.owner else names & _defined_once(_whole_group(other))
                    is_plain = not isinstance(_widened(other, _DEVICE, ""), str)
                    sites += [other] if is_needed and is_plain and request.is_live(other) else []
    return sites


def _whole_group(test: Site) -> Site:
    """From the `#if` to its `#endif`."""
    branches = test.file.facts.branches
    group = next((each.group for each in branches if each.start <= test.start < each.body_start), None)
    arms = [each for each in branches if each.group == group]
    return test.spanning(arms[0].start, arms[-1].end) if arms else test


def _defined_once(group: Site) -> set[str]:
    """What only one of its arms defines."""
    file = group.file
    defined = [(each.name, each.start) for each in file.nodes]
    defined += [(name, each.start) for each in file.facts.declarations for name in each.names]
    arms = {(name, file.branch_at(start)) for name, start in defined if group.start < start < group.end}
    return {name for name, count in Counter(name for name, _ in arms).items() if count == 1}


def compiler_test(request: Request, finding: Finding) -> Iterator[Part]:
    """Clang needs a function's attributes to be the same in both passes."""
    if finding.subject in ("__CUDA_ARCH__", "__NVCC__", "__CUDA__"):
        yield from (_widened(site, finding.subject, "__HIP__") for site in request.sites(finding))


def _obstacle(request: Request, site: Site) -> str:
    """What waits behind the test is as much of a fault once HIP gets there."""
    group = _whole_group(site)
    for finding in request.findings:
        if finding.status == "guarded" and {"rework", "rewrite"} & set(finding.work.values()):
            places = request.sites(finding)
            if any(each.file is group.file and group.start < each.start < group.end for each in places):
                return f"the branch that it would open has a finding of its own ({finding.rule})"
    return ""


def _widened(site: Site, macro: str, also: str) -> Part:
    file = site.file
    start, end = file.directive_at(site.start) or (0, 0)
    head = _DIRECTIVE.match(file.code, start, end)
    if not head:
        return f"`{macro}` is tested through another macro"
    either = f"defined({macro}) || defined({also})"
    if head[2]:
        name = re.compile(macro).match(file.code, head.end())
        if not name:
            return f"`{macro}` is tested through another macro"
        condition = either if head[2] == "def" else f"!defined({macro}) && !defined({also})"
        return Replacement(file, head.start(1), name.end(), f"{head[1]} {condition}")
    condition = file.code[head.end() : end].rstrip()
    tests = re.compile("|".join(form.format(macro) for form in (_DEFINED, _ABOVE_ZERO, _ALONE)))
    if macro not in condition or macro in tests.sub("", condition):
        return "which NVIDIA generation an AMD GPU stands for takes judgement"
    if tests.fullmatch(condition):
        return Replacement(file, head.end(), head.end() + len(condition), f"{condition} || defined({also})")
    first, last = (found := list(tests.finditer(condition)))[0].start(), found[-1].end()
    widened = tests.sub(lambda test: f"({test[0]} || defined({also}))", condition[first:last])
    return Replacement(file, head.end() + first, head.end() + last, widened)
