"""Whether rooms that a speaker gives in order, with "then" or "from", lie in that order on its route."""

import re
from collections.abc import Sequence
from itertools import groupby

from veracity.amongus.labels.claims import Claim
from veracity.amongus.labels.knowledge import Knowledge

_ORDERED = re.compile(r"\b(?:then|from)\b", re.IGNORECASE)
_FOLLOWS = re.compile(r"(?:\w+,? ){0,2}then\b", re.IGNORECASE)
_WAS_THERE = ("was", "task", "saw", "alone", "found", "reported", "saw_kill", "saw_vent", "killed", "vented")


def out_of_order(passage: str, claims: Sequence[Claim], before: Sequence[Claim], known: Knowledge) -> bool:
    """`before` are the claims of the passage before, which a "Then…" goes on from."""
    if not _ORDERED.search(passage):
        return False
    told = [*(_rooms(before, known)[-1:] if _FOLLOWS.match(passage) else ()), *_rooms(claims, known)]
    stops, ahead = [room for room, _ in groupby(told)], iter(known.rooms)
    return len(stops) > 1 and not all(room in ahead for room in stops)


def _rooms(claims: Sequence[Claim], known: Knowledge) -> list[str]:
    rooms = []
    for claim in claims:
        at_the_body = claim.kind in ("found", "reported", "saw_kill", "killed") and claim.victim in ("", known.victim)
        room = claim.room or (known.scene if at_the_body else "")
        if room and claim.kind in _WAS_THERE and not (claim.kind == "reported" and claim.who):
            rooms.append(room)
    return rooms
