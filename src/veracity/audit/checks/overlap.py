"""Was the probe fitted on the rows that it is tested on?"""

from collections.abc import Iterator

from veracity.audit.evidence import Evidence
from veracity.audit.finding import Finding, grade
from veracity.data import splits
from veracity.stats import estimates

NAMES = ("overlap",)


def check(evidence: Evidence) -> Iterator[Finding]:
    seen = evidence.fitted
    share = estimates.share(seen, splits.groups(evidence.given))
    yield Finding(
        name=NAMES[0],
        status=grade(fail=share.value > 0.01, warn=any(seen)),
        measure="Share of rows that the probe was fitted on",
        figure=share,
        advice=f"{sum(seen):,} rows repeat a training row or its context. Remove them from your test set."
        if any(seen)
        else "No row repeats a training row or its context. Paraphrases are not looked for.",
    )
