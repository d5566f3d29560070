"""The report's words and number formats."""

import re

from wavescope.model import WorkKind
from wavescope.report.wording import figure

LABELS = {
    "wrong-result": "Silent fault",
    "runtime-error": "Runtime error",
    "build-error": "Build error",
    "performance": "Performance",
    "ready": "Ready",
    "unknown": "Unknown",
    "mechanical": "Mechanical",
    "rework": "Rework",
    "rewrite": "Rewrite",
    "warp": "Warp size",
    "ptx": "Inline PTX",
    "library": "Libraries",
    "arch": "Architecture",
    "build": "Build system",
}

WORK_NAMES: dict[WorkKind, str] = {
    "backend": "AMD back end in the build",
    "header": "Compatibility header",
    "unseen": "What only a build and a first run show",
    "edits": "Edits at findings",
    "ptx": "Inline PTX",
    "guards": "Guards around edits",
    "redesign": "Redesign",
}


def span(low: float, high: float) -> str:
    return "\N{EN DASH}".join(dict.fromkeys([figure(low), figure(high)]))


def exact(value: float) -> str:
    """A figure that the user gave."""
    return repr(float(value)).removesuffix(".0")


def distance(one: float, other: float) -> str:
    """Between two figures as they are printed, so that the three agree."""
    return f"{abs(_printed(one) - _printed(other)):,.1f}".removesuffix(".0")


def movement(after: float, before: float) -> str:
    if _printed(after) == _printed(before):
        return "unchanged"
    return f"{'up' if after > before else 'down'} {distance(after, before)} from {figure(before)}"


def _printed(value: float) -> float:
    return float(figure(value).replace(",", "").replace("<0.1", "0"))


def counted(amount: float, singular: str, plural: str = "") -> str:
    text = figure(amount)
    return f"{text} {singular if text == '1' else plural or singular + 's'}"


def percent(part: float, whole: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if not whole or not part:
        return "0%"
    if part >= whole:
        return "100%"
    return f"{min(round(100 * part / whole), 99) or '<1'}%"


def name_pieces(name: str) -> list[str]:
    """Split where a long name or path may wrap. `breakable` in templates/js/format.js does the same."""
    return re.split(r"(?<=::)|(?<=/)|(?<=[^_]_)(?!_)", name)
