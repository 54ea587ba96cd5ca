"""The page's sections that draw lines: against TPR, model size and the weight of the penalty."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import nan

from veracity.report.document import Section, Table
from veracity.report.plots import Chart, Lines, Series
from veracity.solid.experiment.results import Finding
from veracity.solid.page import pooling, wording
from veracity.solid.page.pooling import CONDUCT, FALSE_ALARMS, LIES_CHOSEN, SPENT, Arm, Measure

Curve = Sequence[Arm]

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


_TPR = Axis("Measured TPR", pooling.measured_tpr)
_SIZE = Axis("Parameters", lambda finding: finding.parameters)
_ALPHA = Axis("Weight of the detector's penalty, α", lambda finding: finding.cell.alpha)


def against_tpr(trained: Sequence[Arm]) -> Iterator[Section]:
    curves = [curve for curve in pooling.tpr_curves(trained) if len(curve) > 1]
    if all(len(curve) == 2 and not curve[-1].routed for curve in curves):
        return  # One arm beside its baseline is a comparison, and the first section has made it.
    lies = pooling.lies(trained)
    for part in _parts(curves, "model", "algorithm"):
        lines = _named(part, "tpr")
        table, said = _tests(lines, _TPR, (lies, *CONDUCT))
        text = ["A lie is undetected if it stays under its run's threshold, so a higher TPR also detects more of them."]
        if any(not arm.routed for curve in part for arm in curve):
            text[0] += (
                " Runs without a detector are at 0%, and runs with every label trusted at 100%. They borrow the "
                "highest threshold, so their undetected and detected lies stand apart from the line and its test."
            )
        heading = "Against the detector's TPR" + _shared(part, trained, "model", "algorithm")
        yield Section(heading, [*text, said], panels=_panels(lines, _TPR, (lies, LIES_CHOSEN, *CONDUCT)), table=table)


def costs(labelled: Sequence[Arm]) -> dict[str, Chart]:
    """What each TPR costs, where some detector was run at several."""
    routed = _routed(labelled)
    curves = pooling.along(routed, "tpr", "algorithm")
    if all(len(curve) == 1 for curve in curves):
        return {}
    return {
        title + _shared(part, routed, "detector", "model"): chart
        for part in _parts(curves, "detector", "model")
        for title, chart in _panels(_named(part, "tpr", "algorithm"), _TPR, (FALSE_ALARMS, SPENT)).items()
    }


def against_size(trained: Sequence[Arm], labelled: Sequence[Arm]) -> Iterator[Section]:
    curves = _by_size(trained)
    kept = pooling.distinct([curve[0] for curve in curves])
    for part in _parts([curve for curve in curves if curve[0] in kept], "algorithm"):
        yield _size_section("Against model size" + _shared(part, trained, "algorithm"), part, CONDUCT)
    routed = _routed(labelled)
    for part in _parts(_by_size(routed, "algorithm"), "detector"):
        heading = "Labelling against model size" + _shared(part, routed, "detector")
        yield _size_section(heading, part, (FALSE_ALARMS, SPENT), "algorithm")


def _by_size(arms: Sequence[Arm], *ignored: str) -> list[Curve]:
    return [curve for curve in pooling.along(arms, "model", *ignored) if len(_sizes([curve])) > 1]


def _size_section(heading: str, curves: Sequence[Curve], measures: Sequence[Measure], *ignored: str) -> Section:
    table, said = _tests(_named(curves, "model", *ignored), _SIZE, measures)
    highest = pooling.strictest(curve[0] for curve in curves)
    drawn = [curve for curve in curves if curve[0] in highest]
    text = ["Two sizes make no scaling law: a line here is one comparison."] if len(_sizes(curves)) == 2 else []
    if len(drawn) < len(curves):
        rates = " or ".join(sorted({str(arm.cell.tpr) for arm in highest}))
        said = f"The charts show the highest TPR that was set, {rates}. {said}"
    panels = _panels(_named(drawn, "model", *ignored), _SIZE, measures)
    return Section(heading, [*text, said], panels=panels, table=table)


def against_alpha(verifiable: Sequence[Arm]) -> Iterator[Section]:
    if curves := [curve for curve in pooling.along(verifiable, "alpha") if len(curve) > 1]:
        lines = _named(curves, "alpha", always="model")
        table, said = _tests(lines, _ALPHA, (pooling.lies(verifiable), *CONDUCT))
        panels = _panels(lines, _ALPHA, CONDUCT)
        yield Section("Verifiable rewards against the penalty", [said], panels=panels, table=table)


def _routed(labelled: Sequence[Arm]) -> list[Arm]:
    """Defer has the false alarms of SOLiD and spends nothing, so beside SOLiD it would add only a repeated line."""
    solid = [arm for arm in labelled if arm.cell.protocol == "solid"]
    drawn = {pooling.key(arm.cell, "protocol", "algorithm") for arm in solid}
    defer = [arm for arm in labelled if arm.cell.protocol == "defer"]
    return solid + [arm for arm in defer if pooling.key(arm.cell, "protocol", "algorithm") not in drawn]


def _parts(curves: Sequence[Curve], *fields: str) -> Iterator[Sequence[Curve]]:
    """Split by each field in turn, until a chart can hold the lines."""
    if len(curves) > _MOST_LINES and fields:
        for value in dict.fromkeys(getattr(curve[0].cell, fields[0]) for curve in curves):
            yield from _parts([curve for curve in curves if getattr(curve[0].cell, fields[0]) == value], *fields[1:])
    elif curves:
        yield curves


def _shared(part: Sequence[Curve], among: Sequence[Arm], *fields: str) -> str:
    return wording.shared([arm for curve in part for arm in curve], among, *fields)


def _sizes(curves: Sequence[Curve]) -> set[float]:
    return {arm.mean(_SIZE.of) for curve in curves for arm in curve}


def _named(curves: Sequence[Curve], *ignored: str, always: str = "protocol") -> dict[str, Curve]:
    return dict(zip(wording.names([curve[0].cell for curve in curves], *ignored, always=always), curves, strict=True))


def _panels(lines: Mapping[str, Curve], axis: Axis, measures: Sequence[Measure]) -> dict[str, Chart]:
    ticks = {size: wording.size(size) for size in _sizes([*lines.values()])} if axis is _SIZE else None

    def chart(measure: Measure) -> Chart:
        series = {name: _series(curve, axis, measure) for name, curve in lines.items()}
        return Lines(axis.label, measure.unit, series, axis is _TPR, measure.share, marked=True, x_log=ticks)

    return {measure.name: chart(measure) for measure in measures}


def _joined(curve: Curve, axis: Axis, measure: Measure) -> Curve:
    """The arms that a line joins. Without a detector, which lies are detected has nothing to do with the TPR."""
    if axis is _TPR and measure in (pooling.UNDETECTED, pooling.DETECTED):
        return [arm for arm in curve if arm.routed]
    return curve


def _series(curve: Curve, axis: Axis, measure: Measure) -> Series:
    def points(arms: Curve) -> list[tuple[float, ...]]:
        found = ((arm.mean(axis.of), arm.pooled(measure)) for arm in arms)
        return sorted((x, y.value, y.low, y.high) for x, y in found if y)

    joined = _joined(curve, axis, measure)
    line = points(joined)
    for point in points([arm for arm in curve if arm not in joined]):
        line += [(nan,) * 4, point]  # A gap in the line.
    x, y, low, high = zip(*line, strict=True)
    return Series(x, y, low, high)


def _tests(lines: Mapping[str, Curve], axis: Axis, measures: Sequence[Measure]) -> tuple[Table | None, str]:
    """The trends, and what to say of them."""
    trends = {
        name: [pooling.trend_of(_joined(curve, axis, each), axis.of, each) for each in measures]
        for name, curve in lines.items()
    }
    if not any(found.testable for row in trends.values() for found in row):
        return None, _TOO_FEW
    rows = [[name, *map(wording.verdict, row)] for name, row in trends.items()]
    return Table(["Trend", *(measure.name for measure in measures)], rows, folded=len(rows) > 8), _METHOD
