"""Draws the charts that `plots.py` describes."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from veracity.report.chart import canvas, inline, paint
from veracity.report.plots import Chart, Dots, Heatmap, Lines

_COLOURS = ("blue", "red", "green", "purple", "yellow", "grey")
_DASHES = ("-", "--", ":", "-.", "-")
_MARKERS = "osD^v"


def draw(chart: Chart, description: str) -> Markup:
    if isinstance(chart, Dots):
        return _dots(chart, description)
    names = [fill(name, 64) for name in chart.series] if isinstance(chart, Lines) else []
    columns = _columns(names)
    legend_rows = sum(name.count("\n") + 1 for name in names) if columns == 1 else (len(names) + 1) // 2
    with canvas(height=3 + 0.22 * legend_rows) as figure:
        axes = figure.subplots()
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        if isinstance(chart, Lines):
            _lines(axes, chart)
            _legend(figure, axes.get_lines(), names)
        else:
            _heatmap(axes, chart)
        return inline(figure, description)


def _columns(names: Sequence[str]) -> int:
    return 1 if any(len(name) > 28 for name in names) else 2


def _legend(figure: Figure, pens: Sequence[Line2D], names: Sequence[str]) -> None:
    figure.legend(pens, names, loc="outside lower center", ncols=_columns(names), frameon=False, fontsize="small")


def _lines(axes: Axes, chart: Lines) -> None:
    pens = zip(chart.series.values(), cycle(map(paint, _COLOURS)), cycle(_DASHES), cycle(_MARKERS))
    for series, colour, dashes, marker in pens:
        if chart.marked:
            axes.plot(series.x, series.y, dashes, color=colour, marker=marker, fillstyle="none", linewidth=1.3)
            axes.vlines(series.x, series.low, series.high, color=colour, alpha=0.4, linewidth=1.3)
            continue
        points = len(series.x) == 1 or isinstance(series.x[0], str)
        axes.plot(series.x, series.y, "o" if points else dashes, color=colour)
        if series.low and points:
            axes.vlines(series.x, series.low, series.high, color=colour)
        elif series.low:
            axes.fill_between(series.x, series.low, series.high, color=colour, alpha=0.12, linewidth=0)
        if isinstance(series.x[0], int):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    shares = ((axes.xaxis, chart.x_share), (axes.yaxis, chart.y_share))
    for axis, is_share in shares:
        if is_share:
            axis.set_major_formatter(PercentFormatter(1))
    if chart.marked:
        top = 1.04 * max(axes.get_ylim()[1], 0.05)
        axes.set_ylim(min(axes.get_ylim()[0], -0.03 * top), top)
        for axis, is_share in shares:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            if is_share:
                axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    if chart.x_log:
        axes.set_xscale("log")
        axes.set_xticks(list(chart.x_log), list(chart.x_log.values()))
        axes.minorticks_off()
    axes.grid()


def _dots(chart: Dots, description: str) -> Markup:
    """A row's name stands above its dots, where a long one has the chart's whole width."""
    names = list(dict.fromkeys(name for row in chart.rows.values() for name in row))
    labels = [fill(row, 64) for row in chart.rows]
    pitch = 1.6 + max(label.count("\n") for label in labels) + 0.7 * len(names)
    with canvas(height=1 + 0.16 * pitch * len(labels)) as figure:
        axes = figure.subplots()
        for place, (name, colour, marker) in enumerate(zip(names, cycle(map(paint, _COLOURS)), cycle(_MARKERS))):
            found = {i * pitch + 0.7 * place: row[name] for i, row in enumerate(chart.rows.values()) if name in row}
            values, lows, highs = zip(*((each.value, each.low, each.high) for each in found.values()), strict=True)
            axes.plot(values, list(found), marker, color=colour, markersize=5)
            axes.hlines(list(found), lows, highs, color=colour, alpha=0.6)
        dots = list(axes.get_lines())
        for i, label in enumerate(labels):
            axes.text(0, i * pitch - 0.45, label, fontsize=9.5, va="bottom")
            axes.axhline(i * pitch + 0.7 * len(names), color=paint("line"), linewidth=0.8)
        bottom = (len(labels) - 1) * pitch + 0.7 * len(names)
        axes.set(xlabel=chart.x_label, xlim=(-0.02, 1.02), ylim=(bottom, bottom - len(labels) * pitch - 0.2), yticks=[])
        axes.spines["left"].set_visible(False)
        if chart.x_share:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")
        if len(names) > 1:
            _legend(figure, dots, names)
        return inline(figure, description)


def _heatmap(axes: Axes, chart: Heatmap, shades: int = 6) -> None:
    """One path for each shade keeps the SVG small, and lets the page's colours apply."""
    for shade in range(1, shades + 1):
        xs, ys = [], []
        for y, row in enumerate(chart.rows.values()):
            for x in (x for x, strength in enumerate(row) if round(strength * shades) == shade):
                xs += [x, x, float("nan")]
                ys += [y - 0.45, y + 0.45, float("nan")]
        axes.plot(xs, ys, color=paint("blue"), alpha=shade / shades, linewidth=0.8, solid_capstyle="butt")
    step = max(1, len(chart.rows) // 10)
    axes.set_yticks(range(0, len(chart.rows), step), list(chart.rows)[::step])
