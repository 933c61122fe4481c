"""One move: every node keeps its label or takes the one on offer, whichever a cut finds best."""

import maxflow
import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.cut.problem import Problem

FREE, KEEPS, TAKES = 0, 1, 2
#: A move must gain this share of its terms, or rounding could swap equal labellings for ever.
TIE = 1e-14


class Mover:
    """Improves ``labels`` in place, reusing its buffers from move to move."""

    def __init__(self, problem: Problem, labels: np.ndarray) -> None:
        self._problem, self._labels = problem, labels
        self._unit = float(problem.weights.max(initial=0) * problem.table.max())
        self._rise = np.empty(len(labels))
        self._reach = np.empty(len(labels))
        self._choice = np.empty(len(labels), np.uint8)
        self._ends = np.empty((2, len(problem.edges)), np.int32)
        self._capacity = np.empty(len(problem.edges))

    def move(self, offered: np.ndarray) -> int:
        """Offers each node its label in ``offered``, and counts those that take it."""
        labels, choice = self._labels, self._choice
        graph = self._rise, self._reach, choice, self._ends, self._capacity
        size = _two_label_graph(*self._problem, labels, self._unit, offered, *graph)
        free, size = _fix_obvious_nodes(size, *graph)
        if len(free):
            takes = _cut(self._rise[free], self._ends[:, :size], self._capacity[:size])
            choice[free[takes]] = TAKES
        taken = np.flatnonzero(choice == TAKES)
        labels[taken] = offered[taken]
        return len(taken)


def _cut(rise: np.ndarray, ends: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """Which nodes take the offer. Ties go to the source side, which keeps its label."""
    graph = maxflow.Graph[float](len(rise), len(capacity))
    nodes = graph.add_nodes(len(rise))
    graph.add_edges(ends[0], ends[1], capacity, capacity)
    graph.add_grid_tedges(nodes, np.maximum(rise, 0), np.maximum(-rise, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes)


@compiled
def _two_label_graph(
    costs: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    columns: np.ndarray,
    labels: np.ndarray,
    unit: float,
    offered: np.ndarray,
    rise: np.ndarray,
    reach: np.ndarray,
    choice: np.ndarray,
    ends: np.ndarray,
    capacity: np.ndarray,
) -> int:
    """Writes the move as a ``rise`` per taker plus a ``capacity`` per edge with one taker.

    A negative capacity cannot be cut, and becomes zero. That overstates the energy of such an
    edge with one taker and leaves the rest exact, so the best cut still never raises the energy.
    """
    for node in range(len(labels)):
        choice[node] = FREE if offered[node] != labels[node] else KEEPS
        if choice[node] == FREE:
            rise[node] = np.float64(costs[node, offered[node]]) - costs[node, labels[node]]
            rise[node] += TIE * (abs(rise[node]) + unit)
            reach[node] = 0.0
    size = 0
    for edge in range(len(edges)):
        p, q = edges[edge, 0], edges[edge, 1]
        if p == q or choice[p] + choice[q] == 2 * KEEPS:
            continue
        kept, taken = labels[q] + columns[edge], offered[q] + columns[edge]
        neither, both = table[labels[p], kept], table[offered[p], taken]
        only_p, only_q = table[offered[p], kept], table[labels[p], taken]
        half = 0.5 * weights[edge]
        rise[p] += half * (both - neither + only_p - only_q)
        rise[q] += half * (both - neither + only_q - only_p)
        apart = half * (only_p + only_q - neither - both)
        if size and ends[0, size - 1] == p and ends[1, size - 1] == q:
            size -= 1
            apart += capacity[size]
            reach[p] -= capacity[size]
            reach[q] -= capacity[size]
        if apart > 0:
            ends[0, size], ends[1, size], capacity[size] = p, q, apart
            reach[p] += apart
            reach[q] += apart
            size += 1
    return size


@compiled
def _fix_obvious_nodes(
    size: int,
    rise: np.ndarray,
    reach: np.ndarray,
    choice: np.ndarray,
    ends: np.ndarray,
    capacity: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Decides each node whose rise outweighs all its edges, which then frees up its neighbours.

    Returns the nodes left for the cut, and the number of their edges, renumbered to match.
    """
    free = np.flatnonzero(choice == FREE)
    count = len(free)
    while True:
        before, count = count, 0
        for node in free[:before]:
            keeps, takes = rise[node] >= reach[node], rise[node] < -reach[node]
            choice[node] = KEEPS * keeps + TAKES * (takes & (not keeps))
            free[count] = node
            count += not (keeps | takes)
        edges, size = size, 0
        for edge in range(edges):
            p, q, amount = ends[0, edge], ends[1, edge], capacity[edge]
            if (choice[p] == FREE) != (choice[q] == FREE):
                node = p if choice[p] == FREE else q
                rise[node] += amount if choice[p] + choice[q] == KEEPS else -amount
                reach[node] -= amount
            ends[0, size], ends[1, size], capacity[size] = p, q, amount
            size += choice[p] + choice[q] == FREE
        if count >= 0.95 * before:
            break
    index = np.empty(len(choice), np.int32)
    for position in range(count):
        index[free[position]] = position
    for edge in range(size):
        ends[0, edge], ends[1, edge] = index[ends[0, edge]], index[ends[1, edge]]
    return free[:count], size
