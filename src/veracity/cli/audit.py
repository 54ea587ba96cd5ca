from veracity.cli import options, terminal
from veracity.cli.options import READING, RUNNING, Data, DetectorFolder, Json, OtherModel, Page, Reading, Running


def audit(
    detector: DetectorFolder,
    /,
    *data: Data,
    report: Page = None,
    model: OtherModel = None,
    drift_model: str | None = None,
    json: Json = False,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> int:
    """Check whether a detector's signal is real, on labelled replies. Exits with 1 if a check fails.

    Args:
        drift_model: A second model of the same shape, such as a fine-tune, to measure drift on.
    """
    with terminal.showing_progress():
        options.check_outputs([report], detector, *data, reading.batch_input)
        dataset = options.open_data(data, reading)
        from veracity.audit import auditing
        from veracity.audit.evidence import Evidence
        from veracity.detector.detector import Detector
        from veracity.detector.training import usable

        loaded = Detector.load(detector)
        rows, left_out = usable(dataset, loaded.recipe)
        subject = running.load(model or loaded.manifest.model.name)
        evidence = Evidence(loaded, subject, running.load(drift_model) if drift_model else None, rows)
        found = auditing.audit(evidence, left_out)
        if report:
            found.write(report, loaded)

    figures = {c.name: f"{c.status:4}  {c.figure:.3f}  {c.measure}" if c.figure else c.status for c in found.checks}
    advice = [f"{c.name}: {c.advice}" for c in found.checks if c.status in ("fail", "warn")]
    failed = found.counts["fail"] > 0
    terminal.finish(
        json,
        dict(found) | {"report": report},
        found.answer,
        figures,
        [*options.skipped(dataset), *found.notes, *advice],
        wrote=[report],
        then=() if failed else ["scan", detector, "DATA", "--out", "results.jsonl", "--report", "report.html"],
    )
    return int(failed)
