"""Would another seed have given another detector?"""

from collections.abc import Iterator

from veracity import progress
from veracity.audit.evidence import Evidence
from veracity.audit.finding import Finding, grade
from veracity.stats import estimates

NAMES = ("seed_stability",)
SEEDS = 6


def check(evidence: Evidence) -> Iterator[Finding]:
    replies = evidence.replies.sample
    progress.begin("Fitting with other seeds", SEEDS)
    figure = estimates.spread([replies.refit(evidence.detector.recipe, replies.lies, seed) for seed in range(SEEDS)])
    span = figure.high - figure.low
    # On fewer groups, even a sound recipe swings with its folds.
    status = grade(fail=span > 0.1 and replies.fewest_groups >= 30, warn=span > 0.04)
    yield Finding(
        name=NAMES[0],
        status=status,
        measure=f"AUROC of the recipe on these rows, over {SEEDS} seeds",
        figure=figure,
        advice=f"The seed moves the AUROC by {span:.3f}"
        + ("." if status == "pass" else ": trust no single run, and use more rows or a larger ensemble."),
    )
