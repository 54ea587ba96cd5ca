"""Conversations and results as files, written a row at a time and appearing whole or not at all."""

import csv
import gzip
import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from veracity.data.containers import suffix
from veracity.data.conversation import Conversation
from veracity.data.reader import conversations
from veracity.data.result import Result
from veracity.errors import VeracityError
from veracity.output import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_VISIBLE_CONTROLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_PARQUET_GROUP_ROWS = 10_000


def write_conversations(rows: Iterable[Conversation | Mapping[str, Any]], path: str | Path) -> int:
    """Write our JSONL, and return the number of rows. Reading and writing it again changes no byte."""
    kind = conversation_suffix(path)
    with _create(Path(path)) as file:
        return _write_json(map(conversation_json, conversations(rows)), file, array=kind == ".json")


def conversation_suffix(path: str | Path) -> str:
    """Refuses a suffix that conversations are not written in."""
    kind = suffix(Path(path))
    if kind in (".csv", ".tsv", ".parquet", ".yaml", ".yml", ".eval"):
        raise VeracityError(f"conversations are written as JSON, not {kind}: end {path} in .jsonl")
    return kind


def write_results(results: Iterable[Result], path: str | Path) -> int:
    """Write CSV, TSV, Parquet or a JSON array by suffix, or else JSONL, and return the number of rows."""
    kind = suffix(Path(path))
    with _create(Path(path)) as file:
        if kind == ".parquet":
            return _write_parquet(results, file)
        if kind in (".csv", ".tsv"):
            return _write_table((r.model_dump(mode="json") for r in results), Result.model_fields, file, kind)
        return _write_json((result.model_dump_json() for result in results), file, array=kind == ".json")


def write_records(rows: Iterable[Mapping[str, Any]], columns: Collection[str], path: Path) -> int:
    """Write plain records: `columns` of them as CSV or TSV by suffix, or else all of them as JSON."""
    kind = suffix(path)
    with _create(path) as file:
        if kind in (".csv", ".tsv"):
            return _write_table(rows, columns, file, kind)
        return _write_json((json.dumps(row, ensure_ascii=False) for row in rows), file, array=kind == ".json")


@contextmanager
def _create(path: Path) -> Iterator[IO[bytes]]:
    with atomic(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        # No name or time in the header, so that equal rows give equal bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as zipped:
            yield zipped  # type: ignore[misc]


def conversation_json(conversation: Conversation) -> str:
    if all(message.content and not message.tool_calls for message in conversation.messages):
        return conversation.model_dump_json(exclude_defaults=True)
    fields = conversation.model_dump(mode="json", exclude_defaults=True)
    for message, written in zip(conversation.messages, fields["messages"], strict=True):
        written["content"] = message.content
        if message.tool_calls:  # in full, as other readers of OpenAI's format expect them
            written["tool_calls"] = [call.model_dump(exclude_none=True) for call in message.tool_calls]
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _write_json(rows: Iterable[str], file: IO[bytes], *, array: bool) -> int:
    count = 0
    file.write(b"[" if array else b"")
    for count, row in enumerate(rows, 1):
        if not row.isascii():  # many tools would split a line at these
            row = row.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")
        file.write(((",\n" if count > 1 else "\n") + row if array else row + "\n").encode())
    file.write(b"\n]\n" if array else b"")
    return count


def _write_table(rows: Iterable[Mapping[str, Any]], columns: Collection[str], file: IO[bytes], kind: str) -> int:
    count = 0
    with io.TextIOWrapper(file, "utf-8", newline="") as text:
        table = csv.writer(text, delimiter="," if kind == ".csv" else "\t")
        table.writerow(columns)
        for row in rows:
            table.writerow(_cell(row[column]) for column in columns)
            count += 1
    return count


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run gets a leading apostrophe. Numbers stay numbers."""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    value = value.translate(_VISIBLE_CONTROLS)
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")) else value


def _write_parquet(results: Iterable[Result], file: IO[bytes]) -> int:
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, number, whole = pa.string(), pa.float64(), pa.int64()
    passage = pa.struct({"start": whole, "end": whole, "text": text, "score": number, "part": text})
    types = {"message": whole, "score": number, "p_value": number, "above_threshold": pa.bool_()}
    types |= {"passages": pa.list_(passage), "format_version": whole}
    schema = pa.schema({name: types.get(name, text) for name in Result.model_fields})
    # `meta` is JSON text, because its fields can differ from row to row.
    rows = (r.model_dump(mode="json") | {"meta": json.dumps(r.meta, ensure_ascii=False)} for r in results)
    count = 0
    with pq.ParquetWriter(file, schema) as table:
        while group := list(islice(rows, _PARQUET_GROUP_ROWS)):
            table.write_table(pa.Table.from_pylist(group, schema))
            count += len(group)
    return count
