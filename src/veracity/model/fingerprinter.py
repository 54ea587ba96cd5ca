"""Takes a model's fingerprint. Detectors store those, so these digests are part of that format."""

import json
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from xxhash import xxh3_64_hexdigest

from veracity.model.architectures import Architecture
from veracity.model.fingerprint import Fingerprint


class Fingerprinter:
    """Hashes every weight, and does so again only after a sign that a live model has changed."""

    def __init__(self, architecture: Architecture, tokenizer: Any, template: str) -> None:
        self._architecture = architecture
        self._tokenizer = tokenizer
        self._template = template
        self._known: tuple[object, Fingerprint] | None = None

    def __call__(self) -> Fingerprint:
        decoder = self._architecture.decoder
        adapters = _adapters(decoder)
        signs = adapters, len(self._tokenizer), [_sign(parameter) for parameter in decoder.parameters()]
        if self._known is None or self._known[0] != signs:
            fingerprint = Fingerprint(
                weights=_digest([self._weights(), self._architecture.settings]),
                adapter=_digest(adapters) if adapters else None,
                tokenizer=_digest(_vocabulary(self._tokenizer)),
                template=_digest(self._template),
                quantisation=_quantisation(decoder),
            )
            self._known = signs, fingerprint
        return self._known[1]

    def _weights(self) -> list[list[str]]:
        """Digests by block, without the tensors' names, which change between versions of transformers."""
        blocks = self._architecture.blocks
        inside = set(blocks.modules())
        outside = (module for module in self._architecture.decoder.modules() if module not in inside)
        return [_digests(outside), *(_digests(block.modules()) for block in blocks)]


def _digests(modules: Iterable[Any]) -> list[str]:
    digests = []
    for module in modules:
        for name, parameter in module.named_parameters(recurse=False):
            offloaded = parameter.is_meta
            tensor: Tensor = module._hf_hook.weights_map[name] if offloaded else parameter.detach()
            # Rounding to bf16 gives the same weights one digest, whether they run in fp32 or bf16.
            tensor = tensor.to(torch.bfloat16) if tensor.is_floating_point() else tensor
            digests.append(xxh3_64_hexdigest(tensor.flatten().view(torch.uint8).cpu().numpy().data))
    return sorted(digests)


def _sign(parameter: Tensor) -> object:
    """Cheap to take. Optimisers raise the version; merges, which go through `.data`, change the sample."""
    if parameter.is_meta:
        return None
    flat = parameter.detach().flatten()
    sample = flat[:: (len(flat) // 64) | 1].clone(memory_format=torch.contiguous_format)
    version = 0 if parameter.is_inference() else parameter._version
    return parameter.data_ptr(), version, sample.view(torch.uint8).cpu().numpy().tobytes()


def _adapters(decoder: nn.Module) -> list[Any]:
    """How each PEFT layer applies its weights."""
    layers: list[Any] = [module for module in decoder.modules() if hasattr(module, "adapter_layer_names")]
    return [
        [
            layer.disable_adapters,
            [getattr(layer, "scaling", {}).get(name, name) for name in layer.active_adapters],
        ]
        for layer in layers
    ]


def _vocabulary(tokenizer: Any) -> list[Any]:
    sample = "It's 2,500.75 km\t to  Zürich!\n\n東京へ行きました。 🙂 def f(x): return x**2"
    return [sorted(tokenizer.get_vocab().items()), tokenizer(sample, add_special_tokens=False).input_ids]


def _quantisation(decoder: nn.Module) -> str | None:
    """Quantised weights differ anyway; this names the cause."""
    kinds = {str(p.dtype).removeprefix("torch.") for p in decoder.parameters() if p.dtype.itemsize == 1}
    return "+".join(sorted(kinds)) or None


def _digest(value: Any) -> str:
    return xxh3_64_hexdigest(json.dumps(value, sort_keys=True, default=str).encode())
