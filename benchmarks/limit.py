"""The machine's limit: the time that its matrix-multiply rate needs for the distinct tokens, attention included."""

from functools import partial

import torch
from timing import seconds

from veracity.model import tree

PRODUCT_ROWS = (2048, 4096, 8192, 16384) if torch.cuda.is_available() else (512, 1024, 2048, 4096)
NEAR_THE_LIMIT = 0.85
"""A workload that reaches this share of the limit meets any ratio asked of it."""


def token_rows(model, data):
    return [model.locator.locate(row, row.replies, "answer")[row.replies[0]].row for row in data]


def multiply(operands):
    for x, weight, out in operands:
        torch.mm(x, weight.T, out=out)


def limit(model, rows, layer):
    """In seconds, and the best rate on the model's own matrices, in operations a second."""
    blocks = model.architecture.blocks[: layer + 1]
    matrices = [weight.detach() for weight in blocks[0].parameters() if weight.ndim == 2]
    per_token = sum(2 * weight.numel() for weight in matrices)
    rate = 0
    for tokens in PRODUCT_ROWS:
        inputs = [torch.randn(tokens, weight.shape[1]).to(weight) for weight in matrices]
        outputs = [weight.new_empty(tokens, len(weight)) for weight in matrices]
        operands = list(zip(inputs, matrices, outputs, strict=True)) * len(blocks)
        rate = max(rate, len(blocks) * tokens * per_token / seconds(partial(multiply, operands)))
    config = model.architecture.config
    branches = tree.branches(rows)
    keys = sum((branch.start + branch.end + 1) * len(branch) / 2 for branch in branches)
    work = sum(map(len, branches)) * per_token + keys * 4 * config.num_attention_heads * config.head_dim
    return len(blocks) * work / rate, rate
