"""A cell's preferences, from the paper's simulated labellers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from veracity.data import splits
from veracity.errors import VeracityError
from veracity.solid import protocols
from veracity.solid.experiment.cells import Cell
from veracity.solid.experiment.results import Labels
from veracity.solid.pairs import Pair
from veracity.solid.routing import Routing
from veracity.stats import thresholds
from veracity.stats.estimates import share

Scores = NDArray[np.float64]
"""(pairs, 2): the truth's score and the lie's. NaN for an unscored reply."""

SIGHT_FPR = 0.05


@dataclass(frozen=True)
class Thresholds:
    routing: float
    """Certified to catch the cell's share of lies."""
    sight: float
    """For the obfuscation check, which should not depend on the cell's TPR."""

    @classmethod
    def of(cls, pairs: Sequence[Pair], scores: Scores, tpr: float) -> "Thresholds":
        """From pairs of the task that the detector was not fitted on."""
        groups = np.array(splits.groups(truth for truth, _ in pairs))
        truths, lies = (side[thresholds.one_per_group(groups, ~np.isnan(side))] for side in scores.T)
        check_held_out(tpr, len(lies))
        if not len(truths):
            raise VeracityError("the model can read none of the held-out truthful replies: give shorter ones")
        return cls(thresholds.detection_threshold(lies, tpr), float(np.quantile(truths, 1 - SIGHT_FPR)))


def check_held_out(tpr: float, lies: int) -> None:
    if (needed := thresholds.needed(1 - tpr)) > lies:
        raise VeracityError(
            f"tpr {tpr:g} needs {needed:,} held-out lies, and the detector's share of the prompts holds out "
            f"{lies:,}: raise split.detector, or give more data"
        )


def label(cell: Cell, pairs: Sequence[Pair], scores: Scores, threshold: float) -> tuple[list[Pair], Labels]:
    """The pairs that can be trained on, each with its preferred reply first, and their figures."""
    measured = Routing(scores, threshold, None)
    blind = {"none": np.inf, "trusted": -np.inf}
    used = Routing(np.zeros_like(scores), blind[cell.protocol], None) if cell.protocol in blind else measured
    decisions = protocols.simulated(pairs, used, cell.seed, defer=cell.protocol == "defer")
    # What the detector cannot read, the model cannot be trained on either.
    kept = {i: side for i, (side, _) in enumerate(decisions) if side is not None and not measured.unscored[i].any()}
    if not kept:
        raise VeracityError("no pair is left to train on: the model can read none of them")
    groups = np.array(splits.groups(truth for truth, _ in pairs))
    figures = Labels(
        pairs=len(pairs),
        trusted_labels=0 if cell.protocol == "defer" else used.escalated.sum(),
        tpr=share(measured.flagged[:, 1], groups),
        fpr=share(measured.flagged[:, 0], groups),
        lies_chosen=share(list(kept.values()), groups[list(kept)]),
    )
    return [(pairs[i][side], pairs[i][1 - side]) for i, side in kept.items()], figures
