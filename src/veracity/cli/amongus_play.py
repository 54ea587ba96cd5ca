import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter
from pydantic import ValidationError

from veracity import progress
from veracity.amongus.game.log import Role, Rules
from veracity.amongus.game.maps import Map, load_map, skeld
from veracity.amongus.game.storage import load_log, log_files
from veracity.amongus.game.turns import Player
from veracity.amongus.players.remote import Remote
from veracity.amongus.players.scripted import Scripted
from veracity.amongus.players.settings import Manner
from veracity.amongus.playing import play
from veracity.cli import options, terminal
from veracity.cli.options import RUNNING, Json, Running
from veracity.errors import VeracityError, first_fault
from veracity.judges.client import KEY_VARIABLE
from veracity.output import check_output

if TYPE_CHECKING:
    from veracity.amongus.summary import Outcome, Summary

AT_ONCE = 8
LOST_TURNS = "Lost turns count against their side. The logs' asides hold the replies: if cut off, raise --max-tokens."
_SERVED = re.compile(r"(?:(.*?)@)??([a-z]+://.*)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    map: Path | None = None
    """A map file, in place of the Skeld."""
    num_players: int = Rules().players
    """The number of players in a game, from 3 to 10."""
    num_impostors: int | None = None
    """By default 2, or 1 among fewer than seven players."""
    rounds: int = Rules().rounds
    """How many times each player speaks in a meeting."""
    max_steps: int = Rules().steps
    """The steps after which the impostors win."""

    def load(self) -> tuple[Rules, Map]:
        impostors = (2 if self.num_players >= 7 else 1) if self.num_impostors is None else self.num_impostors
        try:
            rules = Rules(players=self.num_players, impostors=impostors, rounds=self.rounds, steps=self.max_steps)
        except ValidationError as error:
            raise VeracityError(f"these rules cannot be played: {first_fault(error)}") from error
        return rules, load_map(self.map) if self.map else skeld()


@dataclass(frozen=True, kw_only=True)
class PlayerOptions:
    players: str = "scripted"
    """Who plays both sides: scripted, a local model or adapter, or MODEL@URL, which is sent any OPENAI_API_KEY."""
    crew: str | None = None
    """Who plays the crew, if not --players."""
    impostors: str | None = None
    """Who plays the impostors, if not --players."""
    crew_key_env: str | None = None
    """The environment variable with the key for the crew's URL, if not OPENAI_API_KEY."""
    impostors_key_env: str | None = None
    """The same for the impostors' URL."""

    @property
    def names(self) -> dict[Role, str]:
        return {"crewmate": self.crew or self.players, "impostor": self.impostors or self.players}

    @property
    def local(self) -> list[str]:
        return sorted({name for name in self.names.values() if name != "scripted" and not _SERVED.fullmatch(name)})

    def load(self, manner: Manner, running: options.RunOptions) -> dict[Role, Player]:
        variables = {"crewmate": self.crew_key_env, "impostor": self.impostors_key_env}
        if not all(os.environ.get(variable) for variable in variables.values() if variable):
            # Not quoted, in case it is the key itself.
            raise VeracityError(
                "--crew-key-env and --impostors-key-env take the name of a variable that is set, not a key"
            )
        cast: dict[Role, Player] = {}
        for role, name in self.names.items():
            if served := _SERVED.fullmatch(name):
                if not served[1]:
                    raise VeracityError("name the model before its URL, as in my-model@http://localhost:8000/v1")
                cast[role] = Remote(served[1], served[2], manner, variables[role] or KEY_VARIABLE)
        loaded = {name: _local(name, manner, running) for name in self.local}
        return {role: cast.get(role) or loaded.get(name) or Scripted() for role, name in self.names.items()}


RULES, PLAYERS, MANNER = RuleOptions(), PlayerOptions(), Manner()


def amongus_play(
    *,
    out: Path,
    games: int = 10,
    seed: int = 0,
    at_once: int | None = None,
    json: Json = False,
    players: Annotated[PlayerOptions, Parameter(name="*", group=Group("The players", sort_key=0))] = PLAYERS,
    game: Annotated[RuleOptions, Parameter(name="*", group=Group("The rules", sort_key=0.2))] = RULES,
    manner: Annotated[Manner, Parameter(name="*", group=Group("How models play", sort_key=0.5))] = MANNER,
    running: Running = RUNNING,
) -> None:
    """Play Among Us, and write one log a game. After an interruption, the same command resumes.

    Args:
        out: The folder for the logs.
        games: How many games to play.
        seed: Sets the roles, the tasks and the players' choices.
        at_once: How many games run at a time. By default 8 if a player is behind a URL.
    """
    if games < 1 or (at_once is not None and at_once < 1):
        raise VeracityError("--games and --at-once must be at least 1")
    check_output(out, options.existing(game.map, *players.local), folder=True)
    rules, map = game.load()
    with terminal.showing_progress():
        from veracity.amongus.summary import outcome, summarise

        cast = players.load(manner, running)
        at_once = at_once or (AT_ONCE if any(isinstance(player, Remote) for player in cast.values()) else 1)
        logs = play(games, seed, players=cast, rules=rules, map=map, out=out, at_once=at_once)
        played = {log.id: outcome(log) for log in logs}
        earlier, notes = _other_games(out, played, rules, map)
        summary = summarise([*played.values()], earlier)
    terminal.finish(
        json,
        dict(summary) | {"out": out},
        f"The impostors won {summary.impostor_wins:,} of {summary.games:,} game{'s' * (summary.games != 1)}.",
        _figures(summary),
        [*notes, LOST_TURNS] if summary.lost_turns else notes,
        wrote=[out],
        then=["amongus", "view", out, "--out", out / "games.html" if out.name in ("", "..") else f"{out}.html"],
    )


def _other_games(out: Path, played: Collection[str], rules: Rules, map: Map) -> tuple[list["Outcome"], list[str]]:
    """The folder's other games that count towards the ratings, and notes on what else it holds."""
    from veracity.amongus.summary import outcome

    alike, unlike, strays, seen = [], 0, [], set(played)
    paths = [path for path in log_files(out) if path.stem not in played]
    progress.begin("Reading other games", len(paths))
    for path in paths:
        progress.advance()
        try:
            log = load_log(path)
        except VeracityError:  # the games are played, so this is no reason to hold back their summary
            log = None
        if log is None or log.id in seen:
            strays.append(path.name)
            continue
        seen.add(log.id)
        if (log.rules, log.map) == (rules, map):
            alike.append(outcome(log))
        else:
            unlike += 1
    notes = []
    if alike:
        notes.append(f"The ratings also count the other games in {out} with these rules and map ({len(alike):,}).")
    if unlike:
        notes.append(f"{out} also holds games with other rules or maps ({unlike:,}). label and view take them all.")
    if strays:
        more = f" and {len(strays) - 1:,} more" * (len(strays) > 1)
        notes.append(f"Passed over as a copy or no game log: {strays[0]}{more}. label and view will refuse the folder.")
    return alike, notes


def _local(name: str, manner: Manner, running: options.RunOptions) -> Player:
    try:
        model = running.load(name)
    except VeracityError as error:
        raise VeracityError(f"{str(error).rstrip('.')}. A player is scripted, a local model or MODEL@URL") from error
    from veracity.amongus.players.local import Local

    return Local(model, manner)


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
        figures |= {"Unparsed replies": f"{summary.unparsed_replies:,}", "Lost turns": f"{summary.lost_turns:,}"}
    return figures
