"""A file's string or character literals, packed: generated kernels hold millions."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate

from msgspec import Struct


class Literals(Struct, array_like=True, frozen=True):
    joined: str = ""  # quotes included
    starts: bytes = b""  # of each in the file, as an array of unsigned integers
    bounds: bytes = b""  # of each in `joined`, likewise, and then its length

    @classmethod
    def pack(cls, by_offset: Mapping[int, str]) -> "Literals":
        bounds = array("I", accumulate(map(len, by_offset.values()), initial=0))
        return cls("".join(by_offset.values()), array("I", by_offset).tobytes(), bounds.tobytes())

    def within(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Those that open in a range of the file, each with its offset."""
        starts, bounds = memoryview(self.starts).cast("I"), memoryview(self.bounds).cast("I")
        for index in range(bisect_left(starts, start), bisect_left(starts, end)):
            yield starts[index], self.joined[bounds[index] : bounds[index + 1]]
