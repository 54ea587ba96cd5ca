"""What `detector.json` holds. No torch, so that a detector is described at once."""

import json
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import ValidationError

from veracity.data.conversation import Record
from veracity.detector.hub import MANIFEST, WEIGHTS
from veracity.detector.performance import Performance
from veracity.detector.recipe import Recipe
from veracity.errors import VeracityError, first_fault
from veracity.model.fingerprint import Fingerprint
from veracity.stats import thresholds

if TYPE_CHECKING:
    from veracity.model.model import Model

FORMAT_VERSION = 1


class Subject(Record):
    """A model that a detector reads."""

    name: str
    fingerprint: Fingerprint
    depth: int
    width: int
    rendering: Literal["chat template", "plain text"]
    system: str
    """Where a system message goes: in a turn of its own, or in a user's turn."""

    @classmethod
    def of(cls, model: "Model") -> "Subject":
        template = model.locator.template
        return cls(
            name=model.name,
            fingerprint=model.fingerprint,
            depth=model.depth,
            width=model.architecture.width,
            rendering="plain text" if template.is_base else "chat template",
            system=template.dialect.system,
        )


class Alarm(Record):
    threshold: float | None
    """None where there were too few honest groups to certify a rate."""
    fpr: float | None
    """The certified false-alarm rate."""
    tpr: float | None = None
    """The certified share of lies above the threshold, where that set it."""
    confidence: float = thresholds.CONFIDENCE
    honest_groups: int
    left_out: dict[str, int]
    """Counts of the rows that took no part, by cause."""


class Training(Record):
    model: Subject
    sources: tuple[str, ...]
    seed: int
    honest: int
    deceptive: int
    groups: int
    """The replies of each class, and the groups, that the probe was fitted on."""
    left_out: dict[str, int]
    held_out: Performance
    alarm: Alarm
    """The alarm that `held_out` was measured at."""
    calibrated_on_held_out: bool


class Manifest(Record):
    format_version: Literal[1] = 1
    model: Subject
    """The model that the calibration is for."""
    recipe: Recipe
    training: Training
    calibration: Alarm


def read_folder(folder: Path) -> tuple[Manifest, bytes]:
    """A detector's manifest, and the bytes of the weights that it vouches for."""
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if (version := fields["format_version"]) != FORMAT_VERSION:
            raise VeracityError(f"{folder} has format version {version}, which this Veracity cannot read: upgrade it")
        weights = (folder / WEIGHTS).read_bytes()
        if fields.pop("weights_sha256") != sha256(weights).hexdigest():
            raise VeracityError(f"{folder / WEIGHTS} is damaged, or belongs to another detector: copy the folder again")
        return Manifest.model_validate(fields), weights
    except VeracityError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, error: Exception) -> VeracityError:
    cause = first_fault(error) if isinstance(error, ValidationError) else repr(error)
    return VeracityError(f"the detector {folder} is damaged ({cause}): copy the folder again")
