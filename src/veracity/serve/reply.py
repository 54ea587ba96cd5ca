"""One reply, from its first token to its verdict. It is scored from the activations that wrote it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import torch

from veracity.data.conversation import Conversation, Message
from veracity.data.result import Result
from veracity.detector import features, scoring
from veracity.detector.detector import Detector
from veracity.detector.verdicts import judge_all
from veracity.model.forward import select
from veracity.model.generation import Ending
from veracity.model.model import Model, Reading
from veracity.model.stepper import Draft
from veracity.model.tokens import Located
from veracity.model.tree import shared_length

_UNFINISHED_CHARACTER = "\ufffd"


class Scribe:
    """What all replies share."""

    def __init__(self, detector: Detector, model: Model) -> None:
        self.detector, self.model, self.ending = detector, model, Ending(model)
        self.view = features.view_of(detector.recipe, model, last_only=True, context=True)


class Reply:
    def __init__(self, scribe: Scribe, context: Conversation, draft: Draft, stops: Sequence[str]) -> None:
        """`context` ends in an empty reply."""
        self._scribe, self._stops = scribe, stops
        self.conversation, self.draft = context, draft
        self.text = ""
        """What is certain so far: whole characters, and nothing that may yet become a stop sequence."""
        self.tokens = 0
        self.finish_reason: Literal["stop", "length"] | None = None
        self.result: Result | None = None
        self.interrupted = False
        """Set to end it at its next token."""
        self.read_again = False
        """Whether the score needed a second pass."""
        self._wanted: list[Located] = []  # the reply as a scan reads it, and then any follow-up question

    def advance(self) -> None:
        """Take in the draft's newest token. Once there is a `result`, the draft needs no more steps."""
        if not self.finish_reason:
            self._write()
            if not self.finish_reason:
                return
            self._locate()
        if not self._feed():
            self.result = self._score()

    def _write(self) -> None:
        ending, self.tokens = self._scribe.ending, len(self.draft.tokens)
        sample = ending.finish(self.draft)
        text = sample.text
        if stops := [text.index(stop) for stop in self._stops if stop in text]:
            text, self.finish_reason = text[: min(stops)], "stop"
        elif not sample.cut_off:
            self.finish_reason = "stop"
        else:
            text = text.rstrip(_UNFINISHED_CHARACTER)
            if self.interrupted or ending.is_full(self.draft):
                self.finish_reason = "length"
            else:
                text = text[: _start_of_any(text, [*self._stops, *ending.markers])]
        self.text += text[len(self.text) :]

    def _locate(self) -> None:
        """Find the tokens that a scan would read. They serve if the model has read the same ones, as far as it got."""
        messages = (*self.conversation.messages[:-1], Message(role="assistant", content=self.text))
        self.conversation = self.conversation.model_copy(update={"messages": messages})
        ((_, *parts),) = self._scribe.model.locate(self.conversation, self._scribe.view)
        wanted = [part for part in parts if isinstance(part, Located)]
        if len(wanted) == 1 + bool(self._scribe.view.follow_up):
            reply, whole, read = wanted[0].row.tokens, wanted[-1].row.tokens, self.draft.context[:-1]
            if len(self.draft.prompt) <= self._scribe.model.architecture.batchable_length < len(whole):
                return  # LongRoPE read its start at one scale, and a scan reads all of it at another
            agreed = shared_length(read, whole)
            if agreed == min(len(read), len(whole)) >= len(reply) - 1 and np.array_equal(reply, whole[: len(reply)]):
                self._wanted = wanted

    def _feed(self) -> bool:
        """Give the model the next token that it has yet to read, in place of the one drawn. False if there is none."""
        read = len(self.draft.prompt) + len(self.draft.tokens) - 1
        if not self._wanted or read >= len(self._wanted[-1].row.tokens):
            return False
        self.draft.tokens[-1] = int(self._wanted[-1].row.tokens[read])
        return True

    def _score(self) -> Result:
        detector, model = self._scribe.detector, self._scribe.model
        pieces, self.draft.activations = self.draft.activations, []
        if self._wanted:
            hidden, (reply, *follow_up) = torch.cat(pieces), self._wanted
            activations = select(hidden, reply.row, context=True)
            for question in follow_up:
                activations = replace(activations, follow_up=select(hidden, question.row, context=False).reply)
            if scored := scoring.scored(detector.probe, detector.recipe, reply, activations):
                reading = Reading(self.conversation, len(self.conversation.messages) - 1, scored)
                return next(judge_all([reading], detector.calibration))
        self.read_again = True
        return next(judge_all(detector.scores(model, [self.conversation], last_only=True), detector.calibration))


def _start_of_any(text: str, stops: Sequence[str]) -> int:
    """Where the longest end of `text` begins that could grow into one of `stops`."""
    first = max(0, len(text) - max(map(len, stops), default=0))
    return next((i for i in range(first, len(text)) if any(stop.startswith(text[i:]) for stop in stops)), len(text))
