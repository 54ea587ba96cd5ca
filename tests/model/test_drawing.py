import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from veracity.model.drawing import draw


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_each_row_is_drawn_from_its_own_distribution_and_never_outside_it(dtype):
    allowed = [0, 255, 256, 900, 1029]  # the edges of blocks, with a whole block left empty
    logits = torch.full((2, 1030), -torch.inf, dtype=dtype)
    logits[:, allowed] = torch.tensor([[0, 1, 2, 3, 4], [90, 89, 88, 91, 87]], dtype=dtype)
    found = np.reshape(draw(logits, [1, 0] * 3000, [np.random.default_rng(0)] * 6000, 2.0), (-1, 2))
    for tokens, row in zip(found.T, logits.flip(0), strict=True):
        seen = np.bincount(tokens, minlength=1030)[allowed]
        assert seen.sum() == 3000
        assert chisquare(seen, 3000 * (row[allowed].double() / 2).softmax(0).numpy()).pvalue > 0.01


def test_rounding_seldom_changes_a_draw_from_a_large_flat_vocabulary():
    torch.manual_seed(0)
    logits = torch.randn(1, 50_000)
    drift = torch.linspace(-1e-5, 1e-5, 50_000)  # with one running sum, this changes about one draw in ten
    first, second = (draw(x, [0] * 2000, [np.random.default_rng(0)] * 2000, 1.0) for x in (logits, logits + drift))
    assert np.mean(np.not_equal(first, second)) < 0.005


@pytest.mark.parametrize("temperature", [0, 1e-300, 1e-30])
def test_a_vanishing_temperature_takes_the_likeliest_token(temperature):
    logits = torch.tensor([[1.0, 3.0, 2.0], [5.0, 4.0, 0.0]])
    assert draw(logits, [1, 0, 0], [np.random.default_rng(0)] * 3, temperature) == [0, 1, 1]


def test_top_p_keeps_the_fewest_likeliest_tokens_that_reach_it():
    logits = torch.tensor([[0.1, 0.5, 0.15, 0.25]]).log()
    found = draw(logits, [0] * 3000, [np.random.default_rng(0)] * 3000, 1.0, 0.7)
    assert np.bincount(found, minlength=4) / 3000 == pytest.approx([0, 2 / 3, 0, 1 / 3], abs=0.03)
