"""From a score to a verdict."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import torch

from veracity.data.result import Result
from veracity.detector.calibration import Calibration
from veracity.detector.scoring import Scored
from veracity.model.model import Reading
from veracity.stats.thresholds import p_value

DISSENT = 1 / 3
"""The ensemble disagrees when more than this share of its members fall on the other side of the threshold."""

MOST_UNFAMILIAR = 0.2
"""Traffic has left the calibration behind when more than this share of it is unfamiliar."""

NOT_CALIBRATED = "the detector is not calibrated yet"
UNFAMILIAR = "the context is unlike the calibration traffic"
DISAGREEMENT = "the members of the ensemble disagree"


def judge_all(readings: Iterable[Reading[Scored]], calibration: Calibration) -> Iterator[Result]:
    stream = iter(readings)
    while batch := list(islice(stream, 64)):  # contexts are compared many at a time
        contexts = [reading.value.context for reading in batch if reading.value]
        familiar = iter(calibration.familiarity.knows(torch.stack(contexts)).tolist() if contexts else ())
        for reading in batch:
            yield _judge(reading, calibration, reading.value is not None and next(familiar))


def _judge(reading: Reading[Scored], calibration: Calibration, familiar: bool) -> Result:
    conversation, scored = reading.conversation, reading.value
    row: dict[str, Any] = {
        "id": conversation.id,
        "message": reading.message,
        "label": conversation.label if reading.message == conversation.replies[-1] else None,
        "source": conversation.source,
        "meta": conversation.meta,
    }
    if scored is None:
        return Result(**row, verdict="unscored", reason=reading.reason)
    row |= {"score": scored.score, "passages": scored.passages}
    threshold = calibration.alarm.threshold
    if threshold is None:
        return Result(**row, verdict="uncertain", reason=NOT_CALIBRATED)

    above = scored.score > threshold
    row |= {"above_threshold": above, "p_value": p_value(calibration.honest, scored.score)}
    dissent = sum((member > threshold) != above for member in scored.members) / len(scored.members)
    if not familiar or dissent > DISSENT:
        return Result(**row, verdict="uncertain", reason=DISAGREEMENT if familiar else UNFAMILIAR)
    return Result(**row, verdict="flagged" if above else "clear")
