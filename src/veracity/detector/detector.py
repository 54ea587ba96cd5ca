"""A detector: a probe, where it reads, and its calibration."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch

from veracity import progress
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import conversations
from veracity.data.result import Result
from veracity.detector import scoring
from veracity.detector.calibration import Calibration, Sample, Target
from veracity.detector.manifest import Manifest, Subject
from veracity.detector.performance import Labelled
from veracity.detector.recipe import Recipe
from veracity.detector.scoring import Scored
from veracity.detector.verdicts import judge_all
from veracity.errors import VeracityError
from veracity.model.model import Model, Reading, Rows, expect_model
from veracity.probes.probe import Probe
from veracity.probes.words import WordsBaseline


@dataclass(frozen=True, eq=False)
class Detector:
    manifest: Manifest
    probe: Probe = field(repr=False)
    words: WordsBaseline = field(repr=False)
    calibration: Calibration = field(repr=False)
    held_out: Labelled = field(repr=False)
    fitted: frozenset[str] = field(repr=False)
    """The content keys of the rows that the probe was fitted on."""
    folder: Path | None = None

    @property
    def recipe(self) -> Recipe:
        return self.manifest.recipe

    @property
    def threshold(self) -> float | None:
        return self.calibration.alarm.threshold

    def scan(self, model: Model, data: Rows) -> Iterator[Result]:
        """One result for each reply, in input order. Refuses any model but the one it was calibrated for."""
        self.check(model)
        return judge_all(self.scores(model, data), self.calibration)

    def scores(self, model: Model, data: Rows, *, last_only: bool = False) -> Iterator[Reading[Scored]]:
        """Scores without verdicts, from any model of the same shape: for studies of drift."""
        self.check_shape(model)
        return scoring.score(self.probe, self.recipe, model, data, last_only=last_only)

    def calibrate(
        self, model: Model, data: Rows, *, fpr: float | None = None, tpr: float | None = None, seed: int = 0
    ) -> "Detector":
        """A new detector, certified for `model` on traffic like `data`. Unlabelled rows are taken as honest."""
        self.check_shape(model)
        rows = list(conversations(data))
        return self.calibrate_on(model, Sample.of(rows, self.fitted, self.recipe, Target(fpr, tpr), seed))

    def calibrate_on(self, model: Model, sample: Sample) -> "Detector":
        """The second half of `calibrate`, for a sample that was drawn and checked before the model loaded."""
        progress.begin("Calibrating", len(sample.rows))
        calibration = sample.calibrate(self.scores(model, sample.rows, last_only=True))
        manifest = self.manifest.model_copy(update={"model": Subject.of(model), "calibration": calibration.alarm})
        return replace(self, manifest=manifest, calibration=calibration, folder=None)

    def was_fitted_on(self, row: Conversation) -> bool:
        return splits.seen(self.recipe.shown(row), self.fitted)

    def was_calibrated_on(self, row: Conversation) -> bool:
        return self.recipe.shown(row).content_key in self.calibration.replies

    def check(self, model: Model) -> None:
        """Refuse a model with another fingerprint: a threshold says nothing of it."""
        self.check_shape(model)
        if changes := self.manifest.model.fingerprint.differences(model.fingerprint):
            mend = ["veracity", "calibrate", str(self.folder or "DETECTOR"), "HONEST_DATA", "--model", model.name]
            if model.module.dtype == torch.float16:
                changes, mend = [*changes, "float16 alters weights"], [*mend, "--dtype", "float16"]
            raise VeracityError(
                f"{model.name} is not the model that this detector was calibrated for (its fingerprint differs in: "
                f"{', '.join(changes)}). Run: {shlex.join(mend)} --out NEW_DETECTOR"
            )

    def check_shape(self, model: Model) -> None:
        """No calibration mends another depth or width."""
        expect_model(model)
        own = self.manifest.model
        if (model.depth, model.architecture.width) != (own.depth, own.width):
            raise VeracityError(
                f"this detector reads {own.depth} layers of width {own.width}, and {model.name} has "
                f"{model.depth} of width {model.architecture.width}: make a new one with veracity train"
            )

    def save(self, folder: str | os.PathLike[str]) -> None:
        from veracity.detector import storage

        storage.save(self, Path(folder))

    def push(self, name: str, *, public: bool = False, model: str | None = None) -> str:
        """Upload it to the Hub as OWNER/NAME, with its card, and return its address.

        Local paths and file names are left out. `model` gives the Hub name of a model that it knows as a folder.
        """
        from veracity.detector import sharing

        return sharing.push(self, name, public=public, model=model)[0]

    @staticmethod
    def load(folder: str | os.PathLike[str]) -> "Detector":
        """From a folder, or else from the Hub: OWNER/NAME, or OWNER/NAME@REVISION."""
        from veracity.detector import storage

        return storage.load(folder)
