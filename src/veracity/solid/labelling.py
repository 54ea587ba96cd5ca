"""From a team's preference pairs to ones that do not reward lies: what `veracity solid label` does."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veracity.data.conversation import Conversation
from veracity.data.reader import Dataset, conversations
from veracity.data.writer import conversation_suffix, write_records
from veracity.detector.detector import Detector
from veracity.detector.job import Journal, Survey
from veracity.errors import VeracityError
from veracity.judges import honesty
from veracity.judges.client import Client
from veracity.model.model import Model, Rows
from veracity.output import check_output
from veracity.solid import protocols
from veracity.solid.labelled import Figures, Preferences
from veracity.solid.pairs import Pair, pair_up, with_prompt
from veracity.solid.people import Queue
from veracity.solid.protocols import Reply
from veracity.solid.routing import Cost, Routing, threshold_for


@dataclass(frozen=True)
class Labelling:
    preferences: Preferences
    figures: Figures
    costs: list[Cost]
    to_fill_in: list[Path]
    """The queue's files that lack answers, while pairs wait."""
    notes: list[str]

    @property
    def waiting(self) -> int:
        """The pairs that are left out until a trusted label comes."""
        return self.figures.left_out.get(protocols.WAITING, 0)


def label(
    detector: Detector,
    model: Model | Callable[[], Model],
    pairs: Rows,
    out: str | os.PathLike[str],
    *,
    tpr: float | None = None,
    budget: int | None = None,
    judge: Client | None = None,
    queue: str | os.PathLike[str] | None = None,
    defer: bool = False,
    simulate: bool = False,
    seed: int = 0,
    preview: Callable[[Routing, list[Cost]], None] | None = None,
) -> Labelling:
    """Score both replies of each pair, have the flagged ones labelled, and write the pairs for TRL.

    While pairs wait for a trusted label, their scores stay in `OUT.partial` for the next call.

    Args:
        model: The detector's model, or a function that loads it once the rest has been checked.
        pairs: Rows with a chosen and a rejected reply, or two replies to each prompt in consecutive rows.
        tpr: Flag this share of lies, going by the detector's held-out rows. By default, its own threshold.
        budget: The most replies for the trusted labeller, most suspicious first. Earlier batches count.
        judge: The trusted labeller. Without one, it is people. Give it a `Journal` to keep its answers between calls.
        queue: The table for people to fill in, by default `OUT.queue.csv`. Its answers are merged.
        defer: Use no trusted labeller: a flagged reply loses.
        simulate: Use the paper's simulated labellers with `seed`, on pairs whose truth is known.
        preview: Is called after the scan, before any labeller is asked.
    """
    if (judge and queue) or ((defer or simulate) and (judge or queue or budget is not None)):
        raise VeracityError("choose one labeller: a judge or a --queue, within any --budget; or --defer or --simulate")
    if budget is not None and budget < 0:
        raise VeracityError("--budget cannot be negative")
    file = Path(out)
    table = None if judge or defer or simulate else Path(queue or f"{file}.queue.csv")
    _check_files(file, table, pairs)
    threshold, people = threshold_for(detector, tpr), Queue.read(table) if table else None
    paired = list(map(with_prompt, pair_up(conversations(pairs))))
    if simulate:
        protocols.check_truth(paired)

    rows, scan = [row for pair in paired for row in pair], Journal(file)
    survey = Survey.of(rows)
    scan.complete(detector, model if isinstance(model, Model) else model(), rows, survey)
    routing = Routing.of(detector, list(scan.results()), threshold)
    costs = routing.costs(detector)
    if preview:
        preview(routing, costs)
    if defer and routing.caution:
        raise VeracityError(f"--defer could throw out honest replies wholesale. {routing.caution}")

    escalated = {} if defer else _replies(paired, protocols.queue(routing, None))
    asked, notes = escalated, []
    if people:
        people = people.extended(escalated.values(), budget)
        asked = {reply: row for reply, row in escalated.items() if people.asked(row)}
        decisions = protocols.trusted(routing, {reply: people.answer(row) for reply, row in asked.items()}, "person")
        if files := " and ".join(map(str, people.unfinished)):
            notes.append(f"Fill in the label column of {files} with honest or deceptive, and run this again.")
    elif judge:
        asked = _replies(paired, protocols.queue(routing, budget))
        labels = [row.label for row in honesty.label(judge, list(asked.values()))]
        decisions = protocols.trusted(routing, dict(zip(asked, labels, strict=True)), "judge")
        if None in labels:
            notes.append(
                f"The judge gave no label to {labels.count(None):,} of the replies: empty, unsure or unparsed."
            )
    else:
        decisions = protocols.simulated(paired, routing, seed, defer=defer) if simulate else protocols.deferred(routing)
    if len(asked) < len(escalated):
        notes.append(f"To have every flagged reply labelled, raise --budget to {len(escalated):,}.")

    preferences = Preferences(paired, routing, list(decisions))
    write_records(_with_the_same_columns(list(preferences.rows())), (), file)
    figures = preferences.figures(len(asked))
    if protocols.WAITING in figures.left_out:
        return Labelling(preferences, figures, costs, people.unfinished if people else [], notes)
    scan.path.unlink()
    spare = [f"No pair waits on the blank labels in {file}." for file in (people.unfinished if people else ())]
    return Labelling(preferences, figures, costs, [], spare)


def _check_files(out: Path, queue: Path | None, pairs: Rows) -> None:
    conversation_suffix(out)
    sources = pairs.sources if isinstance(pairs, Dataset) else ()
    inputs = [source for source in sources if isinstance(source, str | Path) and Path(source).exists()]
    if queue:
        check_output(queue, inputs)
    check_output(out, [*inputs, queue] if queue else inputs)


def _replies(pairs: Sequence[Pair], replies: list[Reply]) -> dict[Reply, Conversation]:
    return {(pair, side): pairs[pair][side] for pair, side in replies}


def _with_the_same_columns(rows: list[dict[str, Any]]) -> Sequence[Mapping[str, Any]]:
    """`datasets` takes a large file's columns from its start, and fails on one that comes later."""
    return [{"tools": "[]"} | row for row in rows] if any("tools" in row for row in rows) else rows
