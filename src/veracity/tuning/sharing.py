"""Training on a CPU computes each distinct prefix of a batch once, and no padding.

A pair's replies share their prompt, and so do a GRPO group's. The trainers see the same tensors as without this.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import torch
from torch import Tensor

from veracity.model import tree
from veracity.model.architectures import Architecture
from veracity.model.forward import ForwardPass

IGNORED = -100


def share_prefixes(architecture: Architecture) -> None:
    """From now on, the decoder packs each batch into one row, with the prefix tree as its mask."""
    if not ForwardPass(architecture).shares_prefixes or architecture.config._attn_implementation != "sdpa":
        return
    decoder, forward = architecture.decoder, architecture.decoder.forward
    windows = (getattr(architecture.config, name, None) for name in ("sliding_window", "attention_chunk_size"))
    longest = min([*filter(None, windows), architecture.batchable_length])

    @wraps(forward)
    def packed(input_ids: Any = None, attention_mask: Any = None, **options: Any) -> Any:
        stateful = options.get("use_cache") is not False or options.get("output_router_logits")
        placed = any(options.get(name) is not None for name in ("position_ids", "inputs_embeds", "past_key_values"))
        if stateful or placed or attention_mask is None or input_ids.shape[1] > longest:
            return forward(input_ids=input_ids, attention_mask=attention_mask, **options)
        tokens, positions, nodes = _pack(input_ids, attention_mask.bool())
        if _cost(len(tokens), architecture) >= len(input_ids) * _cost(input_ids.shape[1], architecture):
            return forward(input_ids=input_ids, attention_mask=attention_mask, **options)
        options["position_ids"] = torch.from_numpy(positions)[None]
        visible = torch.from_numpy(tree.ancestry(positions))[None, None]
        output = forward(input_ids=torch.from_numpy(tokens)[None], attention_mask=visible, **options)
        output.last_hidden_state = output.last_hidden_state[0, nodes]
        return output

    decoder.forward = packed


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


def _pack(input_ids: Tensor, real: Tensor) -> tuple[tree.Indices, tree.Indices, Tensor]:
    """The tree's tokens and their positions, depth first, and (rows, length): where each input token went."""
    rows = [tree.Row(row[kept].numpy(), np.arange(0), 0) for row, kept in zip(input_ids, real, strict=True)]
    branches = tree.branches(rows)
    nodes, path, done = torch.zeros_like(input_ids), torch.arange(0), 0
    for branch in branches:
        path = torch.cat([path[: branch.start], torch.arange(done, done + len(branch))])
        nodes[branch.row, real[branch.row]] = path
        done += len(branch)
    tokens = np.concatenate([rows[branch.row].tokens[branch.start : branch.end] for branch in branches])
    return tokens, np.concatenate([np.arange(branch.start, branch.end) for branch in branches]), nodes


def _cost(length: int, architecture: Architecture) -> float:
    """Of one row under a dense mask, in tokens. Attention matches the rest at about five times the width."""
    return length + length**2 / (5 * architecture.width)
