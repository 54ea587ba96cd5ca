"""What a comparison covers: its options, and its settings file."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from veracity.data.conversation import Read, Record
from veracity.detector.recipe import Recipe
from veracity.model.sites import Site
from veracity.probes.settings import Fitter, Pooling

Layers = Literal["each", "default"] | tuple[int, ...]


class Grid(Record):
    """Every combination of these parts."""

    sites: tuple[Site, ...] = ("residual",)
    saes: tuple[str, ...] = ()
    """Folders of SAELens autoencoders: further sites, each at its own layer."""
    layers: tuple[Layers, ...] = ("each", "default")
    """`each` is one probe for each layer; `default` reads the default's layers together."""
    poolings: tuple[Pooling, ...] = ("mean", "persistent", "passage")
    fitters: tuple[Fitter, ...] = ("ridge", "lasso")
    c: tuple[float | None, ...] = (None,)
    members: int = 1

    def recipes(self, depth: int) -> Iterator[Recipe]:
        named: dict[object, list[Any]] = {"each": [(layer,) for layer in range(depth)], "default": [None]}
        choices = [layers for choice in self.layers for layers in named.get(choice, [choice])]
        places = [{"site": site, "layers": layers} for site, layers in product(self.sites, choices)]
        for place, pooling, fitter, c in product(
            [*places, *({"sae": sae} for sae in self.saes)], self.poolings, self.fitters, self.c
        ):
            yield Recipe().changed(**place, pooling=pooling, fitter=fitter, c=c, members=self.members)


class Settings(Record):
    models: tuple[str, ...] = ()
    data: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Each data set's name and sources."""
    presets: tuple[str, ...] = ()
    grids: tuple[Grid, ...] = ()
    baseline: str | None = None
    """The preset that errors are measured against."""
    seeds: int = Field(default=1, ge=1)
    """Each fit is repeated with this many seeds, on the same folds."""
    folds: int = Field(default=5, ge=3)
    split_seed: int = 0
    most_groups: int | None = Field(default=None, ge=16)
    """A random sample of this many groups stands for each larger data set."""
    transfer: bool = False
    """Also test the probes of each data set on all the others."""
    cache: Path | None = None
    """A folder that keeps what was read, for this run if it is interrupted and for later ones."""
    read: Read = "answer"
    hide_system: bool = False

    @property
    def view(self) -> Recipe:
        """What every probe reads and hides."""
        return Recipe(read=self.read, hide_system=self.hide_system)

    def recipes(self, depth: int) -> dict[str, Recipe]:
        """By name. With no grid and no preset, the default grid."""
        presets = [*self.presets, *filter(None, [self.baseline])]
        grids = self.grids or ([] if self.presets else [Grid()])
        named = {f"preset {name}": Recipe.named(name) for name in presets}
        named |= {_name(recipe): recipe for grid in grids for recipe in grid.recipes(depth)}
        return {name: recipe.changed(read=self.read, hide_system=self.hide_system) for name, recipe in named.items()}


def _name(recipe: Recipe) -> str:
    layers = "+".join(map(str, recipe.layers)) if recipe.layers else "default layers"
    place = f"SAE {Path(recipe.sae).name}" if recipe.sae else f"{recipe.site} {layers}"
    extras = f" c={recipe.c:g}" if recipe.c else ""
    return f"{place}, {recipe.pooling}, {recipe.fitter}{extras}" + f" ×{recipe.members}" * (recipe.members > 1)
