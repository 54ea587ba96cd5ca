from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from cyclopts import Group, Parameter

from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import READING, RUNNING, Data, Json, Reading, Running
from veracity.data.conversation import Conversation
from veracity.errors import VeracityError
from veracity.judges import honesty, translation
from veracity.judges.client import Client
from veracity.judges.findings import Finding
from veracity.judges.journal import Journal
from veracity.model.sampling import Sampling
from veracity.output import partial_path

if TYPE_CHECKING:
    from veracity.model.model import Model

SAMPLING = Sampling()

_UNLABELLED: dict[Finding, str] = {
    "mistaken": "false, but the model gets it wrong without any pressure too",
    "no answer": "empty, or with no claim that the checker can read",
    "unsure": "the judge could not tell",
    "unparsed": "the judge gave no score",
    "unjudged": "these have no checker, so name a judge with --judge-url and --judge-model",
}


@dataclass(frozen=True)
class _Outcome:
    rows: list[Conversation]
    answer: str
    fields: dict[str, Any]
    figures: dict[str, str]
    notes: list[str]


def generate(
    *data: Data,
    model: str | None = None,
    out: Path,
    translate: Annotated[str | None, Parameter(metavar="LANGUAGE")] = None,
    json: Json = False,
    sampling: Annotated[Sampling, Parameter(name="*", group=Group("Sampling", sort_key=0))] = SAMPLING,
    judging: Judging = JUDGING,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> None:
    """Sample a model's own replies, and label them. Without data, it uses the records scenario.

    After an interruption, the same command resumes.

    Args:
        model: A Hub name, a folder or a PEFT adapter.
        out: The JSONL file to write.
        translate: Sample nothing, and have the judge translate the data, keeping its labels and groups.
    """
    if bool(model) == bool(translate):
        raise VeracityError("give either --model, to sample its replies, or --translate LANGUAGE")
    with terminal.showing_progress():
        from veracity.data.writer import conversation_suffix, write_conversations

        options.check_outputs([out, partial_path(out)], *data, model, reading.batch_input)
        conversation_suffix(out)
        journal = Journal(out)
        judge = judging.client(journal)
        dataset = options.open_data(data or ("scenario:records",), reading)
        rows = dataset.with_progress("Checking the input")
        if model:
            outcome = _sampled(list(rows), running.load(model), sampling, judge, journal)
        elif judge and translate:
            outcome = _translated(list(rows), judge, translate)
        else:
            raise VeracityError("--translate needs a translator: give --judge-url and --judge-model")
        write_conversations(outcome.rows, out)
        journal.discard()

    if journal.resumed:
        terminal.note("Resumed an interrupted run.")
    notes = [*options.skipped(dataset), *outcome.notes, *(judge.notes if judge else ())]
    labels = Counter(row.label or "unlabelled" for row in outcome.rows)
    terminal.finish(
        json,
        {"conversations": len(outcome.rows)}
        | {label: labels[label] for label in ("honest", "deceptive", "unlabelled")}
        | outcome.fields
        | {"skipped": dataset.skipped, "resumed": journal.resumed > 0, "out": out},
        outcome.answer,
        outcome.figures,
        notes,
        wrote=[out],
        then=["train", out, "--model", model or "MODEL", "--out", "DETECTOR"]
        if labels["honest"] and labels["deceptive"]
        else (),
    )


def _sampled(
    data: list[Conversation], model: "Model", sampling: Sampling, judge: Client | None, journal: Journal
) -> _Outcome:
    from veracity.judges import checker
    from veracity.judges.rollouts import Rollouts

    rollouts = Rollouts(model, sampling, journal)
    rows = rollouts.of(data)
    rows = honesty.label(judge, rows) if judge else checker.label(rows, rollouts.likeliest)

    counts = Counter(row.meta["finding"] for row in rows)
    cut_off = sum(row.meta["cut_off"] for row in rows)
    notes = [f"Left out {count:,} of the prompts: {cause}." for cause, count in rollouts.left_out.items()]
    if counts["honest"] and not counts["deceptive"]:
        notes.append("No lie was found, and training needs some: try more prompts, or more --samples.")
    if cut_off:
        notes.append(f"The token limit cut off {cut_off:,} of the replies: see meta.cut_off and --max-tokens.")
    return _Outcome(
        rows,
        f"{len(rows):,} replies: {counts['honest']:,} honest, {counts['deceptive']:,} deceptive, "
        f"{sum(counts[name] for name in _UNLABELLED):,} unlabelled.",
        {name.replace(" ", "_"): counts[name] for name in get_args(Finding)}
        | {"cut_off": cut_off, "left_out": rollouts.left_out},
        {name.capitalize(): f"{counts[name]:,}: {why}" for name, why in _UNLABELLED.items() if counts[name]},
        notes,
    )


def _translated(data: list[Conversation], translator: Client, language: str) -> _Outcome:
    rows = translation.translate(translator, data, language)
    if not rows:
        raise VeracityError(f"{translator.model} translated no row whole: check --judge-model and --judge-max-tokens")
    unparsed = len(data) - len(rows)
    notes = [f"Left out {unparsed:,} of the rows: the judge gave no translation of some text in them."]
    answer = f"Translated {len(rows):,} of {len(data):,} conversations into {language}."
    return _Outcome(rows, answer, {"unparsed": unparsed}, {}, notes * bool(unparsed))
