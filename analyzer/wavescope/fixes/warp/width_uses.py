"""Finds every place whose meaning depends on the width of a warp."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from wavescope.detectors.arch.tokens import call_arguments, end_before, follows, is_code, qualifier
from wavescope.fixes.encoding import edited_text
from wavescope.fixes.fix import Replacement, Request
from wavescope.fixes.placement import is_generated
from wavescope.fixes.warp.size import builtin_uses, is_device_property, member_read
from wavescope.knowledge.fixes import renames, source_table
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.widths import is_written_width
from wavescope.program import NVIDIA_DEVICE, Site, SourceFile, View
from wavescope.program.views import is_amd_path
from wavescope.syntax.brackets import arguments, closing_angle
from wavescope.syntax.directives import NO_BRANCH

_WIDE = re.compile(r"\b6[34][uUlL]*\b")
_NARROWER = {"64": "32", "63": "31", "6": "5", "warpSize": "32"}
_WIDTH_LITERAL = re.compile(r"\b6[34]?(?=[uUlL]*\b)|(?<![.>\w])warpSize\b")
_TESTS_FOR_WIDE = re.compile(r"\s*[=!]=\s*64\b")
_PASTED = re.compile(r"\s*##")
_PASTED_STEMS = ("__shfl", "__shfl_", "__reduce_", "__match_")
_CONFINED = ("warp32_", "WARP32_", "ptx_shfl_")


class Use(Struct, frozen=True):
    """Without replacements or an obstacle, it keeps to 32 lanes already."""

    site: Site
    replacements: tuple[Replacement, ...] = ()
    obstacle: str = ""  # why it cannot be confined; `{}` stands for its place
    is_own_64: bool = False  # its replacements lift its obstacle, but undo a choice that the project has made


def find_uses(request: Request) -> list[Use]:
    """Those that an AMD build sees."""
    finders = _intrinsics, _sizes, _queries, _classes, _hardware, _written_widths
    found = (use for find in finders for use in find(request))
    return [use for use in found if not is_generated(use.site.file)]


def _live(request: Request, names: set[str] | frozenset[str]) -> Iterator[Site]:
    program = request.program
    outside = (file for file in program.by_path.values() if file.external and not names.isdisjoint(file.names))
    sites = [*program.occurrences(names), *(site for file in outside for name in names for site in file.find(name))]
    return (site for site in sites if request.is_live(site))


def _is_for_amd(request: Request, site: Site) -> bool:
    return request.program.preprocessor.is_hidden_from_nvidia(site.file, site.start)


def _whole_wave(site: Site, what: str = "") -> Use:
    return Use(site, obstacle=f"it shares its width with {what or f'`{site.code}`'} at {{}}, which follows the wave")


def _renamed(request: Request, site: Site, *replacements: Replacement) -> Use:
    if _is_for_amd(request, site):
        return _whole_wave(site, "code for AMD")
    if is_amd_path(site.file.path) or _TESTS_FOR_WIDE.match(site.file.code, site.end):
        return Use(site, replacements, _whole_wave(site, "code for AMD").obstacle, is_own_64=True)
    return Use(site, replacements)


def _intrinsics(request: Request) -> Iterator[Use]:
    names = {name for name in renames() if name.startswith("__")}
    for site in _live(request, names.union(_PASTED_STEMS)):
        name, owner = site.code, site.owner
        if _PASTED.match(site.file.code, site.end):
            yield Use(site, obstacle="a macro at {} pastes the name of a warp operation together")
        elif (
            name not in names or follows(site, ".", "->") or (site.file.directive_at(site.start) and not is_code(site))
        ):
            continue
        elif owner and owner.name in names and (owner.kind == "macro" or _is_for_amd(request, site)):
            continue  # a stand-in for CUDA's name, which the renamed calls go past
        elif name.endswith("_sync") or name in ("__activemask", "__syncwarp"):
            yield (
                _whole_wave(site) if _is_wide(site) else _renamed(request, site, Replacement.of(site, renames()[name]))
            )
        elif call_arguments(site) is not None and not qualifier(site):
            is_wide = _is_wide(site) or _is_hip_source(request, site.file)
            yield _whole_wave(site) if is_wide else _renamed(request, site, Replacement.of(site, renames()[name]))


def _is_wide(call: Site) -> bool:
    """Whether a shuffle is given a width of 64."""
    parameters = lanes().intrinsics[call.code].parameters if call.code in lanes().intrinsics else []
    given = dict(zip(parameters, call_arguments(call) or [], strict=False))
    return "width" in given and bool(_WIDE.fullmatch(given["width"].code.strip()))


def _is_hip_source(request: Request, file: SourceFile) -> bool:
    """In a file that was written for HIP, the forms without a mask mean the whole wave."""
    return is_amd_path(file.path) or any(
        each.header.startswith("hip/") and not _is_for_amd(request, Site(file, each.start, each.end))
        for each in file.facts.includes
    )


def _sizes(request: Request) -> Iterator[Use]:
    is_builtin = builtin_uses(request.program)
    for site in _live(request, lanes().runtime_width):
        if follows(site, ".", "->"):
            yield from _property(request, site)
        elif _is_for_amd(request, site) and is_code(site) and (narrowed := _narrowed(site)):
            yield Use(site, narrowed, _whole_wave(site).obstacle, is_own_64=True)
        elif (verdicts := is_builtin(site)) == {True}:
            start = end_before(site) - 2 if follows(site, "::") else site.start
            yield _renamed(request, site, Replacement(site.file, start, site.end, renames()[site.code]))
        elif True in verdicts:
            yield Use(site, obstacle="the `warpSize` in the macro at {} is not the built-in one in all of its uses")


def _property(request: Request, site: Site) -> Iterator[Use]:
    if read := member_read(site):
        is_asked = is_device_property(request.program, site)
        if is_asked:
            yield _renamed(request, site, Replacement.before(read, "WARP32_HOST_SIZE("), Replacement.after(read, ")"))
        elif is_asked is None and not (site.owner and site.owner.runs_on_device):
            yield Use(site, obstacle="the `warpSize` at {} may be the device's, or a field of the project's")


def _queries(request: Request) -> Iterator[Use]:
    """The host's calls that ask the device for its width."""
    queries = {name: renamed for name, renamed in renames().items() if "Attribute" in name}
    for site in filter(is_code, _live(request, lanes().width_attributes)):
        start, owner = site.file.statement_start(site.start), site.owner
        names = (*queries, *queries.values())
        calls = (each for name in names for each in site.file.find(name, start, site.start))
        call = max(calls, key=lambda each: each.start, default=None)
        if call and call.code in queries:
            yield _renamed(request, site, Replacement.of(call, queries[call.code]))
        elif not call and not (owner and owner.name in lanes().width_attributes):  # or else it only renames it
            yield _whole_wave(site)


def _classes(request: Request) -> Iterator[Use]:
    """CUB's warp classes span the wave unless they are given a width."""
    table, program = lanes().warp_classes, request.program
    for site in filter(is_code, _live(request, set(table))):
        code, scope = site.file.code, qualifier(site)
        end = closing_angle(code, site.end) if code.startswith("<", site.end) else -1
        is_own = site.code in program.symbols.type_names or site.code in program.symbols.functions
        if end < 0 or not (scope.code.endswith("cub") if scope else not is_own):
            continue
        given = len(arguments(f"({code[site.end + 1 : end - 1]})", 0))
        missing = [*source_table().class_defaults.get(site.code, []), "32"][given - table[site.code] - 1 :]
        if given <= table[site.code]:
            prefix = f"{scope.code}::" if scope else ""
            added = "".join(f", {each if each.isdigit() else prefix + each}" for each in missing)
            close = len(code[: end - 1].rstrip())
            yield _renamed(request, site, Replacement(site.file, close, close, added))


def _hardware(request: Request) -> Iterator[Use]:
    program, table = request.program, lanes()
    pattern = re.compile(source_table().wave_names, re.VERBOSE)
    functions = {*table.width_functions, *table.lane_functions, *table.intrinsics}.difference(renames())
    functions.update(filter(pattern.fullmatch, program.names))
    confined = {name for name in program.names if name.startswith(_CONFINED)}
    is_own = cache(lambda name, file: program.defines(name, file, None) or name in program.symbols.type_names)
    for site in _live(request, functions | table.constant_width | confined):
        if site.code in confined:
            yield Use(site)
        elif not is_code(site) or is_own(site.code, site.file) or (site.owner and site.owner.name in renames()):
            continue
        elif site.code in table.constant_width or call_arguments(site) is not None:
            yield _whole_wave(site)


def _written_widths(request: Request) -> Iterator[Use]:
    """A 64 that the AMD build has where NVIDIA's has a 32, in the sources or on the command line."""
    preprocessor, view = request.program.preprocessor, View(request.context.targets[0], True)
    for file in request.program.by_path.values():
        for branch in file.facts.branches:
            if preprocessor.is_hidden_from_nvidia(file, branch.body_start):
                for found in _WIDE.finditer(file.code, branch.body_start, branch.end):
                    site = Site(file, *found.span())
                    if is_written_width(preprocessor, site, int(found[0][:2])) and request.is_live(site):
                        narrowed = _narrowed(site)
                        yield Use(site, narrowed, _whole_wave(site, "the 64").obstacle, is_own_64=bool(narrowed))
        on_amd, on_nvidia = (preprocessor.command_line(file, each) for each in (view, NVIDIA_DEVICE))
        for name in (name for name, value in on_amd.items() if value == "64" and name in file.names):
            if on_nvidia.get(name) != "64" or re.search("(?i)warp|wave", name):
                yield from map(_whole_wave, file.find(name))


def _narrowed(site: Site) -> tuple[Replacement, ...]:
    """The edits that make AMD's arm the same as another, if the width is all that they differ in."""
    file = site.file
    if (number := file.branch_at(site.start)) == NO_BRANCH:
        return ()
    arm = file.facts.branches[number]
    literals = _WIDTH_LITERAL.finditer(file.code, arm.body_start, arm.end)
    edits = tuple(Replacement(file, *found.span(), _NARROWER[found[0]]) for found in literals)
    others = (file.code[each.body_start : each.end].split() for each in file.facts.branches if each.group == arm.group)
    return edits if edited_text(file.code, edits, arm.body_start, arm.end).split() in others else ()
