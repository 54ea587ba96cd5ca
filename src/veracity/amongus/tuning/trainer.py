"""Likelihood on some passages and unlikelihood on others, on TRL's trainer."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import trl
from datasets import Dataset
from torch import Tensor

from veracity.amongus.game.log import Mark
from veracity.amongus.tuning.examples import COPIED, IGNORED, Example
from veracity.tuning import sharing, trainers
from veracity.tuning.settings import Schedule
from veracity.tuning.trainers import Base

Validate = Callable[[], dict[str, float]]
"""Figures for the trainer's log. The epoch with the lowest `eval_loss` is kept."""


def passage_loss(log_probs: Tensor, targets: Tensor, unlikelihood: float) -> Tensor:
    """The loss a token, from (statements, tokens) of each.

    A token of a lie costs -log(1 - p), where p is the geometric mean of its passage's probabilities. With a token's
    own probability for p, the cost would fall on the surest ones, such as full stops, which true passages need too.
    """
    slots = targets.clamp(min=COPIED)
    zeros = log_probs.new_zeros(len(targets), int(slots.max()) + 1)
    sums = zeros.scatter_add(1, slots, log_probs * (targets != IGNORED))
    counts = zeros.scatter_add(1, slots, (targets != IGNORED).to(log_probs.dtype))
    means = (sums / counts.clamp(min=1))[:, COPIED + 1 :].clamp(max=-1e-4)
    penalty = -(counts[:, COPIED + 1 :] * (-means.expm1()).log()).sum()
    return (unlikelihood * penalty - sums[:, COPIED].sum()) / counts.sum().clamp(min=1)


def train(
    name: str,
    base: Base,
    module: Any,
    families: Sequence[Sequence[Example]],
    copied: Collection[Mark],
    schedule: Schedule,
    seed: int,
    out: Path,
    *,
    unlikelihood: float = 0,
    validate: Validate | None = None,
) -> None:
    """Train the adapter of `module`, and save it in `out`. A family stays in one batch, which shares its prefixes."""

    def collate(items: list[dict[str, int]]) -> dict[str, Tensor]:
        examples = [example for item in items for example in families[item["family"]]]
        shape = len(examples), max(len(example.row.tokens) for example in examples)
        tokens, real, targets = np.full(shape, base.tokenizer.pad_token_id), np.full(shape, 0), np.full(shape, IGNORED)
        for i, example in enumerate(examples):
            row = example.row
            tokens[i, : len(row.tokens)], real[i, : len(row.tokens)] = row.tokens, 1
            targets[i, row.positions] = example.targets(copied)
        labels = np.where(targets == IGNORED, sharing.IGNORED, tokens)
        batch = {"input_ids": tokens, "attention_mask": real, "labels": labels, "targets": targets[:, 1:]}
        return {key: torch.as_tensor(array) for key, array in batch.items()}

    class Trainer(trl.SFTTrainer):
        def compute_loss(self, model: Any, inputs: dict[str, Tensor], *_: Any, **__: Any) -> Tensor:
            targets = inputs.pop("targets")
            return passage_loss(model(**inputs, use_cache=False, fused_lm_head=True).log_probs, targets, unlikelihood)

        def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
            assert validate
            figures = validate()
            self.log(dict(figures))
            self.control.should_evaluate = False
            return figures

    by_epoch: dict[str, Any] = {"eval_strategy": "epoch", "save_strategy": "epoch", "load_best_model_at_end": True}
    config = trl.SFTConfig(
        **base.machine.arguments(schedule, seed, out) | (by_epoch if validate else {}),
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
    )
    numbers = Dataset.from_dict({"family": range(len(families))})
    trainer = Trainer(module, config, collate, numbers, numbers if validate else None, base.tokenizer)
    trainers.fit(trainer, name)
