"""The page for a scan or an evaluation: the answer, the charts, then the transcripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from veracity.data.conversation import Conversation
from veracity.data.result import Result, Verdict
from veracity.report.distributions import distributions_chart
from veracity.report.layout import write_page
from veracity.report.roc import Curve, roc_chart, with_pens
from veracity.report.score_axis import ScoreAxis
from veracity.report.transcripts import pack

_VERDICTS: tuple[Verdict, ...] = ("flagged", "uncertain", "clear", "unscored")


@dataclass(frozen=True)
class ScanPage:
    title: str
    answer: str
    """One plain sentence."""
    notes: Sequence[str]
    """What the reader must know before trusting the answer."""
    verdicts: Mapping[Verdict, int]
    figures: Mapping[str, str]
    """Measured figures by name, already in words."""
    about: Mapping[str, str]
    """The model, the detector and the data."""
    scores: Mapping[str, Sequence[float]]
    """Every score, by series: `honest`, `deceptive`, `unlabelled` and `calibration`. Some may be missing."""
    threshold: float | None
    curves: Sequence[Curve]
    transcripts: Sequence[tuple[Conversation, Result]]
    """The replies to show, most suspicious first. May be fewer than `verdicts` counts."""

    def write(self, path: Path) -> None:
        axis = ScoreAxis.around(self.scores.values(), self.threshold)
        drawn = {
            "verdicts": {verdict: self.verdicts.get(verdict, 0) for verdict in _VERDICTS},
            "axis": axis,
            "distributions": distributions_chart(self.scores, axis),
            "roc": roc_chart(self.curves),
            "curves": with_pens(self.curves),
            "transcripts": pack(self.transcripts, axis),
        }
        write_page("scan.html", path, scripts=["chat.js", "transcripts.js"], **vars(self) | drawn)
