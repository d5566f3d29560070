"""Follows a device's compute capability from where it is read to the comparisons that test it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.arch.declarations import local_variable, variable
from wavescope.detectors.arch.tokens import call_arguments, follows, is_code, receiver
from wavescope.detectors.detection import Context
from wavescope.knowledge.features import feature_table
from wavescope.model import FileNote
from wavescope.program import Node, Program, Site
from wavescope.program.views import mentions_amd
from wavescope.syntax.masking import blank
from wavescope.syntax.words import identifiers

NO_COMPARISON = re.compile(r"->|<<|>>|::|\w+_cast\s*<[^<>]*>|(?<=\w)<[\w:, ]+>(?=[({])")
_CLAUSE_END = re.compile(r"&&|\|\||[?:,;{}#]|(?<![=!<>])=(?!=)|\breturn\b|\b(?:if|while)\s*\(")
COMPARISON = re.compile(r"[=!<>]=|[<>]")
_ASSIGNED = re.compile(r"(\w+)\s*(?:\[[^\]]*\]\s*)?(?<![=!<>])[+|]?=(?!=)[^,=]*\Z")
_CALLED = re.compile(r"\b(?!return|int\b|unsigned\b|u?int\d+_t)\w+\s*\([^()]*\Z")
_SCALED = re.compile(r"\*\s*(10+)\b|\b(10+)\s*\*|<<\s*(\d)\b")
_MOST_PLACES = 2000


class Test(NamedTuple):
    site: Site
    scale: int  # what the major version has been multiplied by, as in `major * 10 + minor`; 0 if nothing was seen


def capability_tests(context: Context) -> Iterator[tuple[Site, list[Test]]]:
    """For each function that reads the capability: where it does, and the tests that the value reaches."""
    by_reader: dict[object, list[Site]] = {}
    for source in _sources(context.program):
        if not _knows_amd(source):
            by_reader.setdefault(source.owner or source.file, []).append(source)
    seen: set[Site] = set()
    for sources in by_reader.values():
        yield sources[0], [test for test in _tests_reached(sources, seen, context) if not _knows_amd(test.site)]


def _sources(program: Program) -> Iterator[Site]:
    known = feature_table().capability
    yield from (site for site in program.occurrences(["major"]) if _holds_properties(receiver(site), program))
    for site in program.occurrences([*known.attributes, *known.getters]):
        statement = site.statement()
        outputs = list(re.finditer(r"\(\s*&?\s*(?:\w+(?:\.|->))*(\w+)\s*,", statement.code))
        if outputs and is_code(site):
            start, end = outputs[0].span(1)
            yield from _later_uses(Site(site.file, statement.start + start, statement.start + end), program)


def _holds_properties(name: Site | None, program: Program) -> bool:
    if name is None:
        return False
    if call_arguments(name) is not None:
        return _returns_properties(name.code, name, program)
    found = variable(name.code, name, program)
    if found is None:
        return False
    if found.type == "auto":
        return any(_returns_properties(word, name, program) for word in identifiers(found.initializer))
    return not feature_table().capability.property_types.isdisjoint(identifiers(found.type))


def _returns_properties(name: str, at: Site, program: Program) -> bool:
    known = feature_table().capability
    functions = (node for nodes in program.symbols.functions.get(name, {}).values() for node in nodes)
    heads = [node.file.code[node.start : node.facts.name_start] for node in functions]
    heads += [
        home.code[facts.start : facts.body_start or facts.end]
        for home, facts in program.symbols.declared(name, at.file)
    ]
    return name in known.property_getters or any(
        not known.property_types.isdisjoint(identifiers(head)) for head in heads
    )


def _tests_reached(sources: list[Site], seen: set[Site], context: Context) -> Iterator[Test]:
    pending, before = [(source, 0) for source in sources], len(seen)
    for place, scale in pending:
        if len(seen) - before > _MOST_PLACES:
            reason = f"the compute capability reaches more than {_MOST_PLACES:,} places, and was not followed further"
            context.partial.append(FileNote(path=place.file.path, reason=reason))
            return
        if place in seen:
            continue
        seen.add(place)
        if test := _test_around(place):
            yield Test(test, scale or _scale(test))
        elif any(context.program.is_live(place, target) for target in context.targets):
            scale = scale or _scale(place.statement())
            pending += ((use, scale) for use in _flows_to(place, context.program))


def _scale(expression: Site) -> int:
    found = _SCALED.search(expression.code)
    return 0 if found is None else 1 << int(found[3]) if found[3] else int(found[1] or found[2])


def _test_around(place: Site) -> Site | None:
    """The comparison or the `switch` that a value is an operand of."""
    statement = place.statement()
    code = NO_COMPARISON.sub(lambda match: blank(match[0]), statement.code)
    offset = place.start - statement.start
    start = max((mark.end() for mark in _CLAUSE_END.finditer(code, 0, offset)), default=0)
    after = _CLAUSE_END.search(code, offset)
    end, depth = after.start() if after else len(code), 0
    for position in range(start, end):
        depth += (code[position] == "(") - (code[position] == ")")
        if depth < 0 and position >= offset:
            end = position
            break
    clause = code[start:end]
    if not COMPARISON.search(clause) and not re.search(r"\bswitch\b", clause):
        return None
    if clause.count("(") > clause.count(")"):  # the first argument of a check
        start += clause.index("(") + 1
    start += len(code[start:end]) - len(code[start:end].lstrip())
    return Site(place.file, statement.start + start, statement.start + len(code[:end].rstrip()))


def _flows_to(place: Site, program: Program) -> list[Site]:
    """Where a value is next read, once it has been assigned or returned."""
    statement, owner = place.statement(), place.owner
    before = place.file.code[statement.start : place.start]
    if _CALLED.search(before):
        return []
    if assigned := _ASSIGNED.search(before):
        start, end = assigned.span(1)
        return _later_uses(Site(place.file, statement.start + start, statement.start + end), program)
    return _calls_of(owner, program) if owner and re.search(r"\breturn\b", before) else []


def _calls_of(function: Node, program: Program) -> list[Site]:
    return [call for caller in program.graph.callers(function) for call in caller.find(function.name) if is_code(call)]


def _later_uses(name: Site, program: Program) -> list[Site]:
    """Of a local variable, those in its function; of a global or a field, those in every file that sees it."""
    owner = name.owner
    if owner and not receiver(name) and (owner.kind == "macro" or local_variable(name.code, name)):
        return [use for use in name.file.find(name.code, name.end, owner.end) if not follows(use, ".", "->")]
    homes = {each.file for each in program.symbols.declared(name.code, name.file)}
    if len(homes) != 1:
        return []
    uses = (use for use in program.occurrences([name.code]) if use.owner and use != name)
    visible = (use for use in uses if not homes.isdisjoint(program.visibility.included_by(use.file)))
    return [use for use in visible if receiver(use) or not local_variable(use.code, use)]


def _knows_amd(place: Site) -> bool:
    """Whether the code was written for AMD GPUs."""
    branches, number = place.file.facts.branches, place.file.branch_at(place.start)
    condition = branches[number].condition if number >= 0 else ""
    return (mentions_amd(condition) and "!" not in condition) or bool(
        place.owner and "gcnArchName" in place.owner.names
    )
