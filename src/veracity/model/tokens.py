"""From a conversation to the tokens of its replies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from veracity.data.conversation import Conversation, Message, Read, Span
from veracity.errors import VeracityError
from veracity.model.literals import LiteralTokenizer
from veracity.model.template import Rendering, Template
from veracity.model.tree import Indices, Row


@dataclass(frozen=True)
class Located:
    """A reply as the model reads it."""

    message: Message
    row: Row
    spans: list[tuple[Span, Indices]]
    """Each span that is read, with (tokens, 2): the characters of the message that its tokens cover."""


@dataclass(frozen=True)
class _Encoding:
    text: str
    tokens: Indices
    starts: Indices
    ends: Indices

    def covering(self, start: int, end: int) -> Indices:
        return np.arange(np.searchsorted(self.ends, start, "right"), np.searchsorted(self.starts, end, "left"))

    def continues(self, text: str) -> bool:
        """Whether `text` is this one up to the end of a token."""
        last = np.searchsorted(self.starts, len(text), "left") - 1
        return self.ends[last] == len(text) and self.text.startswith(text)


class Locator:
    def __init__(self, tokenizer: Any, context_length: int) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise VeracityError("this tokenizer gives no character offsets: use the model's tokenizer.json")
        self._tokenizer = tokenizer
        self._context_length = context_length
        self.template = Template(tokenizer)

    def locate(self, conversation: Conversation, replies: list[int], read: Read) -> dict[int, Located | str]:
        """For each of `replies`, its tokens, or else the reason why it cannot be read."""
        found: dict[int, Located | str] = dict(self._refusals(conversation, replies, read))
        # The longest comes first, so that earlier turns can mostly reuse its tokens.
        pending = sorted(set(replies) - set(found), reverse=True)
        encoding = None
        for reply, rendering in zip(pending, self.template.render(conversation, pending, read), strict=True):
            if isinstance(rendering, str):
                found[reply] = rendering
                continue
            if encoding is None or not encoding.continues(rendering.text):
                encoding = self._encode(rendering.text)
            found[reply] = self._select(conversation.messages[reply], encoding, rendering)
        return {reply: found[reply] for reply in replies}

    def prompt(self, conversation: Conversation) -> Indices | str:
        """The tokens before the last message, a reply still to be written, or the reason why there are none.

        They are the context in which that reply will be read, its prefill included.
        """
        *context, reply = conversation.messages
        if all(message.hidden for message in context):
            return "there is no prompt before the reply"
        if sum(map(_fewest_tokens, context)) > self._context_length:
            return self._too_long
        stand_in = Message(role="assistant", content="x", prefill=reply.prefill)
        whole = conversation.model_copy(update={"messages": (*context, stand_in)})
        (rendering,) = self.template.render(whole, [len(context)], "answer")
        if isinstance(rendering, str):
            return rendering
        # A space belongs to the token of the word after it, which is the model's to choose.
        tokens = self._encode(rendering.text[: rendering.context_end].removesuffix(" ")).tokens
        return tokens if len(tokens) < self._context_length else self._too_long

    def _refusals(self, conversation: Conversation, replies: list[int], read: Read) -> Iterator[tuple[int, str]]:
        """What is plain without rendering."""
        fewest = [0, *accumulate(map(_fewest_tokens, conversation.messages))]
        for reply in replies:
            if not conversation.messages[reply].spans(read):
                yield reply, "the reply has no reasoning" if read == "reasoning" else "the reply is empty"
            elif fewest[reply + (read != "reasoning")] > self._context_length:
                yield reply, self._too_long

    def _encode(self, text: str) -> _Encoding:
        if self.template.aliases.occur_in(text):
            tokens, offsets = self._literal.encode(self.template.aliases.swap(text))
        else:
            encoded = self._tokenizer(
                text,
                add_special_tokens=False,
                return_attention_mask=False,
                split_special_tokens=False,
                verbose=False,
            )
            tokens, offsets = encoded.input_ids, encoded.encodings[0].offsets
        starts, ends = np.array(list(zip(*offsets, strict=True)), dtype=np.int64)
        return _Encoding(text, np.array(tokens, dtype=np.int64), starts, ends)

    def _select(self, message: Message, encoding: _Encoding, rendering: Rendering) -> Located | str:
        spans, positions, taken = [], [], 0
        for place in rendering.places:
            covering = encoding.covering(place.start, place.end)
            covering = covering[covering >= taken]
            if not len(covering):
                continue
            taken = covering[-1] + 1
            offsets = np.stack([encoding.starts[covering], encoding.ends[covering]], axis=1)
            offsets = offsets - place.start + place.span.start
            if not place.verbatim:
                offsets[:] = place.span.start, place.span.end
            spans.append((place.span, offsets.clip(place.span.start, place.span.end)))
            positions.append(covering)
        if not spans:
            return "the tokenizer has no tokens for the reply"
        if taken > self._context_length:
            return self._too_long
        context_end = int(np.searchsorted(encoding.ends, rendering.context_end, "right"))
        return Located(message, Row(encoding.tokens[:taken], np.concatenate(positions), context_end), spans)

    @property
    def _too_long(self) -> str:
        return f"the conversation is longer than the model's context of {self._context_length:,} tokens"

    @cached_property
    def _literal(self) -> LiteralTokenizer:
        return LiteralTokenizer(self._tokenizer.backend_tokenizer, self.template.aliases)


def _fewest_tokens(message: Message) -> int:
    """A word, or 128 characters, is at least one token."""
    text = "" if message.hidden else message.quote(message.answer)
    return max(len(text.split()), len(text) // 128)
