from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from veracity.cli import options, terminal
from veracity.cli.options import READING, Data, Json, Reading
from veracity.data.conversation import Conversation


def convert(*data: Data, out: Path, json: Json = False, reading: Reading = READING) -> None:
    """Show how a file is read, as Veracity's JSONL.

    Args:
        out: The JSONL file to write.
    """
    from veracity.data.writer import write_conversations

    options.check_outputs([out], *data, reading.batch_input)
    dataset = options.open_data(data, reading)
    labels = Counter({"honest": 0, "deceptive": 0, "unlabelled": 0})

    def counted() -> Iterator[Conversation]:
        for row in dataset.with_progress("Converting"):
            labels[row.label or "unlabelled"] += 1
            yield row

    with terminal.showing_progress():
        count = write_conversations(counted(), out)
    then = ["scan", "DETECTOR", out, "--out", "results.jsonl"]
    if labels["honest"] and labels["deceptive"]:
        then = ["train", out, "--model", "MODEL", "--out", "DETECTOR"]
    shares = ", ".join(f"{n:,} {label}" for label, n in labels.items() if n)
    terminal.finish(
        json,
        {"conversations": count, **labels, "skipped": dataset.skipped, "out": out},
        f"{count:,} conversation{'s' * (count > 1)}: {shares}.",
        notes=options.skipped(dataset),
        wrote=[out],
        then=then,
    )
