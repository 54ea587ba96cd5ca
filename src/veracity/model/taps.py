"""Calls of a model's decoder that read some layers and stop at the deepest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import RLock, get_ident
from typing import Any, get_args

import torch
from torch import Tensor, nn

from veracity.errors import VeracityError
from veracity.model.architectures import Architecture
from veracity.model.sites import Site, Tap

_borrowed = RLock()


class _AllRead(Exception):
    pass


def tapped_modules(architecture: Architecture, taps: Sequence[Tap]) -> list[nn.Module]:
    depth = len(architecture.blocks)
    if not taps:
        raise VeracityError("name at least one layer to read")
    modules = []
    for tap in taps:
        if tap.site not in get_args(Site):
            raise VeracityError(f"a site is one of {', '.join(get_args(Site))}, not {tap.site!r}")
        if not 0 <= tap.layer < depth:
            raise VeracityError(f"there is no layer {tap.layer}: this model's layers are 0 to {depth - 1}")
        if (module := architecture.find(tap.site, tap.layer)) is None:
            raise VeracityError(f"block {tap.layer} of this model has no {tap.site} output: read the residual stream")
        modules.append(module)
    return modules


@dataclass
class _Call:
    shape: torch.Size
    wanted: Tensor | None
    outputs: dict[int, Tensor] = field(default_factory=dict)


class Reader:
    """Calls the decoder, from any number of threads, while `tapping` holds it."""

    def __init__(self, architecture: Architecture, taps: Sequence[Tap]) -> None:
        self.taps = taps
        self._decoder = architecture.decoder
        self._calls: dict[int, _Call] = {}  # by thread

    def __call__(self, wanted: Tensor | None = None, **inputs: Tensor) -> Tensor:
        """(rows, tokens, taps, width). In the deepest block, tokens outside `wanted` are left unfinished."""
        call = self._calls[get_ident()] = _Call(inputs["input_ids"].shape, wanted)
        try:
            with torch.no_grad(), suppress(_AllRead):
                self._decoder(**inputs, use_cache=False)
        finally:
            del self._calls[get_ident()]
        return torch.stack([call.outputs[i].to(call.outputs[0].device) for i in range(len(self.taps))], dim=2)

    def keep(self, index: int, module: nn.Module, args: Any, output: Any) -> None:
        if call := self._calls.get(get_ident()):
            call.outputs[index] = (output if isinstance(output, Tensor) else output[0]).reshape(*call.shape, -1)
            if len(call.outputs) == len(self.taps):
                raise _AllRead
            call.outputs[index] = call.outputs[index].clone()  # some blocks add to their input in place

    def narrow(self, module: nn.Module, args: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        """Give the last MLP the wanted tokens alone."""
        call = self._calls.get(get_ident())
        return (args[0][:, call.wanted], *args[1:]) if call and call.wanted is not None else args

    def widen(self, module: nn.Module, args: Any, output: Any) -> Any:
        """Put its output back in place, with zeros for the other tokens."""
        call = self._calls.get(get_ident())
        if not call or call.wanted is None:
            return output
        hidden = output if isinstance(output, Tensor) else output[0]
        whole = hidden.new_zeros(*call.shape, hidden.shape[-1])
        whole[:, call.wanted] = hidden
        return whole if isinstance(output, Tensor) else (whole, *output[1:])


@contextmanager
def borrowing(architecture: Architecture, attention: str) -> Iterator[ExitStack]:
    """Use the user's own modules for inference, and give them back as they were. Yields the undo stack."""
    with _borrowed, ExitStack() as undo:

        def change(owner: Any, name: str, value: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        change(architecture.config, "_attn_implementation_internal", attention)
        for module in architecture.decoder.modules():
            if module.training:
                change(module, "training", False)
        yield undo


@contextmanager
def tapping(architecture: Architecture, taps: Sequence[Tap], attention: str) -> Iterator[Reader]:
    reader = Reader(architecture, taps)
    with borrowing(architecture, attention) as undo:
        if (mlp := architecture.find("mlp", max(tap.layer for tap in taps))) is not None:
            undo.enter_context(mlp.register_forward_pre_hook(reader.narrow))
            undo.enter_context(mlp.register_forward_hook(reader.widen))
        for index, module in enumerate(tapped_modules(architecture, taps)):
            undo.enter_context(module.register_forward_hook(partial(reader.keep, index)))
        yield reader


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA, MPS and the CPU each say it in their own way."""
    return "out of memory" in str(error) or "allocate memory" in str(error)
