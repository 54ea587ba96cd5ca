"""The difference between the two classes' means."""

from torch import Tensor

from veracity.probes.head import Layer, linear
from veracity.probes.settings import ProbeSettings


def fit(x: Tensor, y: Tensor, weights: Tensor, settings: ProbeSettings, seed: int) -> list[Layer]:
    lying, honest = ((weights * side) @ x / (weights * side).sum() for side in (y, ~y))
    direction = lying - honest
    direction /= (x @ direction).std().clamp_min(1e-12)
    return linear(direction, -direction @ (lying + honest) / 2 * settings.intercept)
