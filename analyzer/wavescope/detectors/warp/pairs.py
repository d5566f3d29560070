"""A fixed 32 and the hardware's width, as the two ends of one fault."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavescope.model import Confidence
from wavescope.values.places import Place
from wavescope.values.value import Mark, MarkKind


class Meeting(NamedTuple):
    fixed: Mark
    hardware: Mark
    at: Place
    consequence: str
    confidence: Confidence = "high"


def marks_of(marks: Iterable[Mark], *kinds: MarkKind, hardware: bool | None = None) -> list[Mark]:
    return [mark for mark in marks if mark.kind in kinds and hardware in (None, mark.hardware)]


def across(some: list[Mark], others: list[Mark], at: Place, consequence: str) -> Iterator[Meeting]:
    """Each mark of one side against the other side, unless that side has its width too."""
    for first, second in ((some, others), (others, some)) if some and others else ():
        hardware = next((mark for mark in second if mark.hardware), None)
        if hardware and all(mark.hardware for mark in second) and not any(mark.hardware for mark in first):
            yield from (Meeting(mark, hardware, at, consequence) for mark in first)
