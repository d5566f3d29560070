"""Gathers the places of one kind of fault into one detection for each file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wavescope.detectors.detection import Detection
from wavescope.model import Confidence, Impact
from wavescope.program import Site, SourceFile


class Fault(NamedTuple):
    """Faults that are equal but for `sites` and that start in one file are one finding."""

    sites: Sequence[Site]
    subject: str
    message: str
    fix: str = ""
    confidence: Confidence = "high"
    impact: Impact | None = None


def detections(rule: str, faults: Iterable[Fault]) -> Iterator[Detection]:
    groups: dict[tuple[SourceFile, Fault], list[Sequence[Site]]] = {}
    for fault in faults:
        if fault.sites:
            groups.setdefault((fault.sites[0].file, fault._replace(sites=())), []).append(fault.sites)
    for (_, fault), places in groups.items():
        yield Detection(
            rule=rule,
            message=fault.message,
            sites=[site for sites in sorted(places, key=lambda sites: sites[0].start) for site in sites],
            fix=fault.fix,
            impact=fault.impact,
            confidence=fault.confidence,
            subject=fault.subject,
        )
