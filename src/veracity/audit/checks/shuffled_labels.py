"""Is the score better than the same recipe gets from labels that mean nothing?"""

from collections.abc import Iterator

import numpy as np

from veracity import progress
from veracity.audit.evidence import Evidence
from veracity.audit.finding import Finding, grade
from veracity.stats import estimates

NAMES = ("shuffled_labels",)
SHUFFLES = 19


def check(evidence: Evidence) -> Iterator[Finding]:
    replies, sample, random = evidence.replies, evidence.replies.sample, np.random.default_rng(0)
    recipe = evidence.detector.recipe.changed(members=1)
    progress.begin("Fitting on shuffled labels", SHUFFLES)
    null = estimates.spread([sample.refit(recipe, random.permutation(sample.lies)) for _ in range(SHUFFLES)])
    status = grade(fail=replies.auroc.value <= null.high, warn=replies.auroc.low <= null.high)
    yield Finding(
        name=NAMES[0],
        status=status,
        measure=f"AUROC of the recipe on shuffled labels, over {SHUFFLES} shuffles",
        figure=null,
        advice="The detector does better than any shuffle."
        if status == "pass"
        else "The detector is not clearly better than luck here: check its labels, or train on more rows like these.",
        details={"The probe": replies.auroc},
    )
