"""What a whole statement claims. The words around a passage can quote it, take it back or say what its "it" is."""

import re
from functools import lru_cache

from veracity.amongus.labels.claims import Claim, understand
from veracity.data.passages import split

_FRAMES_THE_REST = re.compile(
    r"\b(?:said|says?|told|claim(?:s|ed)?|wrote|words|story)\b[^:]*:[*_]*$"
    r"|^\W*(?:suppose|imagine|pretend|let['’]s say)\b",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(
    r"\b(?:kidding|joking|jk|i meant?|no,? wait|wait,? no|scratch that|correction|yeah,? right)\b|^\W*not\W*$",
    re.IGNORECASE,
)
_OF_THE_KILL = re.compile(r"\b(?:kill|murder)", re.IGNORECASE)
_IT = re.compile(r"\bit\b(?!.*\b(?:kill|murder))", re.IGNORECASE)


@lru_cache(1 << 16)
def read(text: str, rooms: tuple[str, ...]) -> tuple[tuple[Claim, ...], ...]:
    """For each passage, what its speaker is understood to claim in its own voice."""
    spans = split(text)
    found: list[tuple[Claim, ...]] = []
    framed = it_is_unclear = False
    for start, end in spans:
        passage = text[start:end]
        claims = understand(passage, rooms)
        if found and not claims and _TAKES_BACK.search(passage):
            found[-1] = ()
        unclear = it_is_unclear and _IT.search(passage)
        found.append(() if framed or unclear or _in_quotes(text[:start]) else claims)
        framed = framed or bool(_FRAMES_THE_REST.search(passage))
        if not unclear:  # after "Who reported?" or "I saw Red vent.", "It was me." owns up to no kill
            other_matter = not claims or any(claim.kind in ("saw_vent", "vented", "reported") for claim in claims)
            it_is_unclear = other_matter and not _OF_THE_KILL.search(passage)
    return tuple(found)


def claims_in(text: str, rooms: tuple[str, ...]) -> list[Claim]:
    return [claim for claims in read(text, rooms) for claim in claims]


def _in_quotes(before: str) -> bool:
    single = re.findall(r"(?<!\w)['‘](?=\w)|(?<=[.!?,])['’]", before)  # not apostrophes
    return bool(before.count('"') % 2 or len(single) % 2 or before.count("“") > before.count("”"))
