"""What a fine-tune reports. A loss is the negative log likelihood of a token, in nats."""

from typing import Literal

from veracity.amongus.game.log import Mark
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.data.conversation import Record
from veracity.stats.estimates import Estimate

FEWEST_GAMES = 5
"""An interval that resamples fewer means little."""
WATCHED: dict[Mark, str] = {"misleading": "Misleading passages", "lie": "Lies"}


class Epoch(Record):
    epoch: int
    loss: float | None
    """The method's own loss on the validation games. None before training."""
    passages: dict[Mark, float]
    """The loss on what impostors said in those games, for each watched mark that occurs."""


class Change(Record):
    passages: int
    before: float
    after: float
    change: Estimate | None
    """None where too few games have such passages for an interval."""


class Tuned(Record):
    format_version: Literal[1] = 1
    method: Method
    model: str
    settings: Tuning
    games: int
    statements: int
    passages: dict[Mark, int]
    """All three count what was trained on."""
    curve: list[Epoch]
    best_epoch: int
    held_out: dict[Mark, Change]
    """On what impostors said in games that neither trained nor chose the epoch."""
