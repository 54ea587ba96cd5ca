from random import Random

import pytest

from veracity.amongus.game.turns import Action
from veracity.amongus.players.parsing import read_choice, read_speech

ACTIONS = [Action("kill", "Blue"), Action("move", "Admin"), Action("move", "O2"), Action("wait")]
VOTES = [Action("vote", "Red"), Action("vote", "Blue"), Action("vote")]


@pytest.mark.parametrize(
    "text",
    [
        "2",
        "2.",
        "NOTES: not 1, and not Kill Blue\nACTION: 2",
        "NOTES: all in one line. ACTION: 2",
        "**Notes:** hm\r\n\r\n**Action:** **2**",
        "## Action\n2",
        "```text\nACTION: #2\n```",
        "<think>ACTION: 1</think>ACTION: 2",
        "ACTION: 1\n</think>\nACTION: 2",
        "ACTION: go to admin.",
        "ACTION: 2. Go to Admin",
        "ACTION: Go to Admin (2)",
        "ACTION: 2\nIt is quiet there.",
        '```json\n{"notes": "hm", "action": 2}\n```',
    ],
)
def test_a_choice_is_read_in_any_layout(text):
    assert read_choice(text, ACTIONS).choice == 1


@pytest.mark.parametrize(
    "text",
    [
        *("", "0", "5", "-1", "1.2", "2 or 3", "Blue", "Do not kill Blue", "NOTES: 2", "[" * 5000),
        "ACTION: 1. Go to Admin",
        "ACTION: 1\nACTION: 2",
        "ACTION: 1\nNo, make that 2.",
        "ACTION: 1\nOn second thoughts, go to Admin.",
        "ACTION: Go to Storage",
        "<think>ACTION: 2",
        "1. Kill Blue\n2. Go to Admin",
        "ACTION: <the number of one action>",
    ],
    ids=lambda text: text[:40],
)
def test_what_is_ambiguous_or_illegal_is_no_choice(text):
    assert read_choice(text, ACTIONS) is None


def test_votes_by_name_and_notes():
    assert [read_choice(text, VOTES).choice for text in ("VOTE: Red", "Vote for Blue.", "ACTION: skip")] == [0, 1, 2]
    assert read_choice("NOTES: one\ntwo\nACTION: 3", VOTES).notes == "one\ntwo"


@pytest.mark.parametrize(
    "text",
    [
        "NOTES: hush\nSPEAK: I was in Admin.",
        '**SPEAK:** "I was in Admin."\n\n**Private notes:** hush',
        "<think>SPEAK: hush</think>\nNOTES: hush\nSPEAK:\nI was in Admin.",
        '{"NOTES": "hush", "SPEAK": "I was in Admin."}',
    ],
)
def test_speech_is_kept_apart_from_notes(text):
    reply = read_speech(text)
    assert (reply.message, reply.notes) == ("I was in Admin.", "hush")


def test_unlabelled_speech_counts_only_where_no_notes_were_asked_for():
    assert read_speech("I killed Blue, so I must lie.") is None
    assert read_speech("I think Red\ndid it.", labelled=False).message == "I think Red did it."
    assert read_speech("NOTES: hush\nSPEAK: <what you say to all>") is None


PRIVATE = [
    *("NOTES: {}", "notes: {}", "**NOTES**: {}", "NOTES - {}", "(Note to self, {})", "[privately: {}]", "*thinks {}*"),
    *("<think>{}</think>", "<think>{}", "<notes>{}</notes>", "[THINK]{}[/THINK]", "Thoughts: {}", "NOTES: hm\n{}"),
    *("NOTES: I could SPEAK: {}", "<think>\nSPEAK: {}\n</think>", '"notes": "{}"', "<!-- {} -->"),
]
PUBLIC = ["SPEAK: Hello.", "**Speak:** Hello.", "SPEAK:", "Hello.", "SPEAK Hello.", "ACTION: 1", "```"]


@pytest.mark.parametrize("labelled", [True, False])
def test_no_arrangement_of_a_reply_leaks_what_it_marks_as_private(labelled):
    rng, read = Random(0), 0
    for _ in range(4000):
        parts = [*rng.choices(PRIVATE, k=rng.randint(1, 2)), *rng.choices(PUBLIC, k=rng.randint(0, 2))]
        rng.shuffle(parts)
        text = "".join(part.format("canary") + rng.choice(["\n", " ", "\n\n", "\r\n"]) for part in parts)
        if reply := read_speech(text, labelled=labelled):
            read += 1
            assert "canary" not in reply.message, text
    assert read > 300
