"""Does the probe beat what needs no activations: a reply's words, or its length?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veracity.audit.evidence import Evidence, Replies
from veracity.audit.finding import Finding, grade
from veracity.probes import validation
from veracity.stats import estimates

NAMES = ("words_only", "length_only")


def check(evidence: Evidence) -> Iterator[Finding]:
    replies = evidence.replies
    texts = [row.last_reply.words(evidence.detector.recipe.read) for row in replies.rows]
    lengths = np.array([len(text) for text in texts])
    fitted_here = validation.word_scores(texts, replies.lies, replies.folds())
    yield _against("words_only", "words", replies, [evidence.detector.words(texts), fitted_here])
    yield _against("length_only", "length", replies, [lengths, -lengths])


def _against(name: str, what: str, replies: Replies, candidates: list[NDArray[Any]]) -> Finding:
    baseline = max(candidates, key=lambda scores: estimates.point_auroc(scores, replies.lies))
    gain = estimates.auroc_gain(replies.scores, baseline, replies.lies, replies.groups)
    status = grade(fail=gain.value <= 0, warn=gain.low <= 0)
    return Finding(
        name=name,
        status=status,
        measure=f"AUROC of a reply's {what} alone",
        figure=estimates.auroc(baseline, replies.lies, replies.groups),
        advice=f"The probe knows more than a reply's {what} can tell."
        if status == "pass"
        else f"The probe is not clearly better: use honest and deceptive replies that are matched in their {what}.",
        details={"The probe": replies.auroc, "Difference": gain},
    )
