"""The chat page. It holds nothing of the detector, which it asks for with the user's key."""

from typing import Any

from veracity.report import layout
from veracity.report.palette import hue
from veracity.report.score_axis import ScoreAxis
from veracity.serve.monitor import Monitor


def render() -> bytes:
    return layout.render(
        "serve.html",
        scripts=["chat.js", "serve.js"],
        title="Live monitor",
        answer="Chat with the model, and see what the detector makes of each reply.",
        notes=(),
        about={},
        hues={verdict: hue(verdict) for verdict in ("flagged", "uncertain", "clear", "unscored")},
    )


def about(monitor: Monitor) -> dict[str, Any]:
    detector = monitor.detector
    axis = ScoreAxis.around([detector.held_out.scored.scores.tolist()], detector.threshold)
    alarm = {"threshold": detector.threshold, "fpr": detector.calibration.alarm.fpr}
    return alarm | {"tint_steps": axis.tint_steps, "blocks": monitor.options.blocks}
