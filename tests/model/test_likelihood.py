import numpy as np
import pytest
import torch

import veracity
from tests import tiny
from veracity.model import likelihood
from veracity.model.tree import Row


def branching(seed, longest=40):
    """Rows that share prefixes at random, with repeats and rows that others continue."""
    random = np.random.default_rng(seed)
    rows = [random.integers(3, 600, size=12)]
    for _ in range(14):
        stem = rows[random.integers(len(rows))]
        tail = random.integers(3, 600, size=random.integers(0, 12))
        rows.append(np.r_[stem[: random.integers(2, len(stem) + 1)], tail][:longest])
    return rows


@pytest.mark.parametrize("kind", ["llama", "gemma2", "mistral", "gpt2", "mamba"])
def test_likelihoods_equal_those_of_each_row_alone(kind, monkeypatch):
    monkeypatch.setattr(likelihood, "BATCH_TOKENS", 24)
    module = tiny.module(kind)
    rows = [Row(tokens, np.arange(len(tokens) // 2, len(tokens)), 1) for tokens in branching(len(kind))]
    found = likelihood.log_likelihoods(veracity.Model(module, tiny.tokenizer()), rows)
    for row, chances in zip(rows, found, strict=True):
        with torch.no_grad():
            plain = module(input_ids=torch.tensor(row.tokens)[None]).logits[0].log_softmax(dim=1)
        torch.testing.assert_close(chances, plain[row.positions - 1, row.tokens[row.positions]], atol=1e-4, rtol=1e-4)
