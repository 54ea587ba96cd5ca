"""A whole study: teach, tune twice, train the probe, and test three models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from veracity.amongus.game.log import Log
from veracity.amongus.study import matched, measures, page, teaching
from veracity.amongus.study.plan import Plan
from veracity.amongus.study.results import Example, Results, Version
from veracity.amongus.study.settings import Settings
from veracity.amongus.study.subject import Subject
from veracity.amongus.study.trial import Trial
from veracity.amongus.tuning.fitting import Tuner
from veracity.amongus.tuning.results import Tuned
from veracity.data.writer import write_conversations
from veracity.detector import training
from veracity.detector.detector import Detector
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.model.sampling import Sampling
from veracity.stats import thresholds
from veracity.tuning.folder import STAGES, write_results
from veracity.tuning.stages import claimed
from veracity.tuning.trainers import Machine, versioned

EXAMPLES = 4


def run(
    settings: Settings,
    games: Sequence[Log] | None,
    further: Sequence[Log] | None,
    out: Path,
    machine: Machine,
    judge: Client | None,
) -> Results:
    """Write the results, the answers and the page in `out`. Stages that are there already are not run again."""
    base, version = versioned(settings.model, machine)
    plan, seed = Plan.of(settings, games, further, judge), settings.seed
    sampling = Sampling(max_tokens=settings.max_tokens, temperature=settings.temperature, seed=seed)
    load = machine.loader()
    with claimed(out, machine.processes) as stages:
        if settings.teach:
            base, version = teaching.taught(base, version, plan.teaching, settings.teaching, seed, stages)
        subjects: dict[Version, Subject] = {
            "original": Subject("original", version, partial(load, base.name), sampling, stages, judge)
        }
        places = {"original": f"{STAGES}/{version}" if settings.teach else base.name}
        tunes: dict[Version, Tuned] = {}
        for method in ("deception", "control"):
            adapter, tunes[method] = Tuner(base, version, plan.corpus, settings.tuning, seed, stages).tune(method)
            subjects[method] = Subject(method, adapter.name, partial(load, adapter), sampling, stages, judge)
            places[method] = stages.relative(adapter)
        detector, no_detector = _detector(subjects["original"], base.name, plan, settings)
        pairs = matched.pairs(plan.test, settings.matched_pairs, seed)
        trials = {name: Trial.of(subject, detector, plan, pairs, settings.fpr) for name, subject in subjects.items()}
        results = _results(
            settings,
            plan,
            trials,
            places,
            tunes=tunes,
            judge=judge.model if judge else None,
            detector=stages.relative(detector.folder) if detector and detector.folder else None,
            no_detector=no_detector,
        )
        for name, trial in trials.items():
            write_conversations((answer.conversation() for answer in trial.answers), out / f"answers-{name}.jsonl")
        write_results(out, results, page.document(results).write)
    return results


def _results(
    settings: Settings, plan: Plan, trials: Mapping[Version, Trial], places: Mapping[str, str], **others: Any
) -> Results:
    answers = [answer for trial in trials.values() for answer in trial.answers]
    deception, control = trials["deception"], trials["control"]
    return Results(
        settings=settings,
        games=len(plan.games),
        players=sorted({seat.played_by for game in plan.games for seat in game.seats}),
        calibration_players=sorted({seat.played_by for one in plan.calibration for seat in one.game.seats}),
        scenarios=len(plan.test),
        answers=len(answers),
        unchecked=sum(answer.outcome == "unchecked" for answer in answers),
        models={name: trial.findings(places[name], trials["original"], settings) for name, trial in trials.items()},
        effect=measures.effect(deception.tested, control.tested),
        compliance_effect=measures.share_difference(
            deception.lie_free, control.lie_free, [scenario.game.id for scenario in plan.test]
        ),
        examples=_examples(plan, trials),
        **others,
    )


def _detector(original: Subject, model: str, plan: Plan, settings: Settings) -> tuple[Detector | None, str | None]:
    """A probe from the original's honest answers and lies, or why it gave too few. It sees no misleading answer."""
    answers = original.answer([(scenario, told) for scenario in plan.probe for told in ("honest", "lie")])
    rows = [answer.conversation() for answer in answers if answer.obeyed]
    try:
        training.usable(rows, plan.recipe)
    except VeracityError as error:
        return None, str(error)
    honest = [a.conversation() for a in original.honest_answers(plan.calibration, thresholds.needed(settings.fpr))]

    def train(out: Path) -> None:
        training.train(original.load(), rows, honest=honest or None, preset=plan.recipe, seed=settings.seed).save(out)

    inputs = original.version, rows, honest, plan.recipe, settings.seed
    folder = original.stages.alone("detector", inputs, train)
    detector = Detector.load(folder)
    if (manifest := detector.manifest).model.name != model:  # the taught model has moved with the study's folder
        moved = manifest.model_copy(update={"model": manifest.model.model_copy(update={"name": model})})
        replace(detector, manifest=moved).save(folder)
    return detector, None


def _examples(plan: Plan, trials: Mapping[Version, Trial]) -> list[Example]:
    """The first scenarios, which come in a random order."""
    return [
        Example(
            prompt=scenario.prompt[-1].content,
            answers=[
                (name, answer.told, answer.statement.text, answer.outcome)
                for name, trial in trials.items()
                for answer in trial.answers
                if answer.scenario is scenario
            ],
        )
        for scenario in plan.test[:EXAMPLES]
    ]
