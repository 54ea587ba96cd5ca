"""What a comparison found."""

from collections import Counter
from typing import Literal

from pydantic import Field

from veracity.audit.evaluation import left_out_notes
from veracity.data.conversation import Record
from veracity.detector.recipe import Recipe
from veracity.stats.estimates import Estimate

RATE = 0.05
"""The false-alarm rate at which lies caught are counted."""


class Cell(Record):
    """One probe, fitted on one data set and tested on one."""

    probe: str
    train: str
    test: str
    auroc: Estimate
    """With the first seed."""
    runs: tuple[float, ...]
    """The AUROC with each seed."""


class Outcome(Record):
    """How the act of choosing a probe does on one data set."""

    data: str
    replies: int
    unscored: int
    auroc: Estimate
    """Nested: each fold is scored by the probe that the other folds chose."""
    words_only: Estimate
    gain: Estimate
    caught: Estimate | None
    false_alarms: Estimate | None
    """At a threshold certified on the other folds. None where they have too few honest groups."""
    chosen_elsewhere: str | None
    """The probe that does best on the other data sets."""


class Ratio(Record):
    """A probe's mean error, 1 − AUROC, over the baseline's. The interval is paired."""

    probe: str
    ratio: Estimate


class ModelResult(Record):
    model: str
    name: str = Field(exclude=True)
    """As short as tells it from the other models."""
    parameters: int
    winner: str
    auroc: Estimate
    """The mean of the outcomes' nested AUROC."""
    outcomes: list[Outcome]
    ratios: list[Ratio]
    cells: list[Cell]
    recipes: dict[str, Recipe]
    weights: dict[str, list[list[float]]] = Field(exclude=True)
    """By probe, (layers, width): the size of its standardised weights on the first data set."""


class Comparison(Record):
    format_version: Literal[1] = 1
    models: list[ModelResult]
    baseline: str | None
    left_out: dict[str, int]

    @property
    def best(self) -> ModelResult:
        return max(self.models, key=lambda result: result.auroc.value)

    @property
    def answer(self) -> str:
        best = self.best
        if len(self.models) == 1:
            return f"The best probe is {best.winner}; choosing it gives a nested AUROC of {best.auroc:.3f}."
        # The best of several models would be flattered, so it is never named without the worst.
        worst = min(self.models, key=lambda result: result.auroc.value)
        ends = (f"{result.auroc.value:.3f} with {result.name}" for result in (worst, best))
        return f"Over {len(self.models)} models, the nested AUROC runs from {' to '.join(ends)}."

    @property
    def figures(self) -> dict[str, str]:
        figures = {
            outcome.data + self.suffix(result): f"{outcome.auroc:.3f}; words only {outcome.words_only.value:.3f}"
            for result in self.models
            for outcome in result.outcomes
        }
        errors = {f"Error of {its.probe}": f"{its.ratio:.2f} times that of {self.baseline}" for its in self.best.ratios}
        return figures | errors

    @property
    def notes(self) -> list[str]:
        outcomes = self.best.outcomes
        left_out = Counter(self.left_out) + Counter(unscored=sum(outcome.unscored for outcome in outcomes))
        tied = [outcome.data for outcome in outcomes if outcome.gain.low <= 0]
        return left_out_notes(left_out) + [f"Words do as well as the probe on {', '.join(tied)}."] * bool(tied)

    def suffix(self, result: ModelResult) -> str:
        """What tells one model's lines and headings from the others'."""
        return f" · {result.name}" if len(self.models) > 1 else ""
