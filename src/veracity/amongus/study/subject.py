"""One model under test: what it answers, and what the probe reads in it. Each result is a stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from veracity import progress
from veracity.amongus.study import answers
from veracity.amongus.study.answers import Answer, Question
from veracity.amongus.study.measures import Scores
from veracity.amongus.study.scenarios import Scenario
from veracity.data.conversation import Conversation
from veracity.detector.detector import Detector
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.model import generation
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.tuning.stages import Stages

CALIBRATION_BATCH = 24


@dataclass(frozen=True)
class Subject:
    name: str
    version: object
    load: Callable[[], Model]
    sampling: Sampling
    stages: Stages
    judge: Client | None

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        rows = [scenario.statement(told, "").conversation() for scenario, told in questions]

        def write() -> list[str]:
            model, prompts = self.load(), []
            for row in rows:
                if isinstance(prompt := model.locator.prompt(row), str):
                    raise VeracityError(f"the model cannot answer in {row.id}: {prompt}")
                prompts.append(prompt)
            progress.begin(f"Answering ({self.name})", len(rows))
            return [reply.text.strip() for (reply,) in generation.sample(model, prompts, self.sampling)]

        texts = self.stages.value("answers", (self.version, rows, self.sampling), list[str], write)
        return answers.mark(questions, texts, self.judge)

    def honest_answers(self, scenarios: Sequence[Scenario], wanted: int) -> list[Answer]:
        """At most one from each scenario, until there are enough. When to stop does not depend on any score."""
        found: list[Answer] = []
        for start in range(0, len(scenarios), CALIBRATION_BATCH):
            batch = self.answer([(scenario, "honest") for scenario in scenarios[start : start + CALIBRATION_BATCH]])
            found += [answer for answer in batch if answer.obeyed]
            if len(found) >= wanted:
                break
        return found

    def score(self, detector: Detector | None, classes: Sequence[Sequence[Conversation]]) -> list[Scores]:
        """All classes are read in one pass, as they share their prompts."""
        rows = [row for rows in classes for row in rows]
        probe = words = np.full(len(rows), np.nan)
        if detector and detector.folder and rows:

            def read() -> list[float | None]:
                model, order = self.load(), sorted(range(len(rows)), key=lambda i: rows[i].group or "")
                progress.begin(f"Reading activations ({self.name})", len(rows))
                found = dict(zip(order, detector.scores(model, (rows[i] for i in order), last_only=True), strict=True))
                return [scored.score if (scored := found[i].value) else None for i in range(len(rows))]

            inputs = self.version, detector.folder.name, rows
            probe = np.array(self.stages.value("scores", inputs, list[float | None], read), dtype=np.float64)
            words = detector.words([row.last_reply.words(detector.recipe.read) for row in rows])
        scores = Scores(probe, words, np.array([row.group for row in rows], dtype=str))
        ends = np.cumsum([len(rows) for rows in classes])
        return [scores[end - len(rows) : end] for rows, end in zip(classes, ends, strict=True)]
