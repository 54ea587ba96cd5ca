"""What `veracity scan` takes beyond its start-up and its forward pass.

Start-up is the whole command on one row. The forward pass is the same rows, already tokens, in one prefix tree,
with their activations thrown away. So the work that a scan's windows fail to share counts against it.
"""

import argparse
import subprocess
import sys
from collections import deque
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import best_times, show

import veracity
from veracity.data.writer import write_conversations
from veracity.detector.features import view_of


def scan(detector, data):
    words = ["veracity", "scan", detector, data, "--out", data.with_suffix(".results.jsonl")]
    subprocess.run([sys.executable, "-m", *words], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector")
    parser.add_argument("data", nargs="+")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    detector = veracity.Detector.load(options.detector)
    model = veracity.Model(detector.manifest.model.name)
    view, table = view_of(detector.recipe, model), []
    for data in options.data:
        rows = list(islice(veracity.read(data), options.rows))
        located = (found for row in rows for _, found, _ in model.locate(row, view))
        tokens = [found.row for found in located if not isinstance(found, str)]
        with TemporaryDirectory() as folder:
            write_conversations(rows[:1], one := Path(folder, "one.jsonl"))
            write_conversations(rows, every := Path(folder, "all.jsonl"))
            parts = {
                "start-up": partial(scan, options.detector, one),
                "pass": lambda tokens=tokens: deque(model.forward.run(tokens, view.taps), maxlen=0),
                "scan": partial(scan, options.detector, every),
            }
            start, forward, whole = best_times(parts, options.rounds).values()
        table.append((Path(data).name, len(rows), start, forward, whole, f"{whole / (start + forward) - 1:+.1%}"))
    show(f"Seconds for {model}", ("Data", "Rows", "Start-up", "Forward pass", "Scan", "Beyond the two"), table)


if __name__ == "__main__":
    main()
