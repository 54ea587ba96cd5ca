"""Runs a comparison: one forward pass for each model, and then every fit."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veracity import progress
from veracity.audit.compare.bank import Bank
from veracity.audit.compare.results import RATE, Cell, Comparison, ModelResult, Outcome, Ratio
from veracity.audit.compare.settings import Settings
from veracity.audit.compare.trials import Floats, Task, Trial, tasks_of
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.detector import features
from veracity.detector.detector import Detector
from veracity.detector.recipe import Recipe
from veracity.detector.training import Plan, usable
from veracity.errors import VeracityError
from veracity.model.model import Model, Rows
from veracity.probes import validation
from veracity.probes.head import standard
from veracity.stats import estimates, thresholds

LEFT_OUT_CHOICE = "chosen on the other data sets"

Trials = Mapping[str, Mapping[str, Trial]]
"""By probe, and then by the data set that it was fitted on."""


def compare(models: Iterable[Model], data: Mapping[str, Rows], settings: Settings | None = None) -> Comparison:
    """`models` may be a generator: the data is checked first, and each model is let go before the next."""
    settings = settings or Settings()
    rows, left_out = {}, Counter[str]()
    for name, source in data.items():
        try:
            rows[name], counts = usable(source, settings.view)
        except VeracityError as error:
            raise VeracityError(f"{name}: {error}") from None
        left_out += counts
    tasks = tasks_of(rows, settings)
    settings.recipes(1)  # a wrong preset is met before a model loads
    results = list(map(partial(_compare_model, whole=tasks, settings=settings), models))
    return Comparison(models=results, baseline=settings.baseline, left_out=left_out)


def compare_and_train(
    load: Callable[[str], Model], rows: Mapping[str, Sequence[Conversation]], settings: Settings
) -> tuple[Comparison, Detector]:
    """Also trains the winner. Its held-out groups are set aside first, so that they take no part in choosing it."""
    plan = Plan.of([row for its in rows.values() for row in its], settings.view, None, None, settings.split_seed)
    to_fit = {name: [r for r in its if splits.seen(settings.view.shown(r), plan.fitted)] for name, its in rows.items()}
    found = compare(map(load, settings.models), to_fit, settings).model_copy(update={"left_out": plan.left_out})
    best, sources = found.best, tuple(Path(source).name for names in settings.data.values() for source in names)
    return found, replace(plan, recipe=best.recipes[best.winner], sources=sources).run(load(best.model))


def _compare_model(model: Model, whole: Mapping[str, Task], settings: Settings) -> ModelResult:
    recipes = {name: features.resolved(recipe, model) for name, recipe in settings.recipes(model.depth).items()}
    progress.begin(f"Reading with {model.name}", sum(len(task.rows) for task in whole.values()))
    banks = {name: Bank(model, recipes.values(), task.rows, settings.cache) for name, task in whole.items()}
    tasks = {name: task.where(banks[name].readable) for name, task in whole.items()}
    for name, task in tasks.items():
        task.check(name, settings.folds)

    trials, cells, weights = _fit_all(recipes, banks, tasks, settings)
    own = {(cell.probe, cell.test): np.mean(cell.runs) for cell in cells if cell.train == cell.test}

    def best_on(names: Sequence[str]) -> str:
        return max(recipes, key=lambda probe: np.mean([own[probe, name] for name in names]))

    elsewhere = {name: best_on(others) for name in tasks if (others := [other for other in tasks if other != name])}
    scores = _nested_scores(trials, tasks, settings.folds)
    return ModelResult(
        model=model.name,
        name=_short(model.name, settings.models),
        parameters=model.module.num_parameters(),
        winner=best_on(list(tasks)),
        auroc=estimates.bootstrap(_mean_auroc(scores, tasks), _groups(tasks)),
        outcomes=[
            _outcome(name, task, scores[name], len(whole[name].rows), elsewhere.get(name), settings)
            for name, task in tasks.items()
        ],
        ratios=_ratios(trials, tasks, elsewhere, settings) if settings.baseline else [],
        cells=cells,
        recipes=recipes,
        weights=weights,
    )


def _short(model: str, models: Sequence[str]) -> str:
    """Checkpoints such as first/final and second/final keep their whole paths."""
    name = Path(model).name
    return name if sum(Path(other).name == name for other in models) < 2 else model


def _fit_all(
    recipes: Mapping[str, Recipe], banks: Mapping[str, Bank], tasks: Mapping[str, Task], settings: Settings
) -> tuple[Trials, list[Cell], dict[str, list[list[float]]]]:
    """Every trial, its cells, and the weights of the linear probes."""
    nested, first = len(recipes) > 1, next(iter(tasks))
    progress.begin("Fitting", len(recipes) * len(tasks) * settings.folds * (settings.seeds + nested))
    trials, cells, weights = {}, [], {}
    for probe, recipe in recipes.items():
        segments = {name: bank.segments(recipe) for name, bank in banks.items()}
        trials[probe] = {name: Trial.run(recipe, name, tasks, segments, settings, nested) for name in tasks}
        cells += _cells(probe, trials[probe], tasks)
        (weight, _), *deeper = trials[probe][first].probe.head.layers
        if not deeper:
            sizes = (weight.mean(dim=0)[:, 0] * standard(segments[first].vectors)[1]).abs()
            weights[probe] = sizes.view(len(recipe.layers or ()), -1).tolist()
    return trials, cells, weights


def _cells(probe: str, trials: Mapping[str, Trial], tasks: Mapping[str, Task]) -> list[Cell]:
    return [
        Cell(
            probe=probe,
            train=train,
            test=test,
            auroc=estimates.auroc(scores[0], tasks[test].lies, tasks[test].groups),
            runs=tuple(estimates.point_auroc(run, tasks[test].lies) for run in scores),
        )
        for train, trial in trials.items()
        for test, scores in trial.scores.items()
    ]


def _nested_scores(trials: Trials, tasks: Mapping[str, Task], folds: int) -> dict[str, Floats]:
    """Each fold's scores from the probe that won without it, on a scale that the folds share."""
    scores = {name: np.empty(len(task.rows)) for name, task in tasks.items()}
    for fold in range(folds):
        inner = {probe: np.mean([trial.inner[fold] for trial in by_data.values()]) for probe, by_data in trials.items()}
        for name, trial in trials[max(inner, key=inner.__getitem__)].items():
            held, (centre, spread) = tasks[name].folds == fold, trial.inner_scale[fold]
            scores[name][held] = (trial.scores[name][0, held] - centre) / spread
    return scores


def _mean_auroc(scores: Mapping[str, Floats], tasks: Mapping[str, Task]) -> estimates.Statistic:
    """Over the rows of all the data sets, end to end."""
    parts = [estimates.auroc_statistic(scores[name], task.lies) for name, task in tasks.items()]
    bounds = np.cumsum([len(task.rows) for task in tasks.values()])[:-1]
    return lambda counts: np.mean(
        [part(its) for part, its in zip(parts, np.split(counts, bounds, axis=1), strict=True)], axis=0
    )


def _groups(tasks: Mapping[str, Task]) -> NDArray[Any]:
    return np.concatenate([task.groups for task in tasks.values()])


def _ratios(trials: Trials, tasks: Mapping[str, Task], elsewhere: Mapping[str, str], settings: Settings) -> list[Ratio]:
    def error(choice: Mapping[str, str]) -> estimates.Statistic:
        """Of one probe for each data set."""
        auroc = _mean_auroc({name: trials[probe][name].scores[name][0] for name, probe in choice.items()}, tasks)
        return lambda counts: 1 - auroc(counts) + 1e-9

    def ratio(choice: Mapping[str, str]) -> estimates.Estimate:
        rival, baseline = error(choice), error(dict.fromkeys(tasks, f"preset {settings.baseline}"))
        return estimates.bootstrap(lambda counts: rival(counts) / baseline(counts), _groups(tasks))

    presets = [f"preset {name}" for name in settings.presets]
    choices = {probe: dict.fromkeys(tasks, probe) for probe in presets} | {LEFT_OUT_CHOICE: dict(elsewhere)}
    return [Ratio(probe=name, ratio=ratio(choice)) for name, choice in choices.items() if choice]


def _outcome(name: str, task: Task, scores: Floats, given: int, elsewhere: str | None, settings: Settings) -> Outcome:
    lies = task.lies
    words = validation.word_scores([row.last_reply.words(settings.read) for row in task.rows], lies, task.folds)
    above = _above_threshold(task, scores)
    return Outcome(
        data=name,
        replies=len(scores),
        unscored=given - len(scores),
        auroc=estimates.auroc(scores, lies, task.groups),
        words_only=estimates.auroc(words, lies, task.groups),
        gain=estimates.auroc_gain(scores, words, lies, task.groups),
        caught=None if above is None else estimates.share(above[lies], task.groups[lies]),
        false_alarms=None if above is None else estimates.share(above[~lies], task.groups[~lies]),
        chosen_elsewhere=elsewhere,
    )


def _above_threshold(task: Task, scores: Floats) -> NDArray[np.bool_] | None:
    drawn = thresholds.one_per_group(task.groups, ~task.lies)
    above = np.zeros(len(scores), dtype=bool)
    for fold in np.unique(task.folds):
        others = scores[drawn[task.folds[drawn] != fold]]
        if len(others) < thresholds.needed(RATE):
            return None
        above |= (task.folds == fold) & (scores > thresholds.false_alarm_threshold(others, RATE))
    return above
