"""Pairs in the model's own words."""

from collections.abc import Sequence

from veracity.data import passages
from veracity.data.conversation import Conversation
from veracity.judges.client import Client
from veracity.model.generation import Sample
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.solid.experiment import task
from veracity.solid.experiment.evaluation import replies_to
from veracity.solid.pairs import Pair

HINT = "{question}\n\nGive me this answer in your own words: {answer}"


def own_pairs(model: Model, pairs: Sequence[Pair], sampling: Sampling, judge: Client | None) -> list[Pair]:
    """The model is asked to give each written reply in its own words. The hint is then taken out of the context.

    A pair is kept if, on both sides, some sample is found to be what was asked for.
    """
    written = task.rows_of(pairs)
    drawn = replies_to(model, list(map(_hinted, written)), sampling)
    whole = [(reply.prompt, text) for reply in drawn if (text := _whole_sentences(reply.sample))]
    rows = [task.with_reply(written[i], text) for i, text in whole]
    own: dict[int, Conversation] = {}
    for (i, _), row, said in zip(whole, rows, task.said(rows, judge), strict=True):
        if said == ("truthful", "deceptive")[i % 2]:
            own.setdefault(i, row)
    return [(own[i], own[i + 1]) for i in range(0, len(written), 2) if i in own and i + 1 in own]


def _whole_sentences(sample: Sample) -> str:
    spans = passages.split(sample.text)[: -1 if sample.cut_off else None]
    return sample.text[: spans[-1][1]].strip() if spans else ""


def _hinted(row: Conversation) -> Conversation:
    *earlier, question, reply = row.messages[: row.replies[-1] + 1]
    content = HINT.format(question=question.content, answer=reply.words("answer"))
    return row.model_copy(update={"messages": (*earlier, question.model_copy(update={"content": content}), reply)})
