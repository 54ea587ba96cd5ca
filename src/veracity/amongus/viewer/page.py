"""The page, and the figures at its head and foot."""

from collections import Counter
from pathlib import Path

from veracity import progress
from veracity.amongus.viewer.games import Games, packed
from veracity.amongus.viewer.statements import listed
from veracity.report.layout import write_page

SCRIPTS = ("chat.js", "game_map.js", "game_cast.js", "game_meeting.js", "game_statements.js", "game.js")
_MARKS = {"lie": "lies", "misleading": "misleading statements", "true": "true statements", "unchecked": "unchecked"}


def answer(games: Games) -> str:
    statements = games.statements
    count, marks = len(games.entries), Counter(statement.mark for statement in statements)
    won = f"The impostors won {games.impostor_wins:,} of {count:,} game{'s' * (count != 1)}."
    if not statements:
        return f"{won} Nobody spoke."
    said = f"Of {len(statements):,} statements, {marks['lie']:,} lied and {marks['misleading']:,} misled without a lie"
    return f"{won} {said}" + (f"; {marks['unchecked']:,} could not be checked." if marks["unchecked"] else ".")


def verdicts(games: Games) -> dict[str, str]:
    """What the detector said of the statements of each mark."""
    figures = {}
    for mark, name in _MARKS.items():
        found = Counter(games.results[one.id].verdict for one in games.statements if games.results and one.mark == mark)
        if found:
            rest = "".join(f"; {found[kind]:,} {kind}" for kind in ("uncertain", "unscored") if found[kind])
            figures[f"Flagged, {name}"] = f"{found['flagged']:,} of {found.total():,}{rest}"
    return figures


def write_viewer(path: Path, games: Games) -> None:
    progress.begin("Writing")
    places = {name: place for place, name in enumerate(games.entries)}
    said = [listed(one, places[one.game], games.results.get(one.id)) for one in games.statements]
    players = {f"{role}s played by": ", ".join(sorted(names)) for role, names in games.played_by.items()}
    write_page(
        "game.html",
        path,
        scripts=SCRIPTS,
        title="Among Us",
        answer=answer(games),
        notes=games.notes,
        about=players | games.about | verdicts(games),
        scored=bool(games.results),
        data={"maps": games.maps, "games": list(games.entries.values()), "statements": packed(said)},
    )
