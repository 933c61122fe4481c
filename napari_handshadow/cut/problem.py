"""A labelling problem, checked once, and its energy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

#: The largest offset, in multiples of the number of labels.
FARTHEST = 64


class Problem(NamedTuple):
    """Edge ``e = (p, q)`` costs ``weights[e] * table[label[p], label[q] + columns[e]]``."""

    costs: np.ndarray
    edges: np.ndarray
    weights: np.ndarray
    table: np.ndarray
    columns: np.ndarray

    def energy(self, labels: np.ndarray) -> float:
        first, second = labels[self.edges].T
        unary = self.costs[np.arange(len(labels)), labels].sum(dtype=np.float64)
        return float(unary + self.weights @ self.table[first, second + self.columns])

    def checked_labels(self, labels: ArrayLike) -> np.ndarray:
        """A copy of one label per node."""
        nodes, count = self.costs.shape
        return _indices("labels", labels, (nodes,), 0, count - 1).copy()


def checked(
    costs: ArrayLike,
    edges: ArrayLike,
    weights: ArrayLike,
    distance: ArrayLike,
    offsets: ArrayLike | None = None,
) -> Problem:
    """Refuses what would hang the max-flow or, worse, pass through it silently."""
    costs, edges = np.asarray(costs), np.asarray(edges)
    if costs.ndim != 2 or not costs.shape[1]:
        raise ValueError(f"costs must have the shape (nodes, labels), not {costs.shape}.")
    nodes, count = costs.shape
    if costs.dtype.kind == "f":
        _require_finite("costs", costs)
    costs = np.ascontiguousarray(costs, _exact_float(costs))
    edges = _indices(
        "edges", edges if edges.size else edges.reshape(0, 2), (len(edges), 2), 0, nodes - 1
    )
    weights = _amounts("weights", weights, (len(edges),))
    distance = _amounts("distance", distance, (count, count))
    if offsets is None:
        return Problem(costs, edges, weights, distance, np.zeros(len(edges), np.int32))
    offsets = _indices("offsets", offsets, (len(edges),), -FARTHEST * count, FARTHEST * count)
    margin = int(np.abs(offsets).max(initial=0))
    return Problem(costs, edges, weights, _widened(distance, margin), offsets + np.int32(margin))


def energy(
    costs: ArrayLike,
    edges: ArrayLike,
    weights: ArrayLike,
    distance: ArrayLike,
    labels: ArrayLike,
    *,
    offsets: ArrayLike | None = None,
) -> float:
    """What `minimize` makes small, for the given labels."""
    problem = checked(costs, edges, weights, distance, offsets)
    return problem.energy(problem.checked_labels(labels))


def _exact_float(costs: np.ndarray) -> type:
    """Single precision wherever it loses nothing, since the costs are most of the memory."""
    if costs.dtype.kind == "f":
        return np.float32 if costs.itemsize <= 4 else np.float64
    largest = max(int(costs.max(initial=0)), -int(costs.min(initial=0)))
    return np.float32 if largest <= 2**24 else np.float64


def _require_finite(name: str, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise ValueError(f"{name} must be finite, but NaN or infinity is among them.")


def _shaped(name: str, values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    values = np.asarray(values)
    if values.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {values.shape}.")
    return values


def _amounts(name: str, values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    values = np.ascontiguousarray(_shaped(name, values, shape), np.float64)
    _require_finite(name, values)
    if values.min(initial=0) < 0:
        raise ValueError(f"{name} must not be negative, but {values.min():g} is among them.")
    return values


def _indices(
    name: str, values: ArrayLike, shape: tuple[int, ...], lowest: int, highest: int
) -> np.ndarray:
    values = _shaped(name, values, shape)
    whole = values.dtype.kind in "biu" or (values == np.rint(values)).all()
    if values.size and not (whole and lowest <= values.min() and values.max() <= highest):
        raise ValueError(f"{name} must be whole numbers from {lowest} to {highest}.")
    return np.ascontiguousarray(values, np.int32)


def _widened(distance: np.ndarray, margin: int) -> np.ndarray:
    """The distance with ``margin`` more labels on each side, continued at its last slope."""
    count, by_gap = len(distance), distance[0]
    gaps = np.abs(np.subtract.outer(np.arange(count), np.arange(-margin, count + margin)))
    if not np.allclose(distance, by_gap[gaps[:, margin : margin + count]]):
        raise ValueError("With offsets, the distance must depend on the labels' difference alone.")
    slope = max(by_gap[-1] - by_gap[-2], 0.0) if count > 2 else 0.0
    return by_gap[np.minimum(gaps, count - 1)] + slope * np.maximum(gaps - count + 1, 0)
