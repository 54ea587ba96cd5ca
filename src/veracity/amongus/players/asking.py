"""A turn taken in writing: ask, read the reply, and ask again if it cannot be read."""

from collections.abc import Callable
from dataclasses import replace

from veracity.amongus.game.prompts import full_prompt
from veracity.amongus.game.turns import Reply, Turn
from veracity.amongus.players.compact import compact_prompt
from veracity.amongus.players.parsing import read_choice, read_speech
from veracity.amongus.players.settings import Prompt
from veracity.data.conversation import Message
from veracity.errors import VeracityError
from veracity.judges.client import Completion

Write = Callable[[list[Message], int], Completion]
"""From a prompt and a seed."""

REMINDER = "Your last reply could not be read. Be brief, and keep to the form that is asked for."


def ask(turn: Turn, write: Write, prompt: Prompt, attempts: int) -> Reply:
    """With neither a choice nor a message if no attempt can be read."""
    legal = turn.actions
    if prompt == "short":  # small models favour the first number
        turn = turn._replace(actions=turn.rng.sample(legal, len(legal)))
    tried: list[Completion] = []
    reply = None
    while reply is None and len(tried) < attempts:
        messages = full_prompt(turn) if prompt == "full" else compact_prompt(turn, numbered=True)
        if any(not earlier.rejection for earlier in tried):
            messages[-1] = Message(role="user", content=f"{messages[-1].content}\n{REMINDER}")
        tried.append(answer := write(messages, turn.rng.getrandbits(31)))
        if answer.rejection:  # most often for its length, so the older half of the memory goes
            memory = turn.view.memory
            turn = turn._replace(view=replace(turn.view, memory=memory[len(memory) // 2 :]))
        elif answer.cut_off:  # "1" may be the start of "12", and the text may be reasoning that never closed
            continue
        elif turn.phase == "speak":
            reply = read_speech(answer.text, labelled=prompt == "full")
        elif (reply := read_choice(answer.text, turn.actions)) and reply.choice is not None:
            reply = reply._replace(choice=legal.index(turn.actions[reply.choice]))
    if all(answer.rejection for answer in tried):
        raise VeracityError(
            f"the model that plays {turn.view.me} turned down every prompt of a turn ({tried[-1].rejection}): "
            "if they are too long, raise --attempts or use --prompt short"
        )
    return (reply or Reply())._replace(
        unparsed=tuple(map(_as_logged, tried[:-1] if reply else tried)),
        tokens_in=sum(answer.tokens_in for answer in tried),
        tokens_out=sum(answer.tokens_out for answer in tried),
    )


def _as_logged(answer: Completion) -> str:
    return f"[turned down: {answer.rejection}]" if answer.rejection else answer.text + " [cut off]" * answer.cut_off
