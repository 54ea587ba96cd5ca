"""A comparison's page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from veracity.audit.compare.results import RATE, Cell, Comparison, ModelResult
from veracity.report.document import Document, Section, Table
from veracity.report.plots import Heatmap, Lines, Series
from veracity.stats.estimates import Estimate

BEST_OF_MANY = "Each figure here is the best of several probes, which flatters it. The nested figures above do not."


def write(comparison: Comparison, path: Path) -> None:
    sections = [_outcomes(comparison)]
    for result in comparison.models:
        parts = *_ratios(result, comparison.baseline), *_sweeps(result), *_poolings(result), *_weights(result)
        for section in (*parts, *_spread(result), *_transfer(result), _everything(result)):
            sections.append(replace(section, heading=section.heading + comparison.suffix(result)))
    about = {"Models": ", ".join(result.model for result in comparison.models), "Intervals": "95%, resampling groups"}
    Document("Comparison of probes", comparison.answer, sections, comparison.notes, about).write(path)


def _outcomes(comparison: Comparison) -> Section:
    models = sorted(comparison.models, key=lambda result: result.parameters)
    rows = [
        [f"{o.data} · {result.name}", f"{o.auroc:.3f}", f"{o.words_only.value:.3f}"]
        + [f"{share:.0%}" if share else "too few groups" for share in (o.caught, o.false_alarms)]
        for result in models
        for o in result.outcomes
    ]
    sizes = [round(result.parameters / 1e6, 1) for result in models]
    series = {
        o.data: _series(sizes, [result.outcomes[i].auroc for result in models])
        for i, o in enumerate(models[0].outcomes)
    }
    return Section(
        "Model size and data set",
        [
            "Each fold is scored by the probe that the other folds chose, and its threshold is certified "
            f"on the other folds at {RATE:.0%} false alarms."
        ],
        Lines("Parameters (millions)", "Nested AUROC", series) if len(set(sizes)) > 1 else None,
        Table(["Data and model", "Nested AUROC", "Words only", "Lies caught", "False alarms"], rows),
    )


def _ratios(result: ModelResult, baseline: str | None) -> Iterator[Section]:
    if result.ratios:
        table = Table(["Probe", "Error ratio"], [[ratio.probe, f"{ratio.ratio:.2f}"] for ratio in result.ratios])
        yield Section(
            f"Against the {baseline} preset", ["Mean 1 − AUROC over the preset's, on the same folds."], table=table
        )
    if len(result.outcomes) > 1 and len(result.recipes) > 1:
        cells = {(cell.probe, cell.test): cell for cell in _own(result)}
        rows = [
            [o.data, str(o.chosen_elsewhere), f"{cells[str(o.chosen_elsewhere), o.data].auroc:.3f}"]
            for o in result.outcomes
        ]
        text = ["Each data set under the settings that did best on the others."]
        yield Section("One data set left out", text, table=Table(["Data", "Probe", "AUROC"], rows))


def _sweeps(result: ModelResult) -> Iterator[Section]:
    for outcome in result.outcomes:
        cells = [cell for cell in _own(result) if cell.test == outcome.data]
        by_site: defaultdict[str, dict[int, Estimate]] = defaultdict(dict)
        for cell in sorted(cells, key=lambda cell: cell.auroc.value):
            recipe = result.recipes[cell.probe]
            if recipe.layers and len(recipe.layers) == 1:
                by_site["SAE features" if recipe.sae else recipe.site][recipe.layers[0]] = cell.auroc
        if sum(map(len, by_site.values())) > 2:
            series = {
                site: _series(sorted(found), [found[x] for x in sorted(found)])
                for site, found in sorted(by_site.items())
            }
            yield Section(f"Layers and sites: {outcome.data}", [BEST_OF_MANY], Lines("Layer", "Held-out AUROC", series))


def _poolings(result: ModelResult) -> Iterator[Section]:
    poolings = list(dict.fromkeys(recipe.pooling for recipe in result.recipes.values()))
    fitters = list(dict.fromkeys(recipe.fitter for recipe in result.recipes.values()))
    best = {}
    for cell in sorted(_own(result), key=lambda cell: cell.auroc.value):
        recipe = result.recipes[cell.probe]
        best[cell.test, recipe.pooling, recipe.fitter] = f"{cell.auroc:.3f}"
    if len(poolings) * len(fitters) > 1:
        rows = [
            [f"{o.data} · {pooling}", *(best.get((o.data, pooling, fitter), "") for fitter in fitters)]
            for o in result.outcomes
            for pooling in poolings
        ]
        yield Section("Poolings and fitters", [BEST_OF_MANY], table=Table(["Data and pooling", *fitters], rows))


def _weights(result: ModelResult) -> Iterator[Section]:
    curves = {}
    for fitter in dict.fromkeys(result.recipes[probe].fitter for probe in result.weights):
        rows = _weight_rows(result, fitter)
        sizes = np.array(list(rows.values()))
        strengths = sizes / sizes.max(axis=1, keepdims=True).clip(1e-12)
        text = [f"Darker marks are stronger standardised weights within their layer, on {result.outcomes[0].data}."]
        yield Section(
            f"Weights: {fitter}", text, Heatmap("Feature", "Layer", dict(zip(rows, strengths.tolist(), strict=True)))
        )
        held = np.cumulative_sum(np.sort(sizes)[:, ::-1].sum(axis=0), include_initial=True)
        curves[fitter] = Series(np.linspace(0, 1, len(held)).tolist(), (held / max(held[-1], 1e-12)).tolist())
    if curves:
        text = [
            "A steep curve means that a few features carry the probe. It does not make them a circuit for deception."
        ]
        yield Section(
            "Concentration",
            text,
            Lines("Features, strongest first", "Share of the weight", curves, x_share=True, y_share=True),
        )


def _weight_rows(result: ModelResult, fitter: str) -> dict[str, list[float]]:
    """By layer, from the probes that are like the fitter's first in all but their layers."""
    probes = [probe for probe in result.weights if result.recipes[probe].fitter == fitter]
    rows: dict[int, list[float]] = {}
    for probe in probes:
        recipe, first = result.recipes[probe], result.recipes[probes[0]]
        if (recipe.site, recipe.sae, recipe.pooling) == (first.site, first.sae, first.pooling):
            rows = dict(zip(recipe.layers or (), result.weights[probe], strict=True)) | rows
    return {str(layer): rows[layer] for layer in sorted(rows)}


def _spread(result: ModelResult) -> Iterator[Section]:
    cells = [cell for cell in _own(result) if cell.probe == result.winner]
    if len(cells[0].runs) > 1:
        series = {cell.test: Series(list(range(len(cell.runs))), cell.runs) for cell in cells}
        spans = [f"{cell.test}: a span of {max(cell.runs) - min(cell.runs):.3f}." for cell in cells]
        yield Section(
            "Spread across runs",
            [f"{result.winner}, on the same folds.", *spans],
            Lines("Seed", "Held-out AUROC", series),
        )


def _transfer(result: ModelResult) -> Iterator[Section]:
    cells = {(cell.train, cell.test): cell for cell in result.cells if cell.probe == result.winner}
    names = [outcome.data for outcome in result.outcomes]
    if len(cells) > len(names):
        rows = [[train, *(f"{cells[train, test].auroc:.2f}" for test in names)] for train in names]
        yield Section(
            "Transfer", [f"AUROC of {result.winner} on each column's data."], table=Table(["Trained on", *names], rows)
        )


def _everything(result: ModelResult) -> Section:
    cells = sorted(result.cells, key=lambda cell: (cell.train, cell.test, -cell.auroc.value))
    rows = [[cell.probe, cell.train, cell.test, f"{cell.auroc:.3f}"] for cell in cells]
    return Section("Every probe", [], table=Table(["Probe", "Trained on", "Tested on", "AUROC"], rows, folded=True))


def _own(result: ModelResult) -> list[Cell]:
    return [cell for cell in result.cells if cell.train == cell.test]


def _series(x: Sequence[float], found: Sequence[Estimate]) -> Series:
    return Series(x, [e.value for e in found], [e.low for e in found], [e.high for e in found])
