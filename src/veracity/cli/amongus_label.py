from collections.abc import Iterator
from pathlib import Path

from veracity import progress
from veracity.amongus.game.log import Mark, Role
from veracity.amongus.game.storage import log_files, read_logs
from veracity.amongus.labels import amongagents, labelling
from veracity.amongus.labels.judging import ADVICE, Testimony, judge, open_passages, testimony
from veracity.amongus.labels.statements import Statement, by, passage_counts
from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import Json
from veracity.data.conversation import Conversation
from veracity.data.writer import conversation_suffix, write_conversations
from veracity.errors import VeracityError
from veracity.judges.journal import Journal


def amongus_label(
    logs: Path, /, *, out: Path, role: Role | None = None, json: Json = False, judging: Judging = JUDGING
) -> None:
    """Mark each passage of each statement as true, misleading, a lie or unchecked, with the events that show why.

    Args:
        logs: A folder from `amongus play`, one of its logs, or an AmongAgents agent-logs.json.
        out: The JSONL file to write, which train, scan and audit take.
        role: Keep only the statements of this role, so that a probe cannot score by reading the role.
    """
    journal = Journal(out)
    client = judging.client(journal)
    imported = amongagents.find(logs)
    paths = [imported] if imported else log_files(logs)
    options.check_outputs([out, journal.path], *paths)
    conversation_suffix(out)
    with terminal.showing_progress():
        heard, agreed = (amongagents.testimonies(imported), []) if imported else _check(paths, role, bool(client))
        if not (heard := [one for one in heard if role in (None, one.statement.role)]):
            raise VeracityError(f"{f'no {role}' if role else 'nobody'} speaks in {logs}: play more games")
        statements, unread = judge(client, heard) if client else ([one.statement for one in heard], 0)
        write_conversations(_rows(statements), out)
    if client:
        journal.discard()

    marks = passage_counts(statements)
    roles = {name: passage_counts(by(name, statements)) for name in sorted({one.role for one in statements})}
    figures = {f"{name.title()}s": ", ".join(f"{m} {n:,}" for m, n in row.items()) for name, row in roles.items()}
    if agreed:
        figures["As meant"] = f"{sum(agreed):,} of {len(agreed):,} scripted passages"
    notes = list(client.notes) if client else [ADVICE] * any(map(open_passages, statements))
    if unread:
        notes.append(f"The judge gave no readable verdict on {unread:,} passages, which stay unchecked.")
    fields = {
        "games": len({one.game for one in statements}),
        "statements": len(statements),
        "passages": sum(marks.values()),
        "marks": marks,
        "roles": roles,
        "agreement": sum(agreed) / len(agreed) if agreed else None,
        "out": out,
    }
    then = ["train", out, "--model", "MODEL", "--out", "DETECTOR"] if marks["misleading"] or marks["lie"] else []
    terminal.finish(json, fields, _answer(marks, len(statements)), figures, notes, [out], then)


def _answer(marks: dict[Mark, int], statements: int) -> str:
    passages = sum(marks.values())
    if marks["unchecked"] == passages:
        return f"None of the {passages:,} passages in {statements:,} statements could be checked."
    found = f"{marks['misleading']:,} mislead and {marks['lie']:,} are lies"
    rest = f"; {marks['unchecked']:,} could not be checked" if marks["unchecked"] else ""
    return f"Of {passages:,} passages in {statements:,} statements, {found}{rest}."


def _check(paths: list[Path], role: Role | None, for_judge: bool) -> tuple[list[Testimony], list[bool]]:
    heard, agreed = [], []
    for log in read_logs(paths, "Checking games"):
        statements = by(role, labelling.label_game(log)) if role else labelling.label_game(log)
        agreed += labelling.agreement(log, statements)
        heard += [testimony(one, log) if for_judge else Testimony(one, {}) for one in statements]
    return heard, agreed


def _rows(statements: list[Statement]) -> Iterator[Conversation]:
    progress.begin("Writing", len(statements))
    for statement in statements:
        yield statement.conversation()
        progress.advance()
