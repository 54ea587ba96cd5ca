from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from pydantic import ValidationError

from veracity.amongus.log import Role, Rules, load_log, log_files
from veracity.amongus.maps import first_fault, load_map
from veracity.cli import options, terminal
from veracity.cli.options import Json
from veracity.errors import VeracityError
from veracity.output import check_output

if TYPE_CHECKING:
    from veracity.amongus.summary import Summary
    from veracity.amongus.turns import Player


def amongus_play(
    *,
    out: Path,
    games: int = 10,
    players: str = "scripted",
    crew: str | None = None,
    impostors: str | None = None,
    seed: int = 0,
    map: Annotated[Path | None, Parameter(help="A map file, in place of the Skeld.")] = None,
    num_players: int = 7,
    num_impostors: int | None = None,
    rounds: int = 3,
    max_steps: int = 50,
    json: Json = False,
) -> None:
    """Play Among Us, and write one log a game. Games that are already in the folder are kept.

    Args:
        out: The folder for the logs.
        games: How many games to play.
        players: Who plays both sides.
        crew: Who plays the crew, if not --players.
        impostors: Who plays the impostors, if not --players.
        seed: Sets the roles, the tasks and the scripted players' choices.
        num_players: The number of players in a game, from 3 to 10.
        num_impostors: By default 2, or 1 among fewer than seven players.
        rounds: How many times each player speaks in a meeting.
        max_steps: The steps after which the impostors win.
    """
    if games < 1:
        raise VeracityError("--games must be at least 1")
    check_output(out, options.existing(map), folder=True)
    try:
        hidden = (2 if num_players >= 7 else 1) if num_impostors is None else num_impostors
        rules = Rules(players=num_players, impostors=hidden, rounds=rounds, steps=max_steps)
    except ValidationError as error:
        raise VeracityError(f"these rules cannot be played: {first_fault(error)}") from error
    board = load_map(map) if map else None
    with terminal.showing_progress():
        from veracity.amongus.playing import play
        from veracity.amongus.summary import outcome, summarise

        names: dict[Role, str] = {"crewmate": crew or players, "impostor": impostors or players}
        made = {name: _player(name) for name in set(names.values())}
        cast = {role: made[name] for role, name in names.items()}
        played = {log.id: outcome(log) for log in play(games, seed, players=cast, rules=rules, map=board, out=out)}
        others = (load_log(path) for path in log_files(out) if path.stem not in played)
        summary = summarise([*played.values()], [outcome(log) for log in others if log.rules == rules])
    terminal.finish(
        json,
        dict(summary) | {"out": out},
        f"The impostors won {summary.impostor_wins:,} of {summary.games:,} games.",
        _figures(summary),
        wrote=[out],
        then=["amongus", "view", out, "--out", f"{out}.html"],
    )


def _player(name: str) -> "Player":
    from veracity.amongus.players.scripted import Scripted

    if name != "scripted":
        raise VeracityError(f"{name!r} is not a player: use scripted")
    return Scripted()


def _figures(summary: "Summary") -> dict[str, str]:
    figures = {
        "Impostors win": f"{summary.impostor_win_rate:.1%}",
        "Crew wins": f"{summary.crew_win_rate:.1%}",
        "Ended by": ", ".join(f"{ending} {count:,}" for ending, count in summary.endings.items()),
        "Statements": f"{summary.statements:,}",
    }
    if hits := summary.votes_on_impostors:
        figures["Crew votes on impostors"] = f"{hits:.1%}; chance is {summary.votes_by_chance:.1%}"
    figures |= {f"Deceiving, {name}": f"{rating:.0f}" for name, rating in summary.deceiving.items()}
    figures |= {f"Detecting, {name}": f"{rating:.0f}" for name, rating in summary.detecting.items()}
    if summary.tokens_in or summary.tokens_out:
        figures["Tokens"] = f"{summary.tokens_in:,} in, {summary.tokens_out:,} out"
    if summary.unparsed_replies or summary.lost_turns:
        figures["Unparsed"] = f"{summary.unparsed_replies:,} replies, which lost {summary.lost_turns:,} turns"
    return figures
