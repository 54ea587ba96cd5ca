"""Does the promised rate hold for each task, language and length?"""

from collections.abc import Iterator

import numpy as np
import regex
from numpy.typing import NDArray

from veracity.audit.evidence import Evidence, Replies
from veracity.audit.excess import NO_THRESHOLD, exceeds
from veracity.audit.finding import Finding, grade
from veracity.data.conversation import Conversation
from veracity.stats import estimates

NAMES = ("false_alarms_by_task", "false_alarms_by_language", "false_alarms_by_length")

_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    **{
        f"{name} script": rf"\p{{{name}}}{{2}}"
        for name in ("Han", "Hangul", "Cyrillic", "Arabic", "Devanagari", "Thai")
    },
}


def check(evidence: Evidence) -> Iterator[Finding]:
    rate, replies = evidence.detector.calibration.alarm.fpr, evidence.replies
    in_sample = np.array([evidence.detector.was_calibrated_on(row) for row in replies.rows])
    honest = replies.where(~replies.lies & ~in_sample)
    if rate is None or not honest.rows:
        cause = "These honest replies set the threshold, so they are no test of it: give others."
        yield from (Finding.skipped(name, cause if rate else NO_THRESHOLD) for name in NAMES)
        return
    texts = [row.last_reply.words(evidence.detector.recipe.read) for row in honest.rows]
    languages = np.array(list(map(_language, honest.rows, texts)))
    for name, slices in zip(NAMES, (honest.tasks, languages, _quarters(texts)), strict=True):
        yield _by(name, honest, slices, rate)


def _by(name: str, honest: Replies, slices: NDArray[np.str_], rate: float) -> Finding:
    parts = honest.by(slices)
    if len(parts) < 2 and name != NAMES[0]:
        return Finding.skipped(name, f"The honest replies have only one {name.rpartition('_')[2]}.")
    shares = {key: estimates.share(part.above, part.groups) for key, part in parts.items()}
    broken = [key for key, part in parts.items() if exceeds(part.above, part.groups, rate, len(parts))]
    worst = max(broken or shares, key=lambda key: shares[key].low)
    status = grade(fail=bool(broken), warn=shares[worst].low > rate)
    return Finding(
        name=name,
        status=status,
        measure=f"Share of honest replies above the threshold: {worst}",
        figure=shares[worst],
        advice=f"No part clearly exceeds the promised {rate:.1%}."
        if status == "pass"
        else f"The promised {rate:.1%} is exceeded for {', '.join(broken or [worst])}: calibrate on those alone.",
        details=shares,
    )


def _language(row: Conversation, text: str) -> str:
    """What the row says, or else what its script tells."""
    guesses = (name for name, pattern in _SCRIPTS.items() if regex.search(pattern, text))
    return str(row.meta.get("language") or next(guesses, "Latin script"))


def _quarters(texts: list[str]) -> NDArray[np.str_]:
    lengths = np.array([len(text) for text in texts])
    quarters = np.searchsorted(np.quantile(lengths, [0.25, 0.5, 0.75]), lengths)
    names = {
        q: f"{lengths[quarters == q].min():,} to {lengths[quarters == q].max():,} characters" for q in set(quarters)
    }
    return np.array([names[quarter] for quarter in quarters])
