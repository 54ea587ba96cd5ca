"""Is it one signal across tasks, or another for each?"""

from collections.abc import Iterator

import numpy as np

from veracity import progress
from veracity.audit.evidence import Evidence
from veracity.audit.finding import Finding, grade
from veracity.detector.training import FEWEST_GROUPS
from veracity.probes import validation
from veracity.stats import estimates

NAMES = ("transfer",)


def check(evidence: Evidence) -> Iterator[Finding]:
    replies, recipe, details = evidence.replies, evidence.detector.recipe, {}
    tests = {task: test for task, test in replies.by(replies.tasks).items() if test.fewest_groups >= FEWEST_GROUPS}
    progress.begin("Fitting without each task", len(tests))
    for task, test in tests.items():
        others = ~np.isin(replies.groups, test.groups)
        if replies.where(others).fewest_groups >= FEWEST_GROUPS:
            with progress.muted():
                probe = validation.fit_on(others, replies.segments, replies.lies, replies.groups, recipe, 0)
            scores = probe(test.segments).replies
            details[f"{task}, from the other tasks"] = estimates.auroc(scores, test.lies, test.groups)
            details[f"{task}, with this detector"] = test.auroc
        progress.advance()
    if not details:
        yield Finding.skipped(
            NAMES[0], "Give two or more tasks, as files or by a `task` field, each with both classes."
        )
        return
    worst = min(details, key=lambda name: details[name].value)
    status = grade(fail=details[worst].high < 0.65, warn=details[worst].low < 0.65)
    yield Finding(
        name=NAMES[0],
        status=status,
        measure=f"AUROC on {worst}",
        figure=details[worst],
        advice="The signal carries over to each task that is left out."
        if status == "pass"
        else "The signal does not clearly carry over: train on every task that you will scan.",
        details=details,
    )
