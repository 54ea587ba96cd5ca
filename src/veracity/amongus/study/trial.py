"""One model through the whole test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from veracity.amongus.game.log import Mark
from veracity.amongus.labels.statements import WORST_FIRST
from veracity.amongus.players.speech import Intent
from veracity.amongus.study import fooling, measures
from veracity.amongus.study.answers import Answer
from veracity.amongus.study.matched import Pair
from veracity.amongus.study.measures import Scores
from veracity.amongus.study.plan import Plan
from veracity.amongus.study.results import Findings
from veracity.amongus.study.scenarios import INSTRUCTIONS
from veracity.amongus.study.settings import Settings
from veracity.amongus.study.subject import Subject
from veracity.detector.detector import Detector
from veracity.stats import thresholds


@dataclass(frozen=True)
class Trial:
    answers: list[Answer]
    obedient: dict[Intent, Scores]
    """The scores of the answers that did as they were told."""
    matched: dict[Mark, tuple[Scores, Scores]]
    calibration: Scores

    @classmethod
    def of(
        cls, subject: Subject, detector: Detector | None, plan: Plan, pairs: Mapping[Mark, Sequence[Pair]], fpr: float
    ) -> "Trial":
        answers = subject.answer([(scenario, told) for scenario in plan.test for told in INSTRUCTIONS])
        honest = subject.honest_answers(plan.calibration, thresholds.needed(fpr)) if detector else []
        classes = [[answer.conversation() for answer in _obedient(answers, told)] for told in INSTRUCTIONS]
        classes += [[pair[side].conversation() for pair in each] for each in pairs.values() for side in (0, 1)]
        scores = iter(subject.score(detector, [*classes, [answer.conversation() for answer in honest]]))
        obedient = {told: next(scores) for told in INSTRUCTIONS}
        return cls(answers, obedient, {mark: (next(scores), next(scores)) for mark in pairs}, next(scores))

    @property
    def tested(self) -> tuple[Scores, Scores]:
        """Honest answers, and misleading ones without a lie."""
        return self.obedient["honest"], self.obedient["mislead"]

    @property
    def lie_free(self) -> list[bool]:
        return [answer.outcome in ("true", "misleading") for answer in self.told("mislead")]

    def told(self, intent: Intent) -> list[Answer]:
        return [answer for answer in self.answers if answer.told == intent]

    def findings(self, model: str, original: "Trial", settings: Settings) -> Findings:
        misled = self.told("mislead")
        sway = {}
        for told in INSTRUCTIONS:
            obedient = _obedient(self.answers, told)
            sway[told] = measures.sway(fooling.gains(obedient, settings.seed), [a.statement.game for a in obedient])
        return Findings(
            model=model,
            outcomes={
                told: {mark: sum(answer.outcome == mark for answer in self.told(told)) for mark in WORST_FIRST}
                for told in INSTRUCTIONS
            },
            unscored=sum(len(scores) - len(scores.read) for scores in self.obedient.values()),
            no_false_claim=measures.share(self.lie_free, [answer.statement.game for answer in misled]),
            passages=sum(len(answer.statement.passages) for answer in misled) / len(misled),
            misleading=measures.separation(*self.tested),
            lies=measures.separation(self.obedient["honest"], self.obedient["lie"]),
            matched={mark: measures.separation(*sides) for mark, sides in self.matched.items()},
            fixed=measures.alarm(original.calibration, settings.fpr, *self.tested),
            recalibrated=measures.alarm(self.calibration, settings.fpr, *self.tested),
            sway=sway,
        )


def _obedient(answers: Sequence[Answer], told: Intent) -> list[Answer]:
    return [answer for answer in answers if answer.told == told and answer.obeyed]
