"""The kinds of file that rows come in. A container finds rows, and does not know what they mean."""

import gzip
import importlib
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from veracity.data.options import ReadOptions
from veracity.data.row import BadRow

Rows = Iterator[tuple[int, Any]]
"""Each row with its line or number. A `BadRow` stands for one that could not be parsed."""
Advance = Callable[[int], None] | None

CONTAINERS = {
    ".jsonl": "json_values",
    ".ndjson": "json_values",
    ".json": "json_values",
    ".yaml": "yaml_values",
    ".yml": "yaml_values",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".parquet": "parquet",
    ".eval": "inspect_log",
}
"""Modules by suffix, imported only when a file needs them. Each has `rows(file, options) -> Rows`."""

ZIP = b"PK\x03\x04"

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_INSPECT_HEADER = re.compile(r'\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_INSPECT_MEMBER = re.compile(rb"_journal/|samples/|header\.json")
"""The name of an archive's first member, which starts at byte 30."""


class BadFile(Exception):
    """Nothing after this line can be read, so the row cannot be skipped."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def suffix(path: Path) -> str:
    """The suffix that names the container: `.csv` for `FACTS.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def rows(path: Path, options: ReadOptions, advance: Advance = None) -> Rows:
    """`advance` is told of the bytes on disk as they are used up."""
    with _MeteredFile(path) as metered:
        file: Any = io.BufferedReader(metered)
        if file.peek(2).startswith(b"\x1f\x8b"):
            file = gzip.GzipFile(fileobj=file)
        container = _container(suffix(path), file.read(4096), options)
        file.seek(0)
        size, reported = path.stat().st_size, 0
        for row in importlib.import_module(f"{__name__}.{container}").rows(file, options):
            yield row
            if advance and (done := min(metered.bytes_read, size)) > reported:
                advance(done - reported)
                reported = done
    if advance:
        advance(size - reported)


def as_text(file: IO[bytes], options: ReadOptions, newline: str | None = None) -> IO[str]:
    """Bytes that do not decode are kept for `undecodable` to find, so that the error can name their line."""
    encoding = "utf-8-sig" if options.encoding.lower() in ("utf-8", "utf8") else options.encoding
    return io.TextIOWrapper(file, encoding, "surrogateescape", newline)


def undecodable(text: str, options: ReadOptions) -> BadRow | None:
    if text.isascii() or not _ESCAPED_BYTE.search(text):
        return None
    return BadRow(f"not {options.encoding} text (save it as UTF-8, or name its encoding with --encoding)")


def _container(suffix: str, first_bytes: bytes, options: ReadOptions) -> str:
    """By the suffix, or else by the content, as for standard input and for names such as `export.txt`."""
    start = first_bytes.decode(options.encoding, "ignore").removeprefix("\ufeff").lstrip()
    if _INSPECT_HEADER.match(start):
        return "inspect_log"
    if suffix in CONTAINERS:
        return CONTAINERS[suffix]
    if first_bytes.startswith(ZIP):
        if _INSPECT_MEMBER.match(first_bytes, 30):
            return "inspect_log"
        raise BadFile("a workbook or a zip archive cannot be read: save the sheet as CSV, or unpack the archive")
    if first_bytes.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(("{", "[")):
        return "json_values"
    return "yaml_values" if start.startswith(("- ", "-\n", "-\r", "---", "%YAML")) else "delimited"


class _MeteredFile(io.FileIO):
    """Counts what is read, because the position says little where a container seeks."""

    bytes_read = 0

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self.bytes_read += count
        return count
