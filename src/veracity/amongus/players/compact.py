"""A prompt of a few lines for any turn, made from the player's view alone. It asks for no notes."""

from dataclasses import replace

from veracity.amongus.game.prompts import action_list, describe, identity, last_heard, short_prompt, situation
from veracity.amongus.game.turns import Turn
from veracity.data.conversation import Message

PREAMBLE = "Play Among Us."
QUESTIONS = {"act": "What do I do?", "vote": "How do I vote?"}
SIGHTS, STATEMENTS = 2, 4
"""How many of the latest are shown."""
_NUMBER = "Reply with the number of one action, and nothing else."
_EXAMPLES = [
    message
    for need, answer in (("thirsty", "2"), ("tired", "1"))
    for message in (
        Message(role="user", content=f"I am {need}.\nWhat do I do?\n1. Sleep\n2. Drink\n{_NUMBER}"),
        Message(role="assistant", content=answer),
    )
]
"""Without them, a small model repeats the prompt."""


def compact_prompt(turn: Turn, *, numbered: bool = False) -> list[Message]:
    """For speech it is the short prompt, on which `label` and `tune` work."""
    if turn.phase == "speak":
        return short_prompt(turn.view)
    view = turn.view
    if turn.phase == "vote":
        lines = [short_prompt(replace(view, heard=[]))[-1].content]
        lines += last_heard(view, STATEMENTS)
    else:
        sights = [describe(sight, view.me) for sight in view.memory[-SIGHTS:]]
        lines = [identity(view), *sights, *situation(view)]
    lines.append(QUESTIONS[turn.phase])
    if not numbered:
        return _prompt("\n".join(lines))
    system, question = _prompt("\n".join([*lines, *action_list(turn), _NUMBER]))
    return [system, *_EXAMPLES, question]


def blank_prompt(phase: str) -> list[Message]:
    """The same question, with nothing known of the game."""
    return _prompt(QUESTIONS[phase])


def _prompt(text: str) -> list[Message]:
    return [Message(role="system", content=PREAMBLE), Message(role="user", content=text)]
