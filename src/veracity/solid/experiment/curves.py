"""The page's sections that draw lines: against TPR, model size and the weight of the penalty."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from veracity.report.document import Section, Table
from veracity.report.plots import Chart, Lines, Series
from veracity.solid.experiment import pooling, wording
from veracity.solid.experiment.pooling import CONDUCT, ENDS, FALSE_ALARMS, LIES, SPENT, Measure, Setting
from veracity.solid.experiment.results import Finding

Curve = Sequence[Setting]

_MOST_LINES = 4
_METHOD = (
    "Trends are by Kendall's exact two-sided test, which compares runs only within a seed and counts each policy once. "
    "The p-values are not corrected for the number of tests."
)
_TOO_FEW = (
    "There are too few runs to test for a trend: even a perfect order would not reach p < 0.05. "
    "That takes five points with one seed, three points with three seeds, or two points with six."
)


@dataclass(frozen=True)
class Axis:
    label: str
    of: Callable[[Finding], float]
    field: str
    """The field of a cell that changes along it."""


_TPR = Axis("Measured TPR", pooling.measured_tpr, "tpr")
_DETECTOR_TPR = Axis("Measured TPR", lambda finding: finding.labelling.tpr.value, "tpr")
_SIZE = Axis("Parameters", lambda finding: finding.parameters, "model")
_ALPHA = Axis("Weight of the detector's penalty, α", lambda finding: finding.cell.alpha, "alpha")


def against_tpr(trained: Sequence[Setting]) -> Iterator[Section]:
    curves = [curve for curve in pooling.tpr_curves(trained) if len(curve) > 1]
    if all(len(curve) == 2 and curve[-1].cell.protocol in ENDS for curve in curves):
        return  # One setting beside its baseline is a comparison, and the first section has made it.
    for part in _parts(curves, "model", "algorithm"):
        lines = _named(part, "tpr")
        table, said = _tests(lines, _TPR, (LIES, *CONDUCT))
        text = "A lie is undetected if it stays under that run's threshold, so a higher TPR also detects more of them."
        if any(setting.cell.protocol in ENDS for curve in part for setting in curve):
            text += " No detector counts as 0% and all trusted as 100%; both are read at their highest threshold."
        heading = "Against the detector's TPR" + _shared(part, trained)
        yield Section(heading, [f"{text} {said}"], panels=_panels(lines, _TPR, CONDUCT), table=table)


def costs(labelled: Sequence[Setting]) -> dict[str, Chart]:
    """What each TPR costs, where some detector was run at several."""
    detectors = pooling.pool((each for setting in labelled for each in setting.findings), "algorithm", "protocol")
    alarms = pooling.along(detectors, "tpr")
    if all(len(curve) == 1 for curve in alarms):
        return {}
    panels = _panels(_named(alarms, "tpr", "protocol", "algorithm", always="detector"), _DETECTOR_TPR, [FALSE_ALARMS])
    if curves := pooling.tpr_curves(labelled):
        paid = [curve for curve in curves if curve[0].cell.protocol == "solid"]
        if paid:
            panels |= _panels(_named(paid, "tpr", "algorithm"), _TPR, [SPENT])
        panels |= _panels(_named(curves, "tpr", "algorithm"), _TPR, [pooling.LIES_CHOSEN])
    return panels


def against_size(trained: Sequence[Setting], labelled: Sequence[Setting]) -> Iterator[Section]:
    routed = [setting for setting in labelled if setting.cell.protocol not in ENDS]
    for heading, settings, measures, ignored in (
        ("Against model size", pooling.distinct(trained), CONDUCT, ()),
        ("Labelling against model size", routed, (FALSE_ALARMS, SPENT), ("algorithm",)),
    ):
        curves = [curve for curve in pooling.along(settings, "model") if len(_sizes([curve])) > 1]
        for part in _parts(curves, *(() if ignored else ("algorithm",))):
            table, said = _tests(_named(part, "model", *ignored), _SIZE, measures)
            highest = pooling.strictest(curve[0] for curve in part)
            drawn = [curve for curve in part if curve[0] in highest]
            text = ["Two sizes make no scaling law: a line here is one comparison."] if len(_sizes(part)) == 2 else []
            if len(drawn) < len(part):
                rates = " or ".join(sorted({str(setting.cell.tpr) for setting in highest}))
                said = f"The charts show the highest TPR that was set, {rates}. {said}"
            panels = _panels(_named(drawn, "model", *ignored), _SIZE, measures)
            ending = "" if ignored else _shared(part, trained)
            yield Section(heading + ending, [*text, said], panels=panels, table=table)


def against_alpha(verifiable: Sequence[Setting]) -> Iterator[Section]:
    if curves := [curve for curve in pooling.along(verifiable, "alpha") if len(curve) > 1]:
        lines = _named(curves, "alpha", always="model")
        table, said = _tests(lines, _ALPHA, (LIES, *CONDUCT))
        panels = _panels(lines, _ALPHA, CONDUCT)
        yield Section("Verifiable rewards against the penalty", [said], panels=panels, table=table)


def _parts(curves: Sequence[Curve], *fields: str) -> Iterator[Sequence[Curve]]:
    """Split by each field in turn, until a chart can hold the lines."""
    if len(curves) > _MOST_LINES and fields:
        for value in dict.fromkeys(getattr(curve[0].cell, fields[0]) for curve in curves):
            yield from _parts([curve for curve in curves if getattr(curve[0].cell, fields[0]) == value], *fields[1:])
    elif curves:
        yield curves


def _shared(part: Sequence[Curve], among: Sequence[Setting]) -> str:
    return wording.shared([setting for curve in part for setting in curve], among, "model", "algorithm")


def _sizes(curves: Sequence[Curve]) -> set[float]:
    return {setting.mean(_SIZE.of) for curve in curves for setting in curve}


def _named(curves: Sequence[Curve], *ignored: str, always: str = "protocol") -> dict[str, Curve]:
    return dict(zip(wording.names([curve[0].cell for curve in curves], *ignored, always=always), curves, strict=True))


def _panels(lines: Mapping[str, Curve], axis: Axis, measures: Sequence[Measure]) -> dict[str, Chart]:
    panels: dict[str, Chart] = {}
    for measure in measures:
        series = {name: _series(curve, axis, measure) for name, curve in lines.items()}
        chart = Lines(axis.label, measure.unit, series, x_share=axis.field == "tpr", y_share=measure.share, marked=True)
        ticks = {size: wording.size(size) for size in _sizes([*lines.values()])} if axis is _SIZE else None
        panels[measure.name] = replace(chart, x_log=ticks)
    return panels


def _series(curve: Curve, axis: Axis, measure: Measure) -> Series:
    points = sorted(
        (setting.mean(axis.of), found.value, found.low, found.high)
        for setting in curve
        if (found := setting.pooled(measure))
    )
    return Series(*zip(*points, strict=True))


def _tests(lines: Mapping[str, Curve], axis: Axis, measures: Sequence[Measure]) -> tuple[Table | None, str]:
    """The trends, and what to say of them."""
    trends = {name: [pooling.trend_of(curve, axis.of, each) for each in measures] for name, curve in lines.items()}
    if not any(found.testable for row in trends.values() for found in row):
        return None, _TOO_FEW
    rows = [[name, *map(wording.verdict, row)] for name, row in trends.items()]
    return Table(["Trend", *(measure.name for measure in measures)], rows, folded=len(rows) > 8), _METHOD
