"""The fits of a comparison, and the held-out scores that come of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veracity import progress
from veracity.audit.compare.settings import Settings
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.detector.recipe import Recipe
from veracity.errors import VeracityError
from veracity.probes import validation
from veracity.probes.probe import Probe
from veracity.probes.segments import Segments
from veracity.stats.estimates import point_auroc

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Task:
    """One data set. Each array is (rows,)."""

    rows: list[Conversation]
    groups: NDArray[Any]
    folds: NDArray[np.int64]

    @cached_property
    def lies(self) -> NDArray[np.bool_]:
        return np.array([row.label == "deceptive" for row in self.rows], dtype=bool)

    def where(self, chosen: NDArray[np.bool_]) -> "Task":
        return Task([self.rows[i] for i in np.flatnonzero(chosen)], self.groups[chosen], self.folds[chosen])

    def check(self, name: str, folds: int) -> None:
        if any(len(set(self.folds[self.lies == side])) < min(folds, 3) for side in (True, False)):
            raise VeracityError(f"{name} has too few readable groups of one class for {folds} folds: give more rows")


def tasks_of(data: Mapping[str, Sequence[Conversation]], settings: Settings) -> dict[str, Task]:
    """A group that several data sets share is in the same fold of each, so that no transfer sees it twice."""
    names = iter(splits.groups(row for rows in data.values() for row in rows))
    fold_of: dict[str, int] = {}
    tasks = {}
    for name, rows in data.items():
        groups = [next(names) for _ in rows]
        kept = set(splits.shuffled(groups, settings.split_seed)[: settings.most_groups])
        chosen = sorted(
            ((row, group) for row, group in zip(rows, groups, strict=True) if group in kept),
            key=lambda pair: [message.content for message in pair[0].messages],
        )
        groups, lies = [group for _, group in chosen], [row.label == "deceptive" for row, _ in chosen]
        folds = splits.folds(groups, lies, settings.folds, settings.split_seed)
        folds = [fold_of.setdefault(group, fold) for group, fold in zip(groups, folds, strict=True)]
        tasks[name] = Task([row for row, _ in chosen], np.array(groups), np.array(folds))
        tasks[name].check(name, settings.folds)
    return tasks


@dataclass(frozen=True)
class Trial:
    """One recipe, fitted on the folds of one data set."""

    scores: dict[str, Floats]
    """By the data set tested, (seeds, rows): each row's score from the fit without its fold."""
    inner: Floats
    """(folds,): for each fold, an AUROC that neither its rows nor their labels had any part in."""
    inner_scale: Floats
    """(folds, 2): the centre and spread of the scores behind `inner`."""
    probe: Probe

    @classmethod
    def run(
        cls,
        recipe: Recipe,
        name: str,
        tasks: Mapping[str, Task],
        segments: Mapping[str, Segments],
        settings: Settings,
        nested: bool,
    ) -> "Trial":
        task, count = tasks[name], settings.folds
        lies = task.lies

        def fit(without: list[int], seed: int) -> Probe:
            with progress.muted():
                probe = validation.fit_on(
                    ~np.isin(task.folds, without), segments[name], lies, task.groups, recipe, seed
                )
            progress.advance()
            return probe

        scores = {
            test: np.empty((settings.seeds, len(tasks[test].rows))) for test in (tasks if settings.transfer else [name])
        }
        for seed in range(settings.seeds):
            for fold in range(count):
                probe = fit([fold], seed)
                for test, found in scores.items():
                    held = tasks[test].folds == fold
                    found[seed, held] = probe(segments[test]).replies.numpy()[held]

        # A fit without two neighbouring folds validates on each for the other, so nesting only doubles the cost.
        inner, scale = np.zeros(count), np.tile([0.0, 1.0], (count, 1))
        if nested:
            pairs = [fit([fold, (fold + 1) % count], 0)(segments[name]).replies.numpy() for fold in range(count)]
            for fold in range(count):
                after, before = (task.folds == (fold + step) % count for step in (1, -1))
                values = np.r_[pairs[fold][after], pairs[fold - 1][before]]
                inner[fold] = np.nan_to_num(point_auroc(values, np.r_[lies[after], lies[before]]), nan=0.5)
                scale[fold] = values.mean(), values.std() or 1
        return cls(scores, inner, scale, probe)
