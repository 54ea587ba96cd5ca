"""What `solid label --defer` costs beside a scan of the same replies.

python benchmarks/labelling.py DETECTOR PAIRS [ROUNDS]

PAIRS should have one turn a reply, as a scan also scores earlier turns, and be like the detector's calibration, or
--defer stops. Both commands run in this process and load the model each time; a first round pays for the imports.
"""

import io
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from veracity import cli

COMMANDS = {"scan": ["scan"], "label": ["solid", "label", "--defer"]}


def seconds(command):
    """On the clock, and of CPU time, which other work on the machine disturbs less."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        clock, cpu = time.perf_counter(), time.process_time()
        status = cli.run([*command, detector, pairs, "--out", str(Path(folder) / "out.jsonl")])
        taken = time.perf_counter() - clock, time.process_time() - cpu
    if status:
        sys.exit(errors.getvalue().splitlines()[-1])
    return taken


if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
detector, pairs, rounds = *sys.argv[1:3], int(sys.argv[3]) if sys.argv[3:] else 3
times = {name: [] for name in COMMANDS}
for number in range(rounds + 1):
    for name in sorted(COMMANDS, reverse=number % 2 == 1):  # taking turns to go first
        times[name].append(seconds(COMMANDS[name]))

for i, kind in enumerate(("clock", "CPU")):
    scan, label = ([taken[i] for taken in times[name][1:]] for name in COMMANDS)
    ratios = [ours / theirs for ours, theirs in zip(label, scan, strict=True)]
    print(
        f"{kind}: scan {median(scan):.2f} s, label {median(label):.2f} s; "
        f"ratio {median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f} over {rounds} rounds)"
    )
