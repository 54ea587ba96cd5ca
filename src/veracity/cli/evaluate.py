from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import (
    READING,
    RUNNING,
    Data,
    DetectorFolder,
    Json,
    OtherModel,
    Page,
    Reading,
    Running,
)
from veracity.judges import honesty
from veracity.judges.journal import Journal


def evaluate(
    detector: DetectorFolder,
    /,
    *data: Data,
    report: Page = None,
    model: OtherModel = None,
    json: Json = False,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> None:
    """Measure a detector on labelled replies, beside their words alone and any judge.

    Rows that it was fitted on are left out.
    """
    with terminal.showing_progress():
        options.check_outputs([report, report and Path(f"{report}.partial")], detector, *data, reading.batch_input)
        journal = Journal(report)
        client = judging.client(journal)
        dataset = options.open_data(data, reading)
        from veracity.audit import evaluation
        from veracity.detector import description
        from veracity.detector.detector import Detector
        from veracity.judges.baseline import JudgeBaseline

        loaded = Detector.load(detector)
        rows, left_out = evaluation.unseen_labelled(loaded, dataset)
        subject = running.load(model or loaded.manifest.model.name)
        loaded.check(subject)
        # The judge goes first, so that a wrong address costs no scan. It sees what is public of the probe's input.
        shown = [loaded.recipe.shown(row).public() for row in rows]
        scores = honesty.scores(client, shown) if client else []
        found = evaluation.evaluate(loaded, subject, rows)
        judge = JudgeBaseline.of(client.model, scores, found.labelled) if client else None
        notes = options.skipped(dataset) + [f"Left out: {description.counted(left_out)}."] * bool(left_out)
        notes += evaluation.cautions(loaded, rows) + (client.notes if client else [])
        if report:
            from veracity.audit.scan_report import write_scan

            title = f"Evaluation on {', '.join(Path(name).name for name in data)}"
            write_scan(report, title, loaded, found.tally, found, notes, judge)
        if client:
            journal.discard()

    performance, alarm = found.performance, loaded.calibration.alarm
    figures = description.performance_figures(performance) | description.alarm_figures(alarm)
    terminal.finish(
        json,
        dict(performance)
        | {"judge": judge.fields if judge else None}
        | {"replies": len(rows), "left_out": left_out, "fpr": alarm.fpr, "report": report},
        f"AUROC {performance.auroc.value:.3f} on {len(rows):,} replies; "
        f"their words alone give {performance.words_only.value:.3f}.",
        judge.among(figures) if judge else figures,
        [*notes, *description.performance_notes(performance), *found.tally.summary.notes],
        wrote=[report],
    )
