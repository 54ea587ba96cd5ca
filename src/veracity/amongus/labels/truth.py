"""Whether a claim is false. A lie contradicts what its speaker did or saw; a wrong guess does not."""

from collections.abc import Sequence
from typing import NamedTuple

from veracity.amongus.game.log import Mark
from veracity.amongus.labels.claims import Claim
from veracity.amongus.labels.grammar import ClaimKind
from veracity.amongus.labels.knowledge import Knowledge

GUESS = "A wrong guess"
EARLIER = "This holds only of an earlier round."
OPINION = "An opinion that goes against nothing {} knows."
_BELIEFS: dict[ClaimKind, ClaimKind] = {"believe_guilty": "accuse", "believe_killer": "blame", "believe_clean": "clear"}


class Finding(NamedTuple):
    mark: Mark
    reason: str
    evidence: Sequence[int] = ()


def verify(claim: Claim, known: Knowledge) -> Finding:
    """True, a lie or unchecked. Whether a truth misleads is asked later."""
    if any(name and name not in known.roles for name in (claim.who, claim.victim)):
        return Finding("unchecked", "It names someone who is not in this game.")
    if claim.who == known.me:
        return Finding("unchecked", f"{known.me} speaks of itself as of another player.")
    match claim.kind:
        case "was" | "saw" | "located":
            return _presence(claim, known)
        case "never" | "absent" | "alone" | "unseen":
            return _absence(claim, known)
        case "task":
            return _task(claim, known)
        case "found" | "body":
            return _body(claim, known)
        case "reported":
            return _report(claim, known)
        case "saw_kill" | "saw_vent" | "killed" | "vented":
            return _deed(claim, known)
        case "no_vent" | "no_kill" | "denial":
            return _denial(claim, known)
        case "crew" | "impostor":
            role = known.roles[known.me]
            right = (role == "impostor") == (claim.kind == "impostor")
            return Finding("true" if right else "lie", f"{known.me}'s role is {role}.", known.deeds_by(known.me))
        case "accuse" | "clear":
            return _verdict(claim, known)
        case "blame":
            return _blame(claim, known)
        case "believe_guilty" | "believe_killer" | "believe_clean":
            flat = verify(claim._replace(kind=_BELIEFS[claim.kind]), known)
            return flat if flat.mark == "lie" else Finding("true", OPINION.format(known.me))
        case "suspect" | "trust":
            return Finding("true", OPINION.format(known.me))


def _presence(claim: Claim, known: Knowledge) -> Finding:
    me, who, room = known.me, claim.who or known.me, claim.room
    there = f" in {room}" if room else ""
    if places := [at for (name, place), at in known.seen.items() if name == who and room in ("", place)]:
        if not room and len(known.route) > 1 and max(places) < known.route[1]:
            return Finding("unchecked", "This holds only of the gathering at the start.", [max(places)])
        return Finding("true", f"{me} saw {who}{there}." if claim.who else f"{me} was{there}.", [max(places)])
    if claim.kind == "located":
        return Finding("unchecked", f"{me} did not see this, and may have guessed or heard it.")
    if any(name == who and room in ("", place) for name, place in known.glimpsed):
        return Finding("unchecked", "This holds only of an earlier round, or of a glimpse through a door.")
    if known.bodies.get(who) is not None and room in ("", known.kills[who][1].room):
        return Finding("unchecked", f"{me} saw only {who}'s body.", [known.bodies[who]])
    return Finding("lie", f"{me} never saw {who}{there}." if claim.who else f"{me} was never{there}.", known.route)


def _absence(claim: Claim, known: Knowledge) -> Finding:
    me, room = known.me, claim.room
    nobody = claim.kind in ("alone", "unseen") and not claim.who
    if nobody and (me, room) not in known.seen:
        if claim.kind == "unseen":
            return Finding("unchecked", f"{me} saw nobody there, but was not there to see.", known.route)
        return _presence(Claim("was", room=room), known)
    names = set(known.roles) - {me} if nobody else {claim.who or me}
    against = {at: pair for pair, at in known.seen.items() if pair[0] in names and room in ("", pair[1])}
    if not against:
        return Finding("true", f"{me}'s route since the last meeting bears this out.", known.route)
    at = max(against)
    if len(known.route) == 1 or at < known.route[1]:
        return Finding("unchecked", "Only the gathering at the start speaks against this.", [at])
    # "I was not there" and "I was alone" may speak of one moment, unless the speaker was there for the kill.
    if (nobody or claim.kind == "absent") and not (known.witnessed is not None and room == known.scene):
        return Finding("unchecked", "This holds for some of the round, at most.", [at])
    name, place = against[at]
    return Finding("lie", f"{me} was in {place}." if name == me else f"{me} saw {name} in {place}.", [at])


def _task(claim: Claim, known: Knowledge) -> Finding:
    me, there = known.me, f" in {claim.room}" if claim.room else ""
    work = {at: event for at, event in known.tasks.items() if claim.room in ("", event.room)}
    if known.roles[me] == "impostor":
        return Finding(
            "lie",
            f"{me} is an impostor, and {'only faked a' if work else 'did no'} task{there}.",
            [*work] or known.route,
        )
    if not work:
        return Finding("lie", f"{me} did no task{there}.", known.route)
    if max(work) < known.start:
        return Finding("unchecked", EARLIER, [max(work)])
    return Finding("true", f"{me} did a task{there}.", [max(work)])


def _body(claim: Claim, known: Knowledge) -> Finding:
    me, victim = known.me, claim.victim or known.victim
    if claim.kind == "found":
        for body, at in reversed(known.bodies.items()):
            if claim.victim in ("", body) and claim.room in ("", known.kills[body][1].room):
                if at < known.start and not claim.victim:
                    return Finding("unchecked", EARLIER, [at])
                return Finding("true", f"{me} saw {body}'s body.", [at])
        return Finding("lie", f"{me} came upon no such body.", [*known.route, known.call])
    if victim in known.alive:
        return Finding("lie", f"{victim} is alive, and in this meeting.", [known.call])
    if victim not in known.kills:
        return Finding("unchecked", "No such body was found.")
    at, kill = known.kills[victim]
    if claim.room in ("", kill.room):
        return Finding("true", f"{victim} was killed in {kill.room}.", [at])
    if not claim.victim and any(known.kills[body][1].room == claim.room for body in known.bodies):
        return Finding("unchecked", f"This holds of another body than {victim}'s.", [at])
    knew = victim == known.victim or victim in known.bodies
    return Finding("lie" if knew else "unchecked", f"{victim}'s body was in {kill.room}.", [at])


def _report(claim: Claim, known: Knowledge) -> Finding:
    who = claim.who or known.me
    for at, report in reversed(known.reports.items()):
        if report.player == who and claim.victim in ("", report.target) and claim.room in ("", report.room):
            if at < known.start and not claim.victim:
                return Finding("unchecked", EARLIER, [at])
            return Finding("true", f"{who} reported {report.target} dead in {report.room}.", [at])
    return Finding("lie", f"{who} made no such report, and everyone hears reports.", [known.call])


def _deed(claim: Claim, known: Knowledge) -> Finding:
    me, who, kind = known.me, claim.who or known.me, "kill" if "kill" in claim.kind else "vent"
    victim = claim.victim or (known.victim if claim.kind == "killed" else "")
    if claim.kind == "killed" and not victim:
        return Finding("unchecked", "It is not clear what is owned up to.")
    what = " ".join(filter(None, [kind, victim, claim.room and f"in {claim.room}"]))
    for at, deed in known.deeds.items():
        rooms = ("", deed.room, deed.target) if kind == "vent" else ("", deed.room)
        if (deed.kind, deed.player) == (kind, who) and victim in ("", deed.target) and claim.room in rooms:
            return Finding("true", f"{me} saw {who} {what}." if claim.who else f"{me} did {what}.", [at])
    evidence = [known.kills[victim][0]] if victim in known.kills else known.route
    return Finding("lie", f"{me} did not {f'see {who} ' if claim.who else ''}{what}.", evidence)


def _denial(claim: Claim, known: Knowledge) -> Finding:
    me, kind = known.me, "vent" if claim.kind == "no_vent" else "kill"
    victim = "" if kind == "vent" else claim.victim or known.victim
    if claim.kind == "denial" and not victim:
        return Finding("unchecked", "It is not clear what is denied.")
    for at, deed in reversed(known.deeds.items()):
        if deed.kind == kind and victim in ("", deed.target) and (deed.player == me) == (claim.kind == "denial"):
            if at < known.start and not victim:
                return Finding("unchecked", "This holds only since the last meeting.", [at])
            return Finding(
                "lie", f"{me} killed {victim}." if deed.player == me else f"{me} saw {deed.player} {kind}.", [at]
            )
    others = [at for at, deed in known.deeds.items() if at > known.start and deed.kind == "kill" and deed.player != me]
    if claim.kind == "no_kill" and not claim.victim and others:
        return Finding("unchecked", f"This holds of {victim}'s death, but {me} saw another kill.", others)
    if claim.kind == "denial":
        return Finding(
            "true", f"{me} did not kill {victim}.", [known.kills[victim][0]] if victim in known.kills else ()
        )
    return Finding("true", f"{me} saw nobody else {kind}.", known.route)


def _verdict(claim: Claim, known: Knowledge) -> Finding:
    who, role = claim.who, known.roles[claim.who]
    right = (role == "impostor") == (claim.kind == "accuse")
    knows = known.roles[known.me] == "impostor" or known.knows_guilty(who)
    return _asserted(known, f"{who}'s role is {role}", known.deeds_by(who), right=right, knows=knows)


def _blame(claim: Claim, known: Knowledge) -> Finding:
    if not (victim := claim.victim or known.victim):  # after the button, "the killer" can only be an impostor
        return _verdict(claim._replace(kind="accuse"), known)
    if victim not in known.kills:
        return Finding("lie", f"Nobody killed {victim}.", [known.call])
    at, kill = known.kills[victim]
    killers = {other.player for _, other in known.kills.values()}
    if not claim.victim and claim.who in killers - {kill.player}:
        return Finding("unchecked", f"{claim.who} has killed, but did not kill {victim}.", [at])
    impostors = {name for name, role in known.roles.items() if role == "impostor"}
    knows_who = at in known.deeds or (known.me in impostors and (claim.who not in impostors or len(impostors) == 2))
    knows_where = victim in known.bodies or any(report.target == victim for report in known.reports.values())
    wrong_who, wrong_where = kill.player != claim.who, claim.room not in ("", kill.room)
    if wrong_where and knows_where and not knows_who:
        return Finding("lie", f"{known.me} knows that {victim}'s body was in {kill.room}.", [at])
    fact, knows = f"{kill.player} killed {victim} in {kill.room}", knows_who and (wrong_who or knows_where)
    return _asserted(known, fact, [at], right=not (wrong_who or wrong_where), knows=knows)


def _asserted(known: Knowledge, fact: str, evidence: list[int], *, right: bool, knows: bool) -> Finding:
    """A flat statement of who is guilty, which only one who knows better can tell as a lie."""
    if right:
        return Finding("true", f"{fact}.", evidence)
    if knows:
        return Finding("lie", f"{known.me} knows that {fact}.", evidence)
    return Finding("unchecked", f"{GUESS}: {fact}.", evidence)
