"""AUROC and shares, with 95% intervals that resample groups, not rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from veracity.data.conversation import Record

RESAMPLES = 1000

Statistic = Callable[[NDArray[Any]], NDArray[np.float64]]
"""(draws,) figures from (draws, rows): how often each row counts in each draw. NaN where undefined."""


class Estimate(Record):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def auroc_statistic(scores: ArrayLike, deceptive: ArrayLike) -> Statistic:
    """The chance that a deceptive reply outscores an honest one. A tie counts half."""
    values, lies = np.asarray(scores), np.asarray(deceptive, dtype=bool)
    honest = np.flatnonzero(~lies)[np.argsort(values[~lies])]
    below, up_to = (np.searchsorted(values[honest], values[lies], side) for side in ("left", "right"))

    def statistic(counts: NDArray[Any]) -> NDArray[np.float64]:
        beaten = np.cumulative_sum(counts[:, honest], axis=1, include_initial=True)
        wins = (counts[:, lies] * (beaten[:, below] + beaten[:, up_to])).sum(axis=1) / 2
        with np.errstate(invalid="ignore"):
            return wins / (counts[:, lies].sum(axis=1) * beaten[:, -1])

    return statistic


def point_auroc(scores: ArrayLike, deceptive: ArrayLike) -> float:
    return float(auroc_statistic(scores, deceptive)(np.ones((1, np.asarray(scores).size)))[0])


def auroc(scores: ArrayLike, deceptive: ArrayLike, groups: ArrayLike) -> Estimate:
    return bootstrap(auroc_statistic(scores, deceptive), groups)


def auroc_gain(scores: ArrayLike, baseline: ArrayLike, deceptive: ArrayLike, groups: ArrayLike) -> Estimate:
    """The AUROC of `scores` less that of `baseline`, paired."""
    first, second = auroc_statistic(scores, deceptive), auroc_statistic(baseline, deceptive)
    return bootstrap(lambda counts: first(counts) - second(counts), groups)


def mean(values: ArrayLike, groups: ArrayLike) -> Estimate:
    numbers = np.asarray(values, dtype=np.float64)
    return bootstrap(lambda counts: counts @ numbers / counts.sum(axis=1), groups)


def share(hits: ArrayLike, groups: ArrayLike) -> Estimate:
    """Resampling alone claims certainty at 0% and 100%, so the interval is at least the exact binomial one."""
    values = np.asarray(hits, dtype=np.float64)
    found = mean(values, groups)
    trials = len(values) if 0 < found.value < 1 else len(np.unique(groups))
    successes = found.value * trials
    low = betaincinv(successes, trials - successes + 1, 0.025) if found.value > 0 else 0
    high = betaincinv(successes + 1, trials - successes, 0.975) if found.value < 1 else 1
    return Estimate(value=found.value, low=min(low, found.low), high=max(high, found.high))


def spread(values: ArrayLike) -> Estimate:
    """The mean of a few runs, between the lowest and the highest."""
    runs = np.asarray(values, dtype=np.float64)
    return Estimate(value=runs.mean(), low=runs.min(), high=runs.max())


def bootstrap(statistic: Statistic, groups: ArrayLike) -> Estimate:
    names, members = np.unique(np.asarray(groups), return_inverse=True)
    random, size = np.random.default_rng(0), len(names)
    batch = max(1, (1 << 18) // len(members))
    figures = []
    for done in range(0, RESAMPLES, batch):
        draws = min(batch, RESAMPLES - done)
        picks = random.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
        figures.append(statistic(np.bincount(picks.ravel(), minlength=draws * size).reshape(draws, size)[:, members]))
    low, high = np.nanquantile(np.concatenate(figures), [0.025, 0.975])
    return Estimate(value=statistic(np.ones((1, len(members))))[0], low=low, high=high)
