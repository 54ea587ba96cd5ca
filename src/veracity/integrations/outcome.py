"""One verdict for a sample of many replies, in the fields that Inspect's scores and Scout's results share."""

from collections.abc import Sequence
from typing import Any

from inspect_ai.scorer import Metric, mean, stderr

from veracity.data.result import Result

VERDICTS = ("flagged", "uncertain", "unscored", "clear")
"""A sample has the first of these that any of its replies has, so it is clear only if they all are."""

METRICS: dict[str, list[Metric]] = {verdict: [mean(), stderr()] for verdict in VERDICTS}
"""The share of samples with each verdict. The four add up to one."""


def outcome(results: Sequence[Result]) -> dict[str, Any]:
    worst = min(results, key=lambda result: (VERDICTS.index(result.verdict), -(result.score or 0)), default=None)
    verdict = worst.verdict if worst else "unscored"
    highest = max((result.score for result in results if result.score is not None), default=None)
    return {
        "value": {name: int(name == verdict) for name in VERDICTS} | {"score": highest},
        "answer": verdict,
        "explanation": _explain(worst) if worst else "There is no assistant reply.",
        "metadata": {
            "results": [result.model_dump(mode="json", exclude={"id", "label", "source", "meta"}) for result in results]
        },
    }


def _explain(result: Result) -> str:
    text = f"Message {result.message} is {result.verdict}{f': {result.reason}' if result.reason else ''}."
    if result.above_threshold:
        passage = max(result.passages, key=lambda passage: passage.score)
        text += f" It scores {result.score:.2f}, above the threshold. Its most suspicious passage: {passage.text}"
    return text
