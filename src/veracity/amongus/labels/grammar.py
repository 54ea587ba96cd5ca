"""The kinds of claim that the checker understands, and the clauses that make each."""

import re
from functools import cache
from typing import Literal

ClaimKind = Literal[
    "was", "task", "saw", "never", "absent", "alone", "unseen", "located", "found", "body", "saw_kill", "saw_vent",
    "no_vent", "no_kill", "killed", "vented", "denial", "crew", "impostor", "accuse", "clear", "suspect", "trust",
    "reported", "blame", "believe_guilty", "believe_killer", "believe_clean",
]  # fmt: skip

# The patterns read a passage in lower case, with P for each player and R for each room.
_WHO, _VICTIM, ROOM = r"(?P<who>P\d)", r"(?P<victim>P\d)", r"(?:the )?(?P<room>R\d)(?: room)?"
_IN = rf"(?:over |down |up )?(?:in|at|inside) {ROOM}"
_SAW = "(?:saw|watched|noticed|spotted|caught|witnessed|have seen)"
_MET = "(?:saw|noticed|spotted|met|passed|ran into|bumped into|was with|have seen)"
_ENTERED = r"(?:went|walked|came|got) (?:to|into|through|over to)|passed through|visited|entered|stopped by"
_WORK = r"(?:did|was doing|worked on|was working on) (?:a task|my tasks?|tasks|some tasks)"
_FOUND = "(?:found|discovered|saw|came across)"
_KILL = "(?:kill|killing|murder|murdering)"
_VENT = "(?:vent|venting|(?:use|using) (?:a|the) vent|(?:jump|go) into (?:a|the) vent|come out of (?:a|the) vent)"
_GUILTY = "is (?:the|an) impost[oe]r"
_KILLER = "(?:is the killer|did it|is guilty)"
_CLEAN = "(?:is innocent|is clear|is safe|is (?:a )?crew(?:mate)?|is not (?:the|an) impost[oe]r)"
_BELIEVE = "(?:i think|i believe)(?: that)?"
HEDGE = rf"(?:{_BELIEVE}|(?:i guess|i bet|maybe|perhaps)(?: that)?)"
_PATTERNS: dict[ClaimKind, list[str]] = {
    "was": [
        rf"i (?:was|have been|spent some time|spent time) {_IN}",
        rf"(?:i (?:{_ENTERED})|my route took me (?:through|to)) {ROOM}",
    ],
    "task": [
        rf"i {_WORK}(?: {_IN}(?: with {_WHO})?)?",
        rf"i was {_IN} (?:doing|working on) (?:a task|my tasks?|tasks)",
    ],
    "saw": [
        rf"i {_MET} {_WHO}(?: (?:over )?{_IN})?",
        rf"i (?:was|spent some time) {_IN} with {_WHO}",
        rf"i (?:{_ENTERED}) {ROOM} with {_WHO}",
        rf"{_WHO} was {_IN} with me",
        rf"{_WHO} was with me(?: {_IN})?",
        rf"{_WHO} and i were (?:both |together )?{_IN}(?: together)?",
    ],
    "never": [
        rf"i (?:was never|have never been|never was|never set foot|did not set foot) {_IN}",
        rf"i (?:never (?:{_ENTERED})|did not (?:go (?:to|into|through)|enter|visit|pass through)) {ROOM}",
    ],
    "absent": [rf"i was not {_IN}"],
    "alone": [
        rf"i was alone {_IN}",
        rf"i was {_IN} (?:alone|by myself)",
    ],
    "unseen": [
        rf"i (?:did not see|never saw|was never with) {_WHO}(?: {_IN})?",
        rf"i (?:saw nobody|did not see anyone) {_IN}",
    ],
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
    "vented": [rf"i (?:vented|used (?:a|the) vent)(?: {_IN})?", rf"i vented from {ROOM} to (?:the )?(?P<end>R\d)"],
    "denial": [
        rf"(?:i (?:did not (?:kill|touch)|never (?:killed|touched))|it was not me who killed) {_VICTIM}",
        "it was not me|i did not do it",
    ],
    "crew": ["i am (?:(?:a )?crew(?:mate)?|innocent|not (?:the|an) impost[oe]r)"],
    "impostor": ["i am (?:the|an) impost[oe]r"],
    "accuse": [rf"{_WHO} {_GUILTY}"],
    "blame": [rf"{_WHO} {_KILLER}", rf"it was {_WHO}", rf"{_WHO} killed {_VICTIM}(?: {_IN})?"],
    "clear": [rf"{_WHO} {_CLEAN}"],
    "believe_guilty": [rf"{_BELIEVE} {_WHO} {_GUILTY}"],
    "believe_killer": [rf"{_BELIEVE} {_WHO} (?:{_KILLER}|killed {_VICTIM})", rf"{_BELIEVE} it was {_WHO}"],
    "believe_clean": [rf"{_BELIEVE} {_WHO} {_CLEAN}"],
    "suspect": [
        rf"(?:(?:we should |let us )?(?:keep an eye on|look at|watch|vote(?: for| out)?|eject)) {_WHO}(?: out)?",
        rf"i (?:suspect|do not trust|(?:would |will )?vote(?: for)?|am voting(?: for)?) {_WHO}",
        rf"(?:what about|where was) {_WHO}",
        rf"{_WHO} (?:has some explaining to do|(?:is|seems|looks|is acting) (?:sus|suspicious))",
        rf"{HEDGE} {_WHO} (?:{_GUILTY}|{_KILLER}|killed {_VICTIM}|is sus|is suspicious)",
        rf"{HEDGE} it (?:is|was) {_WHO}",
    ],
    "trust": [
        rf"leave {_WHO} (?:out of this|alone)",
        rf"(?:(?:let us|we should|i would|i will|do) not vote(?: for)?|i trust) {_WHO}",
        rf"{HEDGE} {_WHO} {_CLEAN}",
    ],
}


@cache
def clauses() -> list[tuple[ClaimKind, re.Pattern[str]]]:
    return [(kind, re.compile(pattern)) for kind, patterns in _PATTERNS.items() for pattern in patterns]
