"""Multi-label minimisation by a sequence of two-label cuts."""

import maxflow
import numpy as np

from napari_handshadow.compiled import compiled


@compiled
def _move_graph(
    costs: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    distance: np.ndarray,
    labels: np.ndarray,
    offer: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count = len(labels)
    rise = np.empty(count)
    for node in range(count):
        rise[node] = costs[node, offer] - costs[node, labels[node]]
    capacity = np.empty(len(edges))
    reach = np.zeros(count)
    for edge in range(len(edges)):
        p, q = edges[edge]
        neither = weights[edge] * distance[labels[p], labels[q]]
        first = weights[edge] * distance[offer, labels[q]]
        second = weights[edge] * distance[labels[p], offer]
        capacity[edge] = max(0.5 * (first + second - neither), 0.0)
        rise[p] += first - neither - capacity[edge]
        rise[q] += second - neither - capacity[edge]
        reach[p] += capacity[edge]
        reach[q] += capacity[edge]
    takes = rise < -reach
    free = ~takes & (rise < reach)
    index = np.cumsum(free) - 1
    kept = np.empty(len(edges), np.int64)
    size = 0
    for edge in range(len(edges)):
        p, q = edges[edge]
        if free[p] and free[q]:
            kept[size] = edge
            size += 1
        elif free[p]:
            rise[p] += -capacity[edge] if takes[q] else capacity[edge]
        elif free[q]:
            rise[q] += -capacity[edge] if takes[p] else capacity[edge]
    kept = kept[:size]
    return takes, free, rise[free], index[edges[kept, 0]], index[edges[kept, 1]], capacity[kept]


def minimize(
    costs: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    distance: np.ndarray,
    method: str = "hierarchical",
    *,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """One label per node, so that the nodes' costs plus the edges' weighted distances are low."""
    costs = np.ascontiguousarray(costs)
    edges = np.ascontiguousarray(edges, np.int32).reshape(-1, 2)
    weights, distance = np.asarray(weights, float), np.asarray(distance, float)
    if not (np.isfinite(costs).all() and np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError("Costs must be finite, and weights finite and not negative.")
    offers = [*range(costs.shape[1])] * 2
    if costs.shape[1] == 2:
        labels, offers = np.zeros(len(costs), np.intp), [1]
    else:
        labels = costs.argmin(axis=1) if start is None else np.array(start, np.intp)
    for offer in offers:
        takes, free, rise, p, q, capacity = _move_graph(
            costs, edges, weights, distance, labels, offer
        )
        if len(rise):
            graph = maxflow.Graph[float](len(rise), len(p))
            nodes = graph.add_nodes(len(rise))
            graph.add_edges(p, q, capacity, capacity)
            graph.add_grid_tedges(nodes, np.maximum(rise, 0), np.maximum(-rise, 0))
            graph.maxflow()
            takes[free] = graph.get_grid_segments(nodes)
        labels[takes] = offer
    return labels
