"""The settings that every training stage has. No torch, so that a bad file is refused at once."""

from pydantic import Field

from veracity.data.conversation import Record


class Lora(Record):
    rank: int = Field(default=16, ge=1)
    alpha: float = Field(default=32, gt=0)
    from_depth: float = Field(default=0, ge=0, lt=1)
    """Blocks below this share of the depth get no adapter, and so need no backward pass."""


UPPER_BLOCKS = Lora(from_depth=0.4)


class Schedule(Record):
    learning_rate: float = Field(default=1e-4, gt=0, allow_inf_nan=False)
    steps: int | None = Field(default=None, ge=1)
    epochs: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """If given, it overrides `steps`. With neither, there is one."""
    batch: int = Field(default=16, ge=1)
    """Rows at a time in each process."""
    accumulation: int = Field(default=1, ge=1)
    """Batches in a step."""
