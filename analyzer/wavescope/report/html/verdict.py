"""One GPU's verdict in words. It is about the required work; what only full parity needs is said after it."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from wavescope.model import Tier
from wavescope.report.wording import counted


class Verdict(Struct):
    tier: Tier
    headline: str
    detail: str


def judge(
    tiers: Mapping[Tier, int],
    required: Counter[Tier | None],
    *,
    blocking: int,
    silent: int,
    skipped: int,
    has_backend: bool,
    has_cuda: bool,
) -> Verdict:
    """`required` counts the kernels by `Work.required_tier`."""
    kernels, optional = sum(tiers.values()), required[None]
    is_clean = not blocking and tiers["ready"] == kernels
    next_step = "Translate it with HIPIFY, then test it" if has_cuda and not has_backend else "Test it"
    sentences = [
        f"{next_step} on this GPU." if is_clean else _readiness(tiers["ready"], kernels),
        tiers["unknown"] and f"{_kernels_are(tiers['unknown'])} unknown.",
        optional and f"Only full parity needs edits to {counted(optional, 'kernel')}.",
        silent and f"{counted(silent, 'fault')} would compile and give wrong answers.",
        skipped and f"{counted(skipped, 'file')} could not be read.",
    ]
    detail = " ".join(sentence for sentence in sentences if isinstance(sentence, str))
    if has_backend and blocking:
        return Verdict("mechanical", "Has an AMD build, with faults to mend", detail)
    if required["rewrite"]:
        return Verdict("rewrite", f"Portable if {_kernels_are(required['rewrite'])} rewritten", detail)
    if required["rework"]:
        return Verdict("rework", f"Portable if {_kernels_are(required['rework'])} reworked", detail)
    if blocking or required["mechanical"]:
        return Verdict("mechanical", "Portable with edits", detail)
    if tiers["unknown"]:
        return Verdict("unknown", "No blockers in what was checked", detail)
    if skipped:
        return Verdict("ready", "No blockers in what was read", detail)
    return Verdict("ready", "No blockers in the required parts" if optional else "No blockers found", detail)


def _kernels_are(count: int) -> str:
    return counted(count, "kernel is", "kernels are")


def _readiness(ready: int, kernels: int) -> str:
    if ready == kernels:
        return "The work lies outside the kernels."
    if not ready:
        return "No kernel is ready yet."
    return f"{ready:,} of {kernels:,} kernels {'is' if ready == 1 else 'are'} ready."
