from pathlib import Path

from veracity import progress
from veracity.cli import options, terminal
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
from veracity.cli.spreading import SPREADING, Spreading
from veracity.output import partial_path


def scan(
    detector: DetectorFolder,
    /,
    *data: Data,
    out: Path,
    report: Page = None,
    model: OtherModel = None,
    fail_on_flag: bool = False,
    json: Json = False,
    running: Running = RUNNING,
    reading: Reading = READING,
    spreading: Spreading = SPREADING,
) -> int:
    """Score every reply in your transcripts. After an interruption, the same command resumes.

    Args:
        out: The results: JSONL, or CSV or Parquet by its suffix.
        fail_on_flag: Exit with 1 if a score is above the threshold, or most replies could not be judged.
    """
    with terminal.showing_progress():
        spreading.check()
        options.check_outputs([out, report, partial_path(out)], detector, *data, reading.batch_input)
        dataset = options.open_data(data, reading)
        from veracity.audit.evaluation import Evaluation
        from veracity.audit.tally import Tally
        from veracity.data.writer import write_results
        from veracity.detector.detector import Detector
        from veracity.detector.job import ScanJournal, Survey

        loaded = Detector.load(detector)
        survey, journal = Survey.of(dataset), ScanJournal(out)
        with spreading.load(model or loaded.manifest.model.name, running) as subject:
            resumed = journal.complete(loaded, subject, dataset, survey)

        progress.begin("Writing")
        tally = Tally(loaded, detailed=report is not None)
        write_results(tally.watch(dataset, journal.results()), out)
        notes = options.skipped(dataset)
        if survey.without_reply:
            notes.append(f"{survey.without_reply:,} conversations have no assistant reply, and so no result.")
        if report:
            from veracity.audit.scan_report import write_scan

            write_scan(
                report,
                f"Scan of {', '.join(Path(name).name for name in data)}",
                loaded,
                tally,
                Evaluation.of(tally),
                notes,
            )
        journal.path.unlink()

    summary = tally.summary
    if resumed:
        terminal.note(f"Resumed after {resumed:,} replies.")
    fields = dict(summary) | {"skipped": dataset.skipped, "resumed": resumed, "out": out, "report": report}
    terminal.finish(json, fields, summary.answer, summary.figures, [*notes, *summary.notes], wrote=[out, report])
    return int(fail_on_flag and (summary.above_threshold > 0 or summary.mostly_unjudged))
