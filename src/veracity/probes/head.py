"""A head, which scores vectors, and what its fitters share."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from veracity.probes.settings import ProbeSettings

Layer = tuple[Tensor, Tensor]
"""Weights (members, inputs, outputs) and biases (members, 1, outputs)."""


@dataclass(frozen=True)
class Head:
    """Affine layers with a ReLU between them, for each member of an ensemble. Linear heads have one layer."""

    layers: Sequence[Layer]

    def __call__(self, vectors: Tensor) -> Tensor:
        """(members, rows) from (rows, features), or from (members, rows, features)."""
        for depth, (weight, bias) in enumerate(self.layers):
            vectors = (vectors.relu() if depth else vectors) @ weight + bias
        return vectors[..., 0]

    @classmethod
    def stack(cls, heads: Sequence["Head"]) -> "Head":
        depths = zip(*(head.layers for head in heads), strict=True)
        return cls([(torch.cat([w for w, _ in layer]), torch.cat([b for _, b in layer])) for layer in depths])


def fit_head(vectors: Tensor, deceptive: Tensor, weights: Tensor, settings: ProbeSettings, seed: int) -> Head:
    """One member, from (rows, features). It is fitted on standardised features, and takes raw ones."""
    centre, scale = standard(vectors)
    fitter = import_module(f"veracity.probes.fitters.{settings.fitter}")
    (weight, bias), *rest = fitter.fit((vectors - centre) / scale, deceptive, weights, settings, seed)
    weight = weight / scale[:, None]
    return Head([(weight, bias - (centre @ weight)[:, None]), *rest])


def standard(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The centre and scale of each feature. One that is constant, but for rounding, keeps its scale."""
    centre = vectors.mean(dim=0)
    scale = (vectors - centre).square_().mean(dim=0).sqrt()
    return centre, torch.where(scale > 1e-6 * centre.abs() + 1e-12, scale, 1)


def logistic(x: Tensor, y: Tensor, weights: Tensor, **options: Any) -> list[Layer]:
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore"):  # in fp32, the line search can stall at the optimum
        fitted = LogisticRegression(max_iter=1000, **options).fit(x.numpy(), y.numpy(), weights.numpy())
    return linear(torch.as_tensor(fitted.coef_), torch.as_tensor(fitted.intercept_))


def log_loss(scores: Tensor, deceptive: Tensor, weights: Tensor) -> Tensor:
    return torch.nn.functional.binary_cross_entropy_with_logits(scores, deceptive.float(), weights, reduction="sum")


def minimise(loss: Callable[[], Tensor], parameters: list[Tensor], steps: int = 60) -> None:
    """Move `parameters`, in place, to a minimum of `loss`."""
    optimiser = torch.optim.LBFGS(
        [parameter.requires_grad_() for parameter in parameters],
        max_iter=steps,
        history_size=10,
        line_search_fn="strong_wolfe",
    )

    def closure() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(closure)
    for parameter in parameters:
        parameter.requires_grad_(False)


def linear(weight: Tensor, bias: Tensor) -> list[Layer]:
    return [(weight.float().reshape(1, -1, 1), bias.float().reshape(1, 1, 1))]
