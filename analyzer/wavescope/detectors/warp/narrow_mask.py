"""A 32-bit mask that is given to a `*_sync` intrinsic."""

import re
from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.types import UINT
from wavescope.interp.values import Value
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.machine import Machine
from wavescope.program import Site
from wavescope.syntax.brackets import arguments
from wavescope.syntax.words import identifiers

RULE = "warp/narrow-mask"

_OPENING = re.compile(r"\s*\(")
_NARROW_TYPE = r"(?<!long )\b(?:unsigned|int|u?int32_t|uint)\s+(?:const\s+)?"


@emulated(RULE)
def narrow_mask(case: Case) -> Iterator[Observation]:
    steps = {
        step.at: step
        for run in case.evidence.runs()
        for step in run.steps.values()
        if step.mask and step.mask.type.size < 8
    }
    for step in steps.values():
        assert step.mask
        yield _narrow(case, step.name, case.at(step.at, "edit", "needs a 64-bit mask"), step.mask)
    yield from _as_written(case)


def _narrow(case: Case, name: str, call: list[Site], mask: Value) -> Observation:
    # A constant that the AMD build sees is not at fault for a call that it skips.
    is_seen = case.program.is_live(call[0], case.target)
    origin = case.source(mask.trail, "32 bits wide", "edit" if is_seen else "evidence")
    owner = call[0].owner
    is_named = bool(origin) and origin[0].owner is not owner and origin[0].code != ""
    cause = case.cause(mask.trail[0]) if is_named else owner.id if owner else call[0].file.path
    message = f"`{name}` is given a 32-bit mask; HIP only accepts a 64-bit one, on wave32 GPUs too"
    return observe(RULE, cause, message, [*call, *origin])


def _as_written(case: Case) -> Iterator[Observation]:
    """The compiler also reads the code that no run gets to."""
    program, file = case.program, case.file
    nvidia = Machine(case.machine.analysis, None, case.machine.width)
    for name in sorted(file.names.intersection(lanes().masked_intrinsics())):
        if program.defines(name, file, case.target):
            continue
        for site in file.find(name):
            opening = _OPENING.match(file.code, site.end)
            spans = arguments(file.code, opening.end() - 1, site.end + 2000) if opening else []
            if spans and (owner := site.owner) and owner.name != name:
                mask = _written_mask(
                    case.machine if program.is_live(site, case.target) else nvidia, Site(file, *spans[0])
                )
                if mask and mask.type.kind == "int" and mask.type.size < 8:
                    yield _narrow(
                        case, name, [Site(file, site.start, spans[-1][1] + 1, "edit", "needs a 64-bit mask")], mask
                    )


def _written_mask(machine: Machine, argument: Site) -> Value | None:
    owner, file = argument.owner, argument.file
    assert owner
    before = file.code[owner.start : argument.start]
    names = identifiers(argument.code)
    if any(
        owner.declares(name) or (owner.kind == "macro" and re.search(rf"[(,]\s*{name}\s*[,)]", before))
        for name in names
    ):
        name = argument.code.strip()
        declarations = re.findall(rf"(\w[\w ]*[ &]){name}\s*[=,;)]", before) if name.isidentifier() else []
        is_narrow = (
            len(declarations) == 1 and "long" not in declarations[0] and re.search(_NARROW_TYPE + "$", declarations[0])
        )
        return Value(UINT, 0) if is_narrow else None
    bodies = machine.analysis.bodies
    return machine.run_syntax(lambda view: [bodies.expression(argument, view)], file, owner.facts.scope)[1]
