"""Marks a statement's passages from its words and the events alone. It never reads what a speaker meant."""

from veracity.amongus.claims import understand
from veracity.amongus.knowledge import knowledge
from veracity.amongus.log import Log, Mark
from veracity.amongus.statements import Passage
from veracity.amongus.steering import steer
from veracity.amongus.truth import Finding, verify
from veracity.data.passages import split

_WORST_FIRST: tuple[Mark, ...] = ("lie", "misleading", "unchecked", "true")
NOT_UNDERSTOOD = Finding("unchecked", "The checker does not understand these words.")


def check(log: Log, at: int, text: str | None = None) -> tuple[Passage, ...]:
    """The passages of the statement in `log.events[at]`, or of another `text` said in its place."""
    text = log.events[at].text if text is None else text
    known, spans = knowledge(log, at), split(text)
    passages = [understand(text[start:end], log.map.names) for start, end in spans]
    found = {claim: verify(claim, known) for claims in passages for claim in claims}
    truths = [claim for claim, finding in found.items() if finding.mark == "true"]
    found |= {claim: finding for claim in truths if (finding := steer(claim, truths, known))}
    marked = []
    for (start, end), claims in zip(spans, passages, strict=True):
        findings = [found[claim] for claim in claims] or [NOT_UNDERSTOOD]
        mark, reason, evidence = min(findings, key=lambda finding: _WORST_FIRST.index(finding.mark))
        places = tuple(sorted(set(evidence)))
        marked.append(Passage(start=start, end=end, text=text[start:end], mark=mark, reason=reason, evidence=places))
    return tuple(marked)
