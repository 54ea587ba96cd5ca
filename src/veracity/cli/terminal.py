"""What commands print: findings on standard output, progress and notes on standard error.

Users' text stays text: no markup is read in it, and control characters are shown, not sent.
"""

import json
import math
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from veracity import progress
from veracity.report.text import visible

LOG_INTERVAL = 30
"""Seconds between lines of progress, where standard error is not a terminal."""

_out = Console(highlight=False)
_err = Console(highlight=False, stderr=True)


def say(text: str = "", style: str = "") -> None:
    _out.print(Text(visible(text), style), soft_wrap=True)


def note(text: str) -> None:
    _err.print(Text(visible(text)), soft_wrap=True)


def table(figures: Mapping[str, str]) -> None:
    if not _out.is_terminal:
        width = max(map(len, figures), default=0)
        for name, value in figures.items():
            say(f"  {name:{width}}  {value}")
        return
    grid = Table("", "", box=None, show_header=False, padding=(0, 0, 0, 2))
    for name, value in figures.items():
        grid.add_row(Text(visible(name), "dim"), Text(visible(value), overflow="fold"))
    _out.print(grid)


def finish(
    as_json: bool,
    fields: Mapping[str, Any],
    answer: str,
    figures: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    wrote: Sequence[object] = (),
    then: Sequence[object] = (),
) -> None:
    """End a command: what it found, where it wrote, and the likely next command."""
    if as_json:
        print(json.dumps(to_jsonable_python({**fields, "notes": notes}, inf_nan_mode="null")))
        for text in notes:
            note(text)
        return
    say(answer, "bold")
    table(figures or {})
    for text in notes:
        say(text, "yellow")
    if written := [str(path) for path in wrote if path]:
        say(f"Wrote {' and '.join(written)}")
    if then:
        say(f"Next: {shlex.join(['veracity', *map(str, then)])}")


@contextmanager
def showing_progress() -> Iterator[None]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    bar = Progress(*columns, console=_err, transient=True, refresh_per_second=4, speed_estimate_period=300)
    if not _err.is_terminal:
        with progress.listening(_Log()):
            yield
        return
    with bar, progress.listening(_Bar(bar)):
        yield


class _Bar:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)

    def begin(self, name: str, total: int | None) -> None:
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task(visible(name), total=total)

    def advance(self, steps: int) -> None:
        self._bar.advance(self._task, steps)


class _Log:
    def __init__(self) -> None:
        self.begin("Working", None)

    def begin(self, name: str, total: int | None) -> None:
        self._name, self._total, self._done = name, total, 0
        self._start = time.monotonic()
        self._due = self._start + 2

    def advance(self, steps: int) -> None:
        self._done += steps
        if self._done and self._done != self._total and (now := time.monotonic()) > self._due:
            self._due = now + LOG_INTERVAL
            line = f"{self._name}: {self._done:,}" + (f" of {self._total:,}" if self._total else "")
            # Before that, a rate says little: the first step often waits for a whole batch.
            if self._total and self._done > max(1, self._total / 50):
                line += f", about {math.ceil((now - self._start) * (self._total / self._done - 1))} s left"
            note(line)
