"""A network with one hidden layer."""

import torch
from torch import Tensor

from veracity.probes.head import Head, Layer, log_loss, minimise
from veracity.probes.settings import ProbeSettings

WIDTH = 32


def fit(x: Tensor, y: Tensor, weights: Tensor, settings: ProbeSettings, seed: int) -> list[Layer]:
    random = torch.Generator().manual_seed(seed)
    layers = [
        (torch.randn(1, inputs, outputs, generator=random) / inputs**0.5, torch.zeros(1, 1, outputs))
        for inputs, outputs in ((x.shape[1], WIDTH), (WIDTH, 1))
    ]

    def loss() -> Tensor:
        penalty = sum(weight.square().sum() for weight, _ in layers) / (2 * (settings.c or 0.3))
        return log_loss(Head(layers)(x)[0], y, weights) + penalty

    minimise(loss, [tensor for layer in layers for tensor in layer])
    return layers
