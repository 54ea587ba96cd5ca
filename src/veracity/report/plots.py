"""General charts, as plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from veracity.stats.estimates import Estimate


@dataclass(frozen=True)
class Series:
    x: Sequence[float] | Sequence[str]
    """Names give separate points, with no line between them."""
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Lines:
    x_label: str
    y_label: str
    series: Mapping[str, Series]
    x_share: bool = False
    y_share: bool = False
    marked: bool = False
    """For a few measured points: each has a marker and a bar for its interval, and the y axis reaches 0."""
    x_log: Mapping[float, str] | None = None
    """Makes the x axis logarithmic, with these ticks."""


@dataclass(frozen=True)
class Dots:
    """Named rows of estimates from 0 to 1, with a colour for each series."""

    x_label: str
    rows: Mapping[str, Mapping[str, Estimate]]
    x_share: bool = True


@dataclass(frozen=True)
class Heatmap:
    x_label: str
    y_label: str
    rows: Mapping[str, Sequence[float]]
    """Strengths from 0 to 1."""


Chart = Lines | Dots | Heatmap
