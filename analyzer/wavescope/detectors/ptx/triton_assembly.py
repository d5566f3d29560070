"""PTX in `tl.inline_asm_elementwise`, judged by the table that serves C++."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.detectors.ptx.analysis import Statement
from wavescope.detectors.ptx.asm_statements import Asm
from wavescope.detectors.ptx.assembly import HOLE, Instruction, is_empty, read_ptx
from wavescope.detectors.ptx.template import Template
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.ptx import UNKNOWN
from wavescope.model import TIERS
from wavescope.python.schema import Use

_RULE = "ptx/triton-assembly"
_NVIDIA_CONSTRAINTS = frozenset("rfdlhc")
_MOST_NAMED = 3


def _letters(use: Use) -> str:
    return "".join(each.strip(" =&+") for each in use.detail.split(",") if "{" not in each)


def _instructions(use: Use) -> list[Instruction]:
    return [each for each in read_ptx(use.name, _letters(use), device_only=True) if not each.name.startswith("*")]


@detector(_RULE)
def inline_assembly(context: Context) -> Iterator[Result]:
    for use in uses(context, "assembly"):
        letters = _letters(use)
        if instructions := _instructions(use):
            names = ", ".join(f"`{each.name}`" for each in instructions[:_MOST_NAMED])
            found = detection(context, use, _RULE, f"Inline PTX does not compile for AMD GPUs: {names}.")
            family = instructions[0].family
            found.subject = family.id
            found.work = {
                target.id: max((each.family.port_for(target).needed_work for each in instructions), key=TIERS.index)
                for target in context.targets
            }
            advice = "Write it with `tl` operations, or keep it for NVIDIA behind a constexpr flag."
            ports = {target.id: f"{advice} In HIP: {family.port_for(target).replacement}" for target in context.targets}
            found.fix = (
                next(iter(ports.values())) if len(set(ports.values())) == 1 and family is not UNKNOWN else advice
            )
            found.target_fixes = ports if len(set(ports.values())) > 1 else {}
        elif not _NVIDIA_CONSTRAINTS.isdisjoint(letters) and (is_empty(use.name) or HOLE in use.name):
            if not {"v", "s", "a"}.isdisjoint(letters):
                continue
            found = detection(
                context, use, _RULE, f'The constraints "{use.detail}" of this assembly name NVIDIA\'s registers.'
            )
            found.confidence = "medium" if HOLE in use.name else "high"
        else:
            if HOLE in use.name and not letters:
                targets = [each for each in context.targets if use.is_open_on(each.id)]
                site = context.program.python.site(use.places[0])
                yield Unchecked(
                    "unknown-call", site, "the text of this assembly could not be put together", None, targets
                )
            continue
        if not {"f", "d", "l", "h"}.isdisjoint(letters):
            found.message += " Triton may print an error and still return a kernel, whose results are wrong."
        yield from by_target(context, use, found)


def python_statements(context: Context) -> list[Statement]:
    """For the inventory."""
    found = []
    for use in uses(context, "assembly", "mlir-assembly"):
        asm = Asm(context.program.python.site(use.places[0]), (), Template(use.name, _letters(use)))
        guards = {each: "" if use.is_open_on(each.id) else use.guard or "guarded" for each in context.targets}
        found.append(Statement(asm, _instructions(use), guards))
    return [each for each in found if context.in_scope(each.asm.place)]
