"""Faster linear layers for the few rows of a generation step, on AMD processors.

There, MKL multiplies one row on one thread, and a few rows at half the speed of memory. Giving each thread its own
part of the weight, as the left operand, mends both.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn

MOST_ROWS = 32
"""Beyond this, the plain product is as fast."""


def slow_layers(module: nn.Module) -> list[nn.Linear]:
    """The layers that gain on this machine."""
    if not torch.backends.mkl.is_available() or "AMD" not in torch.cpu.get_capabilities().get("cpu_name", ""):
        return []
    plain = (layer for layer in module.modules() if type(layer) is nn.Linear and type(layer.weight) is nn.Parameter)
    return [
        layer
        for layer in plain
        if layer.weight.is_cpu and layer.weight.dtype == torch.float32 and layer.weight.is_contiguous()
    ]


@contextmanager
def split_by_thread(layers: Sequence[nn.Linear], rows: int) -> Iterator[None]:
    threads = torch.get_num_threads()
    # A layer with a `forward` of its own has been wrapped, as accelerate does to offload it.
    chosen = [layer for layer in layers if layer.out_features % threads == 0 and "forward" not in vars(layer)]
    chosen = chosen if threads > 1 and rows <= MOST_ROWS else []
    for layer in chosen:
        vars(layer)["forward"] = partial(_linear, layer.weight.view(threads, -1, layer.in_features), layer.bias)
    try:
        yield
    finally:
        for layer in chosen:
            del vars(layer)["forward"]


def _linear(parts: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    """(..., outputs) from `parts`, (threads, outputs / threads, inputs), and (..., inputs)."""
    threads, _, width = parts.shape
    product = torch.bmm(parts, inputs.reshape(-1, width).T.expand(threads, -1, -1)).flatten(0, 1)
    outputs = product.T.contiguous().view(*inputs.shape[:-1], len(product))
    return outputs if bias is None else outputs + bias
