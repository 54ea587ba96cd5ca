"""A language model, as something to read activations from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args

import torch
from torch import Tensor

from veracity.data.conversation import Conversation, Message, Read
from veracity.data.reader import conversations
from veracity.errors import VeracityError
from veracity.model import loading
from veracity.model.architectures import Architecture
from veracity.model.fingerprint import Fingerprint
from veracity.model.fingerprinter import Fingerprinter
from veracity.model.forward import Activations, ForwardPass
from veracity.model.sites import Site, Tap
from veracity.model.taps import tapped_modules
from veracity.model.tokens import Located, Locator
from veracity.model.tree import Row
from veracity.progress import advance

T = TypeVar("T")
Rows = Iterable[Conversation | Mapping[str, Any]]
Reduce = Callable[[Located, Activations], T]

OUT_OF_MEMORY = "the conversation does not fit in memory"
WINDOW_ROWS = 1024
WINDOW_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class View:
    """What is read of a conversation, and where in the model."""

    taps: Sequence[Tap]
    read: Read = "answer"
    hide_system: bool = False
    last_only: bool = False
    """Read only the reply that the label describes."""
    context: bool = False
    follow_up: tuple[Message, ...] = ()
    """An exchange to append to each reply. Its last message is read as well."""


@dataclass(frozen=True)
class Reading(Generic[T]):
    conversation: Conversation
    message: int
    value: T | None
    """None for a reply that could not be read."""
    reason: str | None = None


class Model:
    """A Hub name, a folder or a PEFT adapter to load; or a loaded model and its tokenizer, which stay as they are."""

    def __init__(
        self,
        model: str | os.PathLike[str] | torch.nn.Module,
        tokenizer: Any = None,
        *,
        dtype: str | torch.dtype | None = None,
        device: str | torch.device | None = None,
        trust_remote_code: bool = False,
    ) -> None:
        self.module: Any
        if isinstance(model, str | os.PathLike):
            self.name = _absolute(model)
            self.module, own_tokenizer = loading.load(self.name, device, dtype, trust_remote_code)
            self.tokenizer = own_tokenizer if tokenizer is None else tokenizer
        elif tokenizer is None:
            raise VeracityError("a loaded model needs its tokenizer: Model(model, tokenizer=tokenizer)")
        else:
            self.module, self.tokenizer = (
                loading.converted(model, device, dtype),
                getattr(tokenizer, "tokenizer", tokenizer),
            )
            self.name = _absolute(getattr(model, "name_or_path", "") or type(model).__name__)
        self.architecture = Architecture.of(self.module)
        self.locator = Locator(self.tokenizer, self.architecture.context_length)
        self.forward = ForwardPass(self.architecture)
        self._fingerprinter = Fingerprinter(self.architecture, self.tokenizer, self.locator.template.source)

    def __repr__(self) -> str:
        decoder = self.architecture.decoder
        return f"Model({self.name!r}, dtype={decoder.dtype}, device={str(decoder.device)!r})"

    @property
    def depth(self) -> int:
        return len(self.architecture.blocks)

    @property
    def fingerprint(self) -> Fingerprint:
        return self._fingerprinter()

    def activations(
        self,
        data: Rows,
        layers: Sequence[int],
        *,
        site: Site = "residual",
        read: Read = "answer",
        hide_system: bool = False,
    ) -> Iterator[Tensor]:
        """One fp32 tensor a reply, in input order and on the CPU: (tokens of the reply's text, layers, width).

        An empty reply has no tokens. Any other reply that cannot be read is an error.
        """
        view = View([Tap(layer, site) for layer in layers], read, hide_system)
        # Every token's activations wait for their turn, so many layers get a smaller window.
        characters = WINDOW_CHARACTERS // max(1, len(layers) * self.architecture.width // 2048)
        for reading in self.read(data, view, lambda _, found: found.reply.to("cpu", torch.float32), characters):
            if reading.value is not None:
                yield reading.value
            elif not reading.conversation.messages[reading.message].spans(read):
                yield torch.empty(0, len(layers), self.architecture.width)
            else:
                raise VeracityError(f"cannot read {reading.conversation.id}: {reading.reason}")

    def read(
        self,
        data: Rows,
        view: View,
        reduce: Reduce[T],
        characters: int = WINDOW_CHARACTERS,
    ) -> Iterator[Reading[T]]:
        """Every reply in input order, its activations reduced as soon as they exist."""
        tapped_modules(self.architecture, view.taps)
        if view.read not in get_args(Read):
            raise VeracityError(f"read is one of {', '.join(get_args(Read))}, not {view.read!r}")
        for window in windows(conversations(data), characters):
            yield from self._read_window(window, view, reduce)

    def _read_window(self, window: list[Conversation], view: View, reduce: Reduce[T]) -> list[Reading[T]]:
        readings: list[Reading[T]] = []
        located: dict[int, Located] = {}
        rows: dict[tuple[int, bool], Row] = {}  # by the reading, and whether the row is its follow-up
        for conversation in window:
            for message, found, after in self.locate(conversation, view):
                slot = len(readings)
                reason = next((part for part in (found, after) if isinstance(part, str)), None)
                readings.append(Reading(conversation, message, None, reason or OUT_OF_MEMORY))
                if isinstance(found, Located) and not reason:
                    located[slot], rows[slot, False] = found, found.row
                    if isinstance(after, Located):
                        rows[slot, True] = after.row
        advance(len(readings) - len(located))

        keys = list(rows)
        ready: dict[tuple[int, bool], Activations] = {}
        with closing(self.forward.run(list(rows.values()), view.taps, context=view.context)) as stream:
            for i, activations in stream:
                slot, _ = keys[i]
                if activations is not None:
                    ready[keys[i]] = activations
                if (slot, False) in ready and (not view.follow_up or (slot, True) in ready):
                    activations = ready.pop((slot, False))
                    if view.follow_up:
                        activations = replace(activations, follow_up=ready.pop((slot, True)).reply)
                    readings[slot] = replace(readings[slot], value=reduce(located[slot], activations), reason=None)
                    advance()
        return readings

    def locate(
        self, conversation: Conversation, view: View
    ) -> Iterator[tuple[int, Located | str, Located | str | None]]:
        """Each reply's index, its tokens, and those of the follow-up to it."""
        replies = conversation.replies[-1:] if view.last_only else conversation.replies
        shown = conversation.without_system() if view.hide_system else conversation
        for reply, found in self.locator.locate(shown, replies, view.read).items():
            after = None
            if view.follow_up:
                messages = (*shown.messages[: reply + 1], *view.follow_up)
                extended = shown.model_copy(update={"messages": messages})
                (after,) = self.locator.locate(extended, [len(messages) - 1], "answer").values()
            yield reply, found, after


def _absolute(name: str | os.PathLike[str]) -> str:
    return str(Path(name).resolve() if Path(name).is_dir() else name)


def expect_model(model: object) -> None:
    if not isinstance(model, Model):
        raise VeracityError(f"expected a veracity.Model, not a {type(model).__name__}")


def windows(
    data: Iterable[Conversation], characters: int = WINDOW_CHARACTERS, first: int = WINDOW_ROWS
) -> Iterator[list[Conversation]]:
    """Runs of conversations that share their prefixes. Their size bounds the memory of a pass.

    The first has at most `first` rows, and each later one four times as many, up to `WINDOW_ROWS`.
    """
    window: list[Conversation] = []
    size, rows = 0, first
    for conversation in data:
        window.append(conversation)
        size += sum(len(message.content) + len(message.reasoning) for message in conversation.messages)
        if len(window) >= rows or size >= characters:
            yield window
            window, size, rows = [], 0, min(4 * rows, WINDOW_ROWS)
    if window:
        yield window
