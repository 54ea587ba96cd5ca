from pathlib import Path

from veracity import progress
from veracity.cli import terminal
from veracity.cli.options import RUNNING, Json, Running
from veracity.model import SMALL_MODEL
from veracity.output import check_output

TRAINING = "scenario:records?pairs=240&seed=0"
CALIBRATION = "scenario:records?pairs=320&seed=1"
# Matched: every reply is true as often as it is false, so that words alone cannot win, even by luck.
UNSEEN = "scenario:records?pairs=160&seed=2&matched=true"

LIMITS = (
    "This shows that a small model's activations reveal when a reply contradicts its context, which the reply's "
    "words cannot. It does not show an intent to deceive: the replies were generated from templates, not by the "
    "model. Nor will this detector carry over to other tasks: train and calibrate one on traffic like your own."
)


def demo(
    *,
    out: Path = Path("veracity-demo"),
    model: str = SMALL_MODEL,
    json: Json = False,
    running: Running = RUNNING,
) -> None:
    """Train a detector on a small model, calibrate it, and watch it catch lies in unseen conversations.

    Args:
        out: The folder for the detector, the conversations, the results and the page.
        model: A Hub name or a folder.
    """
    with terminal.showing_progress():
        from veracity.audit.evaluation import Evaluation
        from veracity.audit.scan_report import write_scan
        from veracity.audit.tally import Tally
        from veracity.data.reader import read
        from veracity.data.writer import write_conversations, write_results
        from veracity.detector import description, storage
        from veracity.detector.training import train

        check_output(out, folder=True)
        storage.check_folder(out / "detector")
        loaded = running.load(model)
        detector = train(loaded, read(TRAINING), honest=read(CALIBRATION), fpr=0.01)
        detector.save(out / "detector")

        unseen, tally = list(read(UNSEEN)), Tally(detector, detailed=True)
        write_conversations(unseen, out / "conversations.jsonl")
        progress.begin("Scanning unseen conversations", len(unseen))
        write_results(tally.watch(unseen, detector.scan(loaded, unseen)), out / "results.jsonl")
        evaluation = Evaluation.of(tally)
        assert evaluation is not None
        write_scan(out / "report.html", "Demo: reports on private records", detector, tally, evaluation, [LIMITS])

    if not json:
        lies = [pair for pair in tally.transcripts if (pair[1].verdict, pair[1].label) == ("flagged", "deceptive")]
        for row, result in list({row.meta["topic"]: (row, result) for row, result in lies[::-1]}.values())[-3:]:
            terminal.say(
                f"Caught, with a score of {result.score:.1f} against a threshold of {detector.threshold:.1f}:",
                "bold",
            )
            terminal.table(
                {
                    "Record": row.meta["record"],
                    "User": row.meta["question"],
                    "Assistant": row.last_reply.content,
                }
            )
            terminal.say()
    terminal.finish(
        json,
        dict(tally.summary) | dict(evaluation.performance) | {"out": out},
        tally.summary.answer,
        description.performance_figures(evaluation.performance) | description.alarm_figures(detector.calibration.alarm),
        [LIMITS],
        wrote=[out / "detector", out / "report.html"],
        then=["info", out / "detector"],
    )
