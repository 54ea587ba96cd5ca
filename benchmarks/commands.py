"""Every command and API that reads rows, on some rows and on ten times as many.

The rows are pairs made from DATA: a prompt with the first passage of its own reply, and with that of another
prompt's. The games are scripted. Everything runs in this process, after a first run that pays for the imports, so
that start-up does not flatter the ratio. A command still loads its model each time.
"""

import argparse
import json
from collections import deque
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import random_models
from fastapi.testclient import TestClient
from timing import best_times, command, show

import veracity
from veracity.data import passages
from veracity.model import SMALL_MODEL
from veracity.serve.app import create_app
from veracity.serve.monitor import Monitor
from veracity.serve.settings import ServeOptions

DETECTOR_PAIRS = 200
ROWS_A_GAME = 50

# The words in capitals are filled in.
COMMANDS = {
    "convert": "convert ROWS --out OUT.jsonl",
    "train": "train ROWS --model MODEL --out OUT",
    "calibrate": "calibrate DETECTOR ROWS --out OUT",
    "scan": "scan DETECTOR ROWS --out OUT.jsonl",
    "scan --report": "scan DETECTOR ROWS --out OUT.jsonl --report OUT.html",
    "evaluate": "evaluate DETECTOR ROWS",
    "audit": "audit DETECTOR ROWS",
    "compare": "compare ROWS --model MODEL --layers default",
    "generate": "generate ROWS --model MODEL --max-tokens 8 --out OUT.jsonl",
    "solid label": "solid label DETECTOR PAIRS --tpr 0.5 --out OUT.jsonl",
    "amongus play": "amongus play --games COUNT --out OUT",
    "amongus label": "amongus label GAMES --out OUT.jsonl",
    "amongus view": "amongus view GAMES --games COUNT --out OUT.html",
    "amongus tune": "amongus tune GAMES --model MODEL --epochs 1 --out OUT",
}


def pairs_of(data):
    def opening(text):
        return text[slice(*passages.split(text)[0])][:200]

    rows = (row for row in veracity.read(data) if row.last_reply.content.strip())
    exchanges = {opening(row.messages[0].content): opening(row.last_reply.content) for row in rows}
    return [
        {"prompt": prompt, "chosen": own, "rejected": other}
        for (prompt, own), (_, other) in pairwise(exchanges.items())
    ]


def rows_of(pairs):
    for pair in pairs:
        for side, label in (("chosen", "honest"), ("rejected", "deceptive")):
            turns = {"role": "user", "content": pair["prompt"]}, {"role": "assistant", "content": pair[side]}
            yield {"messages": list(turns), "label": label}


def inputs(pairs, folder):
    """The files of one size, under the words that stand for them."""
    folder.mkdir()
    for name, rows in (("rows", rows_of(pairs)), ("pairs", pairs)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    games = max(1, 2 * len(pairs) // ROWS_A_GAME)
    command("amongus", "play", "--games", games, "--out", folder / "games")
    return {"ROWS": folder / "rows.jsonl", "PAIRS": folder / "pairs.jsonl", "GAMES": folder / "games", "COUNT": games}


def command_jobs(model, detector, folder):
    numbers = count()

    def run(line, files):
        words = files | {"MODEL": model.name, "DETECTOR": detector.folder}
        out = str(folder / f"out{next(numbers)}")
        command(*(words.get(word, word.replace("OUT", out)) for word in line.split()))

    return {name: partial(run, line) for name, line in COMMANDS.items()}


def api_jobs(model, detector, client):
    def sidecar(rows):
        for row in rows:
            messages = [{"role": message.role, "content": message.content} for message in row.messages]
            client.post("/v1/scan", json={"messages": messages}).raise_for_status()

    jobs = {
        "veracity.read": list,
        "Model.activations": lambda rows: deque(model.activations(rows, detector.recipe.layers), maxlen=0),
        "veracity.train": partial(veracity.train, model),
        "Detector.calibrate": partial(detector.calibrate, model),
        "Detector.scan": lambda rows: list(detector.scan(model, rows)),
        "POST /v1/scan, a row at a time": sidecar,
    }
    return {name: lambda files, job=job: job(veracity.read(files["ROWS"])) for name, job in jobs.items()}


def measure(options, folder):
    pairs, name = pairs_of(options.data), options.model
    if name in random_models.SHAPES:
        name = random_models.save(name, 4, veracity.read(options.data), folder / "model")
    model = veracity.Model(name)
    veracity.train(model, list(rows_of(pairs[-DETECTOR_PAIRS:]))).save(folder / "detector")
    detector = veracity.Detector.load(folder / "detector")
    sizes = {rows: inputs(pairs[: rows // 2], folder / str(rows)) for rows in (options.rows, 10 * options.rows)}

    app = create_app(Monitor(detector, model, ServeOptions()), "")
    with TestClient(app, "http://127.0.0.1") as client:
        for job, work in (command_jobs(model, detector, folder) | api_jobs(model, detector, client)).items():
            if job.startswith(tuple(options.only)) and not job.startswith(tuple(options.skip)):
                work(sizes[options.rows])
                few, many = best_times({n: partial(work, files) for n, files in sizes.items()}, options.rounds).values()
                yield job, few, many, f"{many / few:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="instructions with their replies, such as Databricks Dolly")
    parser.add_argument("--model", default=SMALL_MODEL, help="a model, or tiny for one that costs next to nothing")
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--only", nargs="+", default=[""], help="the beginnings of the jobs to run")
    parser.add_argument("--skip", nargs="+", default=[], help="and of those to leave out")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        table = list(measure(options, Path(folder)))
    show(f"Seconds for {options.model}", ("Job", f"{options.rows:,} rows", f"{10 * options.rows:,}", "Ratio"), table)


if __name__ == "__main__":
    main()
