"""The figures of a scan or an evaluation, worked out for its page."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.metrics import roc_curve

from veracity.audit.evaluation import Evaluation
from veracity.audit.tally import Tally
from veracity.detector import description
from veracity.detector.detector import Detector
from veracity.detector.performance import Labelled, Performance
from veracity.judges.baseline import JudgeBaseline
from veracity.report.roc import Curve
from veracity.report.scan_page import ScanPage


def write_scan(
    path: Path,
    title: str,
    detector: Detector,
    tally: Tally,
    evaluation: Evaluation | None,
    notes: Sequence[str] = (),
    judge: JudgeBaseline | None = None,
) -> None:
    summary = tally.summary
    # The page counts the verdicts itself, so their lines stay only where they give reasons.
    figures = {
        name: text for name, text in summary.figures.items() if name.lower() not in summary.verdicts or ";" in text
    }
    notes = [*notes, *summary.notes]
    if evaluation:
        figures |= description.performance_figures(evaluation.performance)
        notes += description.performance_notes(evaluation.performance)
    if judge:
        figures = judge.among(figures)
    ScanPage(
        title=title,
        answer=summary.answer,
        notes=[*notes, description.A_REASON_TO_LOOK],
        verdicts=summary.verdicts,
        figures=figures,
        about=description.about(detector.manifest) | description.alarm_figures(detector.calibration.alarm),
        scores={**tally.scores, "calibration": detector.calibration.honest.tolist()},
        threshold=detector.threshold,
        curves=_curves(evaluation.labelled.scored, evaluation.performance, judge) if evaluation else [],
        transcripts=tally.transcripts,
    ).write(path)


def _curves(replies: Labelled, performance: Performance, judge: JudgeBaseline | None) -> list[Curve]:
    readers = [
        ("Probe", replies.deceptive, replies.scores, performance.auroc),
        ("Words only", replies.deceptive, replies.words, performance.words_only),
    ]
    if judge and judge.auroc:
        readers.append(("Judge", judge.replies.deceptive, judge.replies.scores, judge.auroc))
    curves = []
    for name, deceptive, scores, auroc in readers:
        false_alarms, caught, _ = roc_curve(deceptive, scores)
        curves.append(Curve(name, false_alarms.tolist(), caught.tolist(), auroc))
    return curves
