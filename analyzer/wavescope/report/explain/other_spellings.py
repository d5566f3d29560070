"""Answers for names that ROCm has, but not as CUDA has them: under another name, on one side alone, or already."""

import re
from collections.abc import Iterator

from wavescope.knowledge.features import feature_table
from wavescope.knowledge.hipify import hipify_table
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.strictness import strictness
from wavescope.knowledge.targets import within_releases
from wavescope.report.explain.question import Blocks, Question, sentences


def note_blocks(question: Question) -> Blocks:
    wrap = question.terminal.wrap
    return [wrap(sentences(*parts, f"Reported as {rule}"), "Note: ") for rule, *parts in _notes(question)]


def _notes(question: Question) -> Iterator[tuple[str, str, str]]:
    """Each with its rule, its cause and its fix."""
    word, table = question.word.strip('<>"'), strictness()
    for leftover in hipify_table().leftover:
        if word.removesuffix("::par") in leftover.names or (leftover.headers and re.fullmatch(leftover.headers, word)):
            yield "library/left-by-hipify", leftover.effect, leftover.fix
    if formula := table.device_only_math.get(word):
        yield "arch/device-call-on-host", f"HIP has `{word}` only in device code", f"On the host, {formula}"
    if fix := table.host_only_in_hip.get(word):
        yield "arch/host-call-on-device", f"HIP has `{word}` only in host code", fix
    provided = (each for each in feature_table().provided if within_releases(question.rocm, each.since))
    if signatures := [text for each in provided if word in each.calls for text in each.signatures()]:
        rule = load_rule("arch/duplicate-overload")
        yield rule.id, f"HIP has its own `{word}` for ({'), ('.join(signatures)})", rule.fix
