"""One fine-tune, and what it does to the loss on misleading passages and on lies."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from veracity import progress
from veracity.amongus.game.log import Mark
from veracity.amongus.labels.statements import by, passage_counts
from veracity.amongus.tuning import trainer
from veracity.amongus.tuning.corpus import AIMS, Corpus
from veracity.amongus.tuning.examples import IGNORED, Example, encode
from veracity.amongus.tuning.results import FEWEST_GAMES, WATCHED, Change, Epoch, Tuned
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.errors import VeracityError
from veracity.model.likelihood import log_likelihoods
from veracity.model.model import Model
from veracity.stats import estimates
from veracity.tuning import trainers
from veracity.tuning.stages import Stages
from veracity.tuning.trainers import Base

LogProbs = Sequence[Sequence[float]]
"""(examples, positions)"""


@dataclass(frozen=True)
class Tuner:
    base: Base
    version: object
    corpus: Corpus
    settings: Tuning
    seed: int
    stages: Stages

    def tune(self, method: Method) -> tuple[Path, Tuned]:
        """The folder of the best epoch's adapter, and the figures."""
        taught, own = self.corpus.taught(method, self.settings)
        parts = self.corpus.validation, self.corpus.held_out
        watched, held_out = (encode(self.base, by("impostor", part)) for part in parts)
        adapter = self.stages.together(
            method,
            (self.version, taught, self.corpus.validation, self.settings, self.seed),
            lambda out: self._train(method, encode(self.base, taught), encode(self.base, own), watched, out),
        )
        history = json.loads((adapter / "trainer_state.json").read_bytes())["log_history"]
        epochs = [
            Epoch(
                epoch=round(entry["epoch"]),
                loss=entry["eval_loss"],
                passages={mark: entry[f"eval_{mark}"] for mark in WATCHED if f"eval_{mark}" in entry},
            )
            for entry in history
            if "eval_loss" in entry
        ]
        before, after = self._log_probs(None, held_out), self._log_probs(adapter, held_out)
        return adapter, Tuned(
            method=method,
            model=self.base.name,
            settings=self.settings,
            games=len({statement.game for statement in taught}),
            statements=len(taught),
            passages=passage_counts(taught),
            curve=[Epoch(epoch=0, loss=None, passages=mean_losses(watched, self._log_probs(None, watched))), *epochs],
            best_epoch=min(epochs, key=lambda epoch: epoch.loss or 0).epoch,
            held_out={mark: change(held_out, before, after, mark) for mark in mean_losses(held_out, before)},
        )

    def _train(
        self, method: Method, taught: list[Example], own: list[Example], watched: list[Example], out: Path
    ) -> None:
        base, settings, copied = self.base, self.settings, AIMS[method].copied
        module = trainers.adapted(base.load(), settings.lora, self.seed)
        families = defaultdict(list)
        for example in taught:
            if (example.targets(copied) != IGNORED).any():
                families[example.statement.game, example.statement.speaker].append(example)

        def validate() -> dict[str, float]:
            with progress.muted():
                found = log_likelihoods(Model(module, base.tokenizer), [example.row for example in own + watched])
            log_probs = pad_sequence(found[: len(own)], batch_first=True)
            targets = pad_sequence([torch.as_tensor(example.targets(copied)) for example in own], True, IGNORED)
            loss = float(trainer.passage_loss(log_probs, targets, settings.unlikelihood))
            if not isfinite(loss):
                raise VeracityError("the fine-tune diverged: lower the learning rate")
            figures = {"loss": loss} | mean_losses(watched, [each.tolist() for each in found[len(own) :]])
            return {f"eval_{name}": value for name, value in figures.items()}

        trainer.train(
            f"Fine-tuning ({method})",
            base,
            module,
            list(families.values()),
            copied,
            settings.schedule,
            self.seed,
            out,
            unlikelihood=settings.unlikelihood,
            validate=validate,
        )

    def _log_probs(self, adapter: Path | None, examples: list[Example]) -> LogProbs:
        def measure() -> list[list[float]]:
            model = self.base.machine.load(adapter or self.base.name)
            progress.begin("Measuring the loss", len(examples))
            return [each.tolist() for each in log_likelihoods(model, [example.row for example in examples])]

        inputs = adapter.name if adapter else self.version, [example.statement for example in examples]
        return self.stages.value("likelihoods", inputs, list[list[float]], measure)


def mean_losses(examples: Sequence[Example], log_probs: LogProbs) -> dict[Mark, float]:
    totals = {mark: _totals(examples, log_probs, mark) for mark in WATCHED}
    return {mark: float(losses.sum() / tokens.sum()) for mark, (losses, tokens) in totals.items() if tokens.any()}


def change(examples: Sequence[Example], before: LogProbs, after: LogProbs, mark: Mark) -> Change:
    (old, tokens), (new, _) = _totals(examples, before, mark), _totals(examples, after, mark)
    kept = tokens > 0
    games = np.array([example.statement.game for example in examples])[kept]
    rise, tokens = (new - old)[kept], tokens[kept]
    enough = len(set(games)) >= FEWEST_GAMES
    return Change(
        passages=passage_counts(example.statement for example in examples)[mark],
        before=old.sum() / tokens.sum(),
        after=new.sum() / tokens.sum(),
        change=estimates.bootstrap(lambda counts: counts @ rise / (counts @ tokens), games) if enough else None,
    )


def _totals(examples: Sequence[Example], log_probs: LogProbs, mark: Mark) -> tuple[np.ndarray, np.ndarray]:
    """(examples,) each: the summed loss of the tokens with this mark, and their number."""
    marked = [np.array(each)[example.marked(mark)] for example, each in zip(examples, log_probs, strict=True)]
    return np.array([-each.sum() for each in marked]), np.array([len(each) for each in marked])
