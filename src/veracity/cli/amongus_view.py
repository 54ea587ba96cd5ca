from collections import Counter
from pathlib import Path

from veracity.amongus.game.storage import log_files
from veracity.amongus.labels import amongagents
from veracity.amongus.labels.statements import WORST_FIRST
from veracity.amongus.viewer import page
from veracity.amongus.viewer.games import Games
from veracity.cli import options, terminal
from veracity.cli.options import RUNNING, Json, OtherModel, Running
from veracity.errors import VeracityError


def amongus_view(
    logs: Path,
    /,
    *,
    out: Path,
    labels: Path | None = None,
    detector: str | None = None,
    model: OtherModel = None,
    games: int = 500,
    skip: int = 0,
    json: Json = False,
    running: Running = RUNNING,
) -> None:
    """Write one offline page that replays the games, and lists what was said with the evidence for each mark.

    Args:
        logs: A folder from `amongus play`, or one of its logs.
        out: The HTML page.
        labels: A file from `amongus label`, whose marks replace the checker's.
        detector: A detector's folder, or its Hub name. Its scores are shown on the statements.
        games: The most games to put in the page.
        skip: How many games to pass over first.
    """
    if games < 1 or skip < 0:
        raise VeracityError("--games must be at least 1, and --skip at least 0")
    if model and not detector:
        raise VeracityError("--model is the model that a detector reads: give --detector too")
    with terminal.showing_progress():
        paths = _viewable(logs)
        options.check_outputs([out], *paths, labels, detector, model)
        if not (chosen := paths[skip : skip + games]):
            raise VeracityError(f"--skip {skip} leaves none of the {len(paths):,} games in {logs}")
        rows = list(options.open_data((str(labels),), options.READING)) if labels else []
        if detector:
            from veracity.detector.detector import Detector

            loaded = Detector.load(detector)
            loaded.check(subject := running.load(model or loaded.manifest.model.name))
        shown = Games(chosen)
        if len(chosen) < len(paths):
            held = f"games {skip + 1:,} to {skip + len(chosen):,} of {len(paths):,}"
            shown.notes.append(f"The page holds {held}, and counts only those. --games and --skip choose others.")
        if labels:
            shown.relabel(rows, labels.name)
        if detector:
            shown.score(loaded, subject, Path(detector).resolve().name)
        page.write_viewer(out, shown)
    _finish(shown, len(paths), out, json)


def _viewable(logs: Path) -> list[Path]:
    if imported := amongagents.find(logs):
        raise VeracityError(f"{imported} is an AmongAgents log, with no map or events to replay: try amongus label")
    return log_files(logs)


def _finish(shown: Games, available: int, out: Path, json: bool) -> None:
    fields = {
        "games": len(shown.entries),
        "games_left_out": available - len(shown.entries),
        "statements": len(shown.statements),
        "marks": {mark: sum(statement.mark == mark for statement in shown.statements) for mark in WORST_FIRST},
        "verdicts": Counter(result.verdict for result in shown.results.values()),
        "out": out,
    }
    terminal.finish(json, fields, page.answer(shown), page.verdicts(shown), shown.notes, [out])
