"""Figures and lists as people read them."""

import math
import re
from collections.abc import Sequence

from wavescope.model import Estimate, GapKind, Rates

MEANINGS = {
    "wrong-result": "Compiles, then gives wrong answers or hangs.",
    "runtime-error": "Compiles, then fails with an error when it runs.",
    "build-error": "Does not compile for AMD.",
    "performance": "Correct, but slower than it could be.",
    "ready": "Needs no edits by hand.",
    "unknown": "Nothing to edit was found, but some of it could not be checked.",
    "mechanical": "Needs small edits with a known replacement.",
    "rework": "Needs changes to its logic.",
    "rewrite": "Needs a new design for this GPU.",
}
GAP_MEANINGS: dict[GapKind, str] = {
    "unreached": "No emulated launch got to a place that depends on the lanes.",
    "undecided": "The result depends on the wave size, and the tree does not show whether it should.",
    "unknown-call": "Device code calls a function that is in neither the tree nor a known library.",
    "missing-header": "A header of the project was not found.",
    "syntax": "Code was not understood.",
    "budget": "Code was too large or too deep to follow to its end.",
    "failure": "A worker died or ran out of time.",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """An estimate: whole from 10 up, and with one decimal below. Halves round up, as in the HTML report."""
    if abs(value) >= 10:
        return f"{math.floor(value + 0.5):,}"
    tenths = math.floor(value * 10 + 0.5)
    return "<0.1" if value > 0 and not tenths else f"{tenths / 10:g}"


def span(low: float, high: float) -> str:
    return figure(low) if figure(low) == figure(high) else f"{figure(low)}-{figure(high)}"


def lines_with_range(estimate: Estimate) -> str:
    return f"{figure(estimate.lines)} ({span(estimate.low_lines, estimate.high_lines)})" if estimate.lines else "0"


def rates_note(rates: Rates) -> str:
    ends = dict.fromkeys(f"{pace:g}" for pace in (rates.slow_lines_per_day, rates.fast_lines_per_day))
    middle = f", the middle of {'-'.join(ends)}" if len(ends) > 1 else ""
    return f"Days assume {rates.lines_per_day:.3g} hand-edited lines a day{middle} (--lines-per-day)."


def headline(message: str) -> str:
    """With a capital, unless the first word is code, and without a full stop."""
    text = message if message.endswith("..") else message.removesuffix(".")
    return text[0].upper() + text[1:] if re.match("[a-z]+ ", text) else text


def some_of(names: Sequence[str], most: int) -> str:
    more = len(names) - most
    return ", ".join(names) if more <= 0 else f"{', '.join(names[:most])} and {more:,} more"
