"""Detectors take a `Context` and yield what they found or left unchecked. `@detector("<rule id>")` registers one."""

import importlib
import pkgutil

from msgspec import Struct

from wavescope.detectors.detection import (
    DETECTORS,
    Context,
    Detection,
    Detector,
    Parsed,
    Partial,
    Unchecked,
    Unread,
    detector,
)
from wavescope.detectors.findings import findings_of
from wavescope.model import FileNote, Finding, severity_order

__all__ = ["Context", "Detected", "Detection", "Partial", "Unchecked", "Unread", "all_detectors", "detect", "detector"]


class Detected(Struct):
    """What the detectors found, and what they could not check."""

    findings: list[Finding] = []  # worst first
    unchecked: list[Unchecked] = []
    partial: list[FileNote] = []
    unread: list[FileNote] = []
    error_lines: dict[str, int] = {}  # as in `Parsed`


def all_detectors() -> dict[Detector, tuple[str, ...]]:
    """Every detector and the rules that it reports."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(DETECTORS.items(), key=lambda entry: (entry[1], entry[0].__name__), reverse=True))


def detect(context: Context) -> Detected:
    found = Detected()
    for result in (result for function in all_detectors() for result in function(context)):
        match result:
            case Detection():
                found.findings += findings_of(result, context)
            case Unchecked():
                found.unchecked.append(result)
            case Partial(path, reason):
                found.partial.append(FileNote(path=path, reason=reason))
            case Unread(path, reason):
                found.unread.append(FileNote(path=path, reason=reason))
            case Parsed(lines):
                found.error_lines |= {name: line for name, line in lines.items() if not found.error_lines.get(name)}
    found.findings.sort(key=severity_order)
    return found
