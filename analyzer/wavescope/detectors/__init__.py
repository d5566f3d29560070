"""Detectors are functions from a `Context` to `Detection`s, registered with `@detector("<rule id>", ...)`."""

import importlib
import pkgutil

from wavescope.detectors.detection import DETECTORS, Context, Detection, Detector, detector
from wavescope.detectors.findings import findings_of
from wavescope.model import Finding, severity_order

__all__ = ["Context", "Detection", "all_detectors", "detect", "detector"]


def all_detectors() -> dict[Detector, tuple[str, ...]]:
    """Every detector and the rules that it reports."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    # Backwards, `warp` comes first, and so forks its workers while the process is still small.
    return dict(sorted(DETECTORS.items(), key=lambda entry: (entry[1], entry[0].__name__), reverse=True))


def detect(context: Context) -> list[Finding]:
    """Every finding, worst first."""
    detections = (detection for function in all_detectors() for detection in function(context))
    return sorted((finding for each in detections for finding in findings_of(each, context)), key=severity_order)
