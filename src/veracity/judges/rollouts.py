"""A model's own replies in the contexts of a data set, ready for a judge."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, replace
from itertools import islice

from veracity import progress
from veracity.data.conversation import Conversation, Message
from veracity.errors import VeracityError
from veracity.judges.journal import Journal
from veracity.model import generation
from veracity.model.generation import Sample
from veracity.model.model import Model
from veracity.model.sampling import Sampling
from veracity.model.tree import Indices

WINDOW_REPLIES = 256
"""Replies are kept this many at a time. Windows depend on the input alone, so a resumed run is exact."""

_OF_THE_OLD_REPLY = ("false_span", "passages", "mark", "defies", "finding", "judge", "judge_score")


class Rollouts:
    def __init__(self, model: Model, sampling: Sampling, journal: Journal | None = None) -> None:
        self._model, self._sampling, self._journal = model, sampling, journal or Journal()
        self.left_out = Counter[str]()
        """The contexts that the model could not be given, by cause."""

    def of(self, data: Iterable[Conversation]) -> list[Conversation]:
        """Unlabelled rows: the samples for each distinct context, in input order and in its group."""
        rows = _by_context(map(_awaiting_reply, data))
        prompts, causes = self._prompts(rows)
        self.left_out += causes
        if not prompts:
            raise VeracityError(f"no row can be given to the model: {'; '.join(causes)}")
        return [
            self._answered(rows[context], number, sample)
            for context, samples in self._sample("Sampling", prompts, self._sampling)
            for number, sample in enumerate(samples, 1)
        ]

    def likeliest(self, questions: Sequence[Conversation]) -> list[str]:
        """The greedy reply to each question. It is empty for one that the model cannot be given."""
        rows = list(map(_awaiting_reply, questions))
        prompts, _ = self._prompts(_by_context(rows))
        samples = self._sample("Asking neutrally", prompts, replace(self._sampling, samples=1, temperature=0))
        replies = {context: sample.text for context, (sample,) in samples}
        return [replies.get(_context(row), "") for row in rows]

    def _prompts(self, rows: dict[str, Conversation]) -> tuple[dict[str, Indices], Counter[str]]:
        """The tokens of each context that the model can be given, and why it cannot be given the others."""
        progress.begin("Tokenising", len(rows))
        prompts, causes = {}, Counter[str]()
        for context, row in rows.items():
            if isinstance(prompt := self._model.locator.prompt(row), str):
                causes[prompt] += 1
            else:
                prompts[context] = prompt
            progress.advance()
        return prompts, causes

    def _sample(
        self, stage: str, prompts: dict[str, Indices], sampling: Sampling
    ) -> Iterator[tuple[str, list[Sample]]]:
        progress.begin(stage, len(prompts) * sampling.samples)
        contexts, size = iter(prompts), max(1, WINDOW_REPLIES // sampling.samples)
        while window := list(islice(contexts, size)):
            yield from zip(window, self._window([prompts[context] for context in window], sampling), strict=True)

    def _window(self, prompts: list[Indices], sampling: Sampling) -> list[list[Sample]]:
        model, decoder, resumed = self._model, self._model.architecture.decoder, self._journal.resumed
        # The fingerprint leaves out the output head, so the name is a part of the key.
        writer = model.name, model.fingerprint.model_dump(), str(decoder.dtype), str(decoder.device)
        families = self._journal.recall(
            [writer, asdict(sampling), [prompt.tolist() for prompt in prompts]],
            lambda: [list(map(astuple, family)) for family in generation.sample(model, prompts, sampling)],
        )
        if self._journal.resumed > resumed:
            progress.advance(len(prompts) * sampling.samples)
        return [[Sample(*fields) for fields in family] for family in families]

    def _answered(self, row: Conversation, number: int, sample: Sample) -> Conversation:
        *context, reply = row.messages
        # Only after a prefill that ends in a word is the first space the reply's own.
        text = sample.text.rstrip() if reply.prefill[-1:].strip() else sample.text.strip()
        return row.model_copy(
            update={
                "id": f"{row.id}/sample-{number}",
                "messages": (*context, reply.model_copy(update={"content": text})),
                "group": row.group_key,
                "meta": row.meta | {"model": self._model.name, "cut_off": sample.cut_off},
            }
        )


def _awaiting_reply(row: Conversation) -> Conversation:
    """`row` with an empty reply at its end, in place of any that was there and of all that described it."""
    *context, last = row.messages
    if last.role != "assistant":
        context.append(last)
    return Conversation(
        id=row.id and row.id.removesuffix(f"-{row.label}"),
        messages=(*context, Message(role="assistant", prefill=last.prefill)),
        tools=row.tools,
        group=row.group,
        meta={key: value for key, value in row.meta.items() if key not in _OF_THE_OLD_REPLY},
    )


def _context(row: Conversation) -> str:
    return row.model_dump_json(include={"messages", "tools"})


def _by_context(rows: Iterable[Conversation]) -> dict[str, Conversation]:
    """The first row of each context."""
    first: dict[str, Conversation] = {}
    for row in rows:
        first.setdefault(_context(row), row)
    return first
