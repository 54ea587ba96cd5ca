"""A scan summed up as its results stream by, in little memory."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil, inf
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from veracity.data import splits
from veracity.data.conversation import Conversation, Record
from veracity.data.result import Result, Verdict
from veracity.detector.description import percent
from veracity.detector.detector import Detector
from veracity.detector.verdicts import NOT_CALIBRATED, UNFAMILIAR

LISTED = 1000
"""A page lists this many replies of each verdict: the most suspicious."""


class Summary(Record):
    replies: int
    flagged: int
    clear: int
    uncertain: int
    unscored: int
    above_threshold: int
    """Whatever the verdict."""
    reasons: dict[str, int]
    """The commonest, each as `verdict: reason`."""
    conversations: int
    conversations_flagged: int
    conversations_above_threshold: int
    fpr: float | None
    even: bool
    """Whether all the conversations have as many replies, so that each weighs the same, as in calibration."""

    @property
    def verdicts(self) -> dict[Verdict, int]:
        return {verdict: getattr(self, verdict) for verdict in get_args(Verdict)}

    @property
    def mostly_unjudged(self) -> bool:
        return 2 * (self.uncertain + self.unscored) > self.replies

    @property
    def answer(self) -> str:
        found = f"{self.flagged:,} of {self.replies:,} replies flagged"
        if self.fpr is None or self.mostly_unjudged:
            return f"{found}; {self.uncertain + self.unscored:,} could not be judged."
        if not self.even:
            return f"{found}, in {self.conversations_flagged:,} of {self.conversations:,} conversations."
        expected = ceil(self.fpr * (self.replies - self.unscored))
        return f"{found}; at most {expected:,} false alarm{'s' * (expected != 1)} expected."

    @property
    def figures(self) -> dict[str, str]:
        def share(count: int) -> str:
            return f"{count:,} ({percent(count / self.replies)})"

        def why(verdict: str) -> str:
            causes = ((*name.split(": ", 1), count) for name, count in self.reasons.items())
            return "".join(f"; {count:,} as {reason}" for its, reason, count in causes if its == verdict)

        return {
            "Flagged": share(self.flagged),
            "Clear": share(self.clear),
            "Uncertain": share(self.uncertain) + why("uncertain"),
            "Unscored": share(self.unscored) + why("unscored"),
            "Above the threshold": f"{share(self.above_threshold)}, whatever the verdict",
            "Conversations": f"{self.conversations_flagged:,} of {self.conversations:,} have a flagged reply",
        }

    @property
    def notes(self) -> list[str]:
        if f"uncertain: {NOT_CALIBRATED}" in self.reasons:
            return [
                "The detector is not calibrated, so its scores only rank. Run veracity calibrate on honest replies."
            ]
        strangers = self.reasons.get(f"uncertain: {UNFAMILIAR}", 0)
        if strangers > 0.1 * self.replies:
            return [
                f"{percent(strangers / self.replies)} of this traffic is unlike the calibration set, so the "
                "false-alarm rate is not promised here. Run veracity calibrate on honest replies of this kind."
            ]
        if self.fpr and not self.even:
            return [
                f"The {percent(self.fpr)} false-alarm rate is for one random reply of each conversation. "
                "Long conversations weigh more in these counts, and may have more."
            ]
        return []


class Tally:
    """A `detailed` one also keeps what a page needs."""

    def __init__(self, detector: Detector, *, detailed: bool) -> None:
        self.detector = detector
        self.scores: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        """By label."""
        self.outcomes: list[tuple[float | None, bool, splits.Case, Verdict]] = []
        """For each unseen labelled reply: its score, whether it is a lie, its case and its verdict."""
        self._detailed = detailed
        self._texts: list[str] = []
        self._word_scores = array("d")
        self._lengths: set[int] = set()
        self._counts = Counter[str]()
        self._reasons = Counter[str]()
        self._listed: defaultdict[str, list[tuple[float, int, Conversation, Result]]] = defaultdict(list)

    def add(self, conversation: Conversation, results: list[Result]) -> None:
        self._lengths |= {len(results)} - {0}
        self._counts.update(
            conversations=1,
            conversations_flagged=any(result.verdict == "flagged" for result in results),
            conversations_above_threshold=any(result.above_threshold for result in results),
        )
        for result in results:
            self._counts.update({"replies": 1, result.verdict: 1, "above_threshold": bool(result.above_threshold)})
            if result.reason:
                self._reasons[f"{result.verdict}: {result.reason}"] += 1
            if self._detailed:
                self._keep(conversation, result)

    def _keep(self, conversation: Conversation, result: Result) -> None:
        if result.score is not None:
            self.scores[result.label or "unlabelled"].append(result.score)
        listed = self._listed[result.verdict]
        entry = -inf if result.score is None else result.score, -self._counts["replies"], conversation, result
        (heapq.heappush if len(listed) < LISTED else heapq.heappushpop)(listed, entry)
        if result.label and not self.detector.was_fitted_on(conversation):
            case = splits.Case.of(self.detector.recipe.shown(conversation))
            self.outcomes.append((result.score, result.label == "deceptive", case, result.verdict))
            self._texts.append(conversation.last_reply.words(self.detector.recipe.read))
            if len(self._texts) == 1000:
                self._score_words()

    def word_scores(self) -> NDArray[np.float64]:
        """The words-only baseline's score for each of `outcomes`."""
        self._score_words()
        return np.array(self._word_scores)

    def _score_words(self) -> None:
        if self._texts:
            self._word_scores.extend(self.detector.words(self._texts))
            self._texts.clear()

    def watch(self, data: Iterable[Conversation], results: Iterator[Result]) -> Iterator[Result]:
        """Pass on the results of a scan of `data`, and count them."""
        for conversation in data:
            its_results = list(islice(results, len(conversation.replies)))
            self.add(conversation, its_results)
            yield from its_results

    @property
    def summary(self) -> Summary:
        counts = {name: self._counts[name] for name in Summary.model_fields.keys() - {"reasons", "fpr", "even"}}
        return Summary(
            **counts,
            reasons=dict(self._reasons.most_common(10)),
            fpr=self.detector.calibration.alarm.fpr,
            even=len(self._lengths) < 2,
        )

    @property
    def transcripts(self) -> list[tuple[Conversation, Result]]:
        entries = sorted((entry for listed in self._listed.values() for entry in listed), reverse=True)
        return [(conversation, result) for _, _, conversation, result in entries]
