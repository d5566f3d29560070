"""Every statement that only NVIDIA's compiler takes, and for each target whether its build comes to it."""

from functools import cache

from msgspec import Struct

from wavescope.detectors.detection import Context
from wavescope.detectors.ptx.asm_statements import Asm, find_statements
from wavescope.detectors.ptx.assembly import Instruction, is_empty, read_ptx
from wavescope.detectors.ptx.emitted import Reach
from wavescope.knowledge.ptx import Family
from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, View

# The compiler rejects these as it parses a device function. Any other statement fails only in the assembler.
NVIDIA_CONSTRAINTS = frozenset("fdlhq")


class Statement(Struct, frozen=True):
    asm: Asm
    instructions: list[Instruction]  # hardest first; none if only a constraint is at fault
    guards: dict[Target, str]  # why the target's build does not fail on it; empty where it does

    @property
    def family(self) -> Family | None:
        return self.instructions[0].family if self.instructions else None


def ptx_statements(context: Context) -> list[Statement]:
    """In the order of the sources."""
    program = context.program
    reaches = {target: Reach(program, target) for target in context.targets}
    statements, read = [], cache(read_ptx)
    by_target = cache(lambda guards: dict(zip(reaches, guards, strict=True)))
    for asm, views in find_statements(program, context.targets).items():
        owner = asm.place.owner
        device_only = _is_device_only(owner)
        instructions = read(*asm.template, device_only)
        if instructions or (_is_barrier_on_nvidia_register(asm) and owner and owner.runs_on_device):
            guards = tuple(_guard(program, reach, asm, views, target) for target, reach in reaches.items())
            statements.append(Statement(asm, instructions, by_target(guards)))
    return sorted(statements, key=lambda each: (each.asm.site.file.path, each.asm.site.start))


def _is_device_only(owner: Node | None) -> bool:
    return owner is not None and owner.runs_on_device and not owner.facts.is_host_too


def _is_barrier_on_nvidia_register(asm: Asm) -> bool:
    text, constraints = asm.template
    return is_empty(text) and not NVIDIA_CONSTRAINTS.isdisjoint(constraints)


def _guard(program: Program, reach: Reach, asm: Asm, views: set[View], target: Target) -> str:
    view, owner = View(target, True), asm.place.owner
    for site in (*asm.uses, asm.site):
        if not program.preprocessor.state_at(site.file, site.start, view):
            return program.preprocessor.guard_at(site.file, site.start, view)
    if view not in views:
        return "the AMD build gives this statement another text"
    fails_in_parser = _is_device_only(owner) and not NVIDIA_CONSTRAINTS.isdisjoint(asm.template.constraints)
    if owner is None or fails_in_parser or reach.is_emitted(owner):
        return ""
    return f"nothing in the AMD build {'uses' if owner.kind == 'macro' else 'calls'} {owner.name}"


def statements_in_scope(context: Context) -> list[Statement]:
    return [each for each in context.shared(ptx_statements) if context.in_scope(each.asm.place)]
