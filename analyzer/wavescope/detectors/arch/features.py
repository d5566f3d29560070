"""Finds the uses of what `rules/arch/features.toml` says that HIP or the target lacks, for the rules that it names."""

from collections.abc import Iterator

from wavescope.detectors.arch.groups import group_uses
from wavescope.detectors.arch.tokens import by_file, is_code, is_free_call, listed
from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.reading import shared_places
from wavescope.knowledge.features import DeviceFeature, feature_table
from wavescope.knowledge.targets import Target, version_text
from wavescope.program import Site
from wavescope.syntax import ir


def missing_features(rule: str, context: Context) -> Iterator[Detection]:
    for feature in (each for each in feature_table().feature if each.rule == rule):
        lacking = [target for target in context.targets if feature.is_missing(target, context.rocm)]
        for sites in by_file(_uses(feature, context)) if lacking else ():
            targets_by_sites: dict[tuple[Site, ...], list[Target]] = {}
            for target in lacking:
                unmet = _not_supplied(feature, sites, context, target)
                live = tuple(site for site in unmet if context.program.is_live(site, target))
                # Apart, so that an open finding's message names only what the build sees.
                for part in filter(None, (live, tuple(sorted(set(unmet) - set(live), key=lambda site: site.start)))):
                    targets_by_sites.setdefault(part, []).append(target)
            for unmet, targets in targets_by_sites.items():
                yield Detection(
                    rule=feature.rule,
                    message=_message(feature, unmet, targets, context),
                    sites=unmet,
                    fix=feature.fix,
                    targets=targets,
                    subject=feature.subject,
                    work=feature.work,
                )


def _uses(feature: DeviceFeature, context: Context) -> Iterator[Site]:
    program = context.program
    yield from (site for site in program.occurrences(feature.calls) if _is_global_call(site, context))
    yield from filter(is_code, program.occurrences(feature.words))
    yield from group_uses(feature, context)
    for file in program.files if feature.headers else ():
        for include, own in zip(file.facts.includes, file.included, strict=True):
            if include.header in feature.headers and not own:
                start = file.code.find(include.header, include.start, include.end)
                yield (
                    Site(file, start, start + len(include.header))
                    if start > 0
                    else Site(file, include.start, include.end)
                )


def _is_global_call(site: Site, context: Context) -> bool:
    """The tokens decide in code that does not parse, for a macro, and for a reserved name, which no variable has."""
    if not is_code(site):
        return False
    is_settled = site.code.startswith("__") or site.code in context.program.preprocessor.macro_names
    if is_settled or not (place := context.shared(shared_places).at(site)) or not place.scope.is_whole:
        return is_free_call(site)
    name, call = place.syntax, place.parent
    is_global = type(name) is ir.Name and name.qualifier is None and name not in place.scope.locals
    return is_global and (call.callee is name if type(call) is ir.Call else is_free_call(site))


def _not_supplied(feature: DeviceFeature, sites: list[Site], context: Context, target: Target) -> tuple[Site, ...]:
    """The uses of names that the project does not define for this target itself."""
    program, file = context.program, sites[0].file
    switch = feature.enabled_by
    if switch in file.names or (switch and program.defines(switch, file, target)):
        return ()
    names = {site.code for site in sites}.intersection(feature.calls + feature.words)
    supplied = {name for name in names if program.defines(name, file, target)}
    return tuple(site for site in sites if site.code not in supplied)


def _message(feature: DeviceFeature, sites: tuple[Site, ...], targets: list[Target], context: Context) -> str:
    names = listed(site.code for site in sites)
    if feature.hardware and all(feature.hardware not in target.features for target in targets):
        return f"{names} cannot be used: this GPU has no {feature.hardware}"
    release = f" in ROCm {version_text(context.rocm)}" if feature.before else ""
    return f"HIP does not have {names}{release}"
