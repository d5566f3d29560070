"""Answers for what device code uses: intrinsics that HIP lacks, and those that depend on the wave size."""

import re

from wavescope.knowledge.features import DeviceFeature, Overload, feature_table
from wavescope.knowledge.lanes import Operation, lanes
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.targets import Target, Version, within_releases
from wavescope.report.explain.question import Answer, Blocks, Question

_AVAILABLE = Answer("available", "good")

_MASK_RULES = ["warp/narrow-mask", "warp/half-mask", "warp/sync-unavailable"]
_RULES_BY_OPERATION: dict[Operation, list[str]] = {
    "index": ["warp/mixed-width", "warp/cross-group"],
    "up": ["warp/mixed-width"],
    "down": ["warp/mixed-width"],
    "xor": ["warp/mixed-width"],
    "ballot": ["warp/ballot-truncated", "warp/cross-group"],
    "first": ["warp/cross-group"],
    "match": ["warp/ballot-truncated", "warp/cross-group"],
    "lanes": ["warp/ballot-truncated"],
    "vote": ["warp/cross-group"],
    "reduce": ["warp/mixed-width"],
}


def feature_blocks(question: Question) -> Blocks:
    """An intrinsic, attribute or part of cooperative groups that HIP lacks, or lacks for some types."""
    name = re.sub(r"^(?:cg|cooperative_groups)::", "", question.word)
    table = feature_table()
    if feature := next((feature for feature in table.feature if name in _names_of(feature)), None):
        what = f"CUDA device code ({feature.subject})"
        answers = question.per_target(lambda target: _feature_answer(feature, target, question.rocm))
    elif overloads := [overload for overload in table.overload if name in overload.calls]:
        what = "CUDA device function"
        answers = question.per_target(lambda _: _overload_answer(overloads, question.rocm))
    else:
        return []
    return [question.title(what), *answers, question.sources(table.sources)]


def _names_of(feature: DeviceFeature) -> tuple[str, ...]:
    return *feature.calls, *feature.words, *feature.group_names, *feature.group_methods, *feature.headers


def _feature_answer(feature: DeviceFeature, target: Target, rocm: Version) -> Answer:
    if not feature.is_missing(target, rocm):
        return _AVAILABLE
    rule = load_rule(feature.rule)
    return Answer("absent", "error", f"{feature.fix or rule.fix} Reported as {rule.id}.")


def _overload_answer(overloads: list[Overload], rocm: Version) -> Answer:
    gaps = [
        f"{'Only' if overload.only else 'Not'} for {', '.join(overload.types)}: {overload.fix}"
        for overload in overloads
        if within_releases(rocm, before=overload.before)
    ]
    return Answer("available for some types", "warning", " ".join(gaps)) if gaps else _AVAILABLE


def lane_blocks(question: Question) -> Blocks:
    table, name = lanes(), _unqualified(question.word)
    if name in table.width_names():
        what, verdict = "the hardware's wave size", "{} lanes"
    elif name in table.intrinsics or name in table.warp_classes:
        has_width = name in table.warp_classes or "width" in table.intrinsics[name].parameters
        what, verdict = "cross-lane operation", "spans {} lanes" + (" unless it is given a width" if has_width else "")
    elif name in table.bit_functions:
        what, verdict = f"32-bit function (for 64 bits: {table.bit_functions[name]})", "a lane mask has {} bits"
    else:
        return []
    answers = question.per_target(
        lambda target: Answer(verdict.format(target.wave_size), "good" if target.wave_size == 32 else "warning")
    )
    return [question.title(what), *answers]


def lane_rules(word: str) -> list[str]:
    """The ids of the rules that judge a cross-lane operation, or a name of the wave size."""
    table, name = lanes(), _unqualified(word)
    if intrinsic := table.intrinsics.get(name):
        masked = "mask" in intrinsic.parameters
        return _RULES_BY_OPERATION.get(intrinsic.operation, []) + (_MASK_RULES if masked else [])
    if name in table.bit_functions:
        return ["warp/ballot-truncated"]
    return ["warp/mixed-width"] if name in table.width_names() or name in table.warp_classes else []


def _unqualified(word: str) -> str:
    return word.rpartition("::")[2]


def device_names() -> set[str]:
    table, wave = feature_table(), lanes()
    features = (name for feature in table.feature for name in _names_of(feature))
    overloads = (name for overload in table.overload for name in overload.calls)
    return {*features, *overloads, *wave.width_names(), *wave.intrinsics, *wave.warp_classes, *wave.bit_functions}
