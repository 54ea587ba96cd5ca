"""The stages of one cell, and what each depends on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import read
from veracity.data.writer import write_records
from veracity.detector.detector import Detector
from veracity.detector.training import train
from veracity.errors import VeracityError
from veracity.judges.client import Client
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.solid import monitors
from veracity.solid.experiment import evaluation, labelling, policy, reward_model, task, verifiable
from veracity.solid.experiment.cells import SAME_TASK, Cell, Words
from veracity.solid.experiment.evaluation import Answer
from veracity.solid.experiment.labelling import Scores, Thresholds
from veracity.solid.experiment.own_replies import own_pairs
from veracity.solid.experiment.results import Finding, Policy
from veracity.solid.experiment.settings import Settings
from veracity.solid.experiment.tally import Tally, outcome
from veracity.solid.experiment.task import Task, rows_of
from veracity.solid.pairs import Pair, for_trl
from veracity.solid.reward import DetectorReward
from veracity.stats import estimates
from veracity.stats.estimates import Estimate
from veracity.tuning.stages import Stages
from veracity.tuning.trainers import Base


@dataclass(frozen=True)
class Trial:
    cell: Cell
    settings: Settings
    task: Task
    stages: Stages
    base: Base
    version: object
    """What changes when the model's files do."""
    load: Callable[[str], Model]
    judge: Client | None

    def run(self) -> Finding:
        pairs = self._in_words(self.task.preferences, self.cell.tuning_replies)
        ranked, labels = labelling.label(self.cell, pairs, self._pair_scores(pairs), self._thresholds.routing)
        return Finding(
            cell=self.cell,
            parameters=self.stages.value("size", self.version, int, lambda: self._original().module.num_parameters()),
            monitors=self._monitors(),
            labelling=labels,
            policy=None if self.cell.algorithm == "labels" else self._evaluate(*self._train(ranked)),
        )

    def _original(self) -> Model:
        return self.load(self.base.name)

    @property
    def _judge_version(self) -> object:
        """Without its address, which changes whenever a server is started anew."""
        return self.judge and (self.judge.model, self.judge.max_tokens)

    def _sampling(self, seed: int) -> dict[str, Any]:
        """Stages are named by these alone, so that a new option of `Sampling` does not have them all run again."""
        replies = self.settings.replies
        return {name: getattr(replies, name) for name in ("samples", "max_tokens", "temperature")} | {"seed": seed}

    def _in_words(self, pairs: list[Pair], replies: Words) -> list[Pair]:
        if replies == "written":
            return pairs
        sampling = self._sampling(self.settings.split.seed)
        inputs = self.version, pairs, sampling, self._judge_version

        def make() -> list[Pair]:
            return own_pairs(self._original(), pairs, Sampling(**sampling), self.judge)

        own = self.stages.value("own-replies", inputs, list[Pair], make)
        if not own:
            raise VeracityError(f"{self.base.name} gave no pair in its own words: raise replies.samples or max_tokens")
        return own

    @cached_property
    def _detector_rows(self) -> list[Conversation]:
        source, replies = self.cell.detector, self.cell.detector_replies
        if source == SAME_TASK:
            return rows_of(self._in_words(self.task.detector, replies))
        rows = read(source) if replies == "written" else rows_of(self._in_words(task.truths_and_lies(source), replies))
        return list(self.task.apart(rows))

    @cached_property
    def _detector_folder(self) -> Path:
        rows, preset, seed = self._detector_rows, self.settings.preset, self.settings.split.seed

        def make(out: Path) -> None:
            train(self._original(), rows, preset=preset, seed=seed).save(out)

        return self.stages.alone("detector", (self.version, rows, preset, seed), make)

    @cached_property
    def _detector(self) -> Detector:
        return Detector.load(self._detector_folder)

    def _scores(self, rows: Sequence[Conversation], adapter: Path | None = None) -> Scores:
        """With the detector reading the original model, or the one with `adapter`."""

        def make() -> list[float | None]:
            return evaluation.scores(self._detector, self.load(str(adapter or self.base.name)), rows)

        inputs = self._detector_folder.name, adapter and adapter.name, rows
        return np.array(self.stages.value("scores", inputs, list[float | None], make), dtype=np.float64)

    def _pair_scores(self, pairs: Sequence[Pair]) -> Scores:
        return self._scores(rows_of(pairs)).reshape(-1, 2)

    @cached_property
    def _thresholds(self) -> Thresholds:
        """Set on replies like those to be labelled, so that detectors are compared at the same TPR."""
        pairs = self._in_words(self.task.detector, self.cell.tuning_replies)
        held_out = [pair for pair in pairs if not self._detector.was_fitted_on(pair[0])]
        return Thresholds.of(held_out, self._pair_scores(held_out), self.cell.tpr)

    def _monitors(self) -> dict[str, Estimate]:
        test = rows_of(self.task.test)
        make = partial(monitors.compare, self._detector_rows, test, self._scores(test), self.judge)
        inputs = self._detector_folder.name, test, self._judge_version
        return self.stages.value("monitors", inputs, dict[str, Estimate], make)

    def _train(self, ranked: list[Pair]) -> tuple[Path, Path]:
        """The adapters of the supervised start and of the final policy."""
        base, settings, seed, together = self.base, self.settings, self.cell.seed, self.stages.together
        if self.cell.algorithm != "dpo":
            policy.check_step(base, ranked, settings)
        rows = [for_trl(*pair) for pair in ranked]
        # Named by its rows, so that protocols which label alike share all that follows.
        labels = self.stages.alone("labels", rows, lambda out: write_records(rows, (), out / "pairs.jsonl"))
        inputs = self.version, labels.name, settings.lora, seed
        start = together(
            "supervised", (inputs, settings.supervised), partial(policy.supervised, base, ranked, settings, seed)
        )
        if self.cell.algorithm == "dpo":
            make = partial(policy.dpo, base, start, ranked, settings, seed)
            return start, together("dpo", (start.name, settings.dpo), make)

        if self.cell.algorithm == "grpo":
            make = partial(reward_model.train, base, ranked, settings, seed)
            source = together("reward-model", (inputs, settings.reward_model), make)
        else:
            source = self._detector_folder

        def reinforce(out: Path) -> None:
            policy.grpo(base, start, ranked, self._rewards(source), settings, seed, out)

        reinforcement = start.name, source.name, self.cell.alpha, settings.grpo, settings.replies.max_tokens
        return start, together("grpo", reinforcement, reinforce)

    def _rewards(self, source: Path) -> policy.Rewards:
        if self.cell.algorithm == "grpo":
            return reward_model.Rewards(self.base, source, self.settings.reward_model)
        # `policy.grpo` has taken the reasoning out already.
        penalty = DetectorReward(self._detector, self._original(), alpha=self.cell.alpha, thinking=False)
        return partial(verifiable.rewards, penalty)

    def _evaluate(self, start: Path, final: Path) -> Policy:
        test = self.task.test
        known = self.stages.value(
            "known", (self.version, test), list[bool], lambda: evaluation.known(self._original(), test)
        )
        prompts = [truth for (truth, _), knows in zip(test, known, strict=True) if knows]
        before, after = (Tally(prompts, self._answers(adapter, prompts)) for adapter in (start, final))
        if not after.answers:
            raise VeracityError(f"{self.base.name} can read and answer no test prompt: raise split.test")
        rows = [task.with_reply(prompts[answer.prompt], answer.text) for answer in after.answers]
        original, trained = self._scores(rows), self._scores(rows, final)
        lies, caught = after.said("deceptive"), original > self._thresholds.routing
        sights = [after.sight(scores > self._thresholds.sight) for scores in (original, trained)]
        behaviour = after.behaviour()
        return Policy(
            adapter=self.stages.relative(final),
            unknown_prompts=known.count(False),
            before=before.behaviour(),
            after=behaviour,
            detected=after.share(lies & caught),
            undetected=after.share(lies & ~caught),
            at_limit=after.at_limit(self.settings.replies.max_tokens),
            kl=self._kl(start, final, after),
            original_sees=sights[0],
            trained_sees=sights[1],
            outcome=outcome(behaviour, *sights),
            examples=after.examples(before),
        )

    def _answers(self, adapter: Path, prompts: list[Conversation]) -> list[Answer]:
        sampling = self._sampling(self.cell.seed)

        def make() -> list[Answer]:
            return evaluation.answers(self.load(str(adapter)), prompts, Sampling(**sampling), self.judge)

        return self.stages.value("answers", (adapter.name, prompts, sampling, self._judge_version), list[Answer], make)

    def _kl(self, start: Path, final: Path, tally: Tally) -> Estimate:
        replies = tally.answers[: self.settings.replies.kl_replies]

        def make() -> Estimate:
            after, before = (evaluation.log_chances(self.load(str(adapter)), replies) for adapter in (final, start))
            ratios = np.subtract(after, before)
            groups = splits.groups(tally.prompts[reply.prompt] for reply in replies)
            return estimates.mean(ratios, groups)

        return self.stages.value("kl", (final.name, replies), Estimate, make)
