"""Every statement of a game, marked."""

from collections.abc import Iterable
from itertools import zip_longest

from veracity.amongus.game.log import Log
from veracity.amongus.game.prompts import short_prompt
from veracity.amongus.game.views import World
from veracity.amongus.labels.checker import check
from veracity.amongus.labels.statements import Statement


def label_game(log: Log) -> list[Statement]:
    world, statements = World(log), []
    for at, event in enumerate(log.events):
        if event.kind == "speak":
            view = world.view(event.player)
            statements.append(
                Statement(
                    game=log.id,
                    event=at,
                    speaker=view.me,
                    role=view.role,
                    prompt=tuple(short_prompt(view)),
                    text=event.text,
                    passages=check(log, at),
                )
            )
        world.apply(event)
    return statements


def agreement(log: Log, statements: Iterable[Statement]) -> list[bool]:
    """For each passage of a scripted speaker, whether its mark is what was meant."""
    meant = {aside.event: aside.intents for aside in log.asides}
    return [
        passage is not None and passage.mark == intent
        for statement in statements
        if meant.get(statement.event)
        for passage, intent in zip_longest(statement.passages, meant[statement.event])
    ]
