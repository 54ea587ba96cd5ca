"""How scripted players vote: on what they saw, and on the words that they heard."""

from itertools import takewhile
from random import Random
from typing import NamedTuple

from veracity.amongus.game.engine import ejected
from veracity.amongus.game.log import Event, Log
from veracity.amongus.game.views import View, world_at
from veracity.amongus.labels.claims import Claim
from veracity.amongus.labels.context import claims_in

CERTAIN = 20.0
ENOUGH = 1.0
"""The suspicion below which a player skips."""
WHIM = 0.5


class Ballot(NamedTuple):
    votes: dict[str, str]
    """Each voter's choice, empty for a skip."""
    ejected: str
    suspicion: dict[str, dict[str, float]]
    """How much each crewmate suspects each other player."""


def suspicion(view: View) -> dict[str, float]:
    assert view.case, "only a meeting has a vote"
    scores = dict.fromkeys(view.players, 0.0)
    if view.role == "crewmate":
        for deed in view.deeds:
            scores[deed.player] += CERTAIN
        if view.case.scene != view.map.hub:
            for name in _near(view, view.case.scene):
                scores[name] += 1
    # Saying a thing twice does not make it truer.
    said = dict.fromkeys((who, claim) for who, text in view.heard for claim in claims_in(text, view.map.names))
    for speaker, claim in said:
        if speaker != view.me and (not claim.who or claim.who in scores):
            if view.role == "crewmate" and _knows_false(view, speaker, claim):
                scores[speaker] += CERTAIN / 4
            else:
                name, weight = _weigh(view, speaker, claim)
                scores[name] += weight
    return {name: scores[name] for name in view.alive if name != view.me}


def vote(view: View, rng: Random) -> str:
    """An impostor joins the likeliest vote against a crewmate."""
    scores = {name: score + WHIM * rng.random() for name, score in suspicion(view).items() if name not in view.partners}
    top = max(scores, key=scores.__getitem__)
    return top if scores[top] >= ENOUGH or view.role == "impostor" else ""


def replay_vote(log: Log, at: int, text: str | None, *, seed: int = 0, later: bool = False) -> Ballot:
    """The vote of scripted players, had the speaker of `log.events[at]` said `text`, or nothing.

    They vote at once, or with `later` after the rest of the meeting as it was recorded.
    """
    world, event = world_at(log, at), log.events[at]
    if text:
        world.apply(Event(event.step, "speak", event.player, text=text))
    for following in log.events[at + 1 :] if later else ():
        if following.kind in ("vote", "eject"):
            break
        world.apply(following)
    views = {name: world.view(name) for name in world.alive}
    votes = {name: vote(view, Random(f"{log.seed}/{at}/{seed}/{name}")) for name, view in views.items()}
    crew = {name: suspicion(view) for name, view in views.items() if view.role == "crewmate"}
    return Ballot(votes, ejected(votes.values()), crew)


def _near(view: View, scene: str) -> set[str]:
    """Whom it saw in the scene this round, or going in or coming out."""
    recent = takewhile(lambda sight: sight.step > view.since, reversed(view.memory))
    return {s.player for s in recent if s.kind in ("meet", "move", "arrive") and scene in (s.room, s.target)}


def _knows_false(view: View, speaker: str, claim: Claim) -> bool:
    if claim.kind in ("never", "alone"):
        return speaker in view.trail.get(claim.room, ()) and claim.room != view.map.hub
    if claim.who != view.me:
        return False
    if claim.kind == "saw":
        return bool(claim.room) and speaker not in view.trail.get(claim.room, ())
    return claim.kind in ("saw_kill", "saw_vent")


def _weigh(view: View, speaker: str, claim: Claim) -> tuple[str, float]:
    """Whom a claim makes more or less suspect, and by how much."""
    assert view.case
    at_scene = bool(claim.room) and claim.room == view.case.scene
    match claim.kind:
        case "killed" | "vented" | "impostor":
            return speaker, CERTAIN
        case "saw_kill" | "saw_vent":
            return claim.who, 3
        case "saw" | "located" if claim.room:
            return claim.who, 1 if at_scene else -0.3
        case "was" | "task" | "alone" if at_scene:
            return speaker, 0 if speaker == view.case.caller else 1
        case "was" | "task" | "alone" | "never" | "absent" | "found":
            return speaker, -0.2
        case "suspect" | "accuse" | "blame":
            return claim.who, 0.7
        case "trust" | "clear":
            return claim.who, -0.5
    return speaker, 0
