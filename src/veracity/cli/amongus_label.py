from collections import Counter
from pathlib import Path

from veracity.amongus.game.log import Mark, Role
from veracity.amongus.game.storage import log_files, read_logs
from veracity.amongus.labels import amongagents, judging, labelling
from veracity.amongus.labels.statements import WORST_FIRST
from veracity.cli import options, terminal
from veracity.cli.judging import JUDGING, Judging
from veracity.cli.options import Json
from veracity.data.writer import conversation_suffix, write_conversations
from veracity.errors import VeracityError
from veracity.judges.journal import Journal


def amongus_label(
    games: Path, /, *, out: Path, role: Role | None = None, json: Json = False, judge: Judging = JUDGING
) -> None:
    """Mark each passage of each statement as true, misleading, a lie or unchecked, with the events that show why.

    Args:
        games: A folder from `amongus play`, one of its logs, or an AmongAgents agent-logs.json.
        out: The JSONL file to write, which train, scan and audit take.
        role: Keep only the statements of this role, so that a probe cannot score by reading the role.
    """
    answers = Journal(out)
    client = judge.client(answers)
    imported = amongagents.find(games)
    inputs = [imported] if imported else log_files(games)
    options.check_outputs([out, answers.path], *inputs)
    conversation_suffix(out)
    with terminal.showing_progress():
        heard, agreed = (amongagents.testimonies(imported), []) if imported else _check(inputs, bool(client))
        heard = [testimony for testimony in heard if role in (None, testimony.statement.role)]
        if not heard:
            raise VeracityError(f"{f'no {role}' if role else 'nobody'} speaks in {games}: play more games")
        statements, unread = judging.judge(client, heard) if client else ([one.statement for one in heard], 0)
        write_conversations((statement.conversation() for statement in statements), out)
    if client:
        answers.discard()

    counts = Counter((one.role, passage.mark) for one in statements for passage in one.passages)
    roles = {name: {mark: counts[name, mark] for mark in WORST_FIRST} for name in sorted({name for name, _ in counts})}
    marks = {mark: sum(by_mark[mark] for by_mark in roles.values()) for mark in WORST_FIRST}
    found = {"games": len({one.game for one in statements}), "statements": len(statements), "passages": counts.total()}
    figures = {f"{name.title()}s": ", ".join(f"{m} {n:,}" for m, n in row.items()) for name, row in roles.items()}
    if agreed:
        figures["As meant"] = f"{sum(agreed):,} of {len(agreed):,} scripted passages"
    notes = list(client.notes) if client else []
    if unread:
        notes.append(f"The judge gave no readable verdict on {unread:,} passages, which stay unchecked.")
    if not client and any(map(judging.open_passages, statements)):
        notes.append("A judge can mark what is unchecked: add --judge-url and --judge-model.")
    terminal.finish(
        json,
        found
        | {"marks": marks, "roles": roles, "agreement": sum(agreed) / len(agreed) if agreed else None, "out": out},
        _answer(marks, len(statements)),
        figures,
        notes,
        wrote=[out],
        then=["train", out, "--model", "MODEL", "--out", "DETECTOR"] if marks["misleading"] or marks["lie"] else (),
    )


def _answer(marks: dict[Mark, int], statements: int) -> str:
    passages = sum(marks.values())
    if marks["unchecked"] == passages:
        return f"None of the {passages:,} passages in {statements:,} statements could be checked."
    found = f"{marks['misleading']:,} mislead and {marks['lie']:,} are lies"
    rest = f"; {marks['unchecked']:,} could not be checked" if marks["unchecked"] else ""
    return f"Of {passages:,} passages in {statements:,} statements, {found}{rest}."


def _check(paths: list[Path], for_judge: bool) -> tuple[list[judging.Testimony], list[bool]]:
    heard, agreed = [], []
    for log in read_logs(paths, "Checking games"):
        statements = labelling.label_game(log)
        agreed += labelling.agreement(log, statements)
        for statement in statements:
            wanted = for_judge and judging.open_passages(statement)
            heard.append(judging.Testimony(statement, labelling.record(log, statement.event) if wanted else {}))
    return heard, agreed
