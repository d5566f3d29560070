"""Code that takes FP8 to be NVIDIA's OCP format, or lets the host and the GPU choose different formats."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import by_file, is_code, listed
from wavescope.detectors.arch.version_tests import groups_of
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.features import feature_table
from wavescope.program import Node, Program, Site, SourceFile

RULE = "arch/fp8-format"

_PASSES_FIX = (
    "Choose the format at run time, from the device's gcnArchName, and pass it to the kernel; or keep the choice "
    "and all that follows from it inside device code."
)


@detector(RULE)
def fp8_format(context: Context) -> Iterator[Detection]:
    program, known = context.program, feature_table().fp8
    targets = [target for target in context.targets if target.fp8 == "FNUZ"]
    if not targets:
        return
    nvidia, fnuz, ocp = (_matching(each, program) for each in (known.nvidia_names, known.fnuz_names, known.ocp_names))
    for sites in by_file(filter(is_code, program.occurrences(nvidia | fnuz))):
        file = sites[0].file
        uses = sites + _uses_of_aliases(sites, program)
        users = list(dict.fromkeys(use.owner for use in uses if use.owner))
        knows_fnuz = not fnuz.isdisjoint(file.names)
        if knows_fnuz and any(_literals(file, limit) for limit in known.fnuz_limits):
            continue
        limits = _limits_in(users, program)
        if not knows_fnuz and not all(program.defines(each.code, file, targets[0]) for each in sites):
            yield Detection(
                rule=RULE,
                message=f"this GPU's FP8 is FNUZ, not the OCP format of {listed(site.code for site in sites)}: "
                + ("values scaled to 448 overflow its 240" if limits else "the same bytes mean half the value"),
                sites=uses + limits,
                confidence="high" if limits else "medium" if _reaches_the_gpu(users, program) else "low",
                targets=targets,
                subject="FP8",
            )
        elif limits and all(site.code in fnuz for site in sites) and ocp.isdisjoint(file.names):
            yield Detection(
                rule=RULE,
                message="448 is the largest OCP E4M3 value, but this code converts to FNUZ, which ends at 240",
                sites=[*limits, sites[0].as_role("evidence", "FNUZ")],
                confidence="medium",
                targets=targets,
                subject="FP8",
                work="mechanical",
            )


@detector(RULE)
def renamed_to_fnuz(context: Context) -> Iterator[Detection]:
    """HIPIFY picks the FNUZ types for every target."""
    program = context.program
    targets = [target for target in context.targets if target.fp8 == "OCP"]
    types = _matching(feature_table().fp8.nvidia_types, program) if targets else ()
    for sites in by_file(filter(is_code, program.occurrences(types))):
        uses = [each for each in sites + _uses_of_aliases(sites, program) if each.owner and each.owner.runs_on_device]
        if uses and not program.defines(sites[0].code, sites[0].file, targets[0]):
            yield Detection(
                rule=RULE,
                message=f"HIPIFY renames {listed(site.code for site in sites)} to the FNUZ format, which this GPU's "
                "device code cannot use",
                sites=[*sites, *uses],
                fix="For this GPU, write __hip_fp8_e4m3 and __hip_fp8_e5m2, which have NVIDIA's encoding.",
                impact="build-error",
                confidence="medium",  # a port without HIPIFY names the types itself
                targets=targets,
                subject="FP8",
                work="mechanical",
            )


@detector(RULE)
def chosen_by_pass(context: Context) -> Iterator[Detection]:
    """HIP's host pass has both formats, so it takes the first arm that asks for either."""
    program, macros = context.program, feature_table().fp8.format_macros
    for file in (file for file in program.files if not file.names.isdisjoint(macros)):
        for arms in groups_of(file):
            first, last = file.facts.branches[arms[0]], file.facts.branches[arms[-1]]
            asked = [name for name in re.findall(r"\w+", first.condition) if name in macros]
            site = Site(file, first.start, first.body_start)
            differs = len(asked) == 1 and not re.search(r"defined\W*HIP_FP8|__HIP_DEVICE_COMPILE__", first.condition)
            if differs and (user := _host_user(Site(file, first.start, last.end), program)):
                yield Detection(
                    rule=RULE,
                    message=f"`{asked[0]}` is 1 in the host pass and 0 for this GPU, so `{user.name}` and the "
                    "kernels disagree on the format",
                    sites=[site, Site(user.file, user.facts.name_start, user.facts.name_start + 1, "evidence")],
                    fix=_PASSES_FIX,
                    targets=[each for each in context.targets if each.fp8 not in (macros[asked[0]], "software")],
                    subject="FP8",
                )


def _host_user(group: Site, program: Program) -> Node | None:
    """A host function that holds an `#if` group, or names what it defines."""
    file, owner = group.file, group.owner
    if owner:
        return owner if owner.kind == "host" else None
    inside = (each for each in file.facts.declarations if group.start < each.start < group.end)
    names = {name for each in inside for name in each.names}
    names |= {each.name for each in file.macros if group.start < each.start < group.end}
    users = (site.owner for site in program.occurrences(names) if file in program.visibility.included_by(site.file))
    return next((each for each in users if each and each.kind == "host"), None)


def _matching(pattern: str, program: Program) -> frozenset[str]:
    found = filter(re.compile(pattern).fullmatch, (name for name in program.names if "8" in name or "_E" in name))
    return frozenset(found)


def _reaches_the_gpu(users: list[Node], program: Program) -> bool:
    return any(user.runs_on_device or program.graph.kernels_launched_by(user) for user in users)


def _uses_of_aliases(sites: list[Site], program: Program) -> list[Site]:
    """For `using fp8 = __nv_fp8_e4m3` at file scope, the first use of `fp8` in each function that sees it."""
    file = sites[0].file
    aliases = [
        name
        for facts in file.facts.declarations
        if facts.kind == "alias" and any(facts.start <= site.start < facts.end for site in sites)
        for name in facts.names
        if sum(map(len, program.symbols.declarations[name].values())) == 1
    ]
    first: dict[Node, Site] = {}
    for use in program.occurrences(aliases):
        if use.owner and file in program.visibility.included_by(use.file):
            first.setdefault(use.owner, use.as_role("use"))
    return list(first.values())


def _literals(file: SourceFile, value: int, start: int = 0, end: int | None = None) -> list[Site]:
    found = re.compile(rf"{value}(?<![\w.]{value})(?:\.0*)?[fF]?(?![\w.])").finditer(
        file.code, start, end or len(file.code)
    )
    return [Site(file, *literal.span(), label="the largest OCP E4M3 value") for literal in found]


def _limits_in(users: list[Node], program: Program) -> list[Site]:
    """The 448s in the functions that use FP8, and in the constants and macros that those read."""
    limit = feature_table().fp8.ocp_limit
    found = [literal for user in users for literal in _literals(user.file, limit, user.start, user.end)]
    names = frozenset[str]().union(*(user.names for user in users))
    for file in dict.fromkeys(header for user in users for header in program.visibility.included_by(user.file)):
        for literal in _literals(file, limit) if not file.external else ():
            owner, declaration = literal.owner, file.declaration_at(literal.start)
            holders = [owner.name] * (owner.kind == "macro") if owner else declaration.names if declaration else []
            if not names.isdisjoint(holders):
                found.append(literal)
    return found
