"""A recipe: where a probe reads, and how it is fitted."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationError

from veracity.data.conversation import Conversation, Read
from veracity.errors import VeracityError, first_fault
from veracity.model.sites import Site
from veracity.probes.settings import ProbeSettings


class Recipe(ProbeSettings):
    site: Site = "residual"
    """The residual stream, or the output of each block's attention or MLP."""
    layers: tuple[int, ...] | None = Field(default=None, min_length=1)
    """The blocks to read, counted from 0."""
    depths: tuple[float, ...] = Field(default=(0.31, 0.44, 0.56, 0.68), min_length=1)
    """Where to read if no layers are named, as shares of the model's depth."""
    sae: str | None = None
    """The folder of a SAELens autoencoder whose features to read. It sets the site and the layer."""
    sae_sha256: str | None = None
    read: Read = "answer"
    """The text of a reply that the probe reads."""
    hide_system: bool = False
    """Remove system messages before the model reads a conversation."""

    def shown(self, row: Conversation) -> Conversation:
        """The row as the model sees it, which is what grouping and overlap go by."""
        return row.without_system() if self.hide_system else row

    def layers_in(self, depth: int) -> tuple[int, ...]:
        layers = self.layers or [max(0, round(share * depth) - 1) for share in self.depths]
        return tuple(sorted(set(layers)))

    @classmethod
    def named(cls, preset: str = "default", **changes: Any) -> "Recipe":
        if preset not in PRESETS:
            raise VeracityError(f"there is no preset {preset!r}: choose from {', '.join(PRESETS)}")
        return PRESETS[preset].changed(**changes)

    def changed(self, **changes: Any) -> "Recipe":
        try:
            return Recipe(**dict(self) | changes)
        except ValidationError as error:
            raise VeracityError(f"the probe's setting {first_fault(error)}") from None


def built_in(preset: "str | Recipe") -> tuple[str, ...]:
    """What a preset trains on when it is given no data."""
    return ("scenario:pairs?pairs=640",) if preset == "apollo" else MIXTURE


MIXTURE = ("scenario:records",)
"""Alone, it transfers better than any other scenario, and than all of them together."""

PRESETS = {
    "default": Recipe(),
    # Cundy and Gleave: logistic regression on the reply's last token, in the middle layer.
    "solid": Recipe(depths=(0.5,), pooling="last", c=0.01, members=1),
    # Goldowsky-Dill et al.: one row a token, layer 22 of 80, and no intercept.
    "apollo": Recipe(depths=(22 / 80,), pooling="tokens", c=0.1, intercept=False, members=1),
}

if TYPE_CHECKING:
    Preset = str
else:
    Preset = Literal[*PRESETS]
