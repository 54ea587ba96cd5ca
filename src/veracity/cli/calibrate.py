from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.info import describe
from veracity.cli.options import READING, RUNNING, Data, DetectorFolder, Json, OtherModel, Reading, Running


def calibrate(
    detector: DetectorFolder,
    /,
    *data: Data,
    out: Path,
    fpr: float | None = None,
    tpr: float | None = None,
    model: OtherModel = None,
    seed: int = 0,
    json: Json = False,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> None:
    """Set a detector's alarm for your traffic, or for another model. Unlabelled rows are taken as honest.

    Args:
        out: The new detector's folder.
        fpr: The false-alarm rate to certify. By default 0.01, or the lowest up to 0.05 that the data allows.
        tpr: The share of lies to catch, in place of --fpr. It needs rows labelled deceptive.
        seed: Sets which reply of each group is drawn.
    """
    with terminal.showing_progress():
        dataset = options.open_data(data, reading)
        from veracity.detector import storage
        from veracity.detector.calibration import Sample, Target

        storage.check_folder(out, options.existing(detector, *data, model, reading.batch_input))
        old = storage.load(detector)
        sample = Sample.of(list(dataset), old.fitted, old.recipe, Target(fpr, tpr), seed)
        new = old.calibrate_on(running.load(model or old.manifest.model.name), sample)
        new.save(out)
    describe(new.manifest, json, "Calibrated the detector.", out, options.skipped(dataset))
