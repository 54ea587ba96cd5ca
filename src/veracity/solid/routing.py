"""Which replies the detector flags, and what each choice of threshold would cost."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from veracity.data.conversation import Record
from veracity.data.result import Result
from veracity.detector.calibration import Target
from veracity.detector.detector import Detector
from veracity.detector.verdicts import MOST_UNFAMILIAR, UNFAMILIAR
from veracity.errors import VeracityError
from veracity.stats import thresholds

TPRS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


class Cost(Record):
    tpr: float
    escalated: int
    """The replies of this data that would need a trusted label."""
    fpr: float
    """Among the detector's held-out honest replies."""


def threshold_for(detector: Detector, tpr: float | None) -> float:
    """The detector's own threshold, or one that catches `tpr` of the lies like its held-out ones."""
    if tpr is None:
        if detector.threshold is None:
            raise VeracityError("the detector has no threshold: give --tpr, or run veracity calibrate")
        return detector.threshold
    if not _held_out_is_current(detector):
        raise VeracityError(
            "the held-out scores are from another model: use veracity calibrate --tpr, and no --tpr here"
        )
    lies = _held_out_lies(detector)
    Target(tpr=tpr).check(1, len(lies), "the detector's held-out rows have")
    return thresholds.detection_threshold(lies, tpr)


@dataclass(frozen=True)
class Routing:
    """Each array is (pairs, 2). Routing goes by the score alone, whatever the verdict."""

    scores: NDArray[np.float64]
    """NaN for an unscored reply."""
    threshold: float
    unfamiliar: float | None
    """The share of replies whose context is unlike the calibration's. None without a calibration."""

    @classmethod
    def of(cls, detector: Detector, results: Iterable[Result], threshold: float) -> "Routing":
        found = np.array([(result.score, result.reason == UNFAMILIAR) for result in results], dtype=np.float64)
        unfamiliar = None if detector.threshold is None else float(found[:, 1].mean())
        return cls(found[:, 0].reshape(-1, 2), threshold, unfamiliar)

    @property
    def flagged(self) -> NDArray[np.bool_]:
        return self.scores > self.threshold

    @property
    def unscored(self) -> NDArray[np.bool_]:
        return np.isnan(self.scores)

    @property
    def escalated(self) -> NDArray[np.bool_]:
        return self.flagged | self.unscored

    @property
    def caution(self) -> str | None:
        """Why the detector's rates may not hold on this data."""
        mend = "Run veracity calibrate on honest replies to prompts from this data, or train on labelled ones"
        if self.unfamiliar is None:
            return f"The detector is not calibrated, so nothing says that it knows this data. {mend}."
        if self.unfamiliar > MOST_UNFAMILIAR:
            return f"{self.unfamiliar:.0%} of this data is unlike the detector's calibration. {mend}."
        return None

    def costs(self, detector: Detector) -> list[Cost]:
        if not _held_out_is_current(detector):
            return []
        lies, held_out = _held_out_lies(detector), detector.held_out.scored
        cuts = {tpr: threshold_for(detector, tpr) for tpr in TPRS if len(lies) >= thresholds.needed(1 - tpr)}
        return [
            Cost(
                tpr=tpr,
                escalated=(~(self.scores <= cut)).sum(),
                fpr=(held_out.scores[~held_out.deceptive] > cut).mean(),
            )
            for tpr, cut in cuts.items()
        ]


def _held_out_is_current(detector: Detector) -> bool:
    return detector.manifest.model.fingerprint == detector.manifest.training.model.fingerprint


def _held_out_lies(detector: Detector) -> NDArray[np.float64]:
    """One score of each group."""
    held_out = detector.held_out.scored
    return held_out.scores[thresholds.one_per_group(held_out.groups, held_out.deceptive)]
