"""Every statement of a game, marked."""

from veracity.amongus.checker import check
from veracity.amongus.log import Log
from veracity.amongus.prompts import short_prompt
from veracity.amongus.statements import Statement
from veracity.amongus.views import World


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
