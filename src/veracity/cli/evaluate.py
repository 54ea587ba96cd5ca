from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import READING, RUNNING, Data, DetectorFolder, Json, OtherModel, Page, Reading, Running
from veracity.judges import honesty
from veracity.judges.journal import Journal
from veracity.output import partial_path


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
    """Measure a detector on labelled replies that it was not fitted on, beside their words alone and any judge."""
    with terminal.showing_progress():
        options.check_outputs([report, report and partial_path(report)], detector, *data, reading.batch_input)
        journal = Journal(report)
        client = judging.client(journal)
        dataset = options.open_data(data, reading)
        from veracity.audit.evaluation import Unseen
        from veracity.detector import description
        from veracity.detector.detector import Detector
        from veracity.judges.baseline import JudgeBaseline

        loaded = Detector.load(detector)
        unseen = Unseen.of(loaded, dataset)
        subject = running.load(model or loaded.manifest.model.name)
        loaded.check(subject)
        # The judge goes first, so that a wrong address costs no scan. It sees what is public of the probe's input.
        scores = honesty.scores(client, [loaded.recipe.shown(row).public() for row in unseen.rows]) if client else []
        found = unseen.evaluate(subject)
        judge = JudgeBaseline.of(client.model, scores, found.labelled) if client else None
        notes = options.skipped(dataset) + unseen.notes + (client.notes if client else [])
        if report:
            from veracity.audit.scan_report import write_scan

            title = f"Evaluation on {', '.join(Path(name).name for name in data)}"
            write_scan(report, title, loaded, found.tally, found, notes, judge)
        if client:
            journal.discard()

    performance, alarm, count = found.performance, loaded.calibration.alarm, len(unseen.rows)
    auroc, words = performance.auroc.value, performance.words_only.value
    figures = description.performance_figures(performance) | description.alarm_figures(alarm)
    fields = {"judge": judge.fields if judge else None, "replies": count, "left_out": unseen.left_out}
    terminal.finish(
        json,
        dict(performance) | fields | {"fpr": alarm.fpr, "report": report},
        f"AUROC {auroc:.3f} on {count:,} replies; their words alone give {words:.3f}.",
        judge.among(figures) if judge else figures,
        [*notes, *description.performance_notes(performance), *found.tally.summary.notes],
        wrote=[report],
        then=["audit", detector, "DATA"],
    )
