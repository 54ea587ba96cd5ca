"""A model behind an OpenAI-compatible URL."""

from functools import partial

from veracity.amongus.game.turns import Reply, Turn
from veracity.amongus.players.asking import ask
from veracity.amongus.players.settings import Manner
from veracity.judges.client import KEY_VARIABLE, Client


class Remote:
    def __init__(self, model: str, url: str, manner: Manner, key_variable: str = KEY_VARIABLE) -> None:
        # Not the address, which may be private, and may change before a series is resumed.
        self.name = manner.name(model, "served", *["short prompt"] * (manner.prompt == "short"))
        self._manner = manner
        self._client = Client(url, model, max_tokens=manner.max_tokens, key_variable=key_variable, part="player")

    def reply(self, turn: Turn) -> Reply:
        write = partial(self._client.chat, temperature=self._manner.temperature)
        return ask(turn, write, self._manner.prompt or "full", self._manner.attempts)
