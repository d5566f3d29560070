"""One fix for each group of code that shares a width."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from wavescope.fixes.fix import Fix, Request, place_of
from wavescope.fixes.placement import is_generated
from wavescope.fixes.warp.sharing import Sharing, holder_of
from wavescope.fixes.warp.width_uses import Use
from wavescope.knowledge.fixes import renames, source_table
from wavescope.knowledge.lanes import lanes
from wavescope.knowledge.rules import rule_ids
from wavescope.model import Finding
from wavescope.program import Node, Site
from wavescope.program.views import is_amd_path, mentions_amd

_OWN_TESTS = re.compile(r"\b__HIP(?:_DEVICE_COMPILE)?__\b")
_PRINTS = re.compile(r"print|<<")


class _Group(Struct):
    uses: list[Use] = []
    ptx: list[Fix] = []
    findings: list[Finding] = []
    kernels: list[Node] = []
    suppressed: list[Site] = []  # the places of suppressed findings


def confine(request: Request, uses: Sequence[Use], ptx: Sequence[Fix]) -> Iterator[Fix]:
    """`ptx` holds the translations that depend on the width, which become part of their group's fix."""
    if not ptx and not any(use.replacements for use in uses):
        return
    knows_of_amd = _knows_of_amd(request)
    is_unported = not knows_of_amd and any(target.wave_size > 32 for target in request.context.targets)
    for group in _groups(request, uses, ptx):
        replacements = list(dict.fromkeys(each for use in group.uses for each in use.replacements))
        replacements += [each for fix in group.ptx for each in fix.replacements]
        findings = [*group.findings, *(finding for fix in group.ptx for finding in fix.findings)]
        is_begun = any(not use.replacements and not use.obstacle for use in group.uses)
        precaution = (is_unported or is_begun) and _is_worth_confining(request, group)
        if findings or precaution:
            is_meant = knows_of_amd and not is_begun and {each.rule for each in findings} == {"warp/size-check"}
            refusal = "in a project that builds for AMD, a test that refuses a width is taken as meant"
            obstacle = next(_obstacles(request, group), refusal if is_meant else "")
            if replacements or obstacle:
                yield Fix(
                    findings=findings,
                    replacements=replacements,
                    kernels=frozenset(kernel.id for kernel in group.kernels),
                    precaution=precaution,
                    obstacle=obstacle,
                )


def _groups(request: Request, uses: Sequence[Use], ptx: Sequence[Fix]) -> list[_Group]:
    program = request.program
    sites = [*(use.site for use in uses), *(fix.sites[0] for fix in ptx)]
    sharing = Sharing(program, program.graph_for(request.context.targets[0]), sites)
    groups = [
        _Group(kernels=[each for each in holders if isinstance(each, Node) and each.kind == "kernel"])
        for holders in sharing.groups
    ]
    for use in uses:
        groups[sharing.group_of[holder_of(use.site)]].uses.append(use)
    for fix in ptx:
        groups[sharing.group_of[holder_of(fix.sites[0])]].ptx.append(fix)
    wanted = {id(finding) for finding in request.open("warp/")}
    # Such as a project's own overload of a shuffle, which clashes with HIP's only under its old name.
    wanted |= {
        id(each) for each in request.open("arch/") if all(site.code in renames() for site in request.sites(each))
    }
    for finding in request.findings:
        is_suppressed = finding.status == "suppressed" and finding.category == "warp"
        if (is_suppressed or id(finding) in wanted) and finding.rule not in source_table().not_confinable:
            holders = [*map(holder_of, request.sites(finding, "edit", "use", "evidence"))]
            holders += [program.nodes[kernel] for kernel in finding.kernels]
            for number in {sharing.group_of[holder] for holder in holders if holder in sharing.group_of}:
                if is_suppressed:
                    groups[number].suppressed += request.sites(finding)
                else:
                    groups[number].findings.append(finding)
    return groups


def _knows_of_amd(request: Request) -> bool:
    """In a project that builds for AMD, code without a finding is taken to work there."""
    return bool(request.context.build.amd) or any(
        is_amd_path(file.path)
        or any(mentions_amd(_OWN_TESTS.sub("", branch.condition)) for branch in file.facts.branches)
        or any(each.header.startswith("hip/") for each in file.facts.includes)
        for file in request.program.files
        if not is_generated(file)
    )


def _is_worth_confining(request: Request, group: _Group) -> bool:
    """Not if the width is only printed, or if the user has told of a finding here that it is none."""
    sites = [use.site for use in group.uses if use.replacements]
    is_printed = not group.kernels and all(_PRINTS.search(site.statement().code.replace("<<<", "")) for site in sites)
    return not is_printed and not group.suppressed and any(map(request.in_scope, sites))


def _has_never_built(request: Request, group: _Group) -> bool:
    """Whether AMD's compiler refuses some of its kernels and all that exchange values,."""
    graph = request.program.graph
    owners = (use.site.owner for use in group.uses if use.site.code in lanes().intrinsics)
    exchanging = {kernel.id for owner in owners if owner for kernel in graph.kernels_reaching(owner)}
    refused = {kernel for each in group.findings if each.impact == "build-error" for kernel in each.kernels}
    return bool(refused) and exchanging <= refused


def _obstacles(request: Request, group: _Group) -> Iterator[str]:
    may_narrow = any(use.is_own_64 for use in group.uses) and _has_never_built(request, group)
    for use in group.uses:
        if use.obstacle and not (use.is_own_64 and may_narrow):
            yield use.obstacle.format(place_of(use.site))
    rules = [rule for rule in rule_ids() if rule.startswith("warp/")]
    open_lines = {
        (site.file, site.line) for finding in group.findings for site in request.sites(finding, "edit", "use")
    }
    quiet_lines = {(site.file, site.line) for site in group.suppressed} - open_lines
    for site in (use.site for use in group.uses if use.replacements):
        if (site.file, site.line) in quiet_lines or request.suppresses(rules, site):
            yield f"it shares its width with suppressed code at {place_of(site)}"
    on_matrices = {
        kernel
        for finding in request.open("ptx/", "library/")
        if finding.subject in source_table().matrix_subjects
        for kernel in finding.kernels
    }
    if group.kernels and all(kernel.id in on_matrices for kernel in group.kernels):
        yield "its kernels use tensor cores, and their port decides the width"
