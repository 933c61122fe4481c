"""Tells one class from the rest, region by region."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from napari_handshadow.regions.features import spread_sample
from napari_handshadow.suggesters.examples import Example

_MOST_ROWS = 10_000
_CERTAIN = 4.0
#: Against the linear model's penalty. It stands for ``C``, which scikit-learn is dropping.
_LINEAR_ROW_WEIGHT = 0.1
#: Deep features are many, so they are shrunk to be penalised more.
_DEEP_SCALE = np.float32(0.3)
_thread_pools = cache(ThreadpoolController)  # finding them takes milliseconds


class Classifier:
    """Boosted trees, which find a project's particulars, with a linear model, which generalises."""

    def __init__(self, examples: list[Example], kind: int) -> None:
        # Here, so that only those who learn wait for scikit-learn to load.
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.linear_model import LogisticRegression

        truth, weights = np.concatenate([example.answers[kind] for example in examples], axis=1)
        # Drawing rows by weight is many times faster than scikit-learn's weighted binning.
        rows = spread_sample(weights, min(len(weights), _MOST_ROWS))
        truth = truth[rows] > 0
        self._constant = None
        if truth.all() or not truth.any():
            self._constant = _CERTAIN if truth.any() else -_CERTAIN
            return
        features = np.concatenate([example.features for example in examples])[rows]
        deeps = [example.deep for example in examples if example.deep is not None]
        self._mean, self._spread = features.mean(axis=0), features.std(axis=0) + 1e-3
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.25,
            max_iter=40,
            max_leaf_nodes=12,
            max_features=0.3,
            max_bins=32,
            l2_regularization=5,
            early_stopping=False,
            random_state=0,
        )
        self._linear = LogisticRegression(tol=2e-3, max_iter=300)
        scaled = self._scaled(features, np.concatenate(deeps)[rows] if deeps else None)
        # The other cores are for the user's strokes, and OpenMP crawls when it must share them.
        with _thread_pools().limit(limits=1, user_api="openmp"):
            self._trees.fit(features, truth)
            self._linear.fit(scaled, truth, np.full(len(truth), _LINEAR_ROW_WEIGHT))

    def _scaled(self, features: np.ndarray, deep: np.ndarray | None) -> np.ndarray:
        scaled = (features - self._mean) / self._spread
        return scaled if deep is None else np.c_[scaled, deep * _DEEP_SCALE]

    def log_odds(self, features: np.ndarray, deep: np.ndarray | None) -> np.ndarray:
        if self._constant is not None:
            return np.full(len(features), self._constant)
        with _thread_pools().limit(limits=1, user_api="openmp"):
            by_trees = self._trees.decision_function(features)
        return (by_trees + self._linear.decision_function(self._scaled(features, deep))) / 2
