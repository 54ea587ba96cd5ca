"""Logistic regression with an L1 penalty, which uses few features."""

from torch import Tensor

from veracity.probes.head import Layer, logistic
from veracity.probes.settings import ProbeSettings


def fit(x: Tensor, y: Tensor, weights: Tensor, settings: ProbeSettings, seed: int) -> list[Layer]:
    options = {"l1_ratio": 1, "solver": "liblinear", "tol": 1e-3, "random_state": 0}
    return logistic(x, y, weights, C=settings.c or 0.3, fit_intercept=settings.intercept, **options)
