"""Follows a device's compute capability from where it is read to the comparisons that test it."""

from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.reading import Build
from wavescope.knowledge.features import feature_table
from wavescope.program.flow import Expression, access_path, name_of, without_casts
from wavescope.program.scopes import Scope
from wavescope.program.views import mentions_amd
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

COMPARISONS = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}  # with their sides swapped

_DEEPEST_ALIAS = 6


class Test(NamedTuple):
    at: Expression  # a comparison, or a `switch`
    operator: str  # with the capability on its left
    others: list[Expression]  # what it is compared with
    scale: int  # what the major version has been multiplied by, as in `major * 10 + minor`


def capability_tests(build: Build) -> Iterator[tuple[Expression, list[Test]]]:
    """For each function that reads the capability: where it does, and the tests that the value reaches."""
    by_reader: dict[Scope, list[tuple[Expression, Expression]]] = {}
    for origin, value in _sources(build):
        if not _knows_amd(origin, build):
            by_reader.setdefault(origin.scope, []).append((origin, value))
    seen: set[Expression] = set()
    for sources in by_reader.values():
        tests = _tests_reached([value for _, value in sources], seen, build)
        yield sources[0][0], [test for test in tests if not _knows_amd(test.at, build)]


def _sources(build: Build) -> Iterator[tuple[Expression, Expression]]:
    """Where it is asked for, and each place where the answer is read."""
    known = feature_table().capability
    is_asked = not build.program.names.isdisjoint(known.property_types | known.property_getters)
    for scope in build.functions(["major"]) if is_asked else ():
        for member in scope.all(ir.Member):
            if member.name == "major" and _holds_properties(Expression(member.object, scope), build, 0):
                yield (place := Expression(member, scope)), place
    for scope in build.functions([*known.attributes, *known.getters]):
        for call in scope.all(ir.Call):
            if name_of(call) in known.getters or any(name_of(each) in known.attributes for each in call.arguments):
                place = Expression(call, scope)
                outputs = [each for each in call.arguments[:1] if name_of(each) not in known.attributes]
                is_returned = not outputs or (build.flow.callee_nodes(place) and type(outputs[0]) is not ir.Unary)
                reads = [place] if is_returned else build.flow.reads_of(place.beside(outputs[0]))
                yield from ((place, each) for each in reads if not each.is_within(call) or is_returned)


def _holds_properties(value: Expression, build: Build, depth: int) -> bool:
    """By the type that is written for a variable or a function's result."""
    known, flow = feature_table().capability, build.flow
    named = next((each for each in access_path(value.syntax) if name_of(each)), None)
    if named is None or depth > _DEEPEST_ALIAS:
        return False
    place = value.beside(named)
    if type(named) is ir.Call:
        if name_of(named) in ("at", "front", "back", "get") and type(named.callee) is ir.Member:
            return _holds_properties(value.beside(named.callee.object), build, depth + 1)
        declared = build.program.symbols.declared(name_of(named), value.scope.file)
        scopes = [*flow.callees(place), *(s for each in declared for s in flow.scopes.declared(each, value.scope.view))]
        results = (Expression(r, each) for each in scopes if type(each.root) is ir.Function and (r := each.root.result))
        return name_of(named) in known.property_getters or any(_names_properties(each, build, 0) for each in results)
    variable = flow.variable(place)
    if variable is None or type(written := variable.syntax) is not ir.Variable or written.type is None:
        return False
    if written.value and any(name_of(each) == "auto" for each in walk(written.type)):
        return _holds_properties(Expression(written.value, variable.scope), build, depth + 1)
    return _names_properties(Expression(written.type, variable.scope), build, 0)


def _names_properties(written: Expression, build: Build, depth: int) -> bool:
    for name in (each for each in walk(written.syntax) if type(each) is ir.Name):
        if name.name in feature_table().capability.property_types:
            return True
        found = build.flow.scopes.lookup(name, written.scope) if depth < _DEEPEST_ALIAS else None
        alias = found and type(found.syntax) is ir.Alias and Expression(found.syntax.type, found.scope)
        if alias and _names_properties(alias, build, depth + 1):
            return True
    return False


def _tests_reached(sources: list[Expression], seen: set[Expression], build: Build) -> Iterator[Test]:
    pending = [(source, 1) for source in sources]
    for place, scale in pending:
        if place in seen:
            continue
        seen.add(place)
        match parent := place.parent:
            case ir.Switch():
                yield Test(place.beside(parent), "==", [place.beside(c.label) for c in parent.cases if c.label], scale)
            case ir.Binary(operator=operator) if type(parent) is ir.Binary:
                is_left = parent.left is place.syntax
                other = place.beside(parent.right if is_left else parent.left)
                if operator in COMPARISONS:
                    yield Test(place.beside(parent), operator if is_left else COMPARISONS[operator], [other], scale)
                elif factor := _factor(operator, other, is_left, build):
                    pending.append((place.beside(parent), scale * factor))
            case ir.Cast() | ir.Braces(items=[_]):
                pending.append((place.beside(parent), scale))
            case ir.Conditional() if type(parent) is ir.Conditional and parent.condition is not place.syntax:
                pending.append((place.beside(parent), scale))
            case ir.Call(arguments=[_]) if build.flow.typing.name_of(parent.callee, place.scope):
                pending.append((place.beside(parent), scale))
            case _:
                pending += ((each, scale) for each in build.flow.receivers(place))


def _factor(operator: str, other: Expression, is_left: bool, build: Build) -> int:
    """0 if the result is no capability."""
    if operator in ("+", "|"):
        return 1
    number = build.bounds.constant(other.beside(without_casts(other.syntax))) or 0
    return number if operator == "*" else 1 << number if operator == "<<" and is_left and 0 < number < 32 else 0


def _knows_amd(place: Expression, build: Build) -> bool:
    """Whether the code was written for AMD GPUs."""
    for site in build.sites(place)[:1]:
        branches, number = site.file.facts.branches, site.file.branch_at(site.start)
        if number >= 0 and mentions_amd(branches[number].condition) and not build.program.is_live(site, None):
            return True
    return bool(place.scope.node and "gcnArchName" in place.scope.node.names)
