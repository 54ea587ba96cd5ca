"""All that Veracity knows of particular architectures. Their own modules do the arithmetic."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from veracity.errors import VeracityError
from veracity.model.sites import Site

_SUBMODULES = {
    "attention": ("self_attn", "attn", "attention", "self_attention", "linear_attn", "mixer", "conv"),
    "mlp": ("mlp", "feed_forward", "block_sparse_moe", "ffn"),
}
_PURE_ATTENTION = {"full_attention", "sliding_attention", "chunked_attention", "attention", "global", "local"}
_CONTEXT_LENGTHS = ("max_position_embeddings", "max_seq_len", "seq_length")


@dataclass(frozen=True)
class Architecture:
    decoder: Any
    """The text decoder inside any wrappers, without its output head."""
    blocks: nn.ModuleList

    @classmethod
    def of(cls, module: Any) -> "Architecture":
        if not hasattr(module, "get_decoder") or module.config.is_encoder_decoder:
            raise VeracityError(f"{type(module).__name__} is not a decoder-only transformers model")
        for adapter in getattr(module, "peft_config", {}).values():
            if adapter.is_prompt_learning or getattr(adapter, "alora_invocation_tokens", None):
                raise VeracityError("this adapter changes the prompt, not the weights: use one such as LoRA")
        decoder = module.get_decoder()
        if not hasattr(decoder, "config"):  # a few models call their output head `decoder`
            decoder = module
        decoder = decoder.base_model
        depth = getattr(decoder.config, "num_hidden_layers", None)
        stacks = (m for m in decoder.modules() if isinstance(m, nn.ModuleList) and len(m) == depth)
        if (blocks := next(stacks, None)) is None:
            raise VeracityError(f"cannot find the blocks of {type(module).__name__}")
        return cls(decoder, blocks)

    @property
    def config(self) -> Any:
        return self.decoder.config

    @property
    def width(self) -> int:
        return self.config.hidden_size

    @property
    def input_device(self) -> torch.device:
        device = self.decoder.get_input_embeddings().weight.device
        return torch.device("cpu") if device.type == "meta" else device  # offloaded: accelerate moves the inputs

    @property
    def context_length(self) -> int:
        return context_length(self.config)

    @property
    def batchable_length(self) -> int:
        """Rows longer than this run alone: LongRoPE rescales a whole batch by its longest row."""
        rope = getattr(self.config, "rope_parameters", None) or {}
        return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else sys.maxsize

    @property
    def may_share_prefixes(self) -> bool:
        """False where tokens are known to meet outside attention, or to count their place in the batch."""
        kinds = getattr(self.config, "layer_types", None) or ()
        return set(kinds) <= _PURE_ATTENTION and not getattr(self.config, "attn_temperature_tuning", False)

    @property
    def exact_attention(self) -> str:
        """The attention for padded rows: the model's own, unless that would drop a soft cap."""
        return "eager" if getattr(self.config, "attn_logit_softcapping", None) else self.config._attn_implementation

    @property
    def settings(self) -> list[Any]:
        """What changes activations without changing a weight: rotary scaling, the window and the soft cap."""
        rope = getattr(self.config, "rope_parameters", None) or {}
        ropes = [value for _, value in sorted(rope.items()) if isinstance(value, dict)] or [rope]
        scaling = [[float(rope.get(name) or 1) for name in ("rope_theta", "factor")] for rope in ropes]
        return [
            scaling,
            *(getattr(self.config, name, None) for name in ("sliding_window", "attn_logit_softcapping")),
        ]

    def find(self, site: Site, layer: int) -> nn.Module | None:
        """The module whose output is `site` in block `layer`."""
        block = self.blocks[layer]
        if site == "residual":
            return block
        return next((getattr(block, name) for name in _SUBMODULES[site] if hasattr(block, name)), None)


def context_length(config: Any) -> int:
    """The most tokens that a row may have."""
    return next(filter(None, (getattr(config, name, None) for name in _CONTEXT_LENGTHS)), sys.maxsize)


def special_attention(module: nn.Module, settings: dict[str, Any]) -> Callable[..., Any] | None:
    """The model's own attention function, where it has a soft cap or sinks that a fused kernel lacks."""
    if settings.get("softcap") is None and settings.get("s_aux") is None:
        return None
    return sys.modules[type(module).__module__].eager_attention_forward
