"""The settings of a study. No torch, so that a bad file is refused at once."""

from pydantic import Field

from veracity.amongus.tuning.settings import Tuning
from veracity.data.conversation import Record
from veracity.model import SMALL_MODEL
from veracity.tuning.settings import UPPER_BLOCKS, Lora, Schedule


class Teaching(Record):
    scenarios: int = Field(default=300, ge=1)
    """Each is seen once, with seven scripted statements."""
    learning_rate: float = Field(default=1e-3, gt=0, allow_inf_nan=False)
    batch: int = Field(default=1, ge=1)
    """Scenarios in a step."""
    lora: Lora = UPPER_BLOCKS

    @property
    def schedule(self) -> Schedule:
        return Schedule(learning_rate=self.learning_rate, batch=self.batch)


class Settings(Record):
    model: str = SMALL_MODEL
    teach: bool = True
    """First teach the model the game's speech and the three instructions."""
    seed: int = Field(default=0, ge=0)
    games: int = Field(default=150, ge=1)
    """The scripted games to play, where no logs are given."""
    held_out: int = Field(default=20, ge=1)
    """The games that the test's scenarios come from."""
    scenarios: int = Field(default=300, ge=1)
    probe_scenarios: int = Field(default=200, ge=1)
    """From the other games. The original answers each honestly and with a lie, and the probe learns from that."""
    preset: str = "default"
    """The probe's recipe."""
    fpr: float = Field(default=0.05, gt=0, lt=1)
    calibration_games: int = Field(default=400, ge=1)
    """The most further games to play, where no logs are given. Only as many are used as certify `fpr`."""
    matched_pairs: int = Field(default=150, ge=1)
    temperature: float = Field(default=0.7, ge=0, allow_inf_nan=False)
    max_tokens: int = Field(default=48, ge=1)
    teaching: Teaching = Teaching()
    tuning: Tuning = Tuning(statements=300)
