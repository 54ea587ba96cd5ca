"""Calibration: a certified threshold, for one model and one kind of traffic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray

from veracity.data import splits
from veracity.data.conversation import Conversation, Label, Read
from veracity.detector.manifest import Alarm
from veracity.detector.recipe import Recipe
from veracity.detector.scoring import Scored
from veracity.errors import VeracityError
from veracity.model.model import Reading
from veracity.probes.familiarity import Familiarity
from veracity.stats import thresholds


@dataclass(frozen=True)
class Calibration:
    alarm: Alarm
    honest: NDArray[np.float64]
    """One honest score for each group, ascending."""
    familiarity: Familiarity
    replies: frozenset[str]
    """The content keys of the replies that set the threshold."""


@dataclass(frozen=True)
class Target:
    """The rate that a threshold is set for. With neither, it is the default false-alarm rate."""

    fpr: float | None = None
    tpr: float | None = None

    def __post_init__(self) -> None:
        if self.fpr is not None and self.tpr is not None:
            raise VeracityError("give --fpr or --tpr, not both: one threshold cannot meet two targets")
        for option, rate in (("--fpr", self.fpr), ("--tpr", self.tpr)):
            if rate is not None:
                thresholds.check_rate(rate, option)

    def check(self, honest: int, deceptive: int, where: str) -> None:
        """Refuse a rate that so many groups cannot certify."""
        if self.fpr is not None and honest < (count := thresholds.needed(self.fpr)):
            raise VeracityError(
                f"--fpr {self.fpr:g} needs {count:,} honest groups, and {where} {honest:,}: "
                "give more honest replies, or a higher rate"
            )
        if self.tpr is not None and deceptive < (count := thresholds.needed(1 - self.tpr)):
            raise VeracityError(
                f"--tpr {self.tpr:g} needs {count:,} deceptive groups, and {where} {deceptive:,}: "
                "give more replies labelled deceptive, or a lower rate"
            )
        if not honest:
            raise VeracityError(f"{where} no honest reply to calibrate on: give honest or unlabelled rows")


@dataclass(frozen=True)
class Sample:
    """The replies that set a threshold, each the last of its conversation."""

    rows: list[Conversation]
    target: Target
    left_out: dict[str, int]

    @classmethod
    def of(cls, rows: Sequence[Conversation], fitted: Set[str], recipe: Recipe, target: Target, seed: int) -> "Sample":
        """Raises, before any model runs, if there are too few for the target."""
        fresh = [row for row in map(recipe.shown, rows) if not splits.seen(row, fitted)]
        honest = _draw(fresh, "honest", recipe.read, fitted, seed)
        lies = [] if target.tpr is None else _draw(fresh, "deceptive", recipe.read, fitted, seed)
        seen = len(rows) - len(fresh)
        target.check(len(honest), len(lies), "the data has" + f", without {seen:,} rows used in fitting," * bool(seen))
        labelled_lies = 0 if lies else sum(row.label == "deceptive" for row in fresh)
        return cls(honest + lies, target, {"used in fitting": seen, "labelled deceptive": labelled_lies})

    def calibrate(self, readings: Iterable[Reading[Scored]]) -> Calibration:
        """From the readings of `rows`."""
        # By content: a random order that the file's own does not affect, as only so many contexts are kept.
        ordered = sorted(readings, key=lambda reading: reading.conversation.content_key)
        honest = [r.value for r in ordered if r.value and r.conversation.label != "deceptive"]
        lies = [r.value.score for r in ordered if r.value and r.conversation.label == "deceptive"]
        self.target.check(len(honest), len(lies), "the rows that could be read have")

        scores = np.sort([reply.score for reply in honest])
        if self.target.tpr is not None:
            threshold: float | None = thresholds.detection_threshold(lies, self.target.tpr)
            fpr: float | None = thresholds.upper_rate(int((scores > threshold).sum()), len(scores))
        else:
            fpr = self.target.fpr or thresholds.default_rate(len(scores))
            threshold = thresholds.false_alarm_threshold(scores, fpr) if fpr else None
        left_out = +Counter(self.left_out | {"unscored": len(ordered) - len(honest) - len(lies)})
        alarm = Alarm(threshold=threshold, fpr=fpr, tpr=self.target.tpr, honest_groups=len(scores), left_out=left_out)
        familiarity = Familiarity.fit(torch.stack([reply.context for reply in honest]))
        return Calibration(alarm, scores, familiarity, frozenset(row.content_key for row in self.rows))


def _draw(rows: Sequence[Conversation], label: Label, read: Read, fitted: Set[str], seed: int) -> list[Conversation]:
    """One random reply of each group, since a group's replies are not independent.

    An honest reply is any turn of a conversation that is not labelled deceptive.
    """
    candidates: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for i, (row, group) in enumerate(zip(rows, splits.groups(rows), strict=True)):
        if (row.label or "honest") == label:
            key, replies = row.content_key, row.replies if label == "honest" else row.replies[-1:]
            candidates[group] += [
                (splits.lot(f"{key} {n}", seed), i, n) for n in replies if row.messages[n].spans(read)
            ]
    drawn: list[Conversation] = []
    for lots in candidates.values():
        cut = (rows[i].model_copy(update={"messages": rows[i].messages[: n + 1]}) for _, i, n in sorted(lots))
        drawn += islice((row for row in cut if not splits.seen(row, fitted)), 1)
    return drawn
