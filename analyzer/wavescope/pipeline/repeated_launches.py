"""Adds to a finding that blames a launch the further launches of the same shape.

The analysis may follow only one of them, but each needs its edit, and a comparison must see one that was added.
"""

import re
from collections.abc import Iterator

from wavescope.detectors import Context
from wavescope.detectors.findings import shared_locator
from wavescope.effort.waiting import site_of
from wavescope.model import Finding, Location
from wavescope.program import Node, Program, Site
from wavescope.syntax.brackets import closing
from wavescope.syntax.words import identifiers
from wavescope.triage.matching import fault_locations, rule_family

_OPENING = re.compile(r"\s*\(")
_WRITTEN = r"\b(?:{0})\b(?:\.\w+)?\s*(?:(?:[-+*/%|&^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--|&|\bdim3\s)\s*(?:{0})\b"


def add_repeated_launches(findings: list[Finding], context: Context) -> None:
    program, locator = context.program, context.shared(shared_locator)
    # A rule for a build error lists every place itself.
    at_run_time = (each for each in findings if each.impact != "build-error")
    blaming = [each for each in at_run_time if each.category in ("warp", "arch") and each.status == "open"]
    listed = {key for each in blaming for place in fault_locations(each) for key in _lines(each, place)}
    for finding in blaming:
        targets = [target for target in context.targets if target.id in finding.targets]
        for place in fault_locations(finding):
            for twin in _twins(place, finding, program):
                again = locator.locate(twin)
                keys = set(_lines(finding, again))
                if listed.isdisjoint(keys) and all(program.is_live(twin, target) for target in targets):
                    listed |= keys
                    finding.locations.append(again)


def _lines(finding: Finding, place: Location) -> Iterator[tuple[str, str, str, int]]:
    lines = range(place.line, place.end_line + 1)
    return ((rule_family(finding.rule), target, place.path, line) for target in finding.targets for line in lines)


def _twins(place: Location, finding: Finding, program: Program) -> Iterator[Site]:
    """In the same function, written alike, and with nothing between them that sets a name in them."""
    launcher = program.nodes.get(place.function)
    if not launcher or launcher.kind != "host" or not (blamed := site_of(place, program)):
        return
    shapes = list(_shapes(launcher, finding, program))
    for shape in (each for each in shapes if each.start <= blamed.start < each.end):
        text, written = "".join(shape.code.split()), re.compile(_WRITTEN.format("|".join(identifiers(shape.code))))
        for other in shapes:
            between = shape.file.code[min(shape.end, other.end) : max(shape.start, other.start)]
            if other != shape and "".join(other.code.split()) == text and not written.search(between):
                yield other.as_role(place.role, "the same launch again")


def _shapes(launcher: Node, finding: Finding, program: Program) -> Iterator[Site]:
    """Each launch of the finding's kernels up to its arguments, or the use of the macro that holds it."""
    graph, code = program.graph, launcher.file.code
    for kernel in (program.nodes[id_] for id_ in finding.kernels):
        for site, owner, _ in graph.launches(kernel):
            if owner is launcher and (end := code.find(">>>", site.start, site.end)) > 0:
                yield site.spanning(site.start, end + len(">>>"))
        for macro in (each for each in graph.launchers(kernel) if each.kind == "macro"):
            for use in launcher.find(macro.name):
                if use.owner is launcher and (opening := _OPENING.match(code, use.end)):
                    yield use.spanning(use.start, max(closing(code, opening.end() - 1, launcher.end), use.end))
