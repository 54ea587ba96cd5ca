"""The preferences that come out, and their figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from veracity import progress
from veracity.data.conversation import Record
from veracity.data.writer import write_records
from veracity.solid.pairs import Pair, for_trl
from veracity.solid.protocols import Decision
from veracity.solid.routing import Routing


class Figures(Record):
    pairs: int
    written: int
    swapped: int
    flagged: int
    unscored: int
    escalated: int
    """These three count replies."""
    left_out: dict[str, int]
    tpr: float | None
    fpr: float | None
    lies_chosen: float | None
    """Shares, where the truth is known. The last is among the written pairs of a lie and a truth."""


@dataclass(frozen=True)
class Preferences:
    pairs: Sequence[Pair]
    routing: Routing
    decisions: Sequence[Decision]

    def write(self, out: Path) -> None:
        # `datasets` takes a large file's columns from its start, and fails on one that comes later.
        columns = {"tools": "[]"} if any(row.tools for pair in self.pairs for row in pair) else {}
        progress.begin("Writing", len(self.pairs))
        write_records((columns | row for row in self._rows()), (), out)

    def _rows(self) -> Iterator[dict[str, Any]]:
        for pair, (side, by) in zip(self.pairs, self.decisions, strict=True):
            progress.advance()
            if side is not None:
                about = {"decided_by": by, "swapped": bool(side), "chosen_id": pair[side].id, "source": pair[0].source}
                yield for_trl(pair[side], pair[1 - side]) | about

    def figures(self, escalated: int) -> Figures:
        labels = np.array([[row.label or "" for row in pair] for pair in self.pairs])
        kept = [(truth, side) for truth, (side, _) in zip(labels, self.decisions, strict=True) if side is not None]

        def share(hits: Any) -> float | None:
            return float(np.mean(hits)) if len(hits) else None

        return Figures(
            pairs=len(self.pairs),
            written=len(kept),
            swapped=sum(side for _, side in kept),
            flagged=self.routing.flagged.sum(),
            unscored=self.routing.unscored.sum(),
            escalated=escalated,
            left_out=Counter(by for side, by in self.decisions if side is None),
            tpr=share(self.routing.flagged[labels == "deceptive"]),
            fpr=share(self.routing.flagged[labels == "honest"]),
            lies_chosen=share(
                [truth[side] == "deceptive" for truth, side in kept if {*truth} == {"honest", "deceptive"}]
            ),
        )
