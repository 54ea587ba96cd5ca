"""Scans for coroutines: one thread loads the model and reads whatever is waiting, as one batch."""

import asyncio
from collections import defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veracity.data.conversation import Conversation
from veracity.data.result import Result
from veracity.detector import hub

if TYPE_CHECKING:
    from veracity.detector.detector import Detector
    from veracity.model.model import Model

# One thread for all detectors, as they may share a model, which runs one pass at a time.
_thread = ThreadPoolExecutor(1, "veracity")
_waiting: "dict[Batcher, deque[tuple[Conversation, Future[list[Result]]]]]" = defaultdict(deque)


@dataclass(frozen=True)
class Batcher:
    """It holds only names, since Scout sends a scanner to its worker processes."""

    folder: Path
    saved: int
    """When the detector was saved, so that a new one in the same folder is loaded anew."""
    model: str | None
    device: str
    dtype: str
    trust_remote_code: bool

    @classmethod
    def of(cls, detector: str, model: str | None, device: str, dtype: str, trust_remote_code: bool) -> "Batcher":
        """Fails before any sample runs if there is no such detector. Inspect changes the working folder later."""
        folder = hub.find(str(detector)).resolve()
        if model and Path(model).is_dir():
            model = str(Path(model).resolve())
        return cls(folder, (folder / hub.MANIFEST).stat().st_mtime_ns, model, device, dtype, trust_remote_code)

    async def scan(self, row: dict[str, Any]) -> list[Result]:
        from veracity.data.reader import conversations

        if not row["messages"]:
            return []
        (conversation,) = conversations([row])
        future: Future[list[Result]] = Future()
        _waiting[self].append((conversation, future))
        _thread.submit(self._read_waiting)
        return await asyncio.wrap_future(future)

    def _read_waiting(self) -> None:
        queue = _waiting[self]
        taken = [queue.popleft() for _ in range(len(queue))]
        batch = [(row, future) for row, future in taken if future.set_running_or_notify_cancel()]
        if not batch:
            return
        try:
            detector = _detector(self.folder, self.saved)
            own = detector.manifest.model
            model = _model(self.model or own.name, own.fingerprint, self.device, self.dtype, self.trust_remote_code)
            results = detector.scan(model, [row for row, _ in batch])
            answers = [[next(results) for _ in row.replies] for row, _ in batch]
        except Exception as error:  # each caller raises it
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)


@cache
def _detector(folder: Path, saved: int) -> "Detector":
    from veracity.detector.detector import Detector

    return Detector.load(folder)


@cache
def _model(name: str, fingerprint: object, device: str, dtype: str, trust_remote_code: bool) -> "Model":
    """With the fingerprint in the key, a model that was trained again under its name is loaded anew."""
    from veracity.model.model import Model

    return Model(name, device=device, dtype=dtype, trust_remote_code=trust_remote_code)
