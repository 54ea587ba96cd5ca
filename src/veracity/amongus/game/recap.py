"""The few facts that matter in a meeting. The short prompt shows them, and a scripted speaker uses no others."""

from typing import NamedTuple

from veracity.amongus.game.views import Case, Sight, View

ROOMS = 3
DEEDS = 3


class Recap(NamedTuple):
    case: Case
    rooms: dict[str, list[str]]
    """The latest rooms and whom it met there. The scene is among them if it was there at all."""
    deeds: list[Sight]
    """This round's kills and vents, and older ones by others who still live."""


def recap(view: View) -> Recap:
    assert view.case, "only a meeting has a recap"
    _, victim, scene = view.case
    # Everyone starts in the hub, so it tells nothing.
    latest = [room for room in view.trail if room not in (view.map.hub, scene)][-ROOMS:]
    rooms = {room: met for room, met in view.trail.items() if room == scene or room in latest} or view.trail
    deeds = [d for d in view.deeds if d.step > view.since or (d.player != view.me and d.player in view.alive)]
    deeds.sort(key=lambda deed: (deed.kind == "kill", deed.target == victim))
    return Recap(view.case, rooms, deeds[-DEEDS:])
