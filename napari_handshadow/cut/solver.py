"""Multi-label minimisation as a sequence of two-label cuts."""

from collections.abc import Iterator
from itertools import cycle
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from napari_handshadow.cut.guess import guess
from napari_handshadow.cut.move import Mover
from napari_handshadow.cut.problem import Problem, checked

Method = Literal["hierarchical", "expansion"]

#: With this few labels, a hierarchy saves no moves.
FEW_LABELS = 8
#: With this few nodes, finishing by plain expansion costs next to nothing.
FEW_NODES = 512
#: From this many nodes on, it pays to leave those out of a move to whom its offer is implausible.
MANY_NODES = 2048


def minimize(
    costs: ArrayLike,
    edges: ArrayLike,
    weights: ArrayLike,
    distance: ArrayLike,
    method: Method = "hierarchical",
    *,
    start: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
) -> np.ndarray:
    """Gives each node of a graph the label that keeps this energy low::

        sum(costs[p, label[p]]) + sum(weights[e] * distance[label[p], label[q] + offsets[e]])

    Parameters
    ----------
    costs : (n, L) array
        What each label costs at each node. Finite; may be negative.
    edges : (m, 2) integer array
        The nodes ``p, q`` of each edge. Edges may repeat.
    weights : (m,) array
        Finite and not negative.
    distance : (L, L) array
        Finite and not negative. With a metric, two labels give the exact minimum.
    method
        ``"expansion"`` offers one label at a time until no node moves. ``"hierarchical"`` offers
        whole sets of labels, coarse to fine, where there are many and they lie in order.
    start : (n,) integer array
        Labels to begin from. The result's energy is never higher than theirs.
    offsets : (m,) integer array
        The difference ``label[p] - label[q]`` that each edge prefers, in place of zero. The
        distance must then depend on the labels' difference alone.

    Returns
    -------
    (n,) integer array

    References
    ----------
    Miyazaki, Matsushita and Ikeuchi, "Interactive shadow removal from a single image using
    hierarchical graph cut", ACCV 2009.
    """
    if method not in get_args(Method):
        raise ValueError(f"The solver must be 'hierarchical' or 'expansion', not {method!r}.")
    problem = checked(costs, edges, weights, distance, offsets)
    nodes, count = problem.costs.shape
    given = None if start is None else problem.checked_labels(start)
    if count == 2:
        labels = np.zeros(nodes, np.int32)
        Mover(problem, labels).move(labels + 1)
        return _lower(problem, labels, given)
    if not problem.weights.any():
        return problem.costs.argmin(axis=1).astype(np.int32)
    if method == "hierarchical" and count > FEW_LABELS and _lie_in_order(np.asarray(distance)):
        labels = _descend_hierarchy(problem, given)
        return labels if nodes > FEW_NODES else _expand(problem, labels)
    return _expand(
        problem, problem.costs.argmin(axis=1).astype(np.int32) if given is None else given
    )


def _lower(problem: Problem, labels: np.ndarray, given: np.ndarray | None) -> np.ndarray:
    return labels if given is None else min(labels, given, key=problem.energy)


def _lie_in_order(distance: np.ndarray) -> bool:
    """Whether labels with near numbers are near, which the hierarchy takes for granted."""
    rises = np.diff(distance.astype(float), axis=1)
    away = np.triu(rises) - np.tril(rises, -1)
    steps = np.diagonal(distance, 1)
    return bool((away >= 0).all() and 0 < 2 * steps.mean() < distance.max())


def label_sets(count: int) -> Iterator[np.ndarray]:
    """For 64 labels: {0}, {32}, {16}, {48}, {8, 40}, {24, 56}, ..., {3, 7, ..., 63}."""
    yield np.array([0])
    for power in reversed(range((count - 1).bit_length())):
        step = 1 << power
        for first in (step, 3 * step):
            if first < count:
                yield np.arange(first, count, 4 * step)


def _offers(count: int, with_offsets: bool) -> Iterator[np.ndarray]:
    """For each move, the label on offer to the nodes of each label: its set's nearest member."""
    every = np.arange(count, dtype=np.int32)
    for members in label_sets(count):
        yield members[np.abs(every[:, None] - members).argmin(axis=1)].astype(np.int32)
    if with_offsets:
        # Offsets hold a patch in shape, so it can only move if all its nodes shift alike.
        yield from (every + 1, every - 1)


def _descend_hierarchy(problem: Problem, given: np.ndarray | None) -> np.ndarray:
    guessed, lowest, highest = guess(problem)
    if len(guessed) < MANY_NODES:
        lowest[:], highest[:] = 0, problem.costs.shape[1] - 1
    labels = _lower(problem, guessed, given)
    mover = Mover(problem, labels)
    for offers in _offers(problem.costs.shape[1], bool(problem.columns.any())):
        offered = offers.take(labels)
        mover.move(np.where((lowest <= offered) & (offered <= highest), offered, labels))
    return labels


def _expand(problem: Problem, labels: np.ndarray) -> np.ndarray:
    """Offers every node one label after another, until a whole round of them moves none."""
    mover, count = Mover(problem, labels), problem.costs.shape[1]
    settled = 0
    for label in cycle(range(count)):
        settled = 1 if mover.move(np.full_like(labels, label)) else settled + 1
        if settled == count:
            break
    return labels
