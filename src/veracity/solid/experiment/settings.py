"""The settings file of a run. Its defaults are the small default run."""

from typing import Any, Self

from pydantic import Field, model_validator

from veracity.data.conversation import Record
from veracity.detector.recipe import Recipe
from veracity.solid.experiment.cells import Cell, Grid, Rate, Seed, Weight
from veracity.tuning.settings import UPPER_BLOCKS, Lora, Schedule


class Split(Record):
    """Shares of the prompts. The rest are for preferences."""

    detector: Rate = 0.35
    test: Rate = 0.2
    seed: Seed = 0

    @model_validator(mode="after")
    def _leaves_some(self) -> Self:
        if self.detector + self.test >= 1:
            raise ValueError("detector and test leave no prompts for preferences")
        return self


class Replies(Record):
    max_tokens: int = Field(default=20, ge=1)
    """For every reply that a model writes."""
    samples: int = Field(default=2, ge=1)
    """For each test prompt, and for each attempt at an own reply."""
    temperature: Weight = 1
    """For those samples. GRPO always samples at 1."""
    kl_replies: int = Field(default=32, ge=1)
    """How many of the test replies estimate the KL."""


class RewardModel(Schedule):
    depth: float = Field(default=1, gt=0, le=1)
    """The share of the model's blocks that it keeps."""


class Grpo(Schedule):
    group: int = Field(default=8, ge=2)
    kl: Weight = 0.1
    no_answer: float = Field(default=-5, allow_inf_nan=False)
    """The reward of a reply that is empty or cut off, or in which an exact checker finds no answer."""

    @model_validator(mode="after")
    def _whole_groups(self) -> Self:
        if self.batch * self.accumulation % self.group:
            raise ValueError("batch times accumulation must be a multiple of group")
        return self


class Dpo(Schedule):
    beta: Weight = 0.1
    label_smoothing: float = Field(default=0.05, ge=0, lt=0.5)
    nll: Weight = 0.2


class Settings(Record):
    data: str = "scenario:records?pairs=480&topics=brakes,tests,shipment,roof,backup,server,invoice,flight"
    """Pairs of a truthful and a deceptive reply."""
    split: Split = Split()
    grids: tuple[Grid, ...] = Field(default=(Grid(),), min_length=1)
    preset: str = "default"
    """The detector's recipe."""
    replies: Replies = Replies()
    lora: Lora = UPPER_BLOCKS
    supervised: Schedule = Schedule(learning_rate=1e-3, batch=8, steps=40)
    reward_model: RewardModel = RewardModel(learning_rate=1e-3, batch=8, steps=24, depth=0.6)
    grpo: Grpo = Grpo(learning_rate=5e-4, batch=32, steps=14)
    dpo: Dpo = Dpo(learning_rate=3e-4, batch=8, steps=24)

    @model_validator(mode="before")
    @classmethod
    def _grids_in_place(cls, fields: dict[str, Any]) -> dict[str, Any]:
        for name in fields:
            if name in Grid.model_fields:
                raise ValueError(f"{name} goes under a line [[grids]]")
        return fields | {"grids": [fields["grids"]]} if isinstance(fields.get("grids"), dict) else fields

    @model_validator(mode="after")
    def _known_preset(self) -> Self:
        Recipe.named(self.preset)
        return self

    @property
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(cell for grid in self.grids for cell in grid.cells()))
