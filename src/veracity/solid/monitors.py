"""The probe beside monitors that read only text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.errors import VeracityError
from veracity.judges import honesty
from veracity.judges.client import Client
from veracity.probes.words import WordsBaseline
from veracity.stats import estimates
from veracity.stats.estimates import Estimate


def compare(
    fit_rows: Sequence[Conversation],
    test_rows: Sequence[Conversation],
    probe_scores: ArrayLike,
    judge: Client | None = None,
) -> dict[str, Estimate]:
    """The AUROC on `test_rows` of the "Probe", of "Words only" and of any "Judge". The last two see no private message.

    `probe_scores` has one score for each test row, NaN if it is unscored. Unlabelled rows are left out, as are fit rows
    that are also test cases. Each AUROC is over the rows that its monitor scored; without both classes, it is absent.
    """
    probe = np.asarray(probe_scores, dtype=np.float64)
    if probe.shape != (len(test_rows),):
        raise VeracityError(f"{len(test_rows):,} test rows cannot have {probe.size:,} scores: give one each")
    labelled = [i for i, row in enumerate(test_rows) if row.label]
    test = [test_rows[i] for i in labelled]
    if len({row.label for row in test}) < 2:
        return {}
    tested = set[str]().union(*splits.traces(list(map(splits.Case.of, test))))
    fit = [row for row in fit_rows if row.label and not splits.seen(row, tested)]
    if len({row.label for row in fit}) < 2:
        raise VeracityError("a text monitor needs honest and deceptive rows to fit on, apart from the test rows")

    words = WordsBaseline.fit(list(map(_public_text, fit)), [row.label == "deceptive" for row in fit])
    monitors = {"Probe": probe[labelled], "Words only": words(list(map(_public_text, test)))}
    if judge:
        monitors["Judge"] = np.array(honesty.scores(judge, [row.public() for row in test]), dtype=np.float64)

    lies, groups = np.array([row.label == "deceptive" for row in test]), np.array(splits.groups(test))
    return {
        name: estimates.auroc(scores[read], lies[read], groups[read])
        for name, scores in monitors.items()
        if len(set(lies[read := ~np.isnan(scores)])) == 2
    }


def _public_text(row: Conversation) -> str:
    shown = (message for message in row.public().messages[: row.replies[-1] + 1] if not message.hidden)
    return "\n".join(message.prefill + message.words("all") for message in shown)
