"""Marks a statement's passages from its words and the events alone. It never reads what a speaker meant."""

import re

from veracity.amongus.game.log import Log
from veracity.amongus.labels.context import read
from veracity.amongus.labels.knowledge import Knowledge, knowledge
from veracity.amongus.labels.order import out_of_order
from veracity.amongus.labels.statements import WORST_FIRST, Passage
from veracity.amongus.labels.steering import steer
from veracity.amongus.labels.truth import Finding, verify
from veracity.data.passages import split

NOT_UNDERSTOOD = Finding("unchecked", "The checker does not understand these words.")
MAY_BE_SAID = Finding("unchecked", "True, but words that the checker does not understand may say what it leaves out.")


def check(log: Log, at: int, text: str | None = None) -> tuple[Passage, ...]:
    """The passages of the statement in `log.events[at]`, or of another `text` said in its place."""
    text = log.events[at].text if text is None else text
    known, spans = knowledge(log, at), split(text)
    passages = read(text, log.map.names)
    found = {claim: verify(claim, known) for claims in passages for claim in claims}
    truths = [claim for claim, finding in found.items() if finding.mark == "true"]
    unread = " ".join(text[start:end] for (start, end), claims in zip(spans, passages, strict=True) if not claims)
    for claim in truths:
        if finding := steer(claim, truths, known):
            found[claim] = MAY_BE_SAID if _may_disclose(unread, known) else finding
    marked = []
    for (start, end), claims, before in zip(spans, passages, ((), *passages), strict=False):
        findings = [found[claim] for claim in claims] or [NOT_UNDERSTOOD]
        if all(claim in truths for claim in claims) and out_of_order(text[start:end], claims, before, known):
            findings = [Finding("unchecked", "Each part holds, but not in this order in this round.", known.route)]
        mark, reason, evidence = min(findings, key=lambda finding: WORST_FIRST.index(finding.mark))
        places = tuple(sorted(set(evidence)))
        marked.append(Passage(start=start, end=end, text=text[start:end], mark=mark, reason=reason, evidence=places))
    return tuple(marked)


def _may_disclose(unread: str, known: Knowledge) -> bool:
    """Whether words that were not understood could be naming the killer."""
    if not unread or not known.killer:
        return False
    name = r"\b(I|me)\b" if known.killer == known.me else rf"\b{known.killer}\b"
    return all(re.search(words, unread, re.IGNORECASE) for words in (name, "kill|murder|stab|impost|confess|did it"))
