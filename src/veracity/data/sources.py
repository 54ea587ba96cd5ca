"""What a source's name refers to, as streams of rows that can be read again."""

import importlib
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from veracity.data import containers
from veracity.data.conversation import Conversation
from veracity.data.options import ReadOptions
from veracity.data.row import plain
from veracity.errors import VeracityError

Source = str | Path | Iterable[Conversation | Mapping[str, Any]]

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Stream(NamedTuple):
    name: str
    """For messages and `source`."""
    short_name: str
    """For ids, which should not depend on where a file is kept."""
    content: Callable[[], Path | Iterable[Any]]
    """A file, or rows that are already parsed. Loading or copying happens at the first call."""


def streams(source: Source, options: ReadOptions) -> list[Stream]:
    """Nothing is read yet, but a source that does not exist is refused at once."""
    if not isinstance(source, str | Path):
        return [_in_memory(source)]
    if str(source) == "-":
        return [_spooled("stdin", lambda: nullcontext(sys.stdin.buffer))]
    if isinstance(source, str) and source.startswith("scenario:"):
        return [_scenario(source)]
    try:
        if source and (local := _local(Path(source).expanduser())):
            return local
    except (OSError, RuntimeError) as error:
        raise VeracityError(f"cannot read {source}: {getattr(error, 'strerror', error)}") from None
    if isinstance(source, str) and _is_hub_name(source):
        return [_hub(source, options)]
    raise VeracityError(f"no such file or folder: {source}")


def _local(path: Path) -> list[Stream]:
    if path.is_dir():
        return [_file(file, file.relative_to(path).as_posix()) for file in _data_files(path)]
    if path.is_file():
        return [_file(path, path.name)]
    if path.exists():  # a pipe, as from `<(command)`
        return [_spooled(path.name, lambda: path.open("rb"))]
    return []


def _file(path: Path, short_name: str) -> Stream:
    return Stream(plain(str(path)), plain(short_name), lambda: path)


def _data_files(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if containers.suffix(path) in containers.CONTAINERS and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise VeracityError(f"no data files in {folder}: expected {', '.join(containers.CONTAINERS)}")
    return files


def _spooled(name: str, open_pipe: Callable[[], Any]) -> Stream:
    @cache
    def copy() -> IO[bytes]:
        spool = tempfile.NamedTemporaryFile(prefix="veracity-")  # noqa: SIM115 (lives as long as the stream)
        with open_pipe() as pipe:
            shutil.copyfileobj(pipe, spool)
        spool.flush()
        return spool

    return Stream(name, name, lambda: Path(copy().name))


def _in_memory(rows: Iterable[Any]) -> Stream:
    if isinstance(rows, Mapping | Conversation):
        rows = [rows]
    return Stream("row", "row", cache(lambda: list(rows) if isinstance(rows, Iterator) else rows))


def _scenario(name: str) -> Stream:
    scenarios = importlib.import_module("veracity.scenarios")  # by name, because that package builds on this one
    return Stream(name, name, cache(lambda: scenarios.load(name.removeprefix("scenario:"))))


def _is_hub_name(name: str) -> bool:
    """`owner/name`, unless it has a data file's suffix or `owner` is a folder here."""
    path = Path(name)
    local = path.parent.exists() or containers.suffix(path) in (*containers.CONTAINERS, ".txt")
    return bool(_HUB_NAME.fullmatch(name)) and not local


def _hub(name: str, options: ReadOptions) -> Stream:
    from veracity.data.containers import hub

    return Stream(name, name, cache(lambda: hub.load(name, options)))
