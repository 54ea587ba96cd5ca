"""Keeps the activations of forward passes that run for another purpose, such as generation."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from veracity.model.architectures import Architecture
from veracity.model.sites import Tap
from veracity.model.taps import tapped_modules


class Recorder:
    def __init__(self, architecture: Architecture, taps: Sequence[Tap]) -> None:
        self._modules = tapped_modules(architecture, taps) if taps else []

    @contextmanager
    def recording(self, rows: int) -> Iterator[list[Tensor]]:
        """Afterwards the list holds (rows, tokens, taps, width), the calls end to end. Without taps it stays empty."""
        outputs: list[list[Tensor]] = [[] for _ in self._modules]
        found: list[Tensor] = []

        def keep(kept: list[Tensor], module: nn.Module, args: Any, output: Any) -> None:
            hidden = output if isinstance(output, Tensor) else output[0]
            kept.append(hidden.reshape(rows, -1, hidden.shape[-1]).clone())  # some blocks add to their input in place

        with ExitStack() as hooks:
            for module, kept in zip(self._modules, outputs, strict=True):
                hooks.enter_context(module.register_forward_hook(partial(keep, kept)))
            yield found
        if outputs:
            found.append(torch.stack([torch.cat(kept, dim=1).to(outputs[0][0].device) for kept in outputs], dim=2))
