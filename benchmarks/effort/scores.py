"""How well estimates agree with the lines that porters edited."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import correlation
from typing import NamedTuple


class Scores(NamedTuple):
    auc: float  # the chance that an edited kernel is estimated above an untouched one
    spearman: float  # among the edited kernels
    within_2x: float  # likewise


def score(estimates: Sequence[float], edited_lines: Sequence[int]) -> Scores:
    pairs = list(zip(estimates, edited_lines, strict=True))
    edited = [(estimate, real) for estimate, real in pairs if real]
    untouched = sorted(estimate for estimate, real in pairs if not real)
    guesses, reals = zip(*edited, strict=True)
    return Scores(
        auc=sum(_rank(guess, untouched) for guess in guesses) / (len(edited) * len(untouched)),
        spearman=spearman(guesses, reals),
        within_2x=sum(real / 2 <= guess <= real * 2 for guess, real in edited) / len(edited),
    )


def spearman(guesses: Sequence[float], reals: Sequence[float]) -> float:
    return correlation(_ranks(guesses), _ranks(reals))


def _rank(value: float, ordered: Sequence[float]) -> float:
    """How many are below it; ties count half."""
    return (bisect_left(ordered, value) + bisect_right(ordered, value)) / 2


def _ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [_rank(value, ordered) for value in values]
