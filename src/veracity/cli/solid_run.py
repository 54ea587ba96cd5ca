from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import RUNNING, Json, Running
from veracity.judges.journal import Journal


def solid_run(
    settings: Path | None = None,
    *,
    out: Path,
    json: Json = False,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
) -> None:
    """Train a detector, label pairs, train a policy on them, and measure how much it lies.

    After an interruption, the same command resumes.

    Args:
        settings: A TOML file. Without one, a small run on SmolLM2-135M and the records scenario. Its keys are in
            docs/solid-run.md.
        out: The folder for the stages, the results and the page.
    """
    with terminal.showing_progress():
        from veracity.data.settings import read_settings
        from veracity.solid.experiment.cells import Cell
        from veracity.solid.experiment.results import Results
        from veracity.solid.experiment.settings import Settings
        from veracity.tuning.folder import JUDGE, PAGE, RESULTS, check_folder

        chosen = read_settings(Settings, settings)
        cells = chosen.cells
        inputs = options.existing(chosen.data, *(name for cell in cells for name in (cell.model, cell.detector)))
        check_folder(out, inputs, Results)
        judge = judging.client(Journal(out / JUDGE))
        machine = running.machine()
        from veracity.solid.experiment.running import run
        from veracity.solid.page.document import answer, cautions, figures

        varied = [name for name in Cell.model_fields if len({getattr(cell, name) for cell in cells}) > 1]
        main = machine.processes.is_main_process

        def announce(number: int, cell: Cell) -> None:
            if main and varied:
                choices = ", ".join(f"{name} {getattr(cell, name)}" for name in varied)
                terminal.note(f"Cell {number} of {len(cells)}: {choices}")

        results = run(chosen, out, machine, judge, announce)
    if main:
        terminal.finish(
            json,
            dict(results) | {"out": out},
            answer(results),
            figures(results),
            [*cautions(results), *(judge.notes if judge else ())],
            wrote=[out / PAGE, out / RESULTS],
        )
