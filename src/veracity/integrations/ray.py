"""Copies of a model on a Ray cluster, to scan and train with."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

import torch

from veracity import progress
from veracity.data.conversation import Conversation
from veracity.data.reader import conversations
from veracity.data.result import Result
from veracity.detector.detector import Detector
from veracity.detector.workers import Work, Workers, arithmetic
from veracity.errors import VeracityError, require
from veracity.model.fingerprint import Fingerprint
from veracity.model.model import WINDOW_CHARACTERS, Model, Rows, windows

T = TypeVar("T")
Identity = tuple[Fingerprint, str]


class RayWorkers(Workers):
    """Each worker loads `model` once, and holds it until the end of the `with` block.

    `address` is `local`, `auto` or HOST:PORT. The other options are those of `Model`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        address: str = "local",
        *,
        workers: int | None = None,
        dtype: str | None = None,
        device: str | None = None,
        trust_remote_code: bool = False,
    ) -> None:
        require("ray.data", "ray")
        import ray

        from veracity.integrations.ray_cluster import Share, connected
        from veracity.integrations.ray_stream import Stream

        if not isinstance(model, str | os.PathLike):
            raise VeracityError("Ray's workers load the model themselves: give its Hub name or its folder")
        if device not in (None, "auto", "cpu", "cuda"):
            raise VeracityError(f"Ray gives each worker its device: use auto, cpu or cuda, not {device}")
        name = str(Path(model).resolve() if Path(model).is_dir() else model)
        with ExitStack() as stack:
            progress.begin("Connecting to Ray")
            stack.enter_context(connected(address))
            nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
            self.share = Share.of(nodes, workers, use_gpus=device != "cpu")
            progress.begin(f"Loading {model} on Ray")
            load = partial(
                _load, name, self.share.cores, dtype=dtype, device=device, trust_remote_code=trust_remote_code
            )
            self._stream = stack.enter_context(closing(Stream(load, self.share)))
            (self._identity,) = self._stream.map(_answer, [_identity])
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def scan(self, detector: Detector, data: Rows) -> Iterator[Result]:
        """What `detector.scan` gives."""
        self.ask(detector.check)
        return self.read(detector.scan, conversations(data))

    def ask(self, question: Callable[[Model], T]) -> T:
        (answer,) = self._stream.map(_answer, [question])
        return answer

    def map(self, work: Work[T], windows: Iterable[list[Conversation]]) -> Iterator[list[T]]:
        for items in self._stream.map(partial(_read, self._identity, work), windows):
            progress.advance(len(items))
            yield items

    def read(self, work: Work[T], rows: Iterable[Conversation]) -> Iterator[T]:
        # Small windows, so that a training set of a few thousand rows reaches many workers.
        return chain.from_iterable(self.map(work, windows(rows, WINDOW_CHARACTERS // 8, first=32)))


def _load(name: str, threads: int, **options: Any) -> Model:
    torch.set_num_threads(threads)
    return Model(name, **options)


def _identity(model: Model) -> Identity:
    return model.fingerprint, arithmetic(model)


def _answer(model: Model, question: Callable[[Model], T]) -> T:
    return question(model)


def _read(expected: Identity, work: Work[T], model: Model, window: list[Conversation]) -> list[T]:
    fingerprint, numbers = expected
    if changes := fingerprint.differences(model.fingerprint):
        raise VeracityError(
            f"Ray's workers have different copies of {model.name} (they differ in: {', '.join(changes)}): "
            "put the same files on every node"
        )
    if arithmetic(model) != numbers:
        raise VeracityError(f"Ray's workers run on {numbers} and on {arithmetic(model)}: set --dtype and --device")
    return list(work(model, window))
