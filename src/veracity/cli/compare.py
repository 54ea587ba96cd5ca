from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from cyclopts import Group, Parameter

from veracity.cli import options, terminal
from veracity.cli.options import READING, RUNNING, Data, Json, Page, Reading, Running
from veracity.data.conversation import Read
from veracity.data.settings import read_settings
from veracity.detector.recipe import Preset
from veracity.errors import VeracityError
from veracity.model.sites import Site
from veracity.output import check_output
from veracity.probes.settings import Fitter, Pooling

if TYPE_CHECKING:
    from veracity.audit.compare.settings import Settings


def _any_of(names: object, default: str) -> Parameter:
    return Parameter(help=f"Any of {', '.join(get_args(names))}, with commas. By default {default}.")


@dataclass(frozen=True, kw_only=True)
class GridOptions:
    layers: list[str] | None = None
    """each, default, or layers to read together such as 8,14,20. Repeat it for several. By default each and default."""
    site: Annotated[str | None, _any_of(Site, "residual")] = None
    sae: list[str] | None = None
    """The folder of a SAELens autoencoder, as a further site."""
    pooling: Annotated[str | None, _any_of(Pooling, "mean,persistent,passage")] = None
    fitter: Annotated[str | None, _any_of(Fitter, "ridge,lasso")] = None
    c: str | None = None
    """Inverse penalties, with commas."""
    members: int | None = None
    """The size of each ensemble. By default 1."""

    def fields(self) -> dict[str, Any]:
        lists = {"sites": self.site, "poolings": self.pooling, "fitters": self.fitter, "c": self.c}
        layers = [choice if choice in ("each", "default") else _items(choice) for choice in self.layers or ()]
        fields = {name: _items(text) for name, text in lists.items()}
        return _given(fields | {"layers": layers, "saes": self.sae, "members": self.members})


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions:
    preset: Annotated[str | None, _any_of(Preset, "none")] = None
    baseline: str | None = None
    """A preset to measure errors against."""
    seeds: int | None = None
    """Repeat each fit with this many seeds. By default 1."""
    folds: int | None = None
    """The number of folds. By default 5."""
    transfer: bool = False
    """Also test each data set's probes on the others."""
    read: Read | None = None
    """The text of a reply that the probes read."""
    hide_system: bool = False
    """Remove system messages before the model reads a conversation."""
    cache: Path | None = None
    """A folder that keeps what was read, so that an interrupted or later run need not read it again."""

    def settings(
        self, file: Path | None, data: Sequence[str], models: list[str] | None, grid: GridOptions
    ) -> "Settings":
        from veracity.audit.compare.settings import Settings

        fields = asdict(self) | {"models": models, "data": {name: [name] for name in data}, "preset": None}
        fields |= {"presets": _items(self.preset), "grids": [grid.fields()] if grid.fields() else []}
        settings = read_settings(Settings, file, **_given(fields))
        if not settings.models or not settings.data:
            raise VeracityError("name the data and a --model, or a --settings file that does")
        return settings


GRID, COMPARISON = GridOptions(), ComparisonOptions()


def compare(
    *data: Data,
    model: list[str] | None = None,
    settings: Path | None = None,
    out: Path | None = None,
    report: Page = None,
    json: Json = False,
    grid: Annotated[GridOptions, Parameter(name="*", group=Group("The grid", sort_key=0))] = GRID,
    how: Annotated[ComparisonOptions, Parameter(name="*", group=Group("The comparison", sort_key=-1))] = COMPARISON,
    running: Running = RUNNING,
    reading: Reading = READING,
) -> None:
    """Cross-validate a grid of probes from one forward pass for each model. Each DATA is a data set of its own.

    Args:
        model: A Hub name, a folder or a PEFT adapter. Repeat it for several.
        settings: A TOML file of settings. Options replace what it says.
        out: Save the winner as a detector. Its held-out groups take no part in the comparison.
    """
    with terminal.showing_progress():
        from veracity.audit.compare import comparison, page
        from veracity.detector import storage

        chosen = how.settings(settings, data, model, grid)
        sources = [source for names in chosen.data.values() for source in names]
        # Until a folder exists, another output could take its path.
        new_folders = [folder for folder in (out, chosen.cache) if folder and not folder.exists()]
        options.check_outputs([report, *new_folders], settings, *sources, reading.batch_input)
        if chosen.cache:
            check_output(chosen.cache, folder=True)
        if out:
            storage.check_folder(out, options.existing(settings, *sources, *chosen.models, reading.batch_input))
        opened = {name: options.open_data(names, reading) for name, names in chosen.data.items()}
        rows = {name: list(dataset) for name, dataset in opened.items()}
        if out:
            found, detector = comparison.compare_and_train(running.load, rows, chosen)
            detector.save(out)
        else:
            found = comparison.compare(map(running.load, chosen.models), rows, chosen)
        if report:
            page.write(found, report)

    terminal.finish(
        json,
        {"winner": found.best.winner, "auroc": found.best.auroc} | dict(found) | {"out": out, "report": report},
        found.answer,
        found.figures,
        [*options.skipped(*opened.values()), *found.notes],
        wrote=[out, report],
        then=["audit", out, "DATA"] if out else (),
    )


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """Those that the user set. A zero is one, so that it is refused."""
    return {name: value for name, value in fields.items() if value is not False and value not in (None, [], {})}


def _items(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()
