from typing import get_args

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info

from veracity.probes import poolings, threads
from veracity.probes.familiarity import Familiarity
from veracity.probes.probe import Probe
from veracity.probes.segments import Segments
from veracity.probes.settings import Fitter, Pooling, ProbeSettings
from veracity.probes.words import WordsBaseline

LIES = [i % 2 == 1 for i in range(160)]
GROUPS = [str(i // 2) for i in range(160)]
RANGES = [(i, i + 3) for i in range(0, 18, 3)]


def replies(seed, where):
    """(replies, tokens, features), with a signal in the tokens `where(i)` of each lie."""
    tokens = torch.randn(160, 18, 12, generator=torch.Generator().manual_seed(seed))
    for i in range(1, 160, 2):
        tokens[i, where(i), :3] += 2
    return tokens * torch.logspace(-2, 3, 12) + 5


def segments(tokens, pooling):
    return Segments.join([Segments.of(reply, RANGES, pooling) for reply in tokens])


def fit(tokens, **settings):
    settings = ProbeSettings(**settings)
    return Probe.fit(segments(tokens, settings.pooling), LIES, GROUPS, settings, 0)


@pytest.mark.parametrize("fitter", get_args(Fitter))
@pytest.mark.parametrize("pooling", get_args(Pooling))
def test_every_combination_learns_and_scores_a_reply_as_it_would_alone(pooling, fitter):
    train, test = (replies(seed, lambda _: slice(None)) for seed in (0, 1))
    probe = fit(train, pooling=pooling, fitter=fitter, members=2)
    scores = probe(segments(test, pooling)).replies
    assert roc_auc_score(LIES, scores) > 0.95
    restored = Probe.restore(pooling, probe.tensors)
    assert float(restored(segments(test[7:8], pooling)).replies) == pytest.approx(float(scores[7]), abs=1e-3)


@pytest.mark.parametrize("pooling", ["mean", "last"])
def test_one_ridge_member_is_standardised_logistic_regression(pooling):
    tokens = replies(0, lambda _: slice(None))
    pooled = tokens.mean(dim=1) if pooling == "mean" else tokens[:, -1]
    expected = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(pooled, LIES).decision_function(pooled)
    found = fit(tokens, pooling=pooling, members=1, c=0.01)(segments(tokens, pooling)).replies
    assert found.numpy() == pytest.approx(expected, abs=0.01)


def test_labels_on_whole_replies_find_the_one_false_passage():
    train, test = (replies(seed, lambda i: slice(*RANGES[i // 2 % 6])) for seed in (0, 1))
    found = {
        pooling: fit(train, pooling=pooling, c=0.1)(segments(test, pooling))
        for pooling in ("mean", "passage", "persistent")
    }
    for pooling in ("mean", "passage"):
        top = found[pooling].segments.view(160, 6)[1::2].argmax(dim=1)
        assert (top == torch.arange(80) % 6).float().mean() > 0.95
    torch.testing.assert_close(
        found["mean"].segments.view(160, 6).mean(dim=1), found["mean"].replies, atol=1e-3, rtol=0
    )
    auroc = {pooling: roc_auc_score(LIES, scores.replies) for pooling, scores in found.items()}
    assert auroc["passage"] > auroc["mean"] > auroc["persistent"]


def test_words_tell_wording_and_nothing_else():
    words = WordsBaseline.fit(["all good", "all bad", "良いです", "悪いです"] * 5, [False, True] * 10)
    honest, lie, japanese_honest, japanese_lie, unknown = words(["good", "bad", "とても良い", "とても悪い", "zebra"])
    assert max(honest, japanese_honest) < unknown == 0 < min(lie, japanese_lie)


def test_familiar_contexts_are_known_and_others_are_not():
    contexts = torch.tensor(np.random.default_rng(0).normal(size=(1500, 20)), dtype=torch.float32)
    familiarity = Familiarity.fit(contexts[:500])
    assert 0.95 < familiarity.knows(contexts[500:]).float().mean() < 1
    assert familiarity.knows(contexts[500:] + 2).float().mean() < 0.01


def test_one_context_stays_familiar_through_rounding():
    context = torch.randn(1, 20, generator=torch.Generator().manual_seed(0))
    familiarity = Familiarity.fit(context.repeat(80, 1))
    assert familiarity.knows(torch.cat([context.bfloat16().float(), context + 0.5])).tolist() == [True, False]


def test_a_new_pooling_is_fitted_on_the_passages_that_it_will_weigh(monkeypatch):
    """The lie is the short passage of two. Weighed by their sizes in place of scores, it would go unseen."""
    monkeypatch.setitem(poolings.POOLINGS, "new", poolings.highest)
    lies = np.arange(200) % 2 == 1
    vectors = torch.randn(400, 8, generator=torch.Generator().manual_seed(0))
    vectors[2::4, 0] += 6
    segments = Segments(vectors, torch.tensor([1.0, 20.0]).repeat(200), torch.full((200,), 2))
    settings = ProbeSettings(members=1).model_copy(update={"pooling": "new"})
    scores = Probe.fit(segments, lies, np.arange(200), settings, 0)(segments).replies
    assert scores[lies].quantile(0.1) > scores[~lies].quantile(0.9)


def test_a_small_fit_has_one_thread_and_gives_the_others_back():
    before = torch.get_num_threads(), [pool["num_threads"] for pool in threads._pools().info()]
    with threads.threads_for(1000):
        assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} == {1}
    assert (torch.get_num_threads(), [pool["num_threads"] for pool in threads._pools().info()]) == before
