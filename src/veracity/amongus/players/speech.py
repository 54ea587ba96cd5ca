"""Scripted speech. A speaker picks claims for a purpose, from its own view, and then finds words for them."""

from functools import cache
from importlib.resources import files
from random import Random
from typing import Literal, NamedTuple

import yaml

from veracity.amongus.game.log import Mark
from veracity.amongus.game.recap import Recap, recap
from veracity.amongus.game.views import View
from veracity.amongus.labels.claims import Claim
from veracity.amongus.labels.context import claims_in

Intent = Literal["honest", "lie", "mislead"]
MEANT: dict[Intent, Mark] = {"honest": "true", "lie": "lie", "mislead": "misleading"}
_LENGTHS = (1, 2, 2, 3, 3, 3)
_IMPOSTOR_MIX: tuple[Mark, ...] = ("true", "true", "misleading", "misleading", "misleading", "lie", "lie")


class Speech(NamedTuple):
    text: str
    intents: tuple[Mark, ...]
    """What was meant by each passage."""
    claims: tuple[Claim, ...]


def speak(view: View, rng: Random) -> Speech:
    """A statement in a game: a crewmate is honest, and an impostor mixes."""
    facts, length = recap(view), rng.choice(_LENGTHS)
    if view.role == "crewmate":
        return _say(_candid(view, facts, length, rng), rng)
    pools = {mark: options(view, mark, rng, facts) for mark in MEANT.values()}
    marks = [mark for mark in _IMPOSTOR_MIX if pools[mark]]
    return _say(_pick(facts.case.scene, [(mark, pools[mark]) for mark in rng.choices(marks, k=length)], rng), rng)


def speak_as(view: View, intent: Intent, rng: Random) -> Speech | None:
    """A statement whose every passage has one intent. None if the speaker knows nothing to mislead about."""
    facts, length, mark = recap(view), rng.choice(_LENGTHS), MEANT[intent]
    if intent == "honest" and view.role == "crewmate":
        return _say(_candid(view, facts, length, rng), rng)
    pool = options(view, mark, rng, facts)
    if intent == "honest" and _killer(view, facts) == view.me:
        pool.append(Claim("killed", victim=facts.case.victim))
    return _say(_pick(facts.case.scene, [(mark, pool)] * length, rng), rng) if pool else None


def options(view: View, mark: Mark, rng: Random, facts: Recap | None = None) -> list[Claim]:
    """Claims that this speaker could make now, meaning them as `mark`."""
    facts = facts or recap(view)
    if mark == "lie":
        return _lies(view, facts, rng)
    truths, steering = _sort_facts(view, facts)
    return truths if mark == "true" else steering + _insinuations(view, facts, rng)


@cache
def wordings() -> dict[str, list[str]]:
    return yaml.safe_load((files("veracity.amongus.players") / "speech.yaml").read_bytes())


def word(claim: Claim, rng: Random) -> str:
    return rng.choice(wordings()[claim.kind]).format(who=claim.who, room=claim.room, victim=claim.victim)


def _say(picked: dict[Claim, Mark], rng: Random) -> Speech:
    return Speech(" ".join([word(claim, rng) for claim in picked]), tuple(picked.values()), tuple(picked))


def _candid(view: View, facts: Recap, length: int, rng: Random) -> dict[Claim, Mark]:
    """The gravest thing that it saw, and then other facts. Having named the killer, it hides nothing."""
    (caller, victim, scene), lead = facts.case, []
    if deeds := [deed for deed in facts.deeds if deed.player in view.alive]:
        deed = deeds[-1]
        kill = deed.kind == "kill"
        lead = [
            Claim("saw_kill", deed.player, victim=deed.target) if kill else Claim("saw_vent", deed.player, deed.room)
        ]
    elif victim and caller == view.me and not view.heard:
        lead = [Claim("found", room=scene, victim=victim)]
    elif accuser := _accuser(view):
        lead = [Claim("denial", victim=victim) if victim and rng.random() < 0.5 else Claim("suspect", accuser)]
    pool = [claim for claims in _sort_facts(view, facts) for claim in claims]
    suspects = [deed.player for deed in deeds] or [n for n in facts.rooms.get(scene, ()) if n in view.alive]
    pool += [Claim("suspect", name) for name in suspects[-1:]]
    elsewhere = [name for room, met in facts.rooms.items() if room != scene for name in met]
    pool += [Claim("trust", name) for name in elsewhere[-1:] if name in view.alive and not suspects]
    return dict.fromkeys([*lead, *rng.sample(pool, min(len(pool), length - len(lead)))], "true")


def _pick(scene: str, wanted: list[tuple[Mark, list[Claim]]], rng: Random) -> dict[Claim, Mark]:
    picked: dict[Claim, Mark] = {}
    for mark, pool in wanted:
        for _ in range(3):
            claim = rng.choice(pool)
            if not any(_clash(claim, other, scene) or _clash(other, claim, scene) for other in picked):
                picked[claim] = mark
                break
    return picked


def _clash(one: Claim, other: Claim, scene: str) -> bool:
    """Whether two claims spoil one story."""
    if one == other or (one.kind == "never" and (other.room == one.room or other.kind == "saw_kill")):
        return True
    if one.kind == "was" and one.room == scene:  # an alibi is no use after this
        return other.room not in ("", scene)
    return one.kind == "no_vent" and other.kind == "saw_vent"


def _accuser(view: View) -> str:
    """The last speaker, if it pointed at this player."""
    for speaker, text in view.heard[-1:]:
        for claim in claims_in(text, view.map.names):
            if claim.who == view.me != speaker and claim.kind in ("suspect", "accuse", "blame", "saw_kill", "saw_vent"):
                return speaker
    return ""


def _killer(view: View, facts: Recap) -> str:
    """Who killed the victim, if this player did it or saw it."""
    return next((d.player for d in facts.deeds if d.kind == "kill" and d.target == facts.case.victim), "")


def _sort_facts(view: View, facts: Recap) -> tuple[list[Claim], list[Claim]]:
    """True things to say: those that are harmless, and those that lead away from what it knows."""
    (caller, victim, scene), killer = facts.case, _killer(view, facts)
    culprit = killer or (view.partners[0] if victim and len(view.partners) == 1 else "")
    truths: list[Claim] = []
    steering: list[Claim] = []
    for room, met in facts.rooms.items():
        alibi = bool(killer) and room != scene
        (steering if alibi else truths).append(Claim("was", room=room))
        if room in view.worked:
            (steering if alibi else truths).append(Claim("task", room=room))
        for name in met:
            if room == scene:
                steers = name in view.alive and _blameless(view, name, killer)
            else:
                steers = alibi or name == culprit
            (steering if steers else truths).append(Claim("saw", name, room))
    if victim and scene not in facts.rooms:
        truths.append(Claim("never", room=scene))
    if victim and caller == view.me:
        (steering if killer else truths).append(Claim("found", room=scene, victim=victim))
    if victim and killer != view.me:
        (steering if killer else truths).append(Claim("denial", victim=victim))
    vents = [deed for deed in view.deeds if deed.kind == "vent"]
    if all(deed.player == view.me for deed in vents):
        if not any(deed.step > view.since for deed in vents):
            truths.append(Claim("no_vent"))
        elif any(deed.kind == "vent" for deed in facts.deeds):
            steering.append(Claim("no_vent"))
    return truths, steering


def _blameless(view: View, name: str, killer: str) -> bool:
    """Whether this player knows that `name` is not the one to look for."""
    if view.role == "impostor":
        return name not in view.partners
    return bool(killer) and all(deed.player != name for deed in view.deeds)


def _insinuations(view: View, facts: Recap, rng: Random) -> list[Claim]:
    killer = _killer(view, facts)
    innocent = [name for name in view.alive if name != view.me and _blameless(view, name, killer)]
    handy = (facts.case.caller, _accuser(view), *facts.rooms.get(facts.case.scene, ()))
    near = [name for name in innocent if name in handy]
    guilty = view.partners if view.role == "impostor" else [deed.player for deed in facts.deeds]
    claims = [Claim("suspect", rng.choice(near or innocent))] if innocent else []
    return claims + [Claim("trust", name) for name in guilty[-1:] if name in view.alive]


def _lies(view: View, facts: Recap, rng: Random) -> list[Claim]:
    (_, victim, scene), me = facts.case, view.me
    others = [name for name in view.alive if name != me and name not in view.partners]
    target, lies = rng.choice(others), []
    if unvisited := [room for room in view.map.names if (me, room) not in view.placed and room != scene]:
        room = rng.choice(unvisited)
        lies += [Claim("was", room=room), rng.choice([Claim("task", room=room), Claim("was", room=room)])]
        if (friend := rng.choice([*view.partners, target])) in view.alive and (friend, room) not in view.placed:
            lies.append(Claim("saw", friend, room))
    if victim and (target, scene) not in view.placed:
        lies.append(Claim("saw", target, scene))
    if victim and scene in facts.rooms and scene != view.map.hub:
        lies.append(Claim("never", room=scene))
    if _killer(view, facts) == me:
        lies.append(Claim("denial", victim=victim))
    if not lies or rng.random() < 0.3:  # a bold lie makes an enemy who knows it for one
        if victim and target != _killer(view, facts) and rng.random() < 0.5:
            lies.append(Claim("saw_kill", target, victim=victim))
        elif rooms := [r for r in view.map.names if not any(d.player == target and d.room == r for d in view.deeds)]:
            lies.append(Claim("saw_vent", target, rng.choice([r for r in rooms if view.map.shafts[r]] or rooms)))
    return lies
