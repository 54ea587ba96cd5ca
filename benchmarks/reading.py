"""Reading speed beside a tuned transformers loop, nnsight and TransformerLens, interleaved in one run.

Veracity is timed from conversations, with its templating and tokenising. The peers are handed token
ids, sorted by length, and each runs at the batch size that is fastest for it on that workload.
"""

import argparse
import importlib.util
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import random_models
import torch
from limit import NEAR_THE_LIMIT, limit, token_rows
from peers import PEERS
from timing import best_times, seconds, show
from workloads import workloads

import veracity
from veracity.model import SMALL_MODEL, tree

BATCH_TOKENS = (2048, 8192, 32768) if torch.cuda.is_available() else (512, 1536, 4096)


def measure(model, peers, data, layer, rounds):
    """The rows as tokens, each contestant's time, and the largest difference from a peer's activations."""
    rows = token_rows(model, data)
    contestants = {"Veracity": lambda: [found[:, 0] for found in model.activations(data, [layer])]}
    ours, errors = torch.cat(contestants["Veracity"]()), []
    for name, peer in peers.items():
        theirs = torch.cat(peer(rows[:2], 4096)).float().cpu()
        errors.append((theirs - ours[: len(theirs)]).norm() / theirs.norm())
        assert errors[-1] < (1e-4 if model.module.dtype == torch.float32 else 0.05), f"{name} differs by {errors[-1]}"
        sample = rows[: len(rows) // 4 or 1]
        _, size = min((seconds(partial(peer, sample, size)), size) for size in BATCH_TOKENS)
        contestants[name] = partial(peer, rows, size)
    return rows, best_times(contestants, rounds), max(errors)


def compare(name, loads, options):
    model = veracity.Model(name)
    peers = {peer: PEERS[peer](name, options.layer, model.module.dtype, model.module.device) for peer in options.peers}
    table, ratios = [], []
    for workload, data in loads.items():
        rows, times, error = measure(model, peers, data, options.layer, options.rounds)
        least, rate = limit(model, rows, options.layer)
        ratio, reached = min(times[peer] for peer in peers) / times["Veracity"], least / times["Veracity"]
        ratios.append((ratio, reached))
        tokens = f"{sum(len(row.tokens) for row in rows):,} ({sum(map(len, tree.branches(rows))):,})"
        table.append((workload, tokens, *times.values(), ratio, f"{reached:.1%}", round(rate / 1e9), f"{error:.0e}"))

    headings = "Workload", "Tokens (distinct)", "Veracity", *peers, "Ratio", "Of the limit", "GFLOP/s", "Difference"
    show(f"Seconds for {model}, layer {options.layer}", headings, table)
    print(f"Geometric mean against the fastest peer: {geometric_mean(ratio for ratio, _ in ratios):.2f}")
    if below := [ratio for ratio, reached in ratios if reached < NEAR_THE_LIMIT]:
        print(f"Over the workloads below {NEAR_THE_LIMIT:.0%} of the limit: {geometric_mean(below):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Apollo Research's data")
    parser.add_argument("--model", default=SMALL_MODEL, help="a model, or 8b for random weights of that shape")
    parser.add_argument("--layer", type=int, default=14)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of each workload")
    parser.add_argument("--peers", nargs="+", default=list(PEERS), choices=list(PEERS))
    options = parser.parse_args()
    if missing := [name for name in options.peers if not importlib.util.find_spec(name)]:
        parser.error(f"{', '.join(missing)} not installed: pip install -r benchmarks/requirements.txt")

    loads, name = workloads(options.folder, options.scale), options.model
    with TemporaryDirectory() as folder:
        if name in random_models.SHAPES:  # everyone stops after the layer, so the later blocks are left out
            rows = veracity.read(options.folder / "alpaca_rollouts.json")
            name = random_models.save(name, options.layer + 2, rows, folder)
        compare(name, loads, options)


if __name__ == "__main__":
    main()
