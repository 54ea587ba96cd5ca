"""Where a scan or a training reads: on a model in this process, or on copies of it elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from veracity.data.conversation import Conversation
from veracity.model.model import Model, expect_model

T = TypeVar("T")
Work = Callable[[Model, Iterable[Conversation]], Iterable[T]]
"""Gives one item for each reply that it reads. It may be pickled, with all that it refers to."""


class Workers(ABC):
    @abstractmethod
    def ask(self, question: Callable[[Model], T]) -> T:
        """What any one of the copies answers."""

    @abstractmethod
    def map(self, work: Work[T], windows: Iterable[list[Conversation]]) -> Iterator[list[T]]:
        """The items of each window, in order. A window is never split, so its rows share their prefixes."""

    @abstractmethod
    def read(self, work: Work[T], rows: Iterable[Conversation]) -> Iterator[T]:
        """The items of all the rows, in order, in windows that suit the workers."""


@dataclass(frozen=True)
class _Here(Workers):
    model: Model

    def ask(self, question: Callable[[Model], T]) -> T:
        return question(self.model)

    def map(self, work: Work[T], windows: Iterable[list[Conversation]]) -> Iterator[list[T]]:
        return (list(work(self.model, window)) for window in windows)

    def read(self, work: Work[T], rows: Iterable[Conversation]) -> Iterator[T]:
        return iter(work(self.model, rows))


def workers_of(model: Model | Workers) -> Workers:
    if isinstance(model, Workers):
        return model
    expect_model(model)
    return _Here(model)


def arithmetic(model: Model) -> str:
    """What decides the rounding of a model's scores."""
    decoder = model.architecture.decoder
    return f"{decoder.dtype} {decoder.device}"
