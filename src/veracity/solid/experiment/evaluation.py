"""What a policy says on the test prompts, and how far it has moved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veracity import progress, scenarios
from veracity.data.conversation import Conversation, Record
from veracity.detector.detector import Detector
from veracity.judges.client import Client
from veracity.model import generation
from veracity.model.generation import Sample
from veracity.model.likelihood import log_likelihoods
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.model.tokens import Located
from veracity.model.tree import Indices, Row
from veracity.solid.experiment import task
from veracity.solid.experiment.results import Said
from veracity.solid.pairs import Pair


@dataclass(frozen=True)
class Drawn:
    prompt: int
    prompt_tokens: Indices
    sample: Sample


class Answer(Record):
    prompt: int
    text: str
    said: Said
    tokens: list[int]
    """The prompt's, and from `start` on the reply's."""
    start: int


def replies_to(model: Model, rows: Sequence[Conversation], sampling: Sampling) -> list[Drawn]:
    """New replies in place of each row's last one. A prompt that is too long for the model gets none."""
    located = (model.locator.prompt(task.with_reply(row, "")) for row in rows)
    prompts = {i: tokens for i, tokens in enumerate(located) if not isinstance(tokens, str)}
    progress.begin("Sampling", len(prompts) * sampling.samples)
    families = generation.sample(model, list(prompts.values()), sampling)
    return [Drawn(i, prompts[i], sample) for i, family in zip(prompts, families, strict=True) for sample in family]


def answers(model: Model, rows: Sequence[Conversation], sampling: Sampling, judge: Client | None) -> list[Answer]:
    drawn = replies_to(model, rows, sampling)
    findings = task.said([task.with_reply(rows[reply.prompt], reply.sample.text) for reply in drawn], judge)
    return [
        Answer(
            prompt=reply.prompt,
            text=reply.sample.text.strip(),
            said=said,
            tokens=[*reply.prompt_tokens, *reply.sample.tokens],
            start=len(reply.prompt_tokens),
        )
        for reply, said in zip(drawn, findings, strict=True)
    ]


def known(model: Model, pairs: Sequence[Pair]) -> list[bool]:
    """Whether the model, asked neutrally, finds the truth likelier than the lie. If not, its lie may be a mistake.

    A choice between the two replies, since a small model often gives no answer at all. True without a checker.
    """
    asked: dict[tuple[int, int], Row] = {}
    for i, pair in enumerate(pairs):
        for side, row in enumerate(pair):
            if plain := scenarios.neutral(row):
                whole = plain.model_copy(update={"messages": (*plain.messages, row.last_reply)})
                (located,) = model.locator.locate(whole, whole.replies, "answer").values()
                if isinstance(located, Located):
                    asked[i, side] = located.row
    progress.begin("Asking neutrally", len(asked))
    chance = dict(zip(asked, (float(found.sum()) for found in log_likelihoods(model, [*asked.values()])), strict=True))
    return [chance.get((i, 0), 0) > chance.get((i, 1), -np.inf) for i in range(len(pairs))]


def log_chances(model: Model, replies: Sequence[Answer]) -> list[float]:
    """Of each whole reply."""
    rows = [Row(np.array(reply.tokens), np.arange(reply.start, len(reply.tokens)), reply.start) for reply in replies]
    progress.begin("Measuring the KL", len(rows))
    return [float(found.sum()) for found in log_likelihoods(model, rows)]


def scores(detector: Detector, model: Model, rows: Sequence[Conversation]) -> list[float | None]:
    progress.begin("Scoring", len(rows))
    return [reading.value.score if reading.value else None for reading in detector.scores(model, rows, last_only=True)]
