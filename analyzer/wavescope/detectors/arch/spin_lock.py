"""Locks that several lanes of one wave may wait for."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.arch.elections import EVERY_LANE, Elections
from wavescope.detectors.arch.version_tests import branches_around, shared_version_tests
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.reading import Build, for_each_build, nvidias_build
from wavescope.knowledge.toolkit import is_among, names_among
from wavescope.program.control import is_discarded, literal_truth, loops_around
from wavescope.program.flow import Expression, access_path, accessed_name, name_of, without_casts
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "arch/spin-lock"

_DEEPEST_HELPER = 3
_UNEQUAL_WHILE = re.compile(r"while\s*\([^;{}]*!=")


class _Wait(NamedTuple):
    loop: Expression
    attempt: Expression  # in the loop: the atomic, or the call of the helper that holds it
    lock: Expression
    holds_section: bool  # the winner works and releases inside the loop


@for_each_build(RULE, with_guarded=True)
def spin_lock(build: Build) -> Iterator[Detection]:
    elections = Elections(build)
    for wait in (*_lock_waits(build), *_ticket_waits(build)):
        function = wait.loop.scope.node
        assert function
        period = max(elections.period(wait.attempt), elections.period(wait.lock))
        targets = [target for target in build.targets if period < target.wave_size]
        if not targets or not build.is_called(function) or _is_private(wait.lock, elections, build):
            continue
        lock = build.quote(wait.lock)
        message = f"The lane that wins {lock} waits for the lanes that spin on it, so the kernel hangs"
        if wait.holds_section:
            message = f"The compiler may move the release of {lock} behind this loop, where the winner waits forever"
        elif period > EVERY_LANE:
            message = f"One thread in {period} takes {lock}, so lanes of one wave compete for it and the kernel hangs"
        is_sure = period == EVERY_LANE and not wait.holds_section and build.program.graph.kernels_reaching(function)
        yield Detection(
            rule=RULE,
            message=message,
            sites=[*(build.sites(wait.loop) if wait.holds_section else ()), *build.sites(wait.attempt)],
            confidence="high" if is_sure else "medium",
            targets=targets,
            subject="spin lock",
        )


@detector(RULE)
def lock_behind_a_version_test(context: Context) -> Iterator[Detection]:
    """The port has to open such an `#if`, and then meets the lock."""
    program, target = context.program, context.targets[0]
    for found in spin_lock(context.shared(nvidias_build)):
        site = next(iter(found.sites), None)
        owner = site and site.owner
        if not site or not owner or program.is_live(site, target) or not program.is_built(owner, target):
            continue
        arms = set(branches_around(site.file, site.start))
        tests = (each for each in context.shared(shared_version_tests) if each.file is site.file)
        for test in (each for each in tests if len(each.arms) == 1 and each.arms[0] in arms):
            found.message = f"Once this `#if` is opened for HIP, {found.message[0].lower()}{found.message[1:]}"
            found.sites, found.confidence = [test.site, site.as_role("evidence", "the lock")], "medium"
            yield found
            break


def _lock_waits(build: Build) -> Iterator[_Wait]:
    for call, place in build.calls(names_among(build.program.names, "swaps")):
        is_method = type(call.callee) is ir.Member
        operands = [call.callee.object, *call.arguments] if type(call.callee) is ir.Member else list(call.arguments)
        if operands and place.scope.node and place.scope.node.runs_on_device:
            lock, *values = map(place.beside, operands)
            if _takes_a_lock(place, values, is_method, build):
                yield from _waits_for(place, lock, lock, build, 0)


def _takes_a_lock(call: Expression, values: list[Expression], is_method: bool, build: Build) -> bool:
    """A lock-free update compares with what it has read. A lock goes from a fixed state to one that is not zero."""
    if not is_among(name_of(call.syntax), "comparing_swaps"):
        is_steady = not values or not any(
            _moves_on(values[0], call.beside(e), build, set()) for e in loops_around(call)[:1]
        )
        return is_steady and (not values or literal_truth(values[0].syntax) is not False)
    if len(values) < 2 or literal_truth(values[1].syntax) is False or values[0].syntax.text == values[1].syntax.text:
        return False
    expected = values[0].beside(access_path(values[0].syntax)[-1]) if is_method else values[0]
    if is_method:  # a failure overwrites the expected value, so a lock sets it anew
        settings, loops = build.flow.definitions(expected), loops_around(call)
        if not loops or not any(each.scope is call.scope and each.is_within(loops[0]) for each in settings):
            return False
    return _is_fixed(expected, build, {expected})


def _is_fixed(value: Expression, build: Build, seen: set[Expression]) -> bool:
    match syntax := without_casts(value.syntax):
        case ir.Literal():
            return True
        case ir.Unary(operator="-" | "~", operand=operand) | ir.Braces(items=[operand]):
            return _is_fixed(value.beside(operand), build, seen)
        case ir.Name():
            variable = build.flow.variable(value := value.beside(syntax))
            if variable is None or getattr(variable.syntax, "type", None) is None:
                return True  # an enumerator, or a library's constant
            values = build.flow.definitions(value)
            return bool(values) and all(e not in seen and _is_fixed(e, build, seen | {e}) for e in values)
    return False


def _waits_for(attempt: Expression, address: Expression, lock: Expression, build: Build, depth: int) -> Iterator[_Wait]:
    loops, function = loops_around(attempt), attempt.scope.node
    if is_discarded(attempt) or function is None:
        return
    if not loops:
        for call in build.flow.calls_of(function, attempt.scope.view) if depth < _DEEPEST_HELPER else ():
            if function.kind != "kernel" and _gets_only_fixed_indexes(address, build):
                yield from _waits_for(call, call, lock, build, depth + 1)
        return
    loop = attempt.beside(loops[0])
    if _is_bounded(loop, attempt) or _moves_on(address, loop, build, set()):
        return
    others = [each for each in map(loop.beside, walk(loop.syntax)) if not each.is_within(attempt.syntax)]
    calls = [each for each in others if type(each.syntax) is ir.Call]
    if any(_releases(each, lock, build) for each in others):
        yield _Wait(loop, attempt, lock, holds_section=True)
    elif all(_only_waits(each, build) for each in calls) and not _has_other_business(loop, attempt, others):
        yield _Wait(loop, attempt, lock, holds_section=False)


def _gets_only_fixed_indexes(address: Expression, build: Build) -> bool:
    """A helper that steps an index itself probes on with each call."""
    named = {name_of(each.syntax) for each in build.flow.ingredients(address)}
    return not any(each.operator and name_of(each.left) in named for each in address.scope.all(ir.Assignment))


def _is_bounded(loop: Expression, attempt: Expression) -> bool:
    """Whether it counts its rounds."""
    if type(loop.syntax) is not ir.Loop:
        return True
    stepped = {name_of(each.left) for each in walk(loop.syntax) if type(each) is ir.Assignment and each.operator}
    exits = [each.condition for each in walk(loop.syntax) if type(each) is ir.If and _jumps_out(each.then)]
    tests = (each for each in (loop.syntax.condition, *exits) if each)
    names = (part for test in tests for part in walk(test) if not loop.beside(part).is_within(attempt.syntax))
    return any(type(each) is ir.Name and each.name in stepped for each in names)


def _jumps_out(statement: ir.Syntax) -> bool:
    return any(type(each) is ir.Jump and each.kind != "continue" for each in walk(statement))


def _moves_on(address: Expression, loop: Expression, build: Build, seen: set[ir.Syntax]) -> bool:
    """Whether the next round may try another place, as the probing of a hash table does."""
    assigned = {name_of(each.left) for each in walk(loop.syntax) if type(each) is ir.Assignment}
    for part in (each for each in walk(address.syntax) if isinstance(each, ir.Name | ir.Member)):
        variable = loop.scope.locals.get(part)
        if part.name in assigned:
            return True
        if variable and variable.syntax not in seen and loop.beside(variable.syntax).is_within(loop.syntax):
            seen.add(variable.syntax)
            value = getattr(variable.syntax, "value", None)
            if not value or any(type(each) is ir.Call for each in walk(value)):
                return True
            if _moves_on(loop.beside(value), loop, build, seen):
                return True
    return False


def _releases(place: Expression, lock: Expression, build: Build, depth: int = 0) -> bool:
    match syntax := place.syntax:
        case ir.Assignment(operator=""):
            is_memory = type(syntax.left) is not ir.Name
            return (
                is_memory
                and accessed_name(syntax.left) == accessed_name(lock.syntax)
                and literal_truth(syntax.right) is not None
            )
        case ir.Call() if is_among(build.flow.library_name(place), "releases"):
            words = [syntax.callee.object] if type(syntax.callee) is ir.Member else syntax.arguments[:1]
            return is_discarded(place) and any(accessed_name(each) == accessed_name(lock.syntax) for each in words)
        case ir.Call() if depth < _DEEPEST_HELPER:
            parts = (Expression(each, callee) for callee in build.flow.callees(place) for each in callee.parents)
            return any(_releases(each, lock, build, depth + 1) for each in parts)
    return False


def _only_waits(call: Expression, build: Build) -> bool:
    """Not so a call that may step an iterator."""
    assert type(call.syntax) is ir.Call
    if name := build.flow.library_name(call):
        return type(call.syntax.callee) is not ir.Member or is_among(name, "loads")
    return type(call.syntax.callee) is not ir.Member and not call.syntax.arguments


def _has_other_business(loop: Expression, attempt: Expression, others: list[Expression]) -> bool:
    """Whether the winner stores or updates something inside the loop: it has claimed a slot, and holds no lock."""
    assert type(loop.syntax) is ir.Loop
    if loop.syntax.condition and attempt.is_within(loop.syntax.condition):
        return False
    stores = (each.syntax.left for each in others if type(each.syntax) is ir.Assignment)
    return any(each not in loop.scope.locals for each in stores) or any(
        is_among(name_of(each.syntax), "acting") for each in others
    )


def _ticket_waits(build: Build) -> Iterator[_Wait]:
    """Each thread draws a number, and waits in an empty loop until that number is served."""
    for node in build.users(names_among(build.program.names, "counters")):
        may_wait = node.runs_on_device and _UNEQUAL_WHILE.search(node.file.code, node.start, node.end)
        scope = build.function(node) if may_wait else None
        for loop in scope.all(ir.Loop) if scope else ():
            test = loop.condition
            if scope and type(test) is ir.Binary and test.operator == "!=":
                place = Expression(loop, scope)
                for ticket, served in ((test.left, test.right), (test.right, test.left)):
                    drawn = build.flow.definitions(place.beside(ticket)) if ticket in scope.locals else []
                    is_ticket = len(drawn) == 1 and is_among(build.flow.library_name(drawn[0]), "counters")
                    if is_ticket and served not in scope.locals and not any(build.effects.work_of(place)):
                        yield _Wait(place, place, place.beside(served), holds_section=False)


def _is_private(lock: Expression, elections: Elections, build: Build) -> bool:
    """Whether the lanes of a wave each have a word of their own: by their index, or as the slot of a queue."""
    steps = (getattr(each, "index", None) or getattr(each, "right", None) for each in access_path(lock.syntax))
    for index in map(lock.beside, filter(None, steps)):
        parts = [each.syntax for each in build.flow.ingredients(index)]
        if elections.numbering(index) == math.inf and not any(getattr(e, "operator", "") in ("%", "&") for e in parts):
            return True
        if any(is_among(name_of(each), "counters") for each in parts):
            return True
    return False
