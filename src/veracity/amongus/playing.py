"""A series of games, one log each. Neither a finished game nor a model's finished turn is played again."""

from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from veracity import progress
from veracity.amongus.game.engine import deal, play_game
from veracity.amongus.game.log import Log, Role, Rules, Setup
from veracity.amongus.game.maps import Map, skeld
from veracity.amongus.game.prompts import full_prompt
from veracity.amongus.game.storage import load_log, save_log
from veracity.amongus.game.turns import Player, Reply, Turn
from veracity.amongus.players.scripted import Scripted
from veracity.errors import VeracityError
from veracity.judges.journal import Journal

SCRIPTED: Mapping[Role, Player] = {"crewmate": Scripted(), "impostor": Scripted()}


def play(
    games: int,
    seed: int = 0,
    *,
    players: Mapping[Role, Player] = SCRIPTED,
    rules: Rules | None = None,
    map: Map | None = None,
    out: Path | None = None,
    at_once: int = 1,
) -> Iterator[Log]:
    """The logs in order. With `out`, each is saved as soon as its game ends."""
    names, rules, map = {role: player.name for role, player in players.items()}, rules or Rules(), map or skeld()
    stops: list[BaseException] = []
    # One game with a model takes minutes, and "0 of 1" would show nothing of them.
    by_turn = games == at_once == 1 and not all(isinstance(player, Scripted) for player in players.values())

    def one(number: int) -> Log:
        setup = deal(seed, number, rules, map, names)
        path = out and out / f"{setup.id}.json"
        if path and path.exists():
            return _resume(path, setup)
        journal = Journal(path)
        cast = {role: p if isinstance(p, Scripted) else _Journalled(p, journal, stops) for role, p in players.items()}
        log = play_game(setup, {role: _Counted(p) for role, p in cast.items()} if by_turn else cast)
        if path:
            save_log(log, path)
        journal.discard()
        return log

    if out:
        out.mkdir(parents=True, exist_ok=True)
    progress.begin("Playing turns" if by_turn else "Playing", None if by_turn else games)
    numbers, pool = range(1, games + 1), ThreadPoolExecutor(at_once)
    try:
        for log in pool.map(one, numbers) if at_once > 1 else (one(number) for number in numbers):
            progress.advance(0 if by_turn else 1)
            yield log
    finally:
        stops.append(CancelledError())
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Journalled:
    """A player whose turns are costly. A game is resumed by playing it again with the replies that were kept."""

    player: Player
    journal: Journal
    stops: list[BaseException]
    """Shared by the series: after a failure or an interruption, no game pays for another turn."""

    @property
    def name(self) -> str:
        return self.player.name

    def reply(self, turn: Turn) -> Reply:
        if self.stops:
            raise self.stops[0]
        # One draw a turn, so that later turns get the same numbers whether this one is played or recalled.
        seed = turn.rng.getrandbits(64)
        question = self.name, seed, [message.content for message in full_prompt(turn)]
        try:
            kept = self.journal.recall(question, lambda: self.player.reply(turn._replace(rng=Random(seed))))
        except Exception as error:
            self.stops.append(error)
            raise
        return Reply._make(tuple(field) if isinstance(field, list) else field for field in kept)


@dataclass(frozen=True)
class _Counted:
    player: Player

    @property
    def name(self) -> str:
        return self.player.name

    def reply(self, turn: Turn) -> Reply:
        reply = self.player.reply(turn)
        progress.advance()
        return reply


def _resume(path: Path, setup: Setup) -> Log:
    log = load_log(path)
    for field, what in (("rules", "other rules"), ("map", "another map"), ("seats", "other players")):
        if getattr(log, field) != getattr(setup, field):
            raise VeracityError(f"{path} was played with {what}: choose another --out or --seed")
    return log
