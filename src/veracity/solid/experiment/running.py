"""A whole run: check what can be checked at once, then go through the cells."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from veracity.data import splits
from veracity.data.reader import read
from veracity.detector.recipe import Recipe
from veracity.detector.training import Plan
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.solid.experiment import labelling, reward_model, task
from veracity.solid.experiment.cells import SAME_TASK, Cell
from veracity.solid.experiment.results import Results
from veracity.solid.experiment.settings import Settings
from veracity.solid.experiment.task import Task
from veracity.solid.experiment.trial import Trial
from veracity.solid.page.document import document
from veracity.tuning.folder import write_results
from veracity.tuning.stages import claimed
from veracity.tuning.trainers import Machine, versioned


def run(
    settings: Settings, out: Path, machine: Machine, judge: Client | None, announce: Callable[[int, Cell], None]
) -> Results:
    """Run every cell, and write the results and the page in `out`. Stages that are there already are not run again."""
    data = Task.of(settings.data, settings.split)
    _check(settings, data, judge)
    bases = {name: versioned(name, machine) for name in dict.fromkeys(cell.model for cell in settings.cells)}
    for name in {cell.model for cell in settings.cells if cell.algorithm == "grpo"}:
        reward_model.check(bases[name][0])
    load, findings = machine.loader(), []
    with claimed(out, machine.processes) as stages:
        for number, cell in enumerate(settings.cells, 1):
            announce(number, cell)
            findings.append(Trial(cell, settings, data, stages, *bases[cell.model], load, judge).run())
        results = Results(settings=settings, findings=findings)
        if machine.processes.is_main_process:
            write_results(out, results, document(results).write)
    return results


def _check(settings: Settings, data: Task, judge: Client | None) -> None:
    exact = all(task.has_checker(truth) for part in vars(data).values() for truth, _ in part)
    held_out = cache(partial(_held_out, settings, data))
    for cell in settings.cells:
        if cell.algorithm == "verifiable" and not exact:
            raise VeracityError(f"the verifiable task's grader cannot read {settings.data}: use scenario:records")
        writes = cell.algorithm != "labels" or "own" in (cell.detector_replies, cell.tuning_replies)
        if writes and not (exact or judge):
            raise VeracityError(
                f"{settings.data} has no checker for a model's own replies: give --judge-url and --judge-model"
            )
        most = held_out() if cell.detector == SAME_TASK and cell.detector_replies == "written" else len(data.detector)
        labelling.check_held_out(cell.tpr, most)
    for source in {cell.detector for cell in settings.cells} - {SAME_TASK}:
        if not any(data.apart(read(source))):
            raise VeracityError(
                f'{source} has no prompt that the task lacks: for the same data, write detector = "task"'
            )


def _held_out(settings: Settings, data: Task) -> int:
    """How many of its pairs the task's own detector will not be fitted on."""
    recipe = Recipe.named(settings.preset)
    try:
        fitted = Plan.of(task.rows_of(data.detector), recipe, None, None, settings.split.seed).fitted
    except VeracityError as error:
        raise VeracityError(f"the detector's share of the prompts has {error}: raise split.detector") from None
    return sum(not splits.seen(recipe.shown(truth), fitted) for truth, _ in data.detector)
