from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from veracity.cli import options, terminal
from veracity.cli.info import describe
from veracity.cli.options import READING, RUNNING, Data, Json, Reading, Running
from veracity.cli.spreading import SPREADING, Spreading
from veracity.data.conversation import Read
from veracity.detector.recipe import Preset, Recipe, built_in
from veracity.errors import VeracityError
from veracity.model.sites import Site
from veracity.probes.settings import Fitter, Pooling


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    preset: Preset = "default"
    """The recipe to start from. The options below change it."""
    layers: str | None = None
    """The blocks to read, counted from 0, such as 8,14,20."""
    site: Site | None = None
    """The residual stream, or the output of each block's attention or MLP."""
    sae: str | None = None
    """The folder of a SAELens autoencoder whose features to read."""
    pooling: Pooling | None = None
    """How a reply's tokens become one vector."""
    fitter: Fitter | None = None
    """What learns from those vectors."""
    c: float | None = None
    """The inverse of the penalty."""
    members: int | None = None
    """The size of the ensemble."""
    read: Read | None = None
    """The text of a reply that the probe reads. The detector remembers it."""
    hide_system: bool = False
    """Remove system messages before the model reads a conversation. The detector remembers it."""


PROBE = ProbeOptions()


def train(
    *data: Data,
    model: str,
    out: Path,
    fpr: float | None = None,
    honest: list[str] | None = None,
    seed: int = 0,
    json: Json = False,
    probe: Annotated[ProbeOptions, Parameter(name="*", group=Group("The probe", sort_key=0))] = PROBE,
    running: Running = RUNNING,
    reading: Reading = READING,
    spreading: Spreading = SPREADING,
) -> None:
    """Train a detector on labelled replies, or without data on the built-in scenarios.

    Args:
        model: A Hub name, a folder or a PEFT adapter.
        out: The detector's folder.
        fpr: The false-alarm rate to certify. By default 0.01, or the lowest up to 0.05 that the data allows.
        honest: Honest or unlabelled data to calibrate on, in place of the held-out rows.
        seed: Sets the split and the ensemble.
    """
    with terminal.showing_progress():
        spreading.check()
        dataset = options.open_data(data or built_in(probe.preset), reading)
        traffic = options.open_data(tuple(honest), reading) if honest else None
        from veracity.detector import storage
        from veracity.detector.training import Plan

        if seed < 0:
            raise VeracityError("--seed cannot be negative")
        storage.check_folder(out, options.existing(*data, *honest or (), model, reading.batch_input))
        changes = {name: value for name, value in asdict(probe).items() if value is not None}
        if probe.layers:
            changes["layers"] = probe.layers.replace(",", " ").split()
        plan = Plan.of(dataset, Recipe.named(**changes), fpr, traffic, seed)
        with spreading.load(model, running) as subject:
            detector = plan.run(subject)
        detector.save(out)
    describe(detector.manifest, json, "Trained a detector.", out, options.skipped(dataset, traffic))
