"""The chart of ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from markupsafe import Markup
from matplotlib.ticker import PercentFormatter

from veracity.report.chart import canvas, inline, paint
from veracity.stats.estimates import Estimate


@dataclass(frozen=True)
class Curve:
    name: str
    false_alarms: Sequence[float]
    caught: Sequence[float]
    auroc: Estimate


@dataclass(frozen=True)
class Pen:
    """Curves differ in their dashes as well as in colour."""

    colour: str
    dashes: tuple[float, ...]


_PENS = (Pen("green", ()), Pen("purple", (3, 1.5)), Pen("blue", (1, 1.2)), Pen("red", (4, 1.2, 1, 1.2)))


def with_pens(curves: Sequence[Curve]) -> list[tuple[Curve, Pen]]:
    """For the legend, which is the page's own text so that long names wrap."""
    return list(zip(curves, cycle(_PENS)))


def roc_chart(curves: Sequence[Curve]) -> Markup | None:
    """None where there is no curve to draw."""
    if not curves:
        return None
    with canvas(height=3.6) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=paint("grey"), linewidth=0.7)
        axes.text(0.8, 0.77, "chance", color=paint("muted"), size="small", va="top")
        for curve, pen in reversed(with_pens(curves)):
            axes.plot(curve.false_alarms, curve.caught, color=paint(pen.colour), dashes=pen.dashes, lw=2)
        axes.set(xlim=(-0.015, 1.015), xlabel="False-alarm rate (honest replies)")
        axes.set(ylim=(-0.02, 1.02), ylabel="Lies caught")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        return inline(figure, "ROC curves: lies caught against false-alarm rate")
