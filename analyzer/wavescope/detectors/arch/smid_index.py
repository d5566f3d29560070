"""The number of a multiprocessor, used to choose a part of an array."""

from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import names_among, ptx_has
from wavescope.program import Node
from wavescope.program.control import conditions
from wavescope.program.flow import Expression, name_of
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "arch/smid-index"


@for_each_build(RULE)
def smid_index(build: Build) -> Iterator[Detection]:
    for source in _sources(build):
        reached = list(build.flow.spread(source, lambda place: _grows(place, build)))
        if any(name_of(each.parent) == "atomicMax" for each in reached):
            continue  # the program finds out how far the numbers go
        for place in reached:
            if _is_offset(place, build) and not _is_checked(place, reached):
                assert place.parent
                yield Detection(
                    rule=RULE,
                    message="AMD's compute units are numbered with gaps, so this index runs past their count",
                    sites=[*build.sites(place.beside(place.parent)), *build.evidence(source, "the unit's number")],
                    confidence="medium",  # the array may be large enough
                    subject="__smid",
                )


def _sources(build: Build) -> Iterator[Expression]:
    yield from (place for _, place in build.calls(names_among(build.program.names, "unit_numbers")))
    for scope in filter(None, map(build.function, _with_register(build))):
        for asm in scope.all(ir.Asm):
            if ptx_has(asm.template, "unit_numbers"):
                yield from (Expression(each, scope) for each in asm.outputs)


def _with_register(build: Build) -> Iterator[Node]:
    for file in build.program.files:
        if "%smid" in file.facts.literals.joined:
            offsets = (offset for offset, text in file.facts.literals.within(0, len(file.code)) if "%smid" in text)
            for owner in filter(None, dict.fromkeys(map(file.owner_at, offsets))):
                yield from build.flow.typing.callers(owner) if owner.kind == "macro" else [owner]


def _grows(place: Expression, build: Build) -> bool:
    match parent := place.parent:
        case ir.Assignment():
            return False
        case ir.Binary(operator="+" | "*" | "<<"):
            return not _is_offset(place, build)
        case ir.Call(arguments=[_]):
            return bool(build.flow.typing.name_of(parent.callee, place.scope))  # a conversion
    return False


def _is_offset(place: Expression, build: Build) -> bool:
    match parent := place.parent:
        case ir.Index():
            return parent.index is place.syntax
        case ir.Binary(operator="+") if parent.right is place.syntax:
            base = build.flow.typing.type_of(parent.left, place.scope)
            return bool(base and base.levels)
    return False


def _is_checked(place: Expression, reached: list[Expression]) -> bool:
    orders = (each.test for each in conditions(place) if getattr(each.test.syntax, "operator", "") in ("<", ">="))
    return any(test.beside(part) in reached for test in orders for part in walk(test.syntax))
