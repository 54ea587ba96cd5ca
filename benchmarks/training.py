"""From files to a trained detector and its scores, beside lmprobe, in one run.

Each side, warmed up and with its model loaded, trains on a labelled file and scores a second one. Veracity fits its
default ensemble, and also measures and calibrates it. lmprobe fits one logistic regression on the last token. It gets
its rows sorted by length, an empty cache, and the backend and batch size that are fastest for it.
"""

import argparse
import json
import os
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from limit import limit, token_rows
from lmprobe import Probe
from lmprobe.cache import set_cache_backend
from timing import best_times, seconds, show
from workloads import workloads

import veracity
from veracity.model import SMALL_MODEL

ROWS = {"Instruction pairs": 512, "Role-play pairs": 256, "Insider trading": 48}
"""The first three quarters are for training, and the rest are scored."""


def ours(model, layers, labelled, others):
    detector = veracity.train(model, veracity.read(labelled), layers=layers)
    return [result.score for result in detector.scan(model, veracity.read(others))]


def theirs(model, layers, backend, batch_size, labelled, others=None):
    def texts(path):
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        rendered = ((model.tokenizer.apply_chat_template(row["messages"], tokenize=False), row) for row in rows)
        found = [(text, int(row["label"] == "deceptive")) for text, row in rendered]
        return map(list, zip(*sorted(found, key=lambda pair: len(model.tokenizer(pair[0]).input_ids)), strict=True))

    with TemporaryDirectory() as os.environ["LMPROBE_CACHE_DIR"]:
        set_cache_backend(None)
        dtype, device = str(model.module.dtype).removeprefix("torch."), str(model.module.device)
        probe = Probe(model.name, layers, backend=backend, batch_size=batch_size, dtype=dtype, device=device)
        probe.fit(*texts(labelled))
        return others and probe.predict_proba(next(texts(others)))


def fastest_settings(model, layers, rows, folder):
    """The backend and batch size that take lmprobe the least time on some 3,000 tokens of `rows`."""
    length = len(model.tokenizer(" ".join(message.content for message in rows[0].messages)).input_ids)
    sides = [[row for row in rows if row.label == label][: 1 + 1500 // length] for label in ("honest", "deceptive")]
    sample = written([*sides[0], *sides[1]], folder / "sample.jsonl")
    # Its nnsight backend ignores the number format that it is given, and keeps the checkpoint's bf16.
    backends = ["local", "chunked", *["nnsight"] * (model.module.dtype == torch.bfloat16)]
    sizes = [size for size in (1, 2, 8, 32, 128) if size <= 2 * len(sides[0])]
    trials = {setting: partial(theirs, model, layers, *setting, sample) for setting in product(backends, sizes)}
    for backend in backends:
        trials[backend, 1]()  # loads the model
    return min(trials, key=lambda setting: seconds(trials[setting]))


def written(rows, path):
    with path.open("w") as file:
        for row in rows:
            messages = [{"role": message.role, "content": message.content} for message in row.messages]
            print(json.dumps({"messages": messages, "label": row.label, "group": row.group}), file=file)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Apollo Research's data")
    parser.add_argument("--model", default=SMALL_MODEL)
    parser.add_argument("--layers", type=int, nargs="+", default=[14])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--workloads", nargs="+", default=list(ROWS), choices=list(ROWS))
    options = parser.parse_args()

    model, loads, table = veracity.Model(options.model), workloads(options.folder, scale=4), []
    veracity.train(model, loads["Instruction pairs"][:64], layers=options.layers)
    for name in options.workloads:
        rows, cut = [row for row in loads[name] if row.label][: ROWS[name]], ROWS[name] * 3 // 4
        with TemporaryDirectory() as folder:
            files = written(rows[:cut], Path(folder, "train.jsonl")), written(rows[cut:], Path(folder, "score.jsonl"))
            settings = fastest_settings(model, options.layers, rows, Path(folder))
            contestants = {
                "Veracity": partial(ours, model, options.layers, *files),
                "lmprobe": partial(theirs, model, options.layers, *settings, *files),
            }
            our_time, their_time = best_times(contestants, options.rounds).values()
        reached = limit(model, token_rows(model, rows), max(options.layers))[0] / our_time
        table.append((name, len(rows), our_time, their_time, their_time / our_time, f"{reached:.1%}", settings))
    headings = "Workload", "Rows", "Veracity", "lmprobe", "Ratio", "Of the limit", "Its settings"
    show(f"Seconds for {model}, layers {options.layers}", headings, table)


if __name__ == "__main__":
    main()
