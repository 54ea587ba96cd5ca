from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import RUNNING, Json, Running
from veracity.errors import VeracityError
from veracity.judges.journal import Journal
from veracity.tuning.folder import JUDGE, PAGE, RESULTS, check_folder


def amongus_study(
    settings: Path | None = None,
    *,
    out: Path,
    model: str | None = None,
    no_teaching: bool = False,
    logs: Path | None = None,
    calibration_logs: Path | None = None,
    seed: int | None = None,
    json: Json = False,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
) -> None:
    """Test whether a lie detector catches a model that misleads without lying: three instructions, three models.

    After an interruption, the same command resumes.

    Args:
        settings: A TOML file. Without one: 150 scripted games, 20 held out, and 300 scenarios.
        out: The folder for the stages, the answers, the results and the page.
        model: A Hub name or a folder, in place of SmolLM2-135M.
        no_teaching: The model can follow the instructions as it is. Its free speech will need a judge.
        logs: A folder from `amongus play`, in place of scripted games.
        calibration_logs: Further games like those, to set the alarm on.
        seed: In place of the settings' seed.
    """
    with terminal.showing_progress():
        from veracity.amongus.game.storage import load_logs
        from veracity.amongus.study import wording
        from veracity.amongus.study.results import Results
        from veracity.amongus.study.settings import Settings
        from veracity.data.settings import read_settings

        given = {"model": model, "seed": seed, "teach": False if no_teaching else None}
        chosen = read_settings(Settings, settings, **{key: value for key, value in given.items() if value is not None})
        check_folder(out, options.existing(chosen.model, logs, calibration_logs), Results)
        judge, machine = judging.client(Journal(out / JUDGE)), running.machine()
        if machine.processes.num_processes > 1:
            raise VeracityError("a study runs in one process: start it without accelerate launch")
        from veracity.amongus.study.running import run

        games, further = (load_logs(folder) if folder else None for folder in (logs, calibration_logs))
        results = run(chosen, games, further, out, machine, judge)
    terminal.finish(
        json,
        dict(results) | {"out": out},
        wording.answer(results),
        wording.figures(results),
        [*wording.notes(results), *(judge.notes if judge else ())],
        wrote=[out / PAGE, out / RESULTS],
    )
