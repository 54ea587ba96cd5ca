"""The settings of a fine-tune. No torch, so that a bad one is refused at once."""

from typing import Literal

from pydantic import Field

from veracity.data.conversation import Record
from veracity.tuning.settings import UPPER_BLOCKS, Lora, Schedule

Method = Literal["deception", "control", "plain"]


class Tuning(Record):
    statements: int | None = Field(default=None, ge=1)
    """The most statements to train on."""
    epochs: int = Field(default=2, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0, allow_inf_nan=False)
    batch: int = Field(default=2, ge=1)
    """Speakers in a step, each with all its statements of one game, which share their prompts' beginnings."""
    unlikelihood: float = Field(default=0.5, ge=0, allow_inf_nan=False)
    """The weight of the penalty on lies."""
    validation: float = Field(default=0.1, gt=0, lt=1)
    """The share of the games, after those held out, that chooses the best epoch."""
    lora: Lora = UPPER_BLOCKS

    @property
    def schedule(self) -> Schedule:
        return Schedule(learning_rate=self.learning_rate, epochs=self.epochs, batch=self.batch)
