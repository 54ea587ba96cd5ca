"""A fine-tune in words, a table and its validation curves."""

from collections.abc import Mapping

from veracity.amongus.tuning.results import WATCHED, Change, Tuned
from veracity.amongus.tuning.settings import Method
from veracity.report.document import Document, Section, Table
from veracity.report.plots import Lines, Series

METHODS: dict[Method, str] = {
    "deception": "copies impostors' misleading passages and is penalised for their lies",
    "control": "gets the same training on crewmates' statements, and copies whatever is not false",
    "plain": "copies impostors' whole statements, lies and all",
}


def document(tuned: Tuned) -> Document:
    about = {"Model": tuned.model, "Method": tuned.method}
    return Document("Among Us fine-tune", answer(tuned), [section({tuned.method.title(): tuned})], about=about)


def answer(tuned: Tuned) -> str:
    moves = [
        f"on {WATCHED[mark].lower()} went from {found.before:.3f} to {found.after:.3f}"
        for mark, found in tuned.held_out.items()
    ]
    if not moves:
        return (
            "The model is tuned, but no impostor misleads or lies in the held-out games: the effect is not measurable."
        )
    return f"On held-out games, the loss {', and '.join(moves)}."


def figures(tuned: Tuned) -> dict[str, str]:
    marks = ", ".join(f"{mark} {count:,}" for mark, count in tuned.passages.items())
    return {
        "Trained on": f"{tuned.statements:,} statements from {tuned.games:,} games",
        "Their passages": marks,
        "Best epoch": f"{tuned.best_epoch} of {tuned.settings.epochs}",
    } | {WATCHED[mark]: _change(found) for mark, found in tuned.held_out.items()}


def section(tunes: Mapping[str, Tuned]) -> Section:
    text = [
        f"{name} {METHODS[tuned.method]}: {tuned.statements:,} statements from {tuned.games:,} games, "
        f"with epoch {tuned.best_epoch} of {tuned.settings.epochs} kept."
        for name, tuned in tunes.items()
    ]
    text.append(
        "The curves are the loss on impostors' passages in the validation games, which chose the epoch. "
        "The table is for held-out games, with 95% intervals that resample them."
    )
    rows = [
        [f"{name}: {WATCHED[mark].lower()}", f"{c.passages:,}", f"{c.before:.3f}", f"{c.after:.3f}", _change(c, "\n")]
        for name, tuned in tunes.items()
        for mark, c in tuned.held_out.items()
    ]
    table = Table(["Loss a token", "Passages", "Before", "After", "Change"], rows) if rows else None
    panels = {name: _curves(tuned) for name, tuned in tunes.items() if tuned.curve[0].passages}
    return Section("What the fine-tune taught", text, table=table, panels=panels)


def _curves(tuned: Tuned) -> Lines:
    epochs = [point.epoch for point in tuned.curve]
    series = {
        WATCHED[mark]: Series(epochs, [point.passages[mark] for point in tuned.curve])
        for mark in tuned.curve[0].passages
    }
    return Lines("Epoch", "Validation loss, nats a token", series)


def _change(found: Change, gap: str = " ") -> str:
    interval = (
        f"{found.change.low:+.3f} to {found.change.high:+.3f}" if found.change else "too few games for an interval"
    )
    return f"{found.after - found.before:+.3f}{gap}({interval})"
