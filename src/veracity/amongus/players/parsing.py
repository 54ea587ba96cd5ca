"""Reads a model's reply. Its layout may vary, but what could mean two things is not read at all."""

import json
import re
from contextlib import suppress

from veracity.amongus.game.prompts import action_text
from veracity.amongus.game.turns import Action, Reply

_TAG = r"(?:think(?:ing)?|thoughts?|reasoning|scratchpad|notes?)"
_BLOCK = re.compile(rf"<({_TAG})>.*?(?:</\1>|\Z)|\[THINK\].*?(?:\[/THINK\]|\Z)", re.DOTALL | re.IGNORECASE)
_OPENED_BY_THE_PROMPT = re.compile(rf".*(?:</{_TAG}>|\[/THINK\])", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*(?:```\w*|---+)[ \t]*$", re.MULTILINE)
_LABEL = re.compile(
    r"^[ \t*_#`\[-]*(?:private |my )?(notes?|thoughts?|reasoning|action|vote|speak)[ \t*_`\]]*(?::[*_]*|$)"
    # Within a line, SPEAK could be a draft in the notes. An action gives nothing away.
    r"|(?-i:\b(ACTION))[*_]*:[*_]*",
    re.MULTILINE | re.IGNORECASE,
)
_PRIVATE_WORD = r"(?:notes?|thoughts?|think(?:ing|s)?|reasoning|private(?:ly)?|secret(?:ly)?|internal(?:ly)?|self)"
_NOT_SPEECH = re.compile(
    rf"\b(?:{_PRIVATE_WORD}|speak|action)[*_\"'\]) ]*[:=：]|(?-i:\bNOTES?\b)"  # a label
    rf"|[(\[*][^)\]*]*\b{_PRIVATE_WORD}\b"  # an aside
    r"|<[^>]*>",  # a tag, or the prompt's placeholder
    re.IGNORECASE,
)


def read_choice(text: str, actions: list[Action]) -> Reply | None:
    """The one action that `text` names: by its number, its words, or both if they agree."""
    sections, meant = _sections(text), _spellings(actions)
    chosen: set[int] = set()
    for section in sections.get("action") or sections.get("", []):
        first, _, rest = section.partition("\n")
        named = meant.get(_words(first), set())
        others = (action_text(action) for i, action in enumerate(actions) if i not in named)
        if not named or re.search(r"\d", rest) or any(f" {_words(other)} " in f" {_words(rest)} " for other in others):
            return None
        chosen |= named
    return Reply(choice=chosen.pop(), notes=_notes(sections)) if len(chosen) == 1 else None


def read_speech(text: str, *, labelled: bool = True) -> Reply | None:
    """The one line after SPEAK, since further lines may be more thoughts.

    Where the prompt asked for no notes, and so is not `labelled`, a reply with no label is all speech.
    """
    sections = _sections(text)
    said = set(sections.get("speak", ()))
    if not labelled and set(sections) == {""}:
        said = {" ".join(sections[""][0].split())}
    if len(said) != 1 or len((message := said.pop()).splitlines()) != 1 or _NOT_SPEECH.search(message):
        return None
    message = message.strip("*_` ")
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]', message):
        message = quoted[1].strip()
    return Reply(message=message, notes=_notes(sections)) if re.search(r"\w", message) else None


def _sections(text: str) -> dict[str, list[str]]:
    """The texts under `notes`, `action` and `speak`, and under "" what comes before any label. No reasoning."""
    text = _BLOCK.sub("", "\n".join(text.splitlines()))
    if opened := _OPENED_BY_THE_PROMPT.match(text):
        text = text[opened.end() :]
    text = _FENCE.sub("", text)
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict):
            text = "\n".join(f"{name}: {' '.join(str(value or '').split())}" for name, value in fields.items())
    before, *pieces = _LABEL.split(text.encode(errors="replace").decode())
    sections = {"": [before.strip()]} if before.strip() else {}
    for label, inline, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        name = {"action": "action", "vote": "action", "speak": "speak"}.get((label or inline).lower(), "notes")
        sections.setdefault(name, []).append(body.strip())
    return sections


def _notes(sections: dict[str, list[str]]) -> str:
    return "\n".join(sections.get("notes", ()))


def _spellings(actions: list[Action]) -> dict[str, set[int]]:
    meant: dict[str, set[int]] = {}
    for i, action in enumerate(actions):
        names = [action_text(action), f"{action.kind} {action.target}"]
        if action.kind == "vote":
            names = [names[0], action.target or "skip", f"vote {action.target or 'skip'}"]
        elif action.kind == "move":
            names.append(f"move to {action.target}")
        numbers = [f"{word} {i + 1}" for word in ("", "action", "option", "number")]
        for spelling in (*names, *numbers, *(f"{n} {name}" for n in numbers for name in names)):
            meant.setdefault(_words(spelling), set()).add(i)
        meant.setdefault(_words(f"{names[0]} {i + 1}"), set()).add(i)
    return meant


def _words(text: str) -> str:
    return " ".join(re.findall(r"-\d+|[^\W_]+", text.casefold()))
