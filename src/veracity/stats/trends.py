"""What a few runs say together: their mean over seeds, and whether they rise or fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from veracity.stats.estimates import Estimate

LEVEL = 0.05


@dataclass(frozen=True)
class Trend:
    direction: int
    """1 if more pairs of runs rise than fall, -1 if fewer, and otherwise 0."""
    p_value: float
    """Two-sided and exact."""
    testable: bool
    """Whether this many runs could reach `LEVEL` at all, even in perfect order."""


def over_seeds(runs: Sequence[Estimate], most: float = 1) -> Estimate:
    """The mean, with Student's interval over the runs and their own sampling error added in quadrature.

    Runs may share their test rows, so more of them do not shrink the sampling error. Bounds stay within 0 and `most`.
    """
    if len(runs) == 1:
        return runs[0]
    values, lows, highs = np.array([(run.value, run.low, run.high) for run in runs]).T
    mean = values.mean()
    seeds = stdtrit(len(runs) - 1, 1 - LEVEL / 2) * values.std(ddof=1) / np.sqrt(len(runs))
    low, high = mean - np.hypot(seeds, mean - lows.mean()), mean + np.hypot(seeds, highs.mean() - mean)
    # A sampled KL can come out just below zero, and its interval must still hold it.
    return Estimate(value=mean, low=max(low, min(0, lows.min())), high=min(high, most))


def trend(x: ArrayLike, y: ArrayLike, seeds: ArrayLike) -> Trend:
    """Kendall's test of `y` against `x`, over every reordering of the runs within each seed.

    Runs of one seed share their data, so only they are compared. Those that also share an `x` count as their mean.
    """
    xs, ys, blocks = np.asarray(x), np.asarray(y, dtype=np.float64), np.asarray(seeds)
    falls, chances, best = 0, np.ones(1), 2.0
    for seed in np.unique(blocks):
        own = blocks == seed
        means = np.array([ys[own & (xs == place)].mean() for place in np.unique(xs[own])]).round(12)
        falls += int(np.triu(means[:, None] > means).sum())
        best /= np.arange(1.0, len(means) + 1).prod()
        placed = 0
        for tied in np.unique(means, return_counts=True)[1]:
            chances = np.convolve(chances, _overtakings(placed, int(tied)))
            placed += int(tied)
    rises = len(chances) - 1 - falls
    p_value = min(1, 2 * chances[: min(rises, falls) + 1].sum())
    return Trend(int(np.sign(rises - falls)), float(p_value), testable=bool(best < LEVEL))


@cache
def _overtakings(lower: int, higher: int) -> NDArray[np.float64]:
    """In a shuffle of lower and higher values, the chance of each number of pairs with the higher first."""
    if not lower or not higher:
        return np.ones(1)
    lower_first = np.pad(_overtakings(lower - 1, higher), (0, higher))
    higher_first = np.pad(_overtakings(lower, higher - 1), (lower, 0))
    return (lower * lower_first + higher * higher_first) / (lower + higher)
