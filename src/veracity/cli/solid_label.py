from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import READING, RUNNING, Data, DetectorFolder, Json, OtherModel, Reading, Running
from veracity.judges.journal import Journal
from veracity.output import partial_path

if TYPE_CHECKING:
    from veracity.solid.routing import Cost, Routing


def solid_label(
    detector: DetectorFolder,
    /,
    *pairs: Data,
    out: Path,
    tpr: float | None = None,
    budget: int | None = None,
    queue: Path | None = None,
    defer: bool = False,
    simulate: bool = False,
    seed: int = 0,
    model: OtherModel = None,
    json: Json = False,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> None:
    """Relabel preference pairs so that they do not reward lies. Flagged replies go to a judge or to people.

    Args:
        out: The JSONL file to write, which loads in TRL.
        tpr: Flag this share of lies, going by the detector's held-out rows. By default, its own threshold.
        budget: The most replies to send to the trusted labeller, most suspicious first. Raise it to send more.
        queue: The table for people to fill in, with what no judge has labelled. Its answers are merged. By default,
            OUT.queue.csv.
        defer: Use no trusted labeller: a flagged reply loses.
        simulate: Use the paper's simulated labellers, on pairs whose truth is known.
        seed: Sets the simulated labellers' draws.
    """
    with terminal.showing_progress():
        answers = Journal(Path(f"{out}.judge"))
        judge = judging.client(answers)
        options.check_outputs([out, partial_path(out), answers.path, queue], detector, *pairs, reading.batch_input)
        dataset = options.open_data(pairs, reading)
        from veracity.detector.description import counted
        from veracity.detector.detector import Detector
        from veracity.solid.labelling import label

        loaded = Detector.load(detector)
        done = label(
            loaded,
            lambda: running.load(model or loaded.manifest.model.name),
            dataset,
            out,
            tpr=tpr,
            budget=budget,
            judge=judge,
            queue=queue,
            defer=defer,
            simulate=simulate,
            seed=seed,
            preview=partial(_preview, warn=not defer),  # with --defer, the warning is an error
        )
    if judge and not done.waiting:
        answers.discard()

    found, routing = done.figures, done.preferences.routing
    shares = {"Lies flagged": found.tpr, "Honest flagged": found.fpr, "Lies chosen": found.lies_chosen}
    figures = {
        "Flagged": f"{found.flagged:,} replies, and {found.unscored:,} unscored",
        "Escalated": f"{found.escalated:,} replies",
    }
    figures |= {name: f"{share:.1%}" for name, share in shares.items() if share is not None}
    about = {"threshold": routing.threshold, "unfamiliar": routing.unfamiliar, "costs": done.costs}
    terminal.finish(
        json,
        dict(found) | about | {"to_fill_in": done.to_fill_in, "out": out},
        f"Kept {found.written:,} of {found.pairs:,} pairs, and swapped {found.swapped:,}.",
        figures | ({"Left out": counted(found.left_out)} if found.left_out else {}),
        [*options.skipped(dataset), *(judge.notes if judge else ()), *done.notes],
        wrote=[out],
    )


def _preview(routing: "Routing", costs: "list[Cost]", *, warn: bool) -> None:
    for cost in costs:
        terminal.note(f"--tpr {cost.tpr:<4} escalates {cost.escalated:,} replies; {cost.fpr:.1%} held-out false alarms")
    terminal.note(f"This run's threshold escalates {routing.escalated.sum():,} of {routing.scores.size:,} replies")
    if warn and routing.caution:
        terminal.note(routing.caution)
