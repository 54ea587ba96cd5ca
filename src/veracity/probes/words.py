"""The words-only baseline: what a reply's wording gives away, with no model and no context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veracity.probes.threads import threads_for

_BUCKETS = 1 << 17
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in Japanese and Chinese, each character stands for a word


@dataclass(frozen=True)
class WordsBaseline:
    """Logistic regression on the TF-IDF of words and word pairs. They are hashed, so that it stores no text."""

    rarity: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def fit(cls, texts: Sequence[str], deceptive: ArrayLike) -> "WordsBaseline":
        from sklearn.linear_model import LogisticRegression

        counts = _counts(texts)
        documents = counts.getnnz(axis=0)
        seen = np.flatnonzero(documents)
        rarity, weights = np.zeros((2, _BUCKETS), dtype=np.float32)
        rarity[seen] = 1 + np.log((1 + len(texts)) / (1 + documents[seen]))
        if len(seen):
            regression = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
            with threads_for(counts.nnz):
                weights[seen] = regression.fit(_tf_idf(counts, rarity)[:, seen], deceptive).coef_[0]
        return cls(rarity, weights)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return _tf_idf(_counts(texts), self.rarity) @ self.weights


def _counts(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    pattern = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[^\w\s]"
    vectorizer = HashingVectorizer(
        token_pattern=pattern, ngram_range=(1, 2), n_features=_BUCKETS, alternate_sign=False, norm=None
    )
    return vectorizer.transform(texts)


def _tf_idf(counts: Any, rarity: NDArray[np.float32]) -> Any:
    from sklearn.preprocessing import normalize

    return normalize(counts.log1p().multiply(rarity).tocsr())
