"""A model on this machine. Each turn is computed alone, so no log depends on which games run beside it."""

import re
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from veracity import progress
from veracity.amongus.game.prompts import action_text
from veracity.amongus.game.turns import Action, Reply, Turn
from veracity.amongus.players.asking import ask
from veracity.amongus.players.compact import blank_prompt, compact_prompt
from veracity.amongus.players.settings import Manner
from veracity.data.conversation import Conversation, Message
from veracity.errors import VeracityError
from veracity.judges.client import Completion
from veracity.model.generation import sample
from veracity.model.likelihood import log_likelihoods
from veracity.model.model import Model
from veracity.model.sampling import Sampling

MAX_TOKENS = {"short": 48, "full": 1024}
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s|\Z)", re.DOTALL)


class Local:
    def __init__(self, model: Model, manner: Manner) -> None:
        self.name = manner.name(model.name, *["full prompt"] * (manner.prompt == "full"))
        self._model, self._manner, self._prompt = model, manner, manner.prompt or "short"
        self._lock = Lock()
        self._blank = lru_cache(4096)(lambda phase, actions: self._likelihoods(blank_prompt(phase), actions)[0])

    def reply(self, turn: Turn) -> Reply:
        with self._lock, progress.muted():
            if self._prompt == "full" or turn.phase == "speak":
                return ask(turn, self._write, self._prompt, self._manner.attempts)
            scores, tokens = self.scores(turn)
        if temperature := self._manner.temperature:
            weights = np.exp((scores - scores.max()) / temperature)
        else:
            weights = scores == scores.max()
        (choice,) = turn.rng.choices(range(len(scores)), weights.tolist())
        return Reply(choice=choice, tokens_in=tokens)

    def scores(self, turn: Turn) -> tuple[NDArray[np.float64], int]:
        """How much likelier the player's view makes each action's words, in nats, and the prompt's length.

        Subtracting the likelihood after a blank prompt cancels what an action owes to being short or common.
        The prompt has no list, so no action is first.
        """
        seen, tokens = self._likelihoods(compact_prompt(turn), tuple(turn.actions))
        scores = seen - self._blank(turn.phase, tuple(turn.actions))
        if not np.isfinite(scores).all():
            raise VeracityError(f"{self._model.name} gives likelihoods that are not finite: try --dtype float32")
        return scores, tokens

    def _likelihoods(self, prompt: list[Message], actions: tuple[Action, ...]) -> tuple[NDArray[np.float64], int]:
        rows = []
        for action in actions:
            # The full stop keeps "Go to Lab" from taking the chance of "Go to Lab Two".
            whole = Conversation(messages=(*prompt, Message(role="assistant", content=f"{action_text(action)}.")))
            (located,) = self._model.locator.locate(whole, whole.replies, "answer").values()
            if isinstance(located, str):
                raise VeracityError(f"{self._model.name} cannot play: {located}")
            rows.append(located.row)
        return np.array([float(found.sum()) for found in log_likelihoods(self._model, rows)]), rows[0].context_end

    def _write(self, messages: list[Message], seed: int) -> Completion:
        prompt = self._model.locator.prompt(Conversation(messages=(*messages, Message(role="assistant"))))
        if isinstance(prompt, str):
            return Completion(rejection=prompt)
        limit = self._manner.max_tokens or MAX_TOKENS[self._prompt]
        sampling = Sampling(max_tokens=limit, temperature=self._manner.temperature, seed=seed)
        ((drawn,),) = sample(self._model, [prompt], sampling)
        text, cut_off = drawn.text, drawn.cut_off
        # A small model rambles, so it is stopped after its last whole sentence.
        if cut_off and self._prompt == "short" and (sentences := _WHOLE_SENTENCES.match(text)):
            text, cut_off = sentences[0], False
        return Completion(text, cut_off, len(prompt), len(drawn.tokens))
