"""Stand-ins for sizes, and made-up contents for memory."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from wavescope.interp.arithmetic import cast
from wavescope.interp.types import Type
from wavescope.interp.values import Vector

CHOICES = 256  # of stand-ins: a launcher runs with a thread for each
ROUND_CHOICES = 176  # the first ones have only powers of two, which suit code that takes sizes to divide evenly
ALIKE = (256, 64, 32, 16, 4, 128, 1024, 1, 2, 8, 512)  # the very first give every size the same number
CELLS = 131_071  # of a buffer; addresses wrap around

_ROUND = (16, 16, 16, 16, 16, 256, 256, 256, 256, 256, 64, 64, 128, 512, 1024, 32, 8, 4)
_RAGGED = (7, 7, 13, 13, 1, 2, 3, 96, 96, 160, 160, 200, 80, 32, 256, 256, 2048, 4096, 65536)
_MARGINS = (0, 1, 0, 1, 0.7, 0)  # by which the range of each 32-lane group is widened
_ZERO, _MIXED, _HIGH, _NEGATIVE, _FEW, _LIMIT = range(6)
# What each 32-lane group is given in the runs that try votes: neighbours differ, in most ways that a vote can see.
_PROFILES = (
    _ZERO,
    _MIXED,
    _MIXED,
    _HIGH,
    _HIGH,
    _ZERO,
    _FEW,
    _FEW,
    _LIMIT,
    _HIGH,
    _MIXED,
    _ZERO,
    _NEGATIVE,
    _MIXED,
    _HIGH,
    _NEGATIVE,
    _MIXED,
    _LIMIT,
)


@lru_cache(maxsize=8192)
def _sizes(name: int) -> Vector:
    picks = _noise()[np.arange(CHOICES) + name % (CELLS - CHOICES)]
    sizes = np.take(_ROUND, (picks * len(_ROUND)).astype(int))
    sizes[ROUND_CHOICES:] = np.take(_RAGGED, (picks[ROUND_CHOICES:] * len(_RAGGED)).astype(int))
    sizes[: len(ALIKE)] = ALIKE
    return sizes


def stand_in(name: int, of: Type, choice: int | None) -> Any:
    """For one choice, or as a vector for all."""
    if of.kind == "float":
        return 0.5 + name % 8 / 32
    sizes = _sizes(name) if of.kind != "bool" else _sizes(name ^ 1) >= 64
    if of.size == 1:
        sizes = np.minimum(sizes, 64)
    return cast(sizes if choice is None else sizes[choice].item(), of)


@cache
def _noise() -> Vector:
    return np.random.default_rng(0).random(CELLS)


class Inputs:
    """Memory gets its contents when a thread first reads it, and keeps them for the run that it is compared with.

    One half of each wave gets a wider range, mostly the upper one, so that leaving it out changes a maximum too.
    """

    def __init__(self, votes: int = 0, limits: Iterable[float] = (), garbage: int = 1000) -> None:
        """`limits` are the numbers that the kernel compares data with, and that data should therefore hit."""
        self._limits = np.array([*limits][:8] or [0], float)
        self.garbage = garbage  # what is added to shared memory that nobody wrote, so that reading it shows
        self._votes = votes  # 0, or the number of a run that tries votes
        self._buffers: dict[tuple[int, bool], tuple[Vector, Vector]] = {}

    def read(self, region: int, cells: Vector, of: Type, groups: Vector, active: Vector) -> Vector:
        """`groups` numbers each thread's 32-lane group."""
        key = region, of.kind == "float"
        if key not in self._buffers:
            self._buffers[key] = np.zeros(CELLS), np.zeros(CELLS, bool)
        values, is_known = self._buffers[key]
        fresh = active & ~is_known[cells]
        if fresh.any():
            new = cells[fresh][::-1]  # so that the first thread to read a cell decides
            noise = _noise()[(new + region * 7919) % CELLS]
            values[new] = self._made_up(noise, groups[fresh][::-1], of.kind == "float")
            is_known[new] = True
        read = values[cells]
        if of.kind == "float":
            return read
        if of.kind == "bool":
            return read % 2 >= 1
        return (read if of.signed else np.where(read == -1, read, np.abs(read))).astype(np.int64).astype(of.dtype)

    def _made_up(self, noise: Vector, groups: Vector, is_real: bool) -> Vector:
        if not self._votes:
            low, high = (-1.0, 2.0) if is_real else (20.0, 90.0)
            margin = np.take(_MARGINS, groups % len(_MARGINS)) * (1.0 if is_real else 19.0)
            return low - margin + noise * (high - low + 2 * margin)
        profile = np.take(_PROFILES, (groups + (self._votes - 1) * 6) % len(_PROFILES))
        mixed = np.where(noise * 64 % 1 < 0.25, 0, noise * (8 if is_real else 300) - (3 if is_real else 20))
        limits = self._limits if is_real else np.nan_to_num(self._limits).clip(-(2**31), 2**32 - 1)
        mixed = np.where(noise * 64 % 1 > 0.85, limits[(noise * 4096).astype(int) % len(limits)], mixed)
        at_limit = limits[(groups // len(_PROFILES) + self._votes - 1) % len(limits)]
        by_profile = (0.0, mixed, 1e4 if is_real else 321, -1.0, np.floor(noise * 4), at_limit)
        return np.choose(profile, np.broadcast_arrays(profile, *by_profile)[1:])
