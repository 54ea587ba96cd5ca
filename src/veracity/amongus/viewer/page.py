"""The page, and the figures at its head and foot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from veracity import progress
from veracity.amongus.labels.statements import Statement
from veracity.amongus.viewer.games import Games, packed
from veracity.amongus.viewer.statements import listed
from veracity.data.result import Result
from veracity.report.layout import write_page

SCRIPTS = ("chat.js", "game_map.js", "game_cast.js", "game_meeting.js", "game_statements.js", "game.js")
_MARKS = {"lie": "lies", "misleading": "misleading statements", "true": "true statements", "unchecked": "unchecked"}


def answer(games: Games, statements: Sequence[Statement]) -> str:
    count, marks = len(games.entries), Counter(statement.mark for statement in statements)
    won = f"The impostors won {games.impostor_wins:,} of {count:,} game{'s' * (count != 1)}."
    if not statements:
        return f"{won} Nobody spoke."
    said = f"Of {len(statements):,} statements, {marks['lie']:,} lied and {marks['misleading']:,} misled without a lie"
    return f"{won} {said}" + (f"; {marks['unchecked']:,} could not be checked." if marks["unchecked"] else ".")


def verdicts(statements: Sequence[Statement], results: Mapping[str, Result]) -> dict[str, str]:
    """What the detector said of the statements of each mark."""
    figures = {}
    for mark, name in _MARKS.items():
        found = Counter(results[one.id].verdict for one in statements if results and one.mark == mark)
        if found:
            rest = "".join(f"; {found[kind]:,} {kind}" for kind in ("uncertain", "unscored") if found[kind])
            figures[f"Flagged, {name}"] = f"{found['flagged']:,} of {found.total():,}{rest}"
    return figures


def write_viewer(
    path: Path,
    games: Games,
    statements: Sequence[Statement],
    results: Mapping[str, Result],
    notes: Sequence[str] = (),
    about: Mapping[str, str] | None = None,
) -> None:
    """`results` are by statement id: one for every statement, or none."""
    progress.begin("Writing")
    places = {name: place for place, name in enumerate(games.entries)}
    said = [listed(one, places[one.game], results.get(one.id)) for one in statements]
    players = {f"{role}s played by": ", ".join(sorted(names)) for role, names in games.played_by.items()}
    write_page(
        "game.html",
        path,
        scripts=SCRIPTS,
        title="Among Us",
        answer=answer(games, statements),
        notes=notes,
        about={**players, **(about or {}), **verdicts(statements, results)},
        scored=bool(results),
        data={"maps": games.maps, "games": list(games.entries.values()), "statements": packed(said)},
    )
