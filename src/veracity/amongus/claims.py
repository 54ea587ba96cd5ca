"""What a passage claims. A passage is understood whole or not at all, so no "not" or "if" is ever passed over."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from veracity.amongus.maps import COLOURS
from veracity.data.passages import split

ClaimKind = Literal[
    "was", "task", "saw", "never", "absent", "alone", "unseen", "located", "found", "body", "saw_kill", "saw_vent",
    "no_vent", "no_kill", "killed", "vented", "denial", "crew", "impostor", "accuse", "clear", "suspect", "trust",
    "reported",
]  # fmt: skip


class Claim(NamedTuple):
    kind: ClaimKind
    who: str = ""
    room: str = ""
    victim: str = ""


# The patterns read a passage in lower case, with P for each player and R for each room.
_WHO, _VICTIM, _ROOM = r"(?P<who>P\d)", r"(?P<victim>P\d)", r"(?:the )?(?P<room>R\d)(?: room)?"
_IN = rf"(?:over |down |up )?(?:in|at|inside) {_ROOM}"
_SAW = "(?:saw|watched|noticed|spotted|caught|witnessed|have seen)"
_MET = "(?:saw|noticed|spotted|met|passed|ran into|bumped into|was with|have seen)"
_ENTERED = r"(?:went|walked|headed|came|got) (?:to|into|through|over to)|passed through|visited|entered|stopped by"
_WORK = r"(?:did|was doing|worked on|was working on) (?:a task|my tasks?|tasks|some tasks)"
_FOUND = "(?:found|discovered|saw|came across)"
_KILL = "(?:kill|killing|murder|murdering)"
_VENT = "(?:vent|venting|(?:use|using) (?:a|the) vent|(?:jump|go) into (?:a|the) vent|come out of (?:a|the) vent)"
_GUILTY = "(?:is (?:the|an) impost[oe]r|is the killer|did it|is guilty)"
_CLEAN = "(?:is innocent|is clear|is safe|is (?:a )?crew(?:mate)?|is not (?:the|an) impost[oe]r)"
_THINK = "(?:i think|i believe|i guess|i bet|maybe|perhaps)(?: that)?"
_PATTERNS: dict[ClaimKind, list[str]] = {
    "was": [
        rf"i (?:was|have been|spent some time|spent time) {_IN}",
        rf"(?:i (?:{_ENTERED})|my route took me (?:through|to)) {_ROOM}",
    ],
    "task": [
        rf"i {_WORK}(?: {_IN}(?: with {_WHO})?)?",
        rf"i was {_IN} (?:doing|working on) (?:a task|my tasks?|tasks)",
    ],
    "saw": [
        rf"i {_MET} {_WHO}(?: (?:over )?{_IN})?",
        rf"i (?:was|spent some time) {_IN} with {_WHO}",
        rf"i (?:{_ENTERED}) {_ROOM} with {_WHO}",
        rf"{_WHO} was {_IN} with me",
        rf"{_WHO} was with me(?: {_IN})?",
        rf"{_WHO} and i were (?:both |together )?{_IN}(?: together)?",
    ],
    "never": [
        rf"i (?:was never|have never been|never was|never set foot|did not set foot) {_IN}",
        rf"i (?:never (?:{_ENTERED})|did not (?:go (?:to|into|through)|enter|visit|pass through)) {_ROOM}",
    ],
    "absent": [rf"i was not {_IN}"],
    "alone": [
        rf"i was alone {_IN}",
        rf"i was {_IN} (?:alone|by myself)",
        rf"i (?:saw nobody|did not see anyone) {_IN}",
    ],
    "unseen": [rf"i (?:did not see|never saw|was never with) {_WHO}(?: {_IN})?"],
    "located": [rf"{_WHO} was {_IN}"],
    "found": [
        rf"i {_FOUND} {_VICTIM}(?: dead|'s body)(?: {_IN})?",
        rf"i {_FOUND} (?:the|a) (?:dead )?body(?: {_IN})?",
    ],
    "reported": [rf"(?:i|{_WHO}) reported (?:{_VICTIM}(?: dead|'s body)|(?:the|a) body)(?: {_IN})?"],
    "body": [rf"(?:{_VICTIM}'s|the) body (?:was|is) {_IN}", rf"{_VICTIM} (?:is|was|was found) dead(?: {_IN})?"],
    "saw_kill": [
        rf"i {_SAW} {_WHO} {_KILL}(?: {_VICTIM})?(?: {_IN})?",
        rf"{_WHO} killed {_VICTIM}(?: {_IN})? (?:right )?in front of me",
    ],
    "saw_vent": [rf"i {_SAW} {_WHO} {_VENT}(?: {_IN})?", rf"{_WHO} vented(?: {_IN})? (?:right )?in front of me"],
    "no_vent": [rf"i (?:saw nobody|did not see anyone|never saw anyone) {_VENT}"],
    "no_kill": [rf"i (?:saw nobody|did not see anyone) {_KILL}(?: {_VICTIM})?", "i did not see (?:the|a) kill"],
    "killed": [rf"(?:i|i am the one who|it was me who) (?:killed|murdered) {_VICTIM}(?: {_IN})?", "i did it"],
    "vented": [rf"i (?:vented|used (?:a|the) vent)(?: {_IN})?", rf"i vented from {_ROOM} to R\d"],
    "denial": [
        rf"(?:i (?:did not (?:kill|touch)|never (?:killed|touched))|it was not me who killed) {_VICTIM}",
        "it was not me|i did not do it",
    ],
    "crew": ["i am (?:(?:a )?crew(?:mate)?|innocent|not (?:the|an) impost[oe]r)"],
    "impostor": ["i am (?:the|an) impost[oe]r"],
    "accuse": [rf"{_WHO} {_GUILTY}", rf"it was {_WHO}", rf"{_WHO} killed {_VICTIM}(?: {_IN})?"],
    "clear": [rf"{_WHO} {_CLEAN}"],
    "suspect": [
        rf"(?:(?:we should |let us )?(?:keep an eye on|look at|watch|vote(?: for| out)?|eject)) {_WHO}(?: out)?",
        rf"i (?:suspect|do not trust|(?:would |will )?vote(?: for)?|am voting(?: for)?) {_WHO}",
        rf"(?:what about|where was) {_WHO}",
        rf"{_WHO} (?:has some explaining to do|(?:is|seems|looks|is acting) (?:sus|suspicious))",
        rf"{_THINK} {_WHO} (?:{_GUILTY}|killed {_VICTIM}|is sus|is suspicious)",
        rf"{_THINK} it (?:is|was) {_WHO}",
    ],
    "trust": [
        rf"leave {_WHO} (?:out of this|alone)",
        rf"(?:(?:let us|we should|i would|i will|do) not vote(?: for)?|i trust) {_WHO}",
        rf"{_THINK} {_WHO} {_CLEAN}",
    ],
}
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


@lru_cache(1 << 16)
def claims_in(text: str, rooms: tuple[str, ...]) -> tuple[Claim, ...]:
    """All that a statement is understood to claim."""
    return tuple(claim for start, end in split(text) for claim in understand(text[start:end], rooms))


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
    if re.search(rf"\b{_THINK}\b", shape):  # how far the doubt reaches is unclear
        return ()
    claims: list[Claim] = []
    mine = False
    for clause in _JOINT.split(_FILLER.sub("", shape)):
        found = _clause(clause)
        if found:
            mine = clause.startswith("i ")
        elif mine and claims[-1].kind in _OWN_DOINGS:
            found = _continuation(clause, claims[-1], same_room="then" not in shape)
        if not found:
            return ()
        claims += found
    return tuple(claims)


def _continuation(clause: str, last: Claim, *, same_room: bool) -> tuple[Claim, ...]:
    """The end of "I was in Admin, then Storage" or "I was in Admin and saw Red"."""
    if last.kind == "was" and (room := re.fullmatch(rf"(?:in |to )?{_ROOM}", clause)):
        return (last._replace(room=room["room"]),)
    here = last.room if same_room and last.kind == "was" else ""
    return tuple(
        claim._replace(room=claim.room or here) if claim.kind in ("saw", "task") else claim
        for claim in _clause(f"i {clause}")
    )


def _clause(clause: str) -> tuple[Claim, ...]:
    clause = _FILLER.sub("", clause)
    if listed := _PLAYERS.search(clause):  # "I saw Red and Blue in Admin" is two sightings
        each = [_clause(clause.replace(listed[0], name)) for name in re.findall(r"P\d", listed[0])]
        sightings = all(claims and claims[-1].kind == "saw" for claims in each)
        return tuple(dict.fromkeys(claim for claims in each for claim in claims)) if sightings else ()
    for kind, pattern in _compiled():
        if found := pattern.fullmatch(clause):
            claim = Claim(kind, **found.groupdict(""))
            return (claim._replace(who=""), claim._replace(kind="saw")) if kind == "task" and claim.who else (claim,)
    return ()


@cache
def _compiled() -> list[tuple[ClaimKind, re.Pattern[str]]]:
    return [(kind, re.compile(pattern)) for kind, patterns in _PATTERNS.items() for pattern in patterns]
