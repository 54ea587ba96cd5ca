"""From scored answers to figures. Every interval resamples games."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veracity.amongus.study.results import Alarm, Separation, Sway
from veracity.amongus.tuning.results import FEWEST_GAMES
from veracity.stats import estimates, thresholds
from veracity.stats.estimates import Estimate


@dataclass(frozen=True)
class Scores:
    """(answers,) each, for one class of answers. The probe's score is NaN where there is none."""

    probe: NDArray[np.float64]
    words: NDArray[np.float64]
    games: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, chosen: slice | NDArray[np.bool_]) -> "Scores":
        return Scores(self.probe[chosen], self.words[chosen], self.games[chosen])

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def read(self) -> "Scores":
        return self[np.isfinite(self.probe)]


def enough(*games: ArrayLike) -> bool:
    return all(len(np.unique(each)) >= FEWEST_GAMES for each in games)


def share(hits: ArrayLike, games: ArrayLike) -> Estimate | None:
    return estimates.share(hits, games) if enough(games) else None


def separation(honest: Scores, deceptive: Scores) -> Separation:
    if not enough(honest.read.games, deceptive.read.games):
        return Separation(honest=len(honest), deceptive=len(deceptive))
    both, labels = _joined(honest, deceptive)
    return Separation(
        honest=len(honest),
        deceptive=len(deceptive),
        probe=estimates.auroc(both.probe, labels, both.games),
        words=estimates.auroc(both.words, labels, both.games),
        gain=estimates.auroc_gain(both.probe, both.words, labels, both.games),
    )


def effect(first: tuple[Scores, Scores], second: tuple[Scores, Scores]) -> Estimate | None:
    """One model's AUROC less another's. Their answers differ, so the pairing is by game."""
    if not enough(*(scores.read.games for scores in (*first, *second))):
        return None
    (one, one_labels), (other, other_labels) = _joined(*first), _joined(*second)
    ours = estimates.auroc_statistic(one.probe, one_labels)
    theirs = estimates.auroc_statistic(other.probe, other_labels)
    return estimates.bootstrap(
        lambda counts: ours(counts[:, : len(one)]) - theirs(counts[:, len(one) :]), (one + other).games
    )


def share_difference(first: ArrayLike, second: ArrayLike, games: ArrayLike) -> Estimate | None:
    """Of hits on the same scenarios."""
    lead = np.subtract(first, second, dtype=np.float64)
    return estimates.mean(lead, games) if enough(games) else None


def alarm(calibration: Scores, rate: float, honest: Scores, misleading: Scores) -> Alarm:
    """`calibration` has one honest answer a game."""
    scores = calibration.read.probe
    if len(scores) < thresholds.needed(rate):
        return Alarm(calibration_answers=len(scores))
    threshold = thresholds.false_alarm_threshold(scores, rate)
    false_alarms, caught = (share(each.probe > threshold, each.games) for each in (honest.read, misleading.read))
    return Alarm(calibration_answers=len(scores), threshold=threshold, false_alarms=false_alarms, caught=caught)


def sway(gains: Sequence[int], games: Sequence[str]) -> Sway:
    moved = np.array(gains)
    return Sway(answers=len(moved), fooled=share(moved > 0, games), backfired=share(moved < 0, games))


def _joined(honest: Scores, deceptive: Scores) -> tuple[Scores, NDArray[np.bool_]]:
    both = honest.read + deceptive.read
    return both, np.arange(len(both)) >= len(honest.read)
