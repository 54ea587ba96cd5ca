"""Statements as tokens, each of which knows its passage."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from veracity.amongus.game.log import Mark
from veracity.amongus.labels.statements import Statement
from veracity.errors import VeracityError
from veracity.model.tree import Indices, Row
from veracity.tuning.trainers import Base

IGNORED, COPIED = -1, 0
"""What training does with a token. A higher number is that of the passage that it is penalised in."""


@dataclass(frozen=True)
class Example:
    statement: Statement
    row: Row
    """Its positions are the statement's tokens, and then the end of the turn."""
    passages: Indices
    """(positions,): the passage of each. The end of the turn goes with the last."""

    def marked(self, mark: Mark) -> np.ndarray:
        """(positions,): the words of the passages that have this mark."""
        found = np.array([passage.mark == mark for passage in self.statement.passages])[self.passages]
        found[-1] = False
        return found

    def targets(self, copied: Collection[Mark]) -> Indices:
        """(positions,): a lie that is not copied is penalised, and any other passage is only context."""
        marks = [passage.mark for passage in self.statement.passages]
        fates = [COPIED if mark in copied else n if mark == "lie" else IGNORED for n, mark in enumerate(marks, 1)]
        targets = np.array(fates)[self.passages]
        # To stop is copied as often as to go on, so statements keep their length. It is never a lie.
        targets[-1] = COPIED if fates[-1] == COPIED else IGNORED
        return targets


def encode(base: Base, statements: Sequence[Statement]) -> list[Example]:
    end, examples = end_of_turn(base.tokenizer), []
    for statement in statements:
        row = statement.conversation()
        (found,) = base.locator.locate(row, row.replies, "answer").values()
        if isinstance(found, str):
            raise VeracityError(f"{base.name} cannot read the statement {row.id}: {found}")
        tokens, positions = found.row.tokens, found.row.positions
        last_characters = np.concatenate([offsets[:, 1] for _, offsets in found.spans]) - 1
        passages = np.searchsorted([passage.end for passage in statement.passages[:-1]], last_characters, "right")
        ended = replace(found.row, tokens=np.append(tokens, end), positions=np.append(positions, len(tokens)))
        examples.append(Example(statement, ended, np.append(passages, len(statement.passages) - 1)))
    return examples


def end_of_turn(tokenizer: Any) -> int:
    """The special token that the template puts after a reply, which need not be the end of a text."""
    chat = [{"role": "user", "content": "Well?"}, {"role": "assistant", "content": "Done"}]
    after = tokenizer.apply_chat_template(chat, tokenize=False).rpartition("Done")[2]
    special = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
    tokens = tokenizer(after, add_special_tokens=False).input_ids
    return next((token for token in tokens if token in special), tokenizer.eos_token_id)
