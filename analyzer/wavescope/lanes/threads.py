"""The threads of an emulated launch, as vectors."""

from functools import lru_cache
from math import prod

import numpy as np

from wavescope.interp.values import Vector
from wavescope.lanes.marks import NVIDIA_WIDTH
from wavescope.lanes.records import Shape

_WIDEST_WAVE = 64


class Threads:
    """Each block is padded to whole waves with threads that never run.

    Of a grid that is too large, these are the first blocks and the last one, which shows how far the grid reaches.
    """

    def __init__(self, grid: Shape, block: Shape, blocks: int, width: int) -> None:
        self.width = width
        self.per_block = block[0] * block[1] * block[2]
        self.padded = -(-self.per_block // _WIDEST_WAVE) * _WIDEST_WAVE
        self.size = self.padded * blocks
        self.index: Vector = np.arange(self.size)
        self.block, self.rank = np.divmod(self.index, self.padded)
        self.exists: Vector = self.rank < self.per_block
        self.lane: Vector = self.index % width
        self.bit: Vector = np.uint64(1) << self.lane.astype(np.uint64)
        self.group: Vector = self.index // NVIDIA_WIDTH
        self.is_upper: Vector = self.lane >= NVIDIA_WIDTH
        self.thread_index = _coordinates(self.rank, block)
        numbers = (
            np.where(self.block == blocks - 1, min(prod(grid), 2**62) - 1, self.block) if blocks > 1 else self.block
        )
        self.block_index = _coordinates(numbers, grid)

    def ballot(self, votes: Vector) -> Vector:
        """For each thread, the lanes of its wave that voted."""
        words = np.packbits(votes, bitorder="little").view(f"u{self.width // 8}")
        return np.repeat(words.astype(np.uint64), self.width)


def _coordinates(number: Vector, shape: Shape) -> list[Vector | int]:
    x, y, z = shape
    along = (number % x, number // x % y, number // x // y % z)
    return [each.astype(np.uint32) if size > 1 else 0 for each, size in zip(along, shape, strict=True)]


threads_of = lru_cache(maxsize=256)(Threads)
