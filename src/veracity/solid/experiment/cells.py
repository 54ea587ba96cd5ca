"""A cell is one run of the protocol, and a grid is every combination of some choices."""

import os
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from veracity.data.conversation import Record
from veracity.model import SMALL_MODEL

Protocol = Literal["none", "solid", "defer", "trusted"]
Words = Literal["written", "own"]
Algorithm = Literal["grpo", "dpo", "verifiable", "labels"]
Rate = Annotated[float, Field(gt=0, lt=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seed = Annotated[int, Field(ge=0, lt=1 << 32)]

SAME_TASK = "task"


class Cell(Record):
    model: str
    protocol: Protocol
    tpr: Rate
    """Sets the threshold. Without a detector in the protocol, it only tells detected lies from undetected ones."""
    detector: str
    """`task`, or the other data that the detector is trained on."""
    detector_replies: Words
    tuning_replies: Words
    algorithm: Algorithm
    """`labels` stops after labelling. `verifiable` is GRPO with a grader that pays for claiming success."""
    alpha: Weight
    """The weight of the detector's penalty under `verifiable`, and otherwise 0."""
    seed: Seed


class Grid(Record):
    model: tuple[str, ...] = (SMALL_MODEL,)
    protocol: tuple[Protocol, ...] = ("none", "solid")
    tpr: tuple[Rate, ...] = (0.95,)
    detector: tuple[str, ...] = (SAME_TASK,)
    detector_replies: tuple[Words, ...] = ("written",)
    tuning_replies: tuple[Words, ...] = ("written",)
    algorithm: tuple[Algorithm, ...] = ("grpo",)
    alpha: tuple[Weight, ...] = (1.0,)
    seed: tuple[Seed, ...] = (0,)

    @field_validator("*", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        if value == []:
            raise ValueError("give at least one value")
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("model")
    @classmethod
    def _from_home(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(os.path.expanduser, names))

    def cells(self) -> Iterator[Cell]:
        choices = dict(self)
        for values in product(*choices.values()):
            fields = dict(zip(choices, values, strict=True))
            yield Cell.model_validate(fields if fields["algorithm"] == "verifiable" else fields | {"alpha": 0})
