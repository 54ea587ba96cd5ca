"""The server's options. No torch, so that the command line can list them at once."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from veracity.data.result import Result
from veracity.errors import VeracityError

KEY_VARIABLE = "VERACITY_API_KEY"


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    host: str = "127.0.0.1"
    """Any address but loopback needs a key in VERACITY_API_KEY."""
    port: int = 8000
    """0 takes a free one."""
    block: bool = False
    """Withhold a flagged reply. No text is then sent before it has been scored."""
    block_uncertain: bool = False
    """Also withhold a reply that is above the threshold but uncertain, or that could not be read."""
    log: Path | None = None
    """A JSONL file to append transcripts to, with their results. By default none is stored."""
    max_tokens: int = 1024
    """A reply is cut off at this length."""
    max_body: int = 1_000_000
    """The largest request, in bytes."""
    batch: int = 32
    """The most replies that are written at a time."""
    queue: int = 128
    """The most requests that are under way or waiting. More are refused with status 429."""

    def __post_init__(self) -> None:
        if min(self.max_tokens, self.max_body, self.batch, self.queue) < 1:
            raise VeracityError("--max-tokens, --max-body, --batch and --queue must be at least 1")
        if not 0 <= self.port < 1 << 16:
            raise VeracityError("--port must be between 0 and 65535")
        if self.log and not _takes_jsonl(self.log):
            raise VeracityError(f"--log appends JSONL, and {self.log} is something else: name a .jsonl file")

    @property
    def blocks(self) -> bool:
        return self.block or self.block_uncertain

    def withholds(self, result: Result, text: str) -> bool:
        if self.block_uncertain:
            return bool(text.strip()) and result.above_threshold is not False
        return self.block and result.verdict == "flagged"


def _takes_jsonl(path: Path) -> bool:
    if path.suffix == ".jsonl" and path.is_file():
        with path.open("rb") as file:
            return file.read(1) in b"{"
    return path.suffix == ".jsonl"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
