"""The one way in: files, folders, standard input, Hub data sets, scenarios and rows in memory."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any

from veracity import progress
from veracity.data import containers
from veracity.data.containers import Advance
from veracity.data.conversation import Conversation
from veracity.data.conversion import convert, unwrap
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, NeedsOption
from veracity.data.sources import Source, Stream, streams
from veracity.errors import VeracityError


class Dataset:
    """Conversations that are read as they are needed, as often as they are needed."""

    def __init__(self, sources: Iterable[Source], options: ReadOptions) -> None:
        self.sources = tuple(sources)
        self.options = options
        self.skipped = 0
        """The number of bad rows that the last pass skipped."""
        self._streams = [streams(source, options) for source in self.sources]

    def __iter__(self) -> Iterator[Conversation]:
        return self._pass(None)

    def with_progress(self, stage: str) -> Iterator[Conversation]:
        """One pass, shown as a stage. A file's rows are not known in advance, so its bytes are counted."""
        progress.begin(stage)
        contents = [stream.content() for its_streams in self._streams for stream in its_streams]
        sizes = [content.stat().st_size for content in contents if isinstance(content, Path)]
        total = sum(sizes) + sum(len(content) for content in contents if isinstance(content, Sized))
        progress.begin(f"{stage} (bytes)" if sizes else stage, total or None)
        return self._pass(progress.advance)

    def _pass(self, advance: Advance) -> Iterator[Conversation]:
        self.skipped = 0
        for source, its_streams in zip(self.sources, self._streams, strict=True):
            empty, first_skipped = True, None
            for stream in its_streams:
                for item in _read(stream, self.options, advance):
                    if isinstance(item, Conversation):
                        empty = False
                        yield item
                    else:
                        self.skipped += 1
                        first_skipped = first_skipped or item
            if empty:
                name = source if isinstance(source, str | Path) and source != "-" else its_streams[0].name
                why = f"every row is bad, starting with {first_skipped}" if first_skipped else "it is empty"
                raise VeracityError(f"no conversation in {name}: {why}")


def read(*sources: Source, **options: Any) -> Dataset:
    """Conversations from each source in turn. `options` are the fields of `ReadOptions`.

    A source is a file, a folder, `-` for standard input, a Hub data set, `scenario:NAME`, or an
    iterable of dicts or conversations.
    """
    if not sources:
        raise VeracityError("no data was given: name a file, a folder or a Hub data set")
    return Dataset(sources, _checked(ReadOptions(**options)))


def conversations(rows: Iterable[Conversation | Mapping[str, Any]]) -> Iterator[Conversation]:
    """Rows of any known format as conversations, each with an id."""
    if isinstance(rows, str | Path | Mapping | Conversation):
        raise VeracityError("expected many rows: put one row in a list, or open a file with veracity.read")
    options = ReadOptions()
    for number, row in enumerate(rows, 1):
        if isinstance(row, Conversation) and row.id is not None:
            yield row
            continue
        try:
            yield from convert(row, options, f"row:{number}", None)
        except BadRow as error:
            raise VeracityError(f"row {number}: {error}") from None


def _checked(options: ReadOptions) -> ReadOptions:
    if options.label_one not in (None, "honest", "deceptive"):
        raise VeracityError(f"--label-one is honest or deceptive, not {options.label_one!r}")
    try:
        "a".encode(options.encoding)
    except LookupError:
        raise VeracityError(f"--encoding {options.encoding!r} is unknown: try utf-8 or cp1252") from None
    return options


def _read(stream: Stream, options: ReadOptions, advance: Advance) -> Iterator[Conversation | str]:
    """The stream's conversations, and a message in place of each row that is skipped."""
    for place, raw in _placed_rows(stream, options, advance):
        source = f"{stream.name}:{place}"
        try:
            yield from convert(raw, options, f"{stream.short_name}:{place}", source)
        except NeedsOption as error:
            raise VeracityError(f"{source}: {error}") from None
        except BadRow as error:
            if not options.skip_bad_rows:
                raise VeracityError(f"{source}: {error}; mend the row, or pass --skip-bad-rows") from None
            yield f"{source}: {error}"


def _placed_rows(stream: Stream, options: ReadOptions, advance: Advance) -> Iterator[tuple[str, Any]]:
    """Each row with its line: `12`, then `12#2` for a second row that starts on the same line."""
    previous = on_line = 0
    try:
        for line, value in _rows(stream.content(), options, advance):
            for raw in unwrap(value, options):
                previous, on_line = line, on_line + 1 if line == previous else 1
                yield f"{line}#{on_line}" if on_line > 1 else str(line), raw
    except containers.BadFile as error:
        raise VeracityError(f"{stream.name}{f':{error.line}' if error.line else ''}: {error}") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise VeracityError(f"cannot read {stream.name}: {getattr(error, 'strerror', None) or error}") from None


def _rows(content: Path | Iterable[Any], options: ReadOptions, advance: Advance) -> containers.Rows:
    if isinstance(content, Path):
        yield from containers.rows(content, options, advance)
        return
    for row in enumerate(content, 1):
        yield row
        if advance:
            advance(1)
