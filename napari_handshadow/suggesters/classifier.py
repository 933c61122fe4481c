"""Tells one class from the rest, region by region."""

import numpy as np

from napari_handshadow.suggesters.examples import Example

ITER, LEAVES, C, TREES, DEEP_C = 30, 12, 0.05, 0.5, 0.01


class Classifier:
    """Boosted trees, which find a project's particulars, with a linear model, which generalises."""

    def __init__(self, examples: list[Example], kind: int) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.linear_model import LogisticRegression

        features = np.concatenate([example.features for example in examples])
        truth, weights = (
            np.concatenate(parts)
            for parts in zip(*(e.answers[kind] for e in examples), strict=True)
        )
        deep = None if examples[0].deep is None else np.concatenate([e.deep for e in examples])
        self._mean, self._spread = features.mean(axis=0), features.std(axis=0) + 1e-3
        self._constant = None
        if not (weights[truth].any() and weights[~truth].any()):
            self._constant = 4.0 if weights[truth].any() else -4.0
            return
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.25,
            max_iter=ITER,
            max_leaf_nodes=LEAVES,
            max_features=0.3,
            max_bins=32,
            l2_regularization=5,
            early_stopping=False,
            random_state=0,
        ).fit(features, truth, weights)
        self._linear = LogisticRegression(C=C, tol=2e-3, max_iter=300)
        self._linear.fit(self._scaled(features, deep), truth, weights)

    def _scaled(self, features: np.ndarray, deep: np.ndarray | None) -> np.ndarray:
        scaled = (features - self._mean) / self._spread
        return scaled if deep is None else np.c_[scaled, deep * np.float32((DEEP_C / C) ** 0.5)]

    def log_odds(self, features: np.ndarray, deep: np.ndarray | None) -> np.ndarray:
        if self._constant is not None:
            return np.full(len(features), self._constant)
        linear = self._linear.decision_function(self._scaled(features, deep))
        return TREES * self._trees.decision_function(features) + (1 - TREES) * linear
