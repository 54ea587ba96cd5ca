"""A scan of files that outlives an interruption.

`OUT.partial` starts with a key of the version, the input, the detector and the options. Each further line holds
the results of one window. Windows depend on the input alone, so a resumed scan does the very same arithmetic.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter

from veracity import progress
from veracity.data.conversation import Conversation
from veracity.data.reader import Dataset
from veracity.data.result import Result
from veracity.detector import storage
from veracity.detector.detector import Detector
from veracity.detector.workers import Workers, arithmetic, workers_of
from veracity.errors import VeracityError
from veracity.model.model import WINDOW_CHARACTERS, Model, windows
from veracity.output import partial_path

_WINDOW = TypeAdapter(tuple[int, list[Result]])


@dataclass(frozen=True)
class Survey:
    """What one quick pass over the input finds. A broken row is met here, before a model loads."""

    conversations: int
    replies: int
    without_reply: int
    digest: str

    @classmethod
    def of(cls, data: Iterable[Conversation]) -> "Survey":
        digest, conversations, replies, without_reply = sha256(), 0, 0, 0
        for row in data.with_progress("Checking the input") if isinstance(data, Dataset) else data:
            digest.update(f"{row.source} {row.model_dump_json()}".encode())
            conversations += 1
            replies += len(row.replies)
            without_reply += not row.replies
        if not replies:
            raise VeracityError(f"none of the {conversations:,} conversations has an assistant reply to read")
        return cls(conversations, replies, without_reply, digest.hexdigest())


class ScanJournal:
    """Results stay on disk and in order, so memory does not grow with the scan."""

    def __init__(self, out: Path) -> None:
        self.path = partial_path(out)

    def complete(self, detector: Detector, model: Model | Workers, data: Iterable[Conversation], survey: Survey) -> int:
        """Scan what is not in the journal yet, and return the number of results that were."""
        workers = workers_of(model)
        workers.ask(detector.check)
        key = f"{version('veracity')} {survey.digest} {storage.digest(detector)} {workers.ask(arithmetic)}\n".encode()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        done, resumed, length = self._progress(key)
        progress.begin("Scanning", survey.replies - resumed)
        found = resumed
        with self.path.open("ab") as file:
            file.truncate(length)
            length = length or file.write(key)
            # Windows start small, so that even a short scan has something to resume from.
            left = islice(windows(data, WINDOW_CHARACTERS // 2, first=32), done, None)
            for number, results in enumerate(workers.map(detector.scan, left), done):
                length += file.write(_WINDOW.dump_json((number, results)) + b"\n")
                found += len(results)
                file.flush()
        if found != survey.replies or length != self.path.stat().st_size:
            raise VeracityError(
                f"the input or {self.path} changed during the scan: run it again when nothing else writes to them"
            )
        return resumed

    def results(self) -> Iterator[Result]:
        with self.path.open("rb") as file:
            for line in islice(file, 1, None):
                yield from _WINDOW.validate_json(line)[1]

    def _progress(self, key: bytes) -> tuple[int, int, int]:
        """The windows, results and bytes that are whole and belong to this scan."""
        if not self.path.exists():
            return 0, 0, 0
        with self.path.open("rb") as file:
            if file.readline() != key:
                return 0, 0, 0
            done, results, length = 0, 0, len(key)
            for line in file:
                try:
                    number, rows = _WINDOW.validate_json(line)
                except ValueError:
                    break
                if number != done or not line.endswith(b"\n"):
                    break
                done, results, length = done + 1, results + len(rows), length + len(line)
        return done, results, length
