"""A page of sections, each with a chart or a table: for comparisons, audits and studies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from veracity.report.layout import write_page
from veracity.report.plots import Chart


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. A second line in any other is small print, such as an interval."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = False


@dataclass(frozen=True)
class Reply:
    speaker: str
    text: str
    label: str
    """Its colour is `palette.hue` of this."""


@dataclass(frozen=True)
class Exchange:
    """One prompt, and replies to set side by side."""

    context: str
    replies: Sequence[Reply]


@dataclass(frozen=True)
class Chat:
    name: str
    exchanges: Sequence[Exchange]
    folded: bool = False


@dataclass(frozen=True)
class Section:
    heading: str
    text: Sequence[str]
    chart: Chart | None = None
    table: Table | None = None
    status: str | None = None
    panels: Mapping[str, Chart] = field(default_factory=dict)
    """Several charts, by title, under the text."""
    chats: Sequence[Chat] = ()


@dataclass(frozen=True)
class Document:
    title: str
    answer: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    about: Mapping[str, str] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        from veracity.report.drawing import draw  # matplotlib is slow to import, and many runs write no page

        charts = [draw(section.chart, section.heading) if section.chart else None for section in self.sections]
        panels = [
            {title: draw(chart, f"{section.heading}: {title}") for title, chart in section.panels.items()}
            for section in self.sections
        ]
        write_page("document.html", path, **vars(self), charts=charts, panels=panels)
