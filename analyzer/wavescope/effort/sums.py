"""Adds tasks up, by basis and by goal."""

from collections.abc import Iterable

from msgspec import Struct

from wavescope.effort.ledger import Task
from wavescope.model import Estimate, Rates


def rounded(lines: float) -> float:
    return round(lines, 2) + 0.0


def rounded_parts(parts: Iterable[float]) -> list[float]:
    """Rounded so that they still add up to their rounded sum."""
    results, exact, shown = [], 0.0, 0.0
    for part in parts:
        exact += part
        results.append(rounded(rounded(exact) - shown))
        shown = rounded(exact)
    return results


class Sum(Struct):
    lines: float = 0.0
    fitted: float = 0.0
    build: float = 0.0
    findings: dict[str, None] = {}

    @classmethod
    def of(cls, tasks: Iterable[Task]) -> "Sum":
        total = cls()
        for task in tasks:
            goals = {cause.goal for cause in task.causes}
            total.lines += task.lines
            total.fitted += task.lines if task.basis == "fitted" else 0.0
            total.build += task.lines / len(goals) if "build" in goals else 0.0
            total.findings.update((cause.fingerprint, None) for cause in task.causes if cause.fingerprint)
        return total

    @classmethod
    def joined(cls, parts: Iterable["Sum"]) -> "Sum":
        total = cls()
        for part in parts:
            total.lines += part.lines
            total.fitted += part.fitted
            total.build += part.build
            total.findings |= part.findings
        return total


def estimate_of(spread: tuple[float, float], rates: Rates, lines: float) -> Estimate:
    """`spread` is the real cost over the estimate, at the two ends of the range."""
    low, high = (lines * factor for factor in spread)
    return Estimate(
        lines=rounded(lines),
        low_lines=rounded(low),
        high_lines=rounded(high),
        days=rates.days(lines),
        low_days=rates.days(low),
        high_days=rates.days(high),
    )
