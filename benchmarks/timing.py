"""What the benchmarks share."""

import gc
import io
import sys
import time
from contextlib import redirect_stderr, redirect_stdout

import torch
from rich import box
from rich.console import Console
from rich.table import Table

from veracity import cli


def seconds(work):
    gc.collect()  # so that nobody pays for the garbage of the one before
    start = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def best_times(contestants, rounds):
    """Each one's least time. They take turns, so that a change in the machine's speed falls on all alike."""
    times = [{name: seconds(work) for name, work in contestants.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in contestants}


def command(*words):
    """Run a command in this process, and show its output only if it fails."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        status = cli.run(list(map(str, words)))
    if status == 2:
        sys.exit(errors.getvalue())


def show(title, headings, rows):
    """A Markdown table, under the name of the machine."""
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row))
    gpu = torch.cuda.is_available() and torch.cuda.get_device_name()
    print(f"{title}; {gpu or torch.cpu.get_capabilities()['cpu_name']}, {torch.get_num_threads()} threads")
    Console(width=200).print(table)
