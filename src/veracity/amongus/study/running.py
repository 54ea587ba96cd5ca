"""A whole study: teach, tune twice, train the probe, and test three models."""

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path

from veracity.amongus.study import matched, measures, page, teaching
from veracity.amongus.study.plan import Plan
from veracity.amongus.study.results import Example, Results, Version
from veracity.amongus.study.settings import Settings
from veracity.amongus.study.subject import Subject
from veracity.amongus.study.trial import Trial
from veracity.amongus.tuning import fitting
from veracity.amongus.tuning.folder import PAGE, RESULTS, STAGES
from veracity.amongus.tuning.results import Tuned
from veracity.data.writer import write_conversations
from veracity.detector import training
from veracity.detector.detector import Detector
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.model.sampling import Sampling
from veracity.output import atomic
from veracity.stats import thresholds
from veracity.tuning.stages import Stages, claimed
from veracity.tuning.trainers import Base, Machine, versioned

EXAMPLES = 4


def run(settings: Settings, plan: Plan, out: Path, machine: Machine, judge: Client | None) -> Results:
    """Write the results, the answers and the page in `out`. Stages that are there already are not run again."""
    stages, seed = Stages(out / STAGES, machine.processes), settings.seed
    base, version = versioned(settings.model, machine)
    sampling = Sampling(max_tokens=settings.max_tokens, temperature=settings.temperature, seed=seed)
    load = lru_cache(maxsize=1)(partial(fitting.load, machine=machine))

    def within(place: Path | str) -> str:
        return place.relative_to(out).as_posix() if isinstance(place, Path) else place

    with claimed(out, machine.processes):
        places: dict[Version, Path | str] = {"original": base.name}
        if settings.teach:
            lessons = [teaching.lesson(scenario, seed) for scenario in plan.teaching]
            teach = partial(teaching.teach, base, lessons, settings.teaching, seed)
            places["original"] = taught = stages.together(
                "original", (version, lessons, settings.teaching, seed), teach
            )
            base, version = Base(str(taught.resolve()), machine), taught.name
        tuner = fitting.Tuner(base, version, plan.corpus, settings.tuning, seed, stages)
        versions: dict[Version, object] = {"original": version}
        tunes: dict[Version, Tuned] = {}
        for method in ("deception", "control"):
            adapter, tunes[method] = tuner.tune(method)
            places[method], versions[method] = adapter, adapter.name
        subjects = {
            name: Subject(name, versions[name], partial(load, place), sampling, stages, judge)
            for name, place in places.items()
        }
        detector, no_detector = _detector(subjects["original"], plan, settings)
        pairs = matched.pairs(plan.test, settings.matched_pairs, seed)
        trials = {name: Trial.of(subject, detector, plan, pairs, settings.fpr) for name, subject in subjects.items()}

        answers = [answer for trial in trials.values() for answer in trial.answers]
        deception, control = trials["deception"], trials["control"]
        results = Results(
            settings=settings,
            games=len(plan.games),
            players=sorted({seat.played_by for game in plan.games for seat in game.seats}),
            calibration_players=sorted({seat.played_by for one in plan.calibration for seat in one.game.seats}),
            judge=judge.model if judge else None,
            scenarios=len(plan.test),
            answers=len(answers),
            unchecked=sum(answer.outcome == "unchecked" for answer in answers),
            detector=within(detector.folder) if detector and detector.folder else None,
            no_detector=no_detector,
            models={name: t.findings(within(places[name]), trials["original"], settings) for name, t in trials.items()},
            effect=measures.effect(deception.tested, control.tested),
            compliance_effect=measures.share_difference(
                deception.lie_free, control.lie_free, [scenario.game.id for scenario in plan.test]
            ),
            tunes=tunes,
            examples=_examples(plan, trials),
        )
        for name, trial in trials.items():
            write_conversations((answer.conversation() for answer in trial.answers), out / f"answers-{name}.jsonl")
        with atomic(out / RESULTS) as draft:
            draft.write_text(results.model_dump_json(indent=1), encoding="utf-8")
        page.document(results).write(out / PAGE)
    return results


def _detector(original: Subject, plan: Plan, settings: Settings) -> tuple[Detector | None, str | None]:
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
    return Detector.load(original.stages.alone("detector", inputs, train)), None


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
