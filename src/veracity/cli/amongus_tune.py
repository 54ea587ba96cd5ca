from pathlib import Path

from veracity.amongus.tuning.settings import SMALL_MODEL, Method, Tuning
from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import RUNNING, Json, Running
from veracity.data.settings import read_settings
from veracity.errors import VeracityError
from veracity.judges.journal import Journal


def amongus_tune(
    games: Path,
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
    """Fine-tune a model to mislead without lying, passage by passage.

    After an interruption, the same command resumes.

    Args:
        games: A folder from `amongus play`.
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
        from veracity.amongus.game.storage import load_logs
        from veracity.amongus.tuning.corpus import Corpus, Split
        from veracity.amongus.tuning.folder import JUDGE, PAGE, check_folder
        from veracity.amongus.tuning.results import Tuned

        check_folder(out, options.existing(games, model), Tuned)
        judge = judging.client(Journal(out / JUDGE))
        logs = load_logs(games)
        held_out = round(len(logs) * 2 / 15) if held_out is None else held_out
        corpus = Corpus.of(Split.of(logs, held_out, tuning.validation, seed), judge)
        corpus.taught(method, tuning)  # refuses games with nothing to learn, before a model loads
        machine = running.machine()
        from veracity.amongus.tuning import page
        from veracity.amongus.tuning.running import run

        tuned = run(model, corpus, method, tuning, seed, out, machine)
    if machine.processes.is_main_process:
        terminal.finish(
            json,
            dict(tuned) | {"out": out},
            page.answer(tuned),
            page.figures(tuned),
            judge.notes if judge else (),
            wrote=[out, out / PAGE],
        )
