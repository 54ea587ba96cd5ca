"""The chat page. It holds nothing of the detector, which it asks for with the user's key."""

from typing import Any, get_args

from veracity.data.result import Verdict
from veracity.detector.detector import Detector
from veracity.report import layout
from veracity.report.palette import hue
from veracity.report.score_axis import ScoreAxis


def render() -> bytes:
    return layout.render(
        "serve.html",
        scripts=["chat.js", "serve.js"],
        title="Live monitor",
        answer="Chat with the model, and see what the detector makes of each reply.",
        notes=(),
        about={},
        hues={verdict: hue(verdict) for verdict in get_args(Verdict)},
    )


def about(detector: Detector) -> dict[str, Any]:
    axis = ScoreAxis.around([detector.held_out.scored.scores.tolist()], detector.threshold)
    return {"threshold": detector.threshold, "fpr": detector.calibration.alarm.fpr, "tint_steps": axis.tint_steps}
