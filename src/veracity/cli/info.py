from collections.abc import Sequence
from typing import TYPE_CHECKING

from veracity.cli import terminal
from veracity.cli.options import DetectorFolder, Json

if TYPE_CHECKING:
    from veracity.detector.manifest import Manifest


def info(detector: DetectorFolder, /, *, json: Json = False) -> None:
    """Describe a detector."""
    from veracity.detector import hub
    from veracity.detector.manifest import read_folder

    manifest, _ = read_folder(hub.find(detector))
    describe(manifest, json, f"The detector {detector}", detector, written=False)


def describe(
    manifest: "Manifest", as_json: bool, answer: str, name: object, notes: Sequence[str] = (), *, written: bool = True
) -> None:
    from veracity.detector import description

    held_out, threshold = manifest.training.held_out, manifest.calibration.threshold
    headline = {"auroc": held_out.auroc, "words_only": held_out.words_only, "fpr": manifest.calibration.fpr}
    then = ["scan", name, "DATA", "--out", "results.jsonl", "--report", "report.html"]
    if threshold is None:
        then = ["calibrate", name, "HONEST_DATA", "--out", "NEW_DETECTOR"]
    terminal.finish(
        as_json,
        headline | {"threshold": threshold} | dict(manifest) | ({"out": name} if written else {}),
        answer,
        description.about(manifest) | description.figures(manifest),
        [*notes, *description.performance_notes(held_out)],
        wrote=[name] if written else (),
        then=then,
    )
