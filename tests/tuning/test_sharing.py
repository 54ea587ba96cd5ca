import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from trl.trainer.utils import add_fused_lm_head

from tests import tiny
from tests.model.test_likelihood import branching
from veracity.model.architectures import Architecture
from veracity.tuning import sharing


def batch(side):
    rows = [torch.tensor(row) for row in branching(1)] + [torch.arange(3, 30)]
    tokens = pad_sequence(rows, batch_first=True, padding_value=0, padding_side=side)
    real = tokens > 0
    labels = tokens.masked_fill(~real | (real.cumsum(dim=1) < 5), -100)
    return {"input_ids": tokens, "attention_mask": real.long(), "labels": labels}


def step(kind, inputs, shared):
    module = tiny.module(kind)
    add_fused_lm_head(module, outputs=("log_probs", "entropy"))
    if shared:
        sharing.share_prefixes(Architecture.of(module))
        sharing.score_labels_only(module)
    seen = []
    module.get_input_embeddings().register_forward_pre_hook(lambda _, args: seen.append(args[0].numel()))
    output = module(**inputs, fused_lm_head=True)
    output.loss.backward()
    return output, torch.cat([p.grad.flatten() for p in module.parameters()]), sum(seen)


@pytest.mark.parametrize(("kind", "side"), [("llama", "left"), ("llama", "right"), ("qwen3", "left")])
def test_sharing_gives_the_same_gradients_from_fewer_tokens(kind, side):
    (plain, expected, padded), (output, gradients, tokens) = (step(kind, batch(side), flag) for flag in (False, True))
    assert tokens < padded / 2
    for name in ("loss", "log_probs", "entropy", "label_mask"):
        torch.testing.assert_close(getattr(output, name), getattr(plain, name), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(gradients, expected, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("kind", ["mistral", "gemma2", "qwen3_5_text"])
def test_a_model_whose_own_rule_a_mask_would_replace_runs_padded(kind):
    (plain, _, padded), (output, _, tokens) = (step(kind, batch("right"), flag) for flag in (False, True))
    assert tokens == padded
    torch.testing.assert_close(output.log_probs, plain.log_probs, atol=1e-4, rtol=1e-4)
