"""Arrays and launches that ask for more shared memory than a target has."""

import re
from collections.abc import Iterator
from functools import cache, partial

from wavescope.detectors.arch.configurations import configurations
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.detectors.emulation.units import emulate_files
from wavescope.detectors.reading import Build, merged
from wavescope.interp.values import UNCERTAIN, Value
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.records import HostLaunch, Request, Run
from wavescope.model import Confidence
from wavescope.program import Node, Site
from wavescope.program.control import conditions
from wavescope.program.flow import Expression, name_of
from wavescope.syntax import ir
from wavescope.syntax.ir import Syntax
from wavescope.syntax.walking import children, walk

RULE = "arch/shared-memory-limit"

_THIRD = re.compile(r"(?:<<<|Launch\w+\s*\()[^;]*?,[^;]*?,\s*([A-Za-z_][^;,]*)")
_MEMBER = r"[\w)](?:\.|->)[A-Za-z_]"


@emulated(RULE)
def shared_memory_limit(case: Case) -> Iterator[Observation]:
    evidence, limit = case.evidence, case.target.shared_memory_bytes
    asked = [each for survey in evidence.surveys for each in survey.run.requests]
    launched = (each for survey in evidence.surveys for each in survey.launches)
    asked += [Request(each.at, each.shared, _is_conditional(each)) for each in launched]
    over = [each for each in asked if limit < (each.size.constant or 0) < 2**31]
    # A template asks at one place for many sizes: the largest that is surely asked for stands for them.
    over.sort(key=lambda each: (not each.is_conditional, each.size.constant))
    for at, size, is_conditional in {tuple(case.sites(each.at)): each for each in over}.values():
        yield _too_much(case, size, size.constant or 0, at, is_conditional, None)
    declared: list[tuple[Run, list[HostLaunch]]] = [(each.run, each.launches) for each in evidence.outlines]
    declared += [(each.run, [each.launch.host] if each.launch.host else []) for each in evidence.trials]
    for run, launches in declared:
        arrays = sorted(
            (each for each in run.shared.values() if each.size and not each.is_dynamic), key=lambda each: -each.size
        )
        static = sum(array.size for array in arrays)
        if static > limit:
            sites = [site for array in arrays for site in case.at(array.at, "edit", _kib(array.size))]
            message = f"The kernel declares {_kib(static)} of shared memory, more than a block can have"
            yield observe(RULE, case.cause(arrays[0].at), message, sites, run.root, impact="build-error")
        for launch in launches if static <= limit else ():
            if 0 < (dynamic := launch.shared.constant or 0) <= limit < static + dynamic:
                yield _too_much(case, launch.shared, static + dynamic, launch.at, _is_conditional(launch), run.root)


@detector(RULE)
def size_kept_in_a_field(context: Context) -> Iterator[Detection]:
    """The runs do not know what an object holds that was filled in before its launcher is called."""
    runs = (found for result in context.shared(emulate_files) for found in result.observations.values())
    spans = [span for found in runs for each in found if each.rule == RULE for span in each.spans]
    known = {(span.path, context.program.by_path[span.path].line_of(span.start)) for span in spans}
    for each in merged(_sizes_in_fields, context):
        each.sites = [site for site in each.sites if site.role == "edit" or (site.file.path, site.line) not in known]
        if any(site.role == "use" for site in each.sites):
            yield each


def _sizes_in_fields(build: Build) -> Iterator[Detection]:
    sites = (launch.site for launch in build.program.graph.launch_sites)
    owners = dict.fromkeys(site.owner for site in sites if _may_read_a_field(site))
    summands = cache(partial(_summands, build=build))
    for function in filter(None, (build.function(each) for each in owners if each and each.kind == "host")):
        for launch in (each for each in configurations(function) if each.shared):
            pending = list(filter(None, [launch.shared]))
            for part in pending:
                pending += (each for each in summands(part) if each not in pending)
            for origin in (each for each in pending if each.scope is not function and _is_fixed(each, build)):
                size = build.bounds.constant(origin) or 0
                if targets := [each for each in build.targets if each.shared_memory_bytes < size < 2**31]:
                    askers = (each.scope.node for each in (origin, launch.at) if any(conditions(each)))
                    asks_device = any(each and lanes().shared_limit_queries & each.names for each in askers)
                    uses = (each.as_role("use", "launched with it") for each in build.sites(launch.at))
                    yield Detection(
                        rule=RULE,
                        message=f"{_kib(size)} of shared memory reach a launch, more than a block can have",
                        sites=[*build.sites(origin), *uses],
                        confidence="low" if asks_device else "medium",
                        targets=targets,
                    )


def _may_read_a_field(launch: Site) -> bool:
    """By the tokens of its size, or of that variable's assignments, so that other launchers need not be parsed."""
    found, owner = _THIRD.search(launch.code), launch.owner
    if not found or not owner:
        return False
    size = found[1].partition(">>>")[0].strip()
    if size.isidentifier():
        return bool(re.search(rf"\b{size}\s*=\s*\w*{_MEMBER}", launch.file.code[owner.start : launch.start]))
    return bool(re.search(_MEMBER, size))


def _summands(size: Expression, build: Build) -> list[Expression]:
    """One step back, to the values that it is at least as large as."""
    if _is_fixed(size, build):
        return []
    match syntax := size.syntax:
        case ir.Cast():
            return [size.beside(syntax.operand)]
        case ir.Conditional():
            arms, compared = (syntax.then, syntax.otherwise), {each.text for each in children(syntax.condition)}
            return [] if all(each.text in compared for each in arms) else list(map(size.beside, arms))
        case ir.Binary(operator="+"):
            return [size.beside(syntax.left), size.beside(syntax.right)]
        case ir.Call() if build.flow.library_name(size) == "max":
            return list(map(size.beside, syntax.arguments))
        case ir.Name() | ir.Member() | ir.Call():
            values = build.flow.definitions(size)
            # One that is also made smaller is being fitted to the device.
            again = (each.syntax for each in values if name_of(syntax) in map(name_of, walk(each.syntax)))
            is_fitted = any(name_of(each) == "min" or getattr(each, "operator", "") in ("/", "-") for each in again)
            return [] if is_fitted else values
    return []


def _is_fixed(size: Expression, build: Build) -> bool:
    """Whether it is made of literals and constants."""
    for part in walk(size.syntax):
        variable = build.flow.variable(size.beside(part)) if isinstance(part, ir.Name | ir.Member) else None
        is_constant = not variable or "constexpr" in getattr(variable.syntax, "specifiers", ())
        if isinstance(part, ir.Call | ir.Conditional | ir.Assignment) or not is_constant:
            return False
    return True


def _is_conditional(launch: HostLaunch) -> bool:
    return any(tags & UNCERTAIN for _, tags in launch.guards)


def _too_much(case: Case, size: Value, total: int, at: Syntax, is_conditional: bool, root: Node | None) -> Observation:
    sites = [*case.at(at, "edit", _kib(total)), *case.source(size.trail, "the size comes from here", "evidence")]
    asks_device = any(site.owner and not lanes().shared_limit_queries.isdisjoint(site.owner.names) for site in sites)
    confidence: Confidence = "low" if asks_device and is_conditional else "medium" if is_conditional else "high"
    message = f"Asks for {_kib(total)} of shared memory, more than a block can have"
    return observe(RULE, f"{case.owner(at)} {total}", message, sites, root, confidence=confidence)


def _kib(size: int) -> str:
    return f"{size / 1024:.1f} KiB".replace(".0 ", " ")
