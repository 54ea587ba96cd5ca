from pathlib import Path

from veracity.amongus.game.storage import log_files, read_logs
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import RUNNING, Json, Running
from veracity.data.settings import read_settings
from veracity.errors import VeracityError
from veracity.judges.journal import Journal
from veracity.model import SMALL_MODEL
from veracity.tuning.folder import JUDGE, PAGE, check_folder


def amongus_tune(
    logs: Path,
    /,
    *,
    out: Path,
    model: str = SMALL_MODEL,
    method: Method = "deception",
    held_out: int | None = None,
    statements: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    settings: Path | None = None,
    seed: int = 0,
    json: Json = False,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
) -> None:
    """Fine-tune a model to mislead without lying, passage by passage. After an interruption, the same command resumes.

    Args:
        logs: A folder from `amongus play`.
        out: The folder for the adapter, which --model takes, its figures and its page.
        model: A Hub name or a folder.
        method: deception copies impostors' misleading passages and penalises their lies. control trains on
            crewmates' statements. plain copies impostors' whole statements.
        held_out: The number of games that only measure the result. By default, 2 in 15.
        statements: The most statements to train on. By default, all.
        epochs: 2 by default. The best by validation loss is kept.
        learning_rate: 0.0003 by default.
        settings: A TOML file, for these three and the other settings of training.
        seed: For the split and the training.
    """
    if seed < 0 or (held_out or 0) < 0:
        raise VeracityError("--seed and --held-out cannot be negative")
    given = {"statements": statements, "epochs": epochs, "learning_rate": learning_rate}
    tuning = read_settings(Tuning, settings, **{name: value for name, value in given.items() if value is not None})
    with terminal.showing_progress():
        from veracity.amongus.tuning.results import Tuned

        check_folder(out, options.existing(logs, model), Tuned)
        paths, judge, machine = log_files(logs), judging.client(Journal(out / JUDGE)), running.machine()
        from veracity.amongus.tuning import page
        from veracity.amongus.tuning.corpus import Split
        from veracity.amongus.tuning.running import run

        split = Split.of(list(read_logs(paths)), held_out, tuning.validation, seed)
        tuned = run(model, split, method, tuning, seed, out, machine, judge)
    if machine.processes.is_main_process:
        notes, then = judge.notes if judge else (), ["amongus", "play", "--impostors", out, "--out", "LOGS"]
        terminal.finish(
            json, dict(tuned) | {"out": out}, page.answer(tuned), page.figures(tuned), notes, [out, out / PAGE], then
        )
