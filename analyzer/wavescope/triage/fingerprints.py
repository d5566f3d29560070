"""Names for findings that hold no line number, layout or path, so that they outlast edits around them."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from msgspec.structs import replace

from wavescope.model import Audit, EffortItem, Finding, Kernel, Location, PlanStep

Item = TypeVar("Item", EffortItem, PlanStep)

_OVERLOAD = re.compile(r"#\d+$")


def function_name(function_id: str) -> str:
    """`ns::sum` for `a.cu::ns::sum#2`."""
    return _OVERLOAD.sub("", function_id.partition("::")[2])


class Fingerprinter:
    """Hands out unique fingerprints. Identical statements in functions of one name are numbered as they come."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def next(self, finding: Finding, location: Location) -> str:
        identity = "\0".join((finding.rule, finding.subject, function_name(location.function), location.digest))
        self._seen[identity] += 1
        numbered = f"{identity}\0{self._seen[identity]}"
        return hashlib.blake2b(numbered.encode(errors="backslashreplace"), digest_size=8).hexdigest()


def assign_fingerprints(findings: list[Finding]) -> None:
    fingerprinter = Fingerprinter()
    for finding in sorted(findings, key=_source_order):
        finding.fingerprint = fingerprinter.next(finding, finding.locations[0])


def part_fingerprint(part: Finding) -> str:
    """For what a comparison splits off a finding on some of its targets."""
    return hashlib.blake2b("\0".join((part.fingerprint, *part.targets)).encode(), digest_size=8).hexdigest()


def with_fingerprints_renamed(audit: Audit, renamed: Mapping[tuple[str, str], str]) -> Audit:
    """In the plans and the kernels' breakdowns. `renamed` is keyed by target and earlier fingerprint."""

    def on(target: str, item: Item) -> Item:
        return replace(item, findings=[renamed.get((target, each), each) for each in item.findings])

    def kernel(old: Kernel) -> Kernel:
        efforts = old.targets.items()
        return replace(
            old, targets={t: replace(e, breakdown=[on(t, item) for item in e.breakdown]) for t, e in efforts}
        )

    if not renamed:
        return audit
    effort = {t: replace(e, plan=[on(t, step) for step in e.plan]) for t, e in audit.effort.items()}
    return replace(audit, effort=effort, kernels=list(map(kernel, audit.kernels)))


def _source_order(finding: Finding) -> tuple[object, ...]:
    place = finding.locations[0]
    return place.path, place.line, place.column, finding.status, finding.impact, finding.targets, finding.message
