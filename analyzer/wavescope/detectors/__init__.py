"""Detectors take a `Context` and yield `Detection`s and `Unchecked`s. `@detector("<rule id>", ...)` registers one."""

import importlib
import pkgutil

from wavescope.detectors.detection import DETECTORS, Context, Detection, Detector, Unchecked, detector
from wavescope.detectors.findings import findings_of
from wavescope.model import Finding, severity_order

__all__ = ["Context", "Detection", "Unchecked", "all_detectors", "detect", "detector"]


def all_detectors() -> dict[Detector, tuple[str, ...]]:
    """Every detector and the rules that it reports."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    # Backwards, `warp` comes first, and the others can run while its workers do.
    return dict(sorted(DETECTORS.items(), key=lambda entry: (entry[1], entry[0].__name__), reverse=True))


def detect(context: Context) -> list[Finding]:
    """Every finding, worst first. A detector that waits for workers has the remaining ones run in that time."""
    findings: list[Finding] = []
    waiting = iter(all_detectors())

    def run_the_rest() -> None:
        for function in waiting:
            for result in function(context):
                if isinstance(result, Unchecked):
                    context.unchecked.append(result)
                else:
                    findings.extend(findings_of(result, context))

    context.meanwhile = run_the_rest
    run_the_rest()
    return sorted(findings, key=severity_order)
