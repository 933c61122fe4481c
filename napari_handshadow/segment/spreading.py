"""How far strokes spread: a small network over the region graph, taught on generated pictures."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from napari_handshadow.regions.pools import pooled
from napari_handshadow.segment.evidence import Evidence

WEIGHTS = Path(__file__).with_suffix(".npz")
#: Which of ``Evidence.pools`` each round averages over.
ROUNDS = (0, 1, 2, 5, 0, 3, 4, 2, 1, 0)


def forward(weights: Mapping[str, Any], features: Any, pools: Sequence[Callable]) -> Any:
    """Written for NumPy arrays and for the tensors that train it alike."""
    state = (features @ weights["in"] + weights["in_bias"]).clip(min=0) @ weights["narrow"]
    for step, pool in enumerate(ROUNDS):
        mixed = state @ weights["own"][step] + pools[pool](state) @ weights["pooled"][step]
        state = state + (mixed + weights["bias"][step]).clip(min=0) @ weights["back"][step]
    return state @ weights["out"]


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def spread(evidence: Evidence, features: np.ndarray) -> np.ndarray:
    """Each region's log-odds of belonging to the class that ``features`` describe."""
    return forward(_weights(), features, [partial(pooled, pool) for pool in evidence.pools])
