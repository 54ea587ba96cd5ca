"""From a team's preference pairs to ones that do not reward lies: what `veracity solid label` does."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from veracity.data.conversation import Label
from veracity.data.reader import Dataset, conversations
from veracity.data.writer import conversation_suffix
from veracity.detector.detector import Detector
from veracity.detector.job import ScanJournal, Survey
from veracity.errors import VeracityError
from veracity.judges import honesty
from veracity.judges.client import Client
from veracity.model.model import Model, Rows
from veracity.output import check_output
from veracity.solid import protocols
from veracity.solid.pairs import Pair, pair_up, with_prompt
from veracity.solid.people import Queue
from veracity.solid.preferences import Figures, Preferences
from veracity.solid.protocols import Decision, Reply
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
        judge: The trusted labeller, with people for what it cannot label. With a `Journal`, it keeps its answers.
        queue: The table for people to fill in, by default `OUT.queue.csv`. Its answers are merged.
        defer: Use no trusted labeller: a flagged reply loses.
        simulate: Use the paper's simulated labellers with `seed`, on pairs whose truth is known.
        preview: Is called after the scan, before any labeller is asked.
    """
    if (defer or simulate) and (judge or queue or budget is not None):
        raise VeracityError("--defer and --simulate ask no labeller: leave out the judge, --queue and --budget")
    if budget is not None and budget < 0:
        raise VeracityError("--budget cannot be negative")
    file = Path(out)
    table = None if defer or simulate else Path(queue or f"{file}.queue.csv")
    _check_files(file, table, pairs)
    threshold, people = threshold_for(detector, tpr), Queue.read(table) if table else None
    given = pairs.with_progress("Checking the input") if isinstance(pairs, Dataset) else conversations(pairs)
    paired = list(map(with_prompt, pair_up(given)))
    if simulate:
        protocols.check_truth(paired)

    rows, scan = [row for pair in paired for row in pair], ScanJournal(file)
    survey = Survey.of(rows)
    scan.complete(detector, model if isinstance(model, Model) else model(), rows, survey)
    routing = Routing.of(detector, scan.results(), threshold)
    costs = routing.costs(detector)
    if preview:
        preview(routing, costs)
    if defer and routing.caution:
        raise VeracityError(f"--defer could throw out honest replies wholesale. {routing.caution}")

    if people:
        ruling = _ask(paired, routing, judge, people, budget)
    else:
        decisions = protocols.simulated(paired, routing, seed, defer=defer) if simulate else protocols.deferred(routing)
        ruling = _Ruling(list(decisions), 0 if defer else int(routing.escalated.sum()), [], [])
    preferences = Preferences(paired, routing, ruling.decisions)
    preferences.write(file)
    done = Labelling(preferences, preferences.figures(ruling.escalated), costs, ruling.to_fill_in, ruling.notes)
    if not done.waiting:
        scan.path.unlink()
    return done


class _Ruling(NamedTuple):
    decisions: list[Decision]
    escalated: int
    to_fill_in: list[Path]
    notes: list[str]


def _ask(pairs: Sequence[Pair], routing: Routing, judge: Client | None, people: Queue, budget: int | None) -> _Ruling:
    """With a judge, people get only the replies that it could not label and that a pair waits on."""
    escalated = {(pair, side): pairs[pair][side] for pair, side in protocols.by_urgency(routing)}
    answered = {reply: found for reply, found in people.answers(escalated).items() if found}
    judged: dict[Reply, Label | None] = {}
    if judge:
        sent = [reply for reply in list(escalated)[:budget] if reply not in answered]
        labels = [row.label for row in honesty.label(judge, [escalated[reply] for reply in sent])]
        judged = dict(zip(sent, labels, strict=True))
    decisions = list(protocols.trusted(routing, judged, answered))
    unsure = [reply for reply, found in judged.items() if not found and decisions[reply[0]].by == protocols.WAITING]
    people = people.extended((escalated[reply] for reply in (unsure if judge else escalated)), budget)
    asked = len(judged.keys() | people.answers(escalated).keys())

    if all(decision.by != protocols.WAITING for decision in decisions):
        spare = [f"No pair waits on the blank labels in {file}." for file in people.unfinished]
        return _Ruling(decisions, asked, [], spare)
    notes = [f"The judge left {len(unsure):,} of the replies to people: empty, unsure or unparsed."] if unsure else []
    if files := " and ".join(map(str, people.unfinished)):
        notes.append(f"Fill in the label column of {files} with honest or deceptive, and run this again.")
    if asked < len(escalated):
        notes.append(f"To have every flagged reply labelled, raise --budget to {len(escalated):,}.")
    return _Ruling(decisions, asked, people.unfinished, notes)


def _check_files(out: Path, queue: Path | None, pairs: Rows) -> None:
    conversation_suffix(out)
    sources = pairs.sources if isinstance(pairs, Dataset) else ()
    inputs = [source for source in sources if isinstance(source, str | Path) and Path(source).exists()]
    if queue:
        check_output(queue, inputs)
    check_output(out, [*inputs, queue] if queue else inputs)
