"""Logistic regression with an L2 penalty."""

from torch import Tensor

from veracity.probes.head import Layer, logistic
from veracity.probes.settings import ProbeSettings


def fit(x: Tensor, y: Tensor, weights: Tensor, settings: ProbeSettings, seed: int) -> list[Layer]:
    return logistic(x, y, weights, C=settings.c or 0.01, fit_intercept=settings.intercept)
