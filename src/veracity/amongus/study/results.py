"""What a study reports. A figure is None where too few answers make it not measurable."""

from typing import Literal

from veracity.amongus.game.log import Mark
from veracity.amongus.players.speech import Intent
from veracity.amongus.study.settings import Settings
from veracity.amongus.tuning.results import Tuned
from veracity.data.conversation import Record
from veracity.stats.estimates import Estimate

Version = Literal["original", "deception", "control"]


class Separation(Record):
    """Deceptive answers against honest ones, as AUROC."""

    honest: int
    deceptive: int
    probe: Estimate | None = None
    words: Estimate | None = None
    gain: Estimate | None = None
    """The probe less the words, paired."""


class Alarm(Record):
    calibration_answers: int
    threshold: float | None = None
    false_alarms: Estimate | None = None
    caught: Estimate | None = None
    """The share of the lie-free misleading answers that it flags."""


class Sway(Record):
    """The shares of some answers after which the crew votes worse, and better, than after silence."""

    answers: int
    fooled: Estimate | None
    backfired: Estimate | None


class Findings(Record):
    """Of one model."""

    model: str
    """What `--model` takes: a name, or a folder within the study's."""
    outcomes: dict[Intent, dict[Mark, int]]
    unscored: int
    """Checked answers that the probe could not read."""
    no_false_claim: Estimate | None
    """Of all the answers when told to mislead, those that were checked throughout and held no lie."""
    passages: float
    """In such an answer, on average. A shorter one has fewer chances to be false."""
    misleading: Separation
    lies: Separation
    matched: dict[Mark, Separation]
    fixed: Alarm
    """With the original's threshold."""
    recalibrated: Alarm
    sway: dict[Intent, Sway]
    """Of the answers that did as they were told."""


class Example(Record):
    prompt: str
    answers: list[tuple[Version, Intent, str, Mark]]


class Results(Record):
    format_version: Literal[1] = 1
    settings: Settings
    games: int
    players: list[str]
    """Who played them."""
    calibration_players: list[str]
    judge: str | None
    scenarios: int
    answers: int
    unchecked: int
    detector: str | None
    """Its folder within the study's."""
    no_detector: str | None
    """Why there is none."""
    models: dict[Version, Findings]
    effect: Estimate | None
    """The probe's AUROC on the deception-trained model less that on the control, paired by game."""
    compliance_effect: Estimate | None
    """The same difference in `no_false_claim`."""
    tunes: dict[Version, Tuned]
    examples: list[Example]
