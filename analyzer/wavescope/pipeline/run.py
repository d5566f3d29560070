"""One audit, from a path to an `Audit`."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from wavescope.detectors import Context, detect
from wavescope.detectors.library.inventory import library_inventory
from wavescope.detectors.ptx.inventory import ptx_inventory
from wavescope.discover import discover, read_build
from wavescope.effort import estimate_effort, judge_routes
from wavescope.errors import WavescopeError
from wavescope.facts.collection import collect_facts
from wavescope.fixes.patch_plan import Plan
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.targets import Target, version_text, within_releases
from wavescope.model import ANALYSIS_VERSION, Audit, RuleInfo, TargetInfo
from wavescope.pipeline.coverage import describe_coverage
from wavescope.pipeline.embedded import add_embedded, doubt_unread_readers, on_real_lines, without_repeats
from wavescope.pipeline.entry import Reach, check_entries, resolve_entries
from wavescope.pipeline.fixable import plan_fixes
from wavescope.pipeline.repeated_launches import add_repeated_launches
from wavescope.pipeline.scope import describe_scope
from wavescope.pipeline.structure import describe_functions, describe_kernels
from wavescope.program import Program
from wavescope.python.collection import collect_python
from wavescope.runtime.cache import Cache
from wavescope.runtime.cores import available_cores
from wavescope.settings import Settings
from wavescope.triage.fingerprints import assign_fingerprints
from wavescope.triage.statement_lines import mark_statement_lines
from wavescope.triage.suppressions import apply_suppressions
from wavescope.version import VERSION

Progress = Callable[[str, int, int], None]  # stage, done, total


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """An audit builds millions of objects that all live to its end, so collecting only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def run_audit(
    path: Path,
    settings: Settings,
    progress: Progress | None = None,
    *,
    on_read: Callable[[Path], object] | None = None,
    overlay: Mapping[str, bytes] | None = None,
    on_plan: Callable[[Plan], object] | None = None,
    cache: Cache | None = None,
) -> Audit:
    """`on_read` is told of each source that was read, wherever it lies.

    `overlay` holds sources in place of the disk's. `on_plan` is given the fixes that were found.
    """
    progress = progress or (lambda stage, done, total: None)
    tree = discover(path, settings.excludes, settings.include_dirs)
    if overlay:
        tree.overlay, tree.sources = overlay, sorted({*tree.sources, *overlay})
    cache, jobs = cache or Cache.open(settings.cache), settings.jobs or available_cores()
    build = read_build(tree, cache)
    python = collect_python(tree, settings.targets, settings.entries, cache)
    add_embedded(tree, build, python)
    facts = collect_facts(
        tree,
        [*settings.include_dirs, *build.include_dirs],
        defines=[*settings.defines, *build.attribute_defines],
        cache=cache,
        jobs=jobs,
        every_file=bool(settings.entries),
        progress=partial(progress, "Parsing"),
    )
    if not (facts.surveys or tree.ptx_files or python.uses or set(tree.python_files) - set(tree.build_files)):
        causes = "".join(f"; {note.path}: {note.reason}" for note in [*tree.skipped, *facts.skipped][:1])
        raise WavescopeError(f"{path}: no CUDA, HIP, C++ or Python source files to audit{causes}")
    if on_read:
        for source in facts.surveys.keys() - tree.embedded.keys():
            on_read(tree.file(source))
    program = Program(facts, build, settings, python)
    reach = (
        Reach(program, resolve_entries(settings.entries, program), tree.embedded.values()) if settings.entries else None
    )
    entry_warnings = check_entries(settings.entries, reach, program) if reach else []
    in_scope = reach.holds if reach else lambda site: True
    context = Context(program, tree, build, settings, cache, jobs, partial(progress, "Following values"), in_scope)
    detected = detect(context)
    doubt_unread_readers(detected, context)
    findings = without_repeats(detected.findings, context)
    add_repeated_launches(findings, context)
    findings, suppression_warnings = apply_suppressions(findings, context)
    coverage = describe_coverage(context, facts, detected, findings)
    mark_statement_lines(findings, program)
    assign_fingerprints(findings)
    kernels = describe_kernels(context)
    findings = reach.findings(findings) if reach else findings
    plan = plan_fixes(findings, context, reach)
    if on_plan:
        on_plan(plan)
    if reach:
        kernels = reach.only(kernels)
    effort, kernels = estimate_effort(findings, detected.unchecked, kernels, context)
    scope = describe_scope(tree.root, settings, "" if path.is_dir() else path.name)
    ptx, libraries = ptx_inventory(context), library_inventory(context)
    if reach:
        scope.functions = sorted(node.id for node in reach.nodes)
        ptx, libraries = reach.inventory(ptx), reach.inventory(libraries)
    audit = Audit(
        tool_version=VERSION,
        analysis_version=ANALYSIS_VERSION,
        rocm=version_text(settings.rocm),
        targets=[target.id for target in settings.targets],
        scope=scope,
        findings=findings,
        kernels=kernels,
        functions=describe_functions(program, kernels, findings),
        effort=effort,
        routes=judge_routes(findings, kernels, context),
        rates=settings.rates,
        ptx=ptx,
        libraries=libraries,
        coverage=coverage,
        warnings=[*_version_warnings(settings), *entry_warnings, *suppression_warnings],
        target_info={target.id: _target_info(target) for target in settings.targets},
        rules={rule: _rule_info(rule) for rule in sorted({finding.rule for finding in findings})},
    )
    cache.trim()
    return on_real_lines(audit, tree)


def _version_warnings(settings: Settings) -> list[str]:
    return [
        f"{target.id} needs ROCm {target.first_rocm} or newer; it is judged with ROCm {version_text(settings.rocm)}"
        for target in settings.targets
        if not within_releases(settings.rocm, since=target.first_rocm)
    ]


def _target_info(target: Target) -> TargetInfo:
    return TargetInfo(
        id=target.id,
        product=target.product,
        wave_size=target.wave_size,
        shared_memory_bytes=target.shared_memory_bytes,
        facts=target.facts(),
    )


def _rule_info(rule_id: str) -> RuleInfo:
    rule = load_rule(rule_id)
    return RuleInfo(id=rule.id, title=rule.title, why=rule.why, fix=rule.fix, sources=list(rule.sources))
