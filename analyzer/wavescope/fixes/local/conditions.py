"""Tests of NVIDIA's macros that ask which pass or which compiler this is, and not which GPU."""

import re
from collections.abc import Iterator

from wavescope.fixes.fix import Part, Replacement, Request
from wavescope.model import Finding
from wavescope.program import Site

_DIRECTIVE = re.compile(r"#\s*(if|elif)(n?def)?\b\s*")
_DEFINED = r"defined\s*(?:\(\s*{0}\s*\)|\s{0}\b)"
_ABOVE_ZERO = r"{0}\s*(?:>|!=)\s*0\b"
_ALONE = r"(?<![<>=*/+-])(?<![<>=*/+-]\s)\b{0}\b(?!\s*[<>=!*/+-])"


def device_test(request: Request, finding: Finding) -> Iterator[Part]:
    if finding.subject == "__CUDA_ARCH__":
        for site in request.sites(finding):
            yield _obstacle(request, site) or _widened(site, finding.subject, "__HIP_DEVICE_COMPILE__")


def compiler_test(request: Request, finding: Finding) -> Iterator[Part]:
    """Clang needs a function's attributes to be the same in both passes."""
    if finding.subject in ("__CUDA_ARCH__", "__NVCC__", "__CUDA__"):
        yield from (_widened(site, finding.subject, "__HIP__") for site in request.sites(finding))


def _obstacle(request: Request, site: Site) -> str:
    """What waits behind the test is as much of a fault once HIP gets there."""
    file = site.file
    group = next((each.group for each in file.facts.branches if each.start <= site.start < each.body_start), None)
    arms = [each for each in file.facts.branches if each.group == group]
    for finding in request.findings if arms else ():
        if finding.status == "guarded" and {"rework", "rewrite"} & set(finding.work.values()):
            places = request.sites(finding)
            if any(each.file is file and arms[0].start < each.start < arms[-1].end for each in places):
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
