"""How a detector does on labelled replies that it was not fitted on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from veracity import progress
from veracity.audit.tally import Tally
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import conversations
from veracity.detector.description import counted
from veracity.detector.detector import Detector
from veracity.detector.performance import Labelled, Performance
from veracity.detector.verdicts import judge_all
from veracity.errors import VeracityError
from veracity.model.model import Model, Rows


@dataclass(frozen=True)
class Evaluation:
    performance: Performance
    labelled: Labelled
    tally: Tally

    @classmethod
    def of(cls, tally: Tally) -> "Evaluation | None":
        """From the labelled replies of a scan. None unless both classes have scores."""
        if not tally.outcomes:
            return None
        scores, deceptive, cases, verdicts = zip(*tally.outcomes, strict=True)
        groups = np.unique(splits.merge(cases), return_inverse=True)[1]
        labelled = Labelled(np.array(scores, dtype=np.float64), tally.word_scores(), np.array(deceptive), groups)
        if not labelled.has_both_classes:
            return None
        return cls(Performance.of(labelled, np.array(verdicts), tally.detector.threshold), labelled, tally)


@dataclass(frozen=True)
class Unseen:
    """The labelled rows that took no part in fitting. They are chosen and checked before a model loads."""

    detector: Detector
    rows: list[Conversation]
    left_out: Counter[str]

    @classmethod
    def of(cls, detector: Detector, data: Rows) -> "Unseen":
        given = list(conversations(data))
        labelled = [row for row in given if row.label and row.replies]
        rows = [row for row in labelled if not detector.was_fitted_on(row)]
        left_out = +Counter({"unlabelled": len(given) - len(labelled), "used in fitting": len(labelled) - len(rows)})
        counts = Counter(row.label for row in rows)
        if len(counts) < 2:
            others = "".join(f"; {count:,} rows are {cause}" for cause, count in left_out.items())
            raise VeracityError(
                f"this needs unseen replies of both classes, and there are {counts['honest']:,} honest and "
                f"{counts['deceptive']:,} deceptive{others}. For other data, use veracity scan"
            )
        return cls(detector, rows, left_out)

    @property
    def notes(self) -> list[str]:
        """What was left out, and what makes the figures look better than they are."""
        notes = left_out_notes(self.left_out)
        if count := sum(map(self.detector.was_calibrated_on, self.rows)):
            notes.append(f"{count:,} of these replies set the threshold, so they are no test of it.")
        if min(Counter(row.label for row in self.rows).values()) < 10:
            notes.append("A class has fewer than 10 replies: too few for the AUROC's interval to hold.")
        return notes

    def evaluate(self, model: Model) -> Evaluation:
        self.detector.check(model)
        progress.begin("Scanning", len(self.rows))
        tally = Tally(self.detector, detailed=True)
        results = judge_all(self.detector.scores(model, self.rows, last_only=True), self.detector.calibration)
        for row, result in zip(self.rows, results, strict=True):
            tally.add(row, [result])
        if (evaluation := Evaluation.of(tally)) is None:
            raise VeracityError(f"a whole class is unreadable: {tally.summary.figures['Unscored']}")
        return evaluation


def evaluate(detector: Detector, model: Model, data: Rows) -> Evaluation:
    """Rows without a label, and rows that the probe was fitted on, are left out."""
    return Unseen.of(detector, data).evaluate(model)


def left_out_notes(counts: Mapping[str, int]) -> list[str]:
    return [f"Left out: {counted(counts)}."] if counts else []
