"""Reports inline PTX: one finding for each function, or macro, and family."""

from collections.abc import Iterator, Sequence

from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.ptx.analysis import NVIDIA_CONSTRAINTS, Statement, ptx_statements
from wavescope.knowledge.ptx import UNKNOWN, Family
from wavescope.knowledge.targets import Target
from wavescope.model import TIERS, Work
from wavescope.program import Site

_MOST_NAMED = 3
_KEEP = "Keep the PTX for NVIDIA, under `#ifndef __HIP_PLATFORM_AMD__`."


def inline_ptx(rule: str, context: Context) -> Iterator[Detection]:
    return (each for each in context.shared(_all_inline) if each.rule == rule)


def _all_inline(context: Context) -> list[Detection]:
    return list(_detections(context))


def _detections(context: Context) -> Iterator[Detection]:
    groups: dict[tuple[object, str], list[Statement]] = {}
    for statement in context.shared(ptx_statements):
        site, family = statement.asm.site, statement.family
        groups.setdefault((site.owner or site, family.id if family else ""), []).append(statement)
    for group in groups.values():
        for statements, guard, targets in _by_guard(group, context.targets):
            family = statements[0].family
            detection = _of_family(statements, family, targets) if family else _of_constraint(statements)
            detection.targets, detection.guarded_by = targets, guard
            yield detection


def _by_guard(group: list[Statement], targets: Sequence[Target]) -> Iterator[tuple[list[Statement], str, list[Target]]]:
    """The statements that are open, and those under each guard, with the targets that agree on that."""
    agreeing: dict[tuple[str, tuple[int, ...]], list[Target]] = {}
    for target in targets:
        failing = {each.asm.site for each in group if not each.guards[target]}
        under: dict[str, list[int]] = {}
        for index, each in enumerate(group):
            if not each.guards[target] or each.asm.site not in failing:
                under.setdefault(each.guards[target], []).append(index)
        for guard, indices in under.items():
            agreeing.setdefault((guard, tuple(indices)), []).append(target)
    for (guard, chosen), same in agreeing.items():
        yield [group[index] for index in chosen], guard, same


def _sites(statements: list[Statement]) -> list[Site]:
    edits = [each.asm.site.as_role("edit", each.instructions[0].name if each.family else "") for each in statements]
    return edits + [use.as_role("use", "expands to it") for each in statements for use in each.asm.uses]


def _of_constraint(statements: list[Statement]) -> Detection:
    letters = sorted({letter for each in statements for letter in each.asm.template.constraints} & NVIDIA_CONSTRAINTS)
    constraints = ", ".join(f'"{letter}"' for letter in letters)
    return Detection(
        rule="ptx/register-constraint",
        message=f"This `asm` statement is empty, but AMD GPUs have no register class {constraints}.",
        sites=_sites(statements),
    )


def _of_family(statements: list[Statement], family: Family, targets: list[Target]) -> Detection:
    names = list(dict.fromkeys(each.instructions[0].name for each in statements))
    detection = Detection(
        rule="ptx/inline-assembly",
        message=f"Inline PTX does not compile for AMD GPUs: {_listed(names)}.",
        sites=_sites(statements),
        subject=family.id,
        work={target.id: _work(statements, target) for target in targets},
    )
    replacements = {target.id: family.port_for(target).replacement for target in targets}
    if family is UNKNOWN:
        detection.rule = "ptx/unknown-instruction"
        detection.message = f"Inline PTX with no known replacement: {_listed(names)}."
        if all(name.startswith("*") for name in names):
            detection.message = (
                "This `asm` statement is likely PTX, but a macro that the tree lacks names its instruction."
            )
            detection.confidence = "medium"
    elif len(set(replacements.values())) == 1:
        detection.fix = f"{replacements[targets[0].id]} {_KEEP}"
    else:
        detection.fix = f"{_by_target(replacements)} {_KEEP}"
        detection.target_fixes = replacements
    return detection


def _by_target(replacements: dict[str, str]) -> str:
    targets: dict[str, list[str]] = {}
    for target, replacement in replacements.items():
        targets.setdefault(replacement, []).append(target)
    return " ".join(f"On {', '.join(names)}: {replacement}" for replacement, names in targets.items())


def _work(statements: list[Statement], target: Target) -> Work:
    instructions = (instruction for each in statements for instruction in each.instructions)
    return max((each.family.port_for(target).needed_work for each in instructions), key=TIERS.index)


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
