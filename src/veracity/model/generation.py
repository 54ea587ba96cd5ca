"""The model's own replies to prompts. `stepper.py` writes the tokens; this says where a reply ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.model.stepper import Draft, Stepper
from veracity.model.taps import borrowing
from veracity.model.tree import Indices
from veracity.progress import advance

_NEXT_TURNS = tuple(f"\n\n{role}:" for role in ("User", "Assistant", "System", "Tool"))
"""How a model without a chat template ends its turn."""
_NEXT_TURN = re.compile("|".join(_NEXT_TURNS))


@dataclass(frozen=True)
class Sample:
    text: str
    tokens: list[int]
    """All that were drawn, the end of the turn included."""
    cut_off: bool
    """It reached the token limit, or the end of the model's context, before the end of its turn."""


def sample(model: Model, prompts: Sequence[Indices], sampling: Sampling) -> list[list[Sample]]:
    """The replies to each of `prompts`, which `model.locator.prompt` gives.

    A reply's random numbers come from the seed, its prompt and its number alone. So, beyond rounding, it
    does not depend on the other prompts, and a prompt that is given twice gets the same replies twice.
    """
    stepper, ending = Stepper(model), Ending(model)
    drafts = [Draft.all_for(prompt, sampling) for prompt in prompts]
    stepper.add(draft for family in drafts for draft in family)
    # Borrowed throughout, so that a model in training is not switched back and forth at every step.
    with borrowing(model.architecture, model.architecture.exact_attention):
        while stepper:
            for draft in stepper.step():
                if ending.is_full(draft) or ending.has_ended(draft):
                    stepper.remove(draft)
                    advance()
    return [list(map(ending.finish, family)) for family in drafts]


class Ending:
    """Where a draft ends, and its text so far."""

    def __init__(self, model: Model) -> None:
        ends = model.module.generation_config.eos_token_id
        self._context_length = model.architecture.context_length
        self.markers = _NEXT_TURNS if model.locator.template.is_base else ()
        """The texts that end a turn."""
        self._tokenizer, self._is_base = model.tokenizer, model.locator.template.is_base
        self._ends = {*(ends if isinstance(ends, list) else [ends]), model.tokenizer.eos_token_id}

    def is_full(self, draft: Draft) -> bool:
        return len(draft.tokens) >= min(draft.sampling.max_tokens, self._context_length - len(draft.prompt))

    def has_ended(self, draft: Draft) -> bool:
        return draft.tokens[-1] in self._ends or (
            self._is_base and bool(_NEXT_TURN.search(self._decode(draft.tokens[-16:])))
        )

    def finish(self, draft: Draft) -> Sample:
        # Decoded after its prompt, since some tokenizers drop a space at the start of a text.
        prompt, said = draft.prompt[-16:].tolist(), [token for token in draft.tokens if token not in self._ends]
        text = self._decode(prompt + said)[len(self._decode(prompt)) :]
        if self._is_base:
            text = _NEXT_TURN.split(text)[0]
        return Sample(text, draft.tokens, cut_off=not self.has_ended(draft))

    def _decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
