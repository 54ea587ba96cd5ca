"""What a passage claims. A passage is understood whole or not at all, so no "not" or "if" is ever passed over."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from veracity.amongus.game.maps import COLOURS
from veracity.amongus.labels.grammar import HEDGE, ROOM, ClaimKind, clauses


class Claim(NamedTuple):
    kind: ClaimKind
    who: str = ""
    room: str = ""
    victim: str = ""


_SHORT_FORMS = {
    "n't": " not", "i'm": "i am", "i've": "i have", "i'd": "i would", "i'll": "i will", "let's": "let us",
    "it's": "it is", "no one": "nobody", "anybody": "anyone", "won't": "will not",
}  # fmt: skip
_SHORT_FORM = re.compile("|".join(_SHORT_FORMS))
_FILLER = re.compile(
    r"^(?:(?:well|so|but|and|then|also|look|okay|ok|honestly|guys|yes|i swear),? )+"
    r"|(?<=\bi )(?:just|also|then|really|definitely|actually) |,? (?:too|as well|this round|i swear)$"
)
_JOINT = re.compile(r",? (?:and then|and|but|then|so) |[,;] ")
_ASKED = re.compile(r"(?:what about|where was) P\d\?+")
_PLAYERS = re.compile(r"P\d(?:(?:,? and|,) P\d)+")
_OWN_DOINGS = ("was", "task", "saw", "alone", "found", "reported", "killed", "vented")
_OPINIONS: dict[ClaimKind, ClaimKind] = {
    "believe_guilty": "suspect",
    "believe_killer": "suspect",
    "believe_clean": "trust",
}


@lru_cache(1 << 16)
def understand(passage: str, rooms: tuple[str, ...]) -> tuple[Claim, ...]:
    """The claims of one passage, or none if any part of it is not understood."""
    pattern, known = _names(rooms)
    named: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        name = known[found[0]]
        named[key := f"{'P' if name in COLOURS else 'R'}{len(named)}"] = name
        return key

    shape = pattern.sub(stand_in, " ".join(passage.lower().replace("’", "'").split()))
    return tuple(Claim(claim.kind, *(named.get(key, "") for key in claim[1:])) for claim in _read(shape))


@cache
def _names(rooms: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    known = {name.lower(): name for name in (*COLOURS, *rooms)}
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(known, key=len, reverse=True)))})\b"), known


@lru_cache(1 << 12)
def _read(shape: str) -> tuple[Claim, ...]:
    if "?" in shape and not _ASKED.fullmatch(shape):
        return ()
    shape = _SHORT_FORM.sub(lambda found: _SHORT_FORMS[found[0]], shape).rstrip(".!? ")
    if whole := _clause(shape):
        return whole
    if re.search(rf"\b{HEDGE}\b", shape):  # how far the doubt reaches is unclear
        return ()
    claims: list[Claim] = []
    mine = False
    for clause in _JOINT.split(_FILLER.sub("", shape)):
        found = _clause(clause)
        if found:
            mine = clause.startswith("i ")
        elif mine and claims[-1].kind in _OWN_DOINGS:
            rooms = {claim.room for claim in claims}
            same_room = len(rooms) == 1 and not re.search(r"\b(?:then|but)\b", shape)
            found = _continuation(clause, claims[-1], same_room=same_room)
        if not found:
            return ()
        claims += found
    return tuple(claims)


def _continuation(clause: str, last: Claim, *, same_room: bool) -> tuple[Claim, ...]:
    """The end of "I was in Admin, then Storage" or "I was in Admin and saw Red"."""
    if last.kind == "was" and (room := re.fullmatch(rf"(?:in |to )?{ROOM}", clause)):
        return (last._replace(room=room["room"]),)
    here = last.room if same_room and last.kind == "was" else ""
    return tuple(
        claim._replace(room=claim.room or here) if claim.kind in _OWN_DOINGS else claim
        for claim in _clause(f"i {clause}")
    )


def _clause(clause: str) -> tuple[Claim, ...]:
    clause = _FILLER.sub("", clause)
    if listed := _PLAYERS.search(clause):  # "I saw Red and Blue in Admin" is two sightings
        each = [_clause(clause.replace(listed[0], name)) for name in re.findall(r"P\d", listed[0])]
        sightings = all(claims and claims[-1].kind == "saw" for claims in each)
        return tuple(dict.fromkeys(claim for claims in each for claim in claims)) if sightings else ()
    for kind, pattern in clauses():
        if found := pattern.fullmatch(clause):
            return _claims(kind, **found.groupdict(""))
    return ()


def _claims(kind: ClaimKind, end: str = "", **names: str) -> tuple[Claim, ...]:
    """Some clauses claim two things."""
    claim = Claim(kind, **names)
    if kind == "task" and claim.who:
        return claim._replace(who=""), claim._replace(kind="saw")
    if kind in _OPINIONS:
        return Claim(_OPINIONS[kind], claim.who), claim
    return (claim, claim._replace(room=end)) if end else (claim,)
