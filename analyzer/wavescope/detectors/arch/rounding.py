"""Intrinsics that promise one correct rounding in CUDA, and do not keep that promise in HIP."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import listed
from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_among, toolkit
from wavescope.program import SourceFile
from wavescope.program.flow import Expression, name_of
from wavescope.syntax import ir

RULE = "arch/rounding"

_NO_CONTRACTION = re.compile("-ffp-contract=(?:off|on)")
_FUSED_FIX = (
    "Put `#pragma clang fp contract(off)` in a helper that uses plain `*` and `+`, or build with -ffp-contract=off."
)


@for_each_build(RULE)
def approximate_root(build: Build) -> Iterator[Detection]:
    known = toolkit().rounding
    for places in _by_file(build, [place for _, place in build.calls(known.approximate)]):
        exacting = [each for each in places if name_of(each.syntax) in known.has_plain_form and _is_exacting(each)]
        names = listed(name_of(each.syntax) for each in exacting or places)
        yield Detection(
            rule=RULE,
            message=f"HIP's {names} is the hardware's approximation, which can be one unit off in the last place",
            sites=[site for each in exacting or places for site in build.sites(each)],
            confidence="medium" if exacting else "low",
            subject="rounded root",
        )


@for_each_build(RULE)
def fused_product(build: Build) -> Iterator[Detection]:
    known = toolkit().rounding
    products = [place for _, place in build.calls(known.products) if _is_added(place, build)]
    sums = [place for call, place in build.calls(known.sums) if any(_is_product(each) for each in call.arguments)]
    for places in _by_file(build, products + sums):
        if not any(map(_NO_CONTRACTION.search, build.build_texts)):
            exacting = [each for each in places if _is_exacting(each)]
            names = listed(name_of(each.syntax) for each in exacting or places)
            yield Detection(
                rule=RULE,
                message=f"HIP fuses {names} into a multiply-add, which nvcc never does, so one rounding is lost",
                sites=[site for each in exacting or places for site in build.sites(each)],
                fix=_FUSED_FIX,
                confidence="medium" if exacting else "low",
                subject="fused product",
            )


def _by_file(build: Build, places: list[Expression]) -> Iterator[list[Expression]]:
    groups: dict[SourceFile, list[Expression]] = {}
    for place in places:
        groups.setdefault(place.scope.file, []).append(place)
    for file, group in groups.items():
        switch, view, preprocessor = toolkit().rounding.switch, group[0].scope.view, build.program.preprocessor
        is_switched = preprocessor.definition(switch, file, len(file.code), view)
        if not is_switched and preprocessor.command_line(file, view).get(switch) is None:
            yield group


def _is_exacting(place: Expression) -> bool:
    """Beside fast approximations, the last bit does not matter."""
    return not any(is_among(name_of(each), "approximations") for each in place.scope.all(ir.Call))


def _is_product(syntax: ir.Syntax) -> bool:
    return type(syntax) is ir.Binary and syntax.operator == "*"


def _is_added(product: Expression, build: Build) -> bool:
    readers = [product, *build.flow.receivers(product)]
    return any(
        name_of(parent) in toolkit().rounding.sums or (isinstance(parent, ir.Binary) and parent.operator in ("+", "-"))
        for parent in (each.parent for each in readers)
    )
