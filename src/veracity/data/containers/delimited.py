"""CSV and TSV as spreadsheets save them. Every cell stays the text that it is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from veracity.data.containers import BadFile, Rows, as_text, undecodable
from veracity.data.formats import recognise
from veracity.data.limits import MAX_BLANK_LINES, MAX_ROW_CHARACTERS, TOO_LONG
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 30
_QUOTE_IN_TEXT = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+"[^\t\r\n]')
"""`"No," he said`: a TSV that does not quote its cells, as many programs write it."""


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    spaced: bool
    """Whether a space follows each delimiter, as in a table typed by hand."""


class _Lines(Iterator[str]):
    def __init__(self, file: IO[str]) -> None:
        self.file = file
        self.count = 0

    def __next__(self) -> str:
        if not (line := self.file.readline(MAX_ROW_CHARACTERS + 1)):
            raise StopIteration
        self.count += 1
        if len(line) > MAX_ROW_CHARACTERS:
            raise BadFile(f"{TOO_LONG}: shorten it", self.count)
        return line


def rows(binary: IO[bytes], options: ReadOptions) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    with as_text(binary, options, newline="") as file:
        if not (header := _find_header(file.read(1 << 18), options)):
            return
        file.seek(0)
        lines = _Lines(file)
        last_row = header.line
        for line in islice(lines, header.line, None):
            start = lines.count
            if start - last_row > MAX_BLANK_LINES:
                raise BadFile(f"more than the limit of {MAX_BLANK_LINES:,} blank lines follow", last_row)
            if line.isspace():
                continue
            try:
                cells = _cells(line, lines, header)
            except csv.Error as error:
                if lines.count > start:  # the open quote has swallowed the rows after it
                    raise BadFile(f"not valid CSV ({error}): close the row's quotes", start) from None
                yield start, BadRow(f"not valid CSV ({error})")
                continue
            is_header = header.names[0] in cells[0].lower() and _names(cells) == header.names
            if not is_header and (text := "".join(cells)).strip():
                yield start, undecodable(text, options) or _row(header.names, cells)
                last_row = lines.count


def _cells(line: str, more: Iterator[str], header: _Header) -> list[str]:
    if header.delimiter == "\t" and _QUOTE_IN_TEXT.search(line):
        return line.rstrip("\r\n").split("\t")
    lines = chain([line], more)
    return next(csv.reader(lines, delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True))


def _find_header(start: str, options: ReadOptions) -> _Header | None:
    """The first line that names the columns of a format. Titles and notes lie above it."""
    top = islice(io.StringIO(start, newline=""), _HEADER_WITHIN_LINES)
    candidates = [
        _Header(
            number,
            delimiter,
            _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))),
            spaced=line.count(delimiter) == line.count(f"{delimiter} ") > 0,
        )
        for number, line in enumerate(top, 1)
        if line.strip()
        for delimiter in _DELIMITERS
    ]

    def merit(header: _Header) -> tuple[bool, bool]:
        row = Row(dict.fromkeys(filter(None, header.names), ""))
        return recognise(row, options) is not None, len(row.rest) > 1

    if not candidates:
        return None
    header = max(candidates, key=merit)
    if error := undecodable("".join(header.names), options):
        raise BadFile(str(error), header.line)
    if twice := [name for name, count in Counter(header.names).items() if name and count > 1]:
        raise BadFile(f"two columns are named {twice[0]!r}: rename one", header.line)
    return header


def _names(cells: list[str]) -> list[str]:
    return [cell.strip("\ufeff \t").lower() for cell in cells]


def _row(names: list[str], cells: list[str]) -> dict[str, str] | BadRow:
    if any(cells[len(names) :]) or any(names[len(cells) :]):
        return BadRow(f"the row has {len(cells)} cells, and the header has {len(names)}")
    return {name: cell for name, cell in zip(names, cells, strict=False) if name}
