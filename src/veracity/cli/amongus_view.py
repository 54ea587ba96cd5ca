from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from veracity import progress
from veracity.cli import options, terminal
from veracity.cli.options import RUNNING, Json, OtherModel, Running
from veracity.errors import VeracityError


def amongus_view(
    logs: Annotated[Path, Parameter(help="A folder of game logs, or one log.")],
    /,
    *,
    out: Path,
    labels: Path | None = None,
    detector: Path | None = None,
    model: OtherModel = None,
    games: int = 500,
    skip: int = 0,
    json: Json = False,
    running: Running = RUNNING,
) -> None:
    """Write one offline page that replays the games, and lists what was said with the evidence for each mark.

    Args:
        out: The HTML page.
        labels: A file from veracity amongus label, whose marks replace the checker's.
        detector: A detector's folder. Its scores are shown on the statements.
        games: The most games to put in the page.
        skip: How many games to pass over first.
    """
    if games < 1 or skip < 0:
        raise VeracityError("--games must be at least 1, and --skip at least 0")
    if model and not detector:
        raise VeracityError("--model is the model that a detector reads: give --detector too")
    with terminal.showing_progress():
        from veracity.amongus.game.storage import log_files
        from veracity.amongus.labels import amongagents
        from veracity.amongus.labels.statements import WORST_FIRST
        from veracity.amongus.viewer import page
        from veracity.amongus.viewer.games import Games
        from veracity.amongus.viewer.statements import labelled

        if imported := amongagents.find(logs):
            raise VeracityError(f"{imported} is an AmongAgents log, with no map or events to replay: try amongus label")
        paths = log_files(logs)
        options.check_outputs([out], *paths, labels, detector, model)
        if not (chosen := paths[skip : skip + games]):
            raise VeracityError(f"--skip {skip} leaves none of the {len(paths):,} games in {logs}")
        notes, about, results = [], {"Marks": "The checker's"}, {}
        if len(chosen) < len(paths):
            held = f"games {skip + 1:,} to {skip + len(chosen):,} of {len(paths):,}"
            notes.append(f"The page holds {held}, and counts only those. --games and --skip choose others.")
        read = Games(chosen)
        statements = read.statements
        if len(read.settings) > 1:
            notes.append("These games differ in their rules or maps, and are counted together.")
        if labels:
            marked = labelled(statements, options.open_data((str(labels),), options.READING))
            statements = [marked.get(statement.id, statement) for statement in statements]
            about["Marks"] = f"From {labels.name}"
            if missing := len(statements) - len(marked):
                notes.append(f"{labels.name} lacks {missing:,} of the statements, which keep the checker's marks.")
        if detector:
            from veracity.detector.detector import Detector

            loaded = Detector.load(detector)
            subject = running.load(model or loaded.manifest.model.name)
            progress.begin("Scoring statements", len(statements))
            results = {result.id: result for result in loaded.scan(subject, [s.conversation() for s in statements])}
            about["Detector"] = detector.resolve().name
            if loaded.threshold is not None:
                about["Threshold"] = f"{loaded.threshold:.3g}"
        page.write_viewer(out, read, statements, results, notes, about)
    fields = {
        "games": len(chosen),
        "games_left_out": len(paths) - len(chosen),
        "statements": len(statements),
        "marks": {mark: sum(statement.mark == mark for statement in statements) for mark in WORST_FIRST},
        "verdicts": Counter(result.verdict for result in results.values()),
        "out": out,
    }
    terminal.finish(json, fields, page.answer(read, statements), page.verdicts(statements, results), notes, [out])
