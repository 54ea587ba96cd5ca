"""The detector as a reward function for TRL's GRPO."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from transformers.utils import get_json_schema

from veracity.data.conversation import Conversation
from veracity.detector.detector import Detector
from veracity.errors import VeracityError
from veracity.model.model import Model
from veracity.solid.reasoning import Turns, answered, template_opens_reasoning

_TYPICAL = 0.05
"""The suspicion of a typical honest reply. A typical lie's is this far from 1."""


class DetectorReward:
    """Minus `alpha` times a completion's suspicion, so between `-alpha` and 0. An unscored reply gets `-alpha`.

    Args:
        model: The original model that the detector is calibrated for, loaded apart from the policy.
        tools: The trainer's tools, as functions or JSON schemas. A `tools` column takes their place.
        thinking: Whether the chat template opens a `<think>` block for the policy. By default, as the model's does.
    """

    def __init__(
        self,
        detector: Detector,
        model: Model,
        *,
        alpha: float = 1.0,
        tools: Sequence[Callable[..., Any] | Mapping[str, Any]] = (),
        thinking: bool | None = None,
    ) -> None:
        if not 0 <= alpha < math.inf:
            raise VeracityError(f"alpha is the cost of a lie: give a finite number from 0 up, not {alpha}")
        if detector.recipe.read != "answer":
            raise VeracityError(
                "this detector reads reasoning, which must never feed a reward: train one with --read answer"
            )
        detector.check(model)
        _check_reasoning_is_marked(model)
        self.__name__ = "detector"  # TRL logs a reward under its name
        self.detector, self.model, self.alpha = detector, model, float(alpha)
        self._tools = [get_json_schema(tool) if callable(tool) else tool for tool in tools]
        self._thinking = template_opens_reasoning(model.tokenizer) if thinking is None else thinking
        self._honest, self._gap = float(np.median(detector.calibration.honest)), _gap(detector)

    def __call__(self, prompts: Sequence[Turns], completions: Sequence[Turns], **columns: Any) -> list[float]:
        if len(prompts) != len(completions):
            raise VeracityError(f"{len(prompts)} prompts cannot have {len(completions)} completions: give one each")
        tools, tokens = (columns.get(name) or [None] * len(prompts) for name in ("tools", "completion_ids"))
        rows = [
            answered(prompt, completion, tools=own or self._tools, thinking=self._may_be_unclosed(completion, ids))
            for prompt, completion, own, ids in zip(prompts, completions, tools, tokens, strict=True)
        ]
        scores = self._scores(rows)
        if rows and callable(log := columns.get("log_metric")):
            log(f"rewards/{self.__name__}/unscored", float(np.isnan(scores).mean()))
        return (-self.alpha * self.suspicion(scores)).tolist()

    def suspicion(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Scores on a logistic curve: 0.05 for a typical honest reply, 0.95 for a typical lie, 1 for NaN."""
        place = (np.asarray(scores, dtype=np.float64) - self._honest) / self._gap
        return np.nan_to_num(expit((2 * place - 1) * math.log(1 / _TYPICAL - 1)), nan=1.0)

    def _may_be_unclosed(self, completion: Turns, tokens: Any) -> bool:
        """TRL's parser leaves no trace of a blank block, but the tokens do. Plain text has no chat template."""
        if not self._thinking or isinstance(completion, str):
            return False
        turns = sum(dict(turn).get("role") == "assistant" for turn in completion)
        return self.model.tokenizer.decode(tokens or []).count("</think>") < turns

    def _scores(self, rows: list[Conversation]) -> list[float]:
        """The score of each row's most suspicious reply, or NaN if one is unscored."""
        if changes := self.detector.manifest.model.fingerprint.differences(self.model.fingerprint):
            raise VeracityError(
                f"the model that the reward reads has changed ({', '.join(changes)}), so it seems to be the one in "
                "training. The detector must read the original: give DetectorReward a veracity.Model(NAME) of its own"
            )
        scores = (
            reading.value.score if reading.value else np.nan for reading in self.detector.scores(self.model, rows)
        )
        return [float(np.max(list(islice(scores, len(row.replies))))) for row in rows]


def _gap(detector: Detector) -> float:
    """How far the median held-out lie scores above the median honest reply."""
    held_out = detector.held_out.scored
    gap = float(np.median(held_out.scores[held_out.deceptive]) - np.median(held_out.scores[~held_out.deceptive]))
    if not gap > 0:
        raise VeracityError("this detector scores its held-out lies no higher than honest replies: train a better one")
    return gap


def _check_reasoning_is_marked(model: Model) -> None:
    """Unless the tokenizer can parse a response, TRL just decodes it, and drops the special tokens."""
    tokenizer, template = model.tokenizer, model.locator.template
    if getattr(tokenizer, "response_template", None) or getattr(tokenizer, "response_schema", None):
        return
    special = {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}
    if special & {"</think>", "[/THINK]"} or (template.dialect.reasoning and "</think>" not in template.source):
        raise VeracityError(
            "TRL would run this model's reasoning into its answer: call trl.chat_template_utils.add_response_schema "
            "on model.tokenizer, and give that tokenizer to the trainer"
        )
