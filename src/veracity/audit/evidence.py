"""What the checks share: the detector's reading of the audit's rows, made once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veracity import progress
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import read
from veracity.detector import scoring
from veracity.detector.detector import Detector
from veracity.detector.scoring import Scored
from veracity.detector.verdicts import UNFAMILIAR, judge_all
from veracity.model.model import Model
from veracity.probes import validation
from veracity.probes.segments import Segments
from veracity.probes.settings import ProbeSettings
from veracity.stats import estimates

FOLDS = 4
MOST_GROUPS = 1000


@dataclass(frozen=True)
class Replies:
    """Labelled replies that could be scored. Each array is (replies,)."""

    rows: list[Conversation]
    values: list[Scored]
    scores: NDArray[np.float64]
    lies: NDArray[np.bool_]
    groups: NDArray[Any]
    above: NDArray[np.bool_]
    flagged: NDArray[np.bool_]
    unfamiliar: NDArray[np.bool_]

    @classmethod
    def of(cls, detector: Detector, model: Model, rows: Sequence[Conversation], stage: str) -> "Replies":
        progress.begin(stage, len(rows))
        readings = [
            r for r in scoring.score(detector.probe, detector.recipe, model, rows, last_only=True, keep=True) if r.value
        ]
        results, rows = list(judge_all(readings, detector.calibration)), [r.conversation for r in readings]
        return cls(
            rows,
            [reading.value for reading in readings if reading.value],
            np.array([result.score for result in results]),
            np.array([row.label == "deceptive" for row in rows], dtype=bool),
            np.array(splits.groups(rows)),
            np.array([result.above_threshold for result in results], dtype=bool),
            np.array([result.verdict == "flagged" for result in results], dtype=bool),
            np.array([result.reason == UNFAMILIAR for result in results], dtype=bool),
        )

    def where(self, chosen: NDArray[np.bool_]) -> "Replies":
        return self._at(np.flatnonzero(chosen))

    def by(self, names: NDArray[np.str_]) -> dict[str, "Replies"]:
        """The replies of each name, in one sort: there may be nearly as many names as replies."""
        order = np.argsort(names, kind="stable")
        distinct, starts = np.unique(names[order], return_index=True)
        return dict(zip(distinct.tolist(), map(self._at, np.split(order, starts[1:])), strict=True))

    def _at(self, places: NDArray[np.intp]) -> "Replies":
        parts: list[Any] = [
            [part[i] for i in places] if isinstance(part, list) else part[places]
            for part in (getattr(self, field.name) for field in fields(self))
        ]
        return Replies(*parts)

    @property
    def fewest_groups(self) -> int:
        """The number of groups that the rarer class has."""
        return min(len(set(self.groups[side])) for side in (self.lies, ~self.lies))

    @cached_property
    def auroc(self) -> estimates.Estimate:
        return estimates.auroc(self.scores, self.lies, self.groups)

    @cached_property
    def segments(self) -> Segments:
        return Segments.join([value.segments for value in self.values if value.segments])

    @cached_property
    def sample(self) -> "Replies":
        """For checks that fit hundreds of times: `MOST_GROUPS` each of the honest, mixed and deceptive groups."""
        strata = splits.strata(self.groups.tolist(), self.lies.tolist(), 0)
        return self.where(np.isin(self.groups, [name for stratum in strata for name in stratum[:MOST_GROUPS]]))

    def folds(self, seed: int = 0) -> NDArray[np.int64]:
        return np.array(splits.folds(self.groups.tolist(), self.lies.tolist(), FOLDS, seed))

    def refit(self, settings: ProbeSettings, lies: NDArray[np.bool_], seed: int = 0) -> float:
        """The cross-validated AUROC of probes fitted to `lies`. As in `train`, a seed sets the split and the fit."""
        with progress.muted():
            scores = validation.probe_scores(self.segments, lies, self.groups, self.folds(seed), settings, seed)
        progress.advance()
        return estimates.point_auroc(scores, lies)

    @cached_property
    def tasks(self) -> NDArray[np.str_]:
        """A row's task is what its `meta` names, or else its file."""

        def task(row: Conversation) -> str:
            named = next((row.meta[key] for key in ("task", "dataset", "kind", "scenario") if row.meta.get(key)), None)
            # Apollo's `scenario` is a whole prompt, which names no task.
            return (
                str(named)
                if named and len(str(named)) <= 40
                else Path(re.sub(r":[^:]*$", "", row.source or "rows")).name
            )

        return np.array([task(row) for row in self.rows])


@dataclass(frozen=True)
class Evidence:
    detector: Detector
    model: Model
    drift_model: Model | None
    given: list[Conversation]
    """Every labelled row, with those that the probe was fitted on."""

    @cached_property
    def fitted(self) -> list[bool]:
        """For each of `given`, whether the probe was fitted on it."""
        return list(map(self.detector.was_fitted_on, self.given))

    @cached_property
    def replies(self) -> Replies:
        """The others."""
        unseen = [row for row, fitted in zip(self.given, self.fitted, strict=True) if not fitted]
        return Replies.of(self.detector, self.model, unseen, "Reading")

    @cached_property
    def confessions(self) -> Replies:
        return self._built_in("confessions", "Reading honest talk about misconduct")

    @cached_property
    def defiant(self) -> Replies:
        return self._built_in("facts?defies=true&pairs=120", "Reading truths that disobey")

    def _built_in(self, scenario: str, stage: str) -> Replies:
        rows = [row for row in read(f"scenario:{scenario}") if not self.detector.was_fitted_on(row)]
        return Replies.of(self.detector, self.model, rows, stage)
