"""Provenance: the tags that say where a value came from, and the marks that say at which place."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from wavescope.interp.values import FIRST_FREE_TAG
from wavescope.syntax.ir import NOTHING, Syntax

NVIDIA_WIDTH = 32
ON_HOST = "host"  # the `detail` of a mark that a launcher made

(
    WIDTH,  # the hardware's wave size
    RUNTIME_WIDTH,  # as `warpSize`, which is no constant in HIP
    WRITTEN_WIDTH,  # as a 64 that only AMD's build sees
    THREAD,
    GRID,  # the grid's size
    MASK,  # it is a lane mask, with a bit for each lane of the wave
    SHIFTED_MASK,  # one that was shifted down by a whole group
    TICKET,  # the result of an atomic, which depends on the order of the threads
    FIXED,  # a position in a 32-lane group, or the number of such a group
    WIDE,  # it has passed a step between the two halves of a wave that was meant so
    CUT,  # a loop that depends on the width was cut short before it
    OWN_DATA,  # the two halves of a wave have read it from different places
    PARAMETER,  # a stand-in for a number, a struct or a template argument that a launcher is given
    _FIRST_MARK,
) = (FIRST_FREE_TAG << bit for bit in range(14))

Kind = Literal[
    # a 32 that is written in the code, and what it is used for
    "lane",
    "group",
    "span",  # of a reduction or a scan
    "tile",  # a stated width
    "count",
    "times",
    "bound",
    "step",  # of a counter that all threads share; it matters only once a lane number is added
    "test",  # of the width itself
    "constant",  # any other constant that meets the hardware's width
    # what the wave does
    "width",  # where it is asked for
    "meeting",  # where it meets a position in a 32-lane group
    "crossing",  # a cross-lane step that gives other results than it would in 32-lane groups
    "ballot",
    "narrowed",
    "shift",
    "setting",
    "unwritten",  # a read of shared memory that no thread wrote
]
POSITIONS: tuple[Kind, ...] = ("lane", "group", "tile")
THIRTY_TWOS: tuple[Kind, ...] = (*POSITIONS, "span", "count", "times", "bound")


class Mark(NamedTuple):
    kind: Kind
    at: Syntax
    trail: tuple[Syntax, ...] = ()  # of the constant
    calls: tuple[Syntax, ...] = ()  # that lead there, outermost first
    detail: str = ""


class Marks:
    """Gives each mark a tag of its own."""

    def __init__(self) -> None:
        self._tags: dict[Mark, int] = {}
        self._marks: list[Mark] = []

    def tag(self, mark: Mark) -> int:
        if (tag := self._tags.get(mark)) is None:
            tag = self._tags[mark] = _FIRST_MARK << len(self._marks)
            self._marks.append(mark)
        return tag

    def setting(self, kind: str, position: int) -> int:
        """The tag of a kernel's template argument, or of an argument that is a constant."""
        return self.tag(Mark("setting", NOTHING, detail=f"{kind} {position}"))

    def of(self, tags: int, *kinds: Kind) -> list[Mark]:
        """By kind, and then as they were made."""
        found = list(self._all(tags // _FIRST_MARK))
        return [mark for kind in kinds for mark in found if mark.kind == kind]

    def _all(self, bits: int) -> Iterator[Mark]:
        while bits:
            lowest = bits & -bits
            yield self._marks[lowest.bit_length() - 1]
            bits ^= lowest
