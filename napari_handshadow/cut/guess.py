"""A first labelling, and each node's plausible labels, from two passes of messages.

A pass visits the nodes in order. Each adds its own costs to the mean of what its visited
neighbours pass on, as in semi-global matching, but on any graph. The distance is taken for a
truncated line and the sums are 16-bit: this only has to be fast and close, as cuts come after it.
"""

from typing import NamedTuple

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.cut.problem import Problem

#: What one label's step along a typical edge costs, in the messages' integers.
STEP = 16
#: A label is implausible when it costs this many such steps more than the node's best.
PLAUSIBLE = 5
#: Under a truncated distance whole patches gain by a jump that each of their nodes doubts.
PLAUSIBLE_IF_TRUNCATED = 18
#: More so where offsets hold a patch in shape.
PLAUSIBLE_WITH_OFFSETS = 200
#: Costs and messages saturate here, so that a sum of three fits 16 bits.
CEILING = 10_000
#: A node's costs are shared between the paths that cross it, which stiffens each path.
STIFFNESS = 2.25


class Guess(NamedTuple):
    labels: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


def guess(problem: Problem) -> Guess:
    costs, edges, weights, table, columns = problem
    count = costs.shape[1]
    margin = (table.shape[1] - count) // 2
    slope = np.diagonal(table, margin + 1)[: count - 1].mean()
    first, neighbours, shifts, pulls = _adjacency(len(costs), edges, columns - margin, weights)
    typical = weights.mean()
    pulls *= STIFFNESS * STEP / typical
    scale, truncation = np.float32(min(STEP / (typical * slope), 1e30)), table.max() / slope
    steps = PLAUSIBLE if truncation > count - 2 else PLAUSIBLE_IF_TRUNCATED
    tolerance = STEP * (PLAUSIBLE_WITH_OFFSETS if margin else steps)
    graph = first, neighbours, shifts, pulls
    return Guess(*_pass_messages(costs, scale, *graph, truncation, tolerance))


@compiled
def _adjacency(
    nodes: int, edges: np.ndarray, offsets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Node ``p``'s edges lie from ``first[p]`` to ``first[p + 1]``."""
    first = np.zeros(nodes + 2, np.int64)
    for node in edges.ravel():
        first[node + 2] += 1
    first = np.cumsum(first)
    neighbours, shifts = np.empty(edges.size, np.int32), np.empty(edges.size, np.int32)
    pulls = np.empty(edges.size, np.float32)
    for edge in range(len(edges)):
        for end in range(2):
            slot = first[edges[edge, end] + 1]
            first[edges[edge, end] + 1] += 1
            neighbours[slot], pulls[slot] = edges[edge, 1 - end], weights[edge]
            shifts[slot] = -offsets[edge] if end else offsets[edge]
    return first, neighbours, shifts, pulls


@compiled
def _pass_messages(
    costs: np.ndarray,
    scale: np.float32,
    first: np.ndarray,
    neighbours: np.ndarray,
    shifts: np.ndarray,
    pulls: np.ndarray,
    truncation: float,
    tolerance: int,
) -> np.ndarray:
    nodes, count = costs.shape
    beliefs, messages = np.empty((nodes, count), np.int16), np.empty((nodes, count), np.int16)
    heard, total = np.empty(count, np.float32), np.empty(count, np.int32)
    cheapest, slopes = np.empty(nodes, costs.dtype), np.empty(nodes, np.float32)
    result, top = np.empty((3, nodes), np.int32), np.float32(CEILING)
    for visit in range(2 * nodes):
        forwards = visit < nodes
        node = visit if forwards else 2 * nodes - 1 - visit
        heard[:] = 0
        senders, pull = 0, 0.0
        for slot in range(first[node], first[node + 1]):
            other = neighbours[slot]
            pull += pulls[slot]
            if other != node and (other < node) == forwards:
                senders += 1
                _add_shifted(heard, messages[other], shifts[slot], pulls[slot] / slopes[other])
        slope = int(min(max(pull / max(first[node + 1] - first[node], 1) + 0.5, 1), CEILING))
        slopes[node], share = slope, np.float32(1 / max(senders, 1))
        cost, belief = costs[node], beliefs[node]
        if forwards:
            cheapest[node] = _least(cost)
            belief[:] = 0
        least, half = cheapest[node], np.float32(0.5)
        for label in range(count):
            own = min(np.float32(cost[label] - least) * scale, top)
            total[label] = np.int32(own + min(heard[label] * share, top))
            belief[label] += np.int32(own * half + min(heard[label], top))
        _envelope(total, slope, int(min(slope * truncation, CEILING)), messages[node])
        if not forwards:
            result[0, node], result[1, node], result[2, node] = _best_and_range(belief, tolerance)
    return result


@compiled
def _add_shifted(heard: np.ndarray, message: np.ndarray, shift: int, factor: np.float32) -> None:
    last = len(heard) - 1
    if shift == 0:
        for label in range(len(heard)):
            heard[label] += factor * np.float32(message[label])
    else:
        for label in range(len(heard)):
            heard[label] += factor * np.float32(message[min(max(label - shift, 0), last)])


@compiled
def _least(values: np.ndarray) -> float:
    least = values[0]
    for index in range(len(values)):
        least = min(least, values[index])
    return least


@compiled
def _envelope(total: np.ndarray, slope: int, cap: int, message: np.ndarray) -> None:
    """The least that each label costs a neighbour, above the least of all."""
    least, reached = _least(total), total[0]
    for label in range(len(total)):
        reached = total[label] = min(reached + slope, total[label])
    for label in range(len(total) - 1, -1, -1):
        reached = min(reached + slope, total[label])
        message[label] = min(reached - least, cap)


@compiled
def _best_and_range(belief: np.ndarray, tolerance: int) -> tuple[int, int, int]:
    least = _least(belief)
    lowest, highest = 0, len(belief) - 1
    while belief[lowest] > least + tolerance:
        lowest += 1
    while belief[highest] > least + tolerance:
        highest -= 1
    best = lowest
    while belief[best] > least:
        best += 1
    return best, lowest, highest
