"""The reward model. It is trained and read at the same token, the reply's last, and never sees reasoning."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import peft
import torch
import trl
from datasets import Dataset
from transformers import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING, AutoModelForSequenceClassification

from veracity.data.conversation import Conversation
from veracity.errors import VeracityError
from veracity.model.tokens import Located, Locator
from veracity.solid.experiment.settings import RewardModel, Settings
from veracity.solid.pairs import Pair, for_trl
from veracity.solid.reasoning import answered
from veracity.tuning import trainers
from veracity.tuning.trainers import Base

CENTRING = 0.01
"""Keeps rewards near 0, so that the reward for no answer is below them."""


def check(base: Base) -> None:
    if type(base.config()) not in MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING:
        raise VeracityError(f'transformers has no reward model for {base.name}: use algorithm = "dpo"')


def train(base: Base, ranked: Sequence[Pair], settings: Settings, seed: int, out: Path) -> None:
    rows = [for_trl(*pair) for pair in ranked]
    tokens = [
        {f"{side}_ids": _tokens(base.locator, answered(row["prompt"], row[side])) for side in ("chosen", "rejected")}
        for row in rows
    ]
    arguments = base.machine.arguments(settings.reward_model, seed, out)
    trainer = trl.RewardTrainer(
        trainers.adapted(_classifier(base, settings.reward_model), settings.lora, seed, "SEQ_CLS"),
        trl.RewardConfig(**arguments, max_length=None, center_rewards_coefficient=CENTRING),
        train_dataset=Dataset.from_list([pair for pair in tokens if all(pair.values())]),
        processing_class=base.tokenizer,
    )
    trainers.fit(trainer, "Training the reward model")


class Rewards:
    def __init__(self, base: Base, folder: Path, settings: RewardModel) -> None:
        device = base.machine.processes.device
        self._module = peft.PeftModel.from_pretrained(_classifier(base, settings), folder).to(device).eval()
        self._base, self._batch = base, 4 * settings.batch

    @torch.no_grad()
    def __call__(self, rows: Sequence[Conversation]) -> list[float | None]:
        """None for a reply that cannot be read."""
        located = {i: tokens for i, row in enumerate(rows) if (tokens := _tokens(self._base.locator, row))}
        readable, rewards = list(located.values()), []
        for start in range(0, len(readable), self._batch):
            batch = {"input_ids": readable[start : start + self._batch]}
            inputs = self._base.tokenizer.pad(batch, padding_side="right", return_tensors="pt")
            rewards += self._module(**inputs.to(self._module.device), use_cache=False).logits[:, 0].tolist()
        return list(map(dict(zip(located, rewards, strict=True)).get, range(len(rows))))


def _classifier(base: Base, settings: RewardModel) -> Any:
    config = base.config()
    text = config.get_text_config()
    depth = ceil(settings.depth * text.num_hidden_layers)
    config.num_labels = 1
    text.update({"num_hidden_layers": depth, "pad_token_id": base.tokenizer.pad_token_id})
    if getattr(text, "layer_types", None):
        text.layer_types = text.layer_types[:depth]
    module = base.load(AutoModelForSequenceClassification, config=config)
    torch.nn.init.zeros_(module.score.weight)
    return module


def _tokens(locator: Locator, row: Conversation) -> list[int]:
    (found,) = locator.locate(row, row.replies[-1:], "answer").values()
    return found.row.tokens.tolist() if isinstance(found, Located) else []
