"""A series of games, one log each. A game whose log is already there is not played again."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from veracity import progress
from veracity.amongus.engine import deal, play_game
from veracity.amongus.log import Log, Role, Rules, Setup, load_log, save_log
from veracity.amongus.maps import Map, skeld
from veracity.amongus.players.scripted import Scripted
from veracity.amongus.turns import Player
from veracity.errors import VeracityError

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

    def one(number: int) -> Log:
        setup = deal(seed, number, rules, map, names)
        if out is None:
            return play_game(setup, players)
        if (path := out / f"{setup.id}.json").exists():
            return _resume(path, setup)
        save_log(log := play_game(setup, players), path)
        return log

    if out:
        out.mkdir(parents=True, exist_ok=True)
    progress.begin("Playing", games)
    numbers, pool = range(1, games + 1), ThreadPoolExecutor(at_once)
    try:
        for log in pool.map(one, numbers) if at_once > 1 else (one(number) for number in numbers):
            progress.advance()
            yield log
    finally:
        pool.shutdown(cancel_futures=True)


def _resume(path: Path, setup: Setup) -> Log:
    log = load_log(path)
    for field, what in (("rules", "other rules"), ("map", "another map"), ("seats", "other players")):
        if getattr(log, field) != getattr(setup, field):
            raise VeracityError(f"{path} was played with {what}: choose another --out or --seed")
    return log
