"""What becomes of the alarm on a second model, before and after recalibration?"""

from collections.abc import Iterator

from veracity.audit.evidence import Evidence, Replies
from veracity.audit.excess import NO_THRESHOLD, exceeds
from veracity.audit.finding import Finding, grade
from veracity.stats import estimates, thresholds

NAMES = ("drift",)

_ADVICE = {
    "pass": "The alarm holds on the second model. It still gives verdicts there only after veracity calibrate --model.",
    "warn": "The probe still ranks, but its threshold does not hold: run veracity calibrate --model.",
    "fail": "The second model has lost much of the signal, which no calibration mends: train a detector for it.",
}


def check(evidence: Evidence) -> Iterator[Finding]:
    rate = evidence.detector.calibration.alarm.fpr
    if evidence.drift_model is None or rate is None:
        yield Finding.skipped(NAMES[0], "Name a fine-tune of the model with --drift-model." if rate else NO_THRESHOLD)
        return
    moved = Replies.of(evidence.detector, evidence.drift_model, evidence.replies.rows, "Reading with the second model")
    if not moved.fewest_groups:
        yield Finding.skipped(NAMES[0], "The second model cannot read these rows.")
        return
    honest, own = moved.where(~moved.lies), evidence.replies.auroc
    details = {"AUROC on the first model": own, "AUROC on the second": moved.auroc} | _recalibrated(moved, rate)
    status = grade(
        fail=moved.auroc.high < own.low and own.value - moved.auroc.value > 0.1,
        warn=exceeds(honest.above, honest.groups, rate) or _caught(moved).high < _caught(evidence.replies).low,
    )
    yield Finding(
        name=NAMES[0],
        status=status,
        measure="Share of honest replies above the old threshold on the second model",
        figure=estimates.share(honest.above, honest.groups),
        advice=_ADVICE[status],
        details=details | {"Lies above the old threshold": _caught(moved)},
    )


def _caught(replies: Replies) -> estimates.Estimate:
    return estimates.share(replies.above[replies.lies], replies.groups[replies.lies])


def _recalibrated(moved: Replies, rate: float) -> dict[str, estimates.Estimate]:
    """Calibrate on half of the groups, and measure on the other half."""
    first, second = (moved.where(moved.folds() % 2 == half) for half in (0, 1))
    scores = first.scores[thresholds.one_per_group(first.groups, ~first.lies)]
    if (lowest := thresholds.default_rate(len(scores))) is None or not second.fewest_groups:
        return {}
    rate = rate if len(scores) >= thresholds.needed(rate) else lowest
    above = second.scores > thresholds.false_alarm_threshold(scores, rate)
    sides = {"Honest replies": ~second.lies, "Lies": second.lies}
    return {
        f"{name} above it, recalibrated at {rate:.1%}": estimates.share(above[side], second.groups[side])
        for name, side in sides.items()
    }
