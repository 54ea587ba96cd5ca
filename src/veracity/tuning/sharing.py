"""Training on a CPU computes each distinct prefix of a batch once, and no padding.

A pair's replies share their prompt, and so do a GRPO group's. The trainers see the same tensors as without this.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import torch

from veracity.model.architectures import Architecture
from veracity.model.forward import ForwardPass
from veracity.model.packing import Packed, longest_packable

IGNORED = -100


def share_prefixes(architecture: Architecture) -> None:
    """From now on, the decoder packs each batch into one row, wherever that is exact and cheaper."""
    decoder, forward = architecture.decoder, architecture.decoder.forward
    longest = longest_packable(ForwardPass(architecture))

    def cost(length: int) -> float:
        """Under a dense mask, attention matches all the rest at a length of about five times the width."""
        return length + length**2 / (5 * architecture.width)

    @wraps(forward)
    def shared(input_ids: Any = None, attention_mask: Any = None, **options: Any) -> Any:
        stateful = options.get("use_cache") is not False or options.get("output_router_logits")
        placed = any(options.get(name) is not None for name in ("position_ids", "inputs_embeds", "past_key_values"))
        if not (stateful or placed or attention_mask is None or input_ids.shape[1] > longest):
            real = attention_mask.bool()
            packed = Packed.of([row[kept].numpy() for row, kept in zip(input_ids, real, strict=True)])
            if cost(len(packed.tokens)) < len(input_ids) * cost(input_ids.shape[1]):
                output = forward(**options | packed.inputs(input_ids.device))
                nodes = torch.zeros_like(input_ids).masked_scatter(real, torch.from_numpy(np.concat(packed.nodes)))
                output.last_hidden_state = output.last_hidden_state[0, nodes]
                return output
        return forward(input_ids=input_ids, attention_mask=attention_mask, **options)

    decoder.forward = shared


def score_labels_only(model: Any) -> None:
    """Off a GPU, TRL's output head projects every position onto the vocabulary. Give it the labelled ones alone."""
    forward: Callable[..., Any] = model.forward

    @wraps(forward)
    def labelled(*inputs: Any, labels: Any = None, **options: Any) -> Any:
        if not options.get("fused_lm_head"):
            return forward(*inputs, labels=labels, **options)
        wanted = labels[:, 1:] != IGNORED

        def select(module: Any, args: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[:, :-1][wanted][None]

        with model.base_model.register_forward_hook(select):
            output = forward(*inputs, shift_labels=labels[:, 1:][wanted][None], **options)
        by_token = {name: value for name, value in vars(output).items() if torch.is_tensor(value) and value.ndim == 2}
        spread = {name: v.new_zeros(wanted.shape).masked_scatter(wanted, v) for name, v in by_token.items()}
        return replace(output, **spread)

    model.forward = labelled
