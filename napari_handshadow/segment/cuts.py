"""The two graph cuts: first between regions, then between the pixels along their boundary."""

import numpy as np
from scipy.special import softmax

from napari_handshadow.compiled import compiled
from napari_handshadow.cut import minimize
from napari_handshadow.regions.graph import RegionGraph, squared_gap

#: A cost that no boundary outweighs. It is finite because max-flow hangs on infinities.
FORBIDDEN = 1e4
#: The price of a boundary between like pixels, the colour step that halves it, and its least share.
PIXEL_SMOOTHNESS, PIXEL_CONTRAST, PIXEL_FLOOR = 10.0, 0.08, 0.25
#: How far in colour, and in region widths, a region's vote on a pixel reaches.
VOTE_COLOUR, VOTE_DISTANCE = 0.2, 1.5
#: With four neighbours a soft outline would be a staircase. The shares price all directions alike.
_AROUND = (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)
_STRAIGHT_SHARE, _DIAGONAL_SHARE = 0.41, 0.29


def _potts(costs: np.ndarray, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return minimize(costs, edges, weights, 1 - np.eye(costs.shape[1]))


def cut_regions(graph: RegionGraph, costs: np.ndarray) -> np.ndarray:
    """The best column of ``costs`` (per unit area) for each region. Boundaries prefer edges."""
    return _potts(costs * (graph.area / graph.spacing**2)[:, None], graph.edges, graph.affinity)


def on_boundary(graph: RegionGraph, choice: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The regions on both sides of each boundary that has a region of ``among`` on one."""
    ends = graph.edges
    crossing = (choice[ends[:, 0]] != choice[ends[:, 1]]) & among[ends].any(axis=1)
    return np.bincount(ends[crossing].ravel(), minlength=graph.count) > 0


@compiled
def _votes(
    pixels: np.ndarray,
    colour: np.ndarray,
    index: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    looks: np.ndarray,
    chances: np.ndarray,
) -> np.ndarray:
    """Each pixel's share of votes from its region and those around it, the likest counting most."""
    votes = np.zeros((len(pixels), chances.shape[1]), np.float32)
    for node in range(len(pixels)):
        row, col = divmod(pixels[node], index.shape[1])
        own, total = index[row, col], np.float32(0)
        for entry in range(starts[own] - 1, starts[own + 1]):
            voter = own if entry < starts[own] else neighbours[entry]
            far = (row - looks[voter, 0]) ** 2 + (col - looks[voter, 1]) ** 2
            unlike = np.float32(0)
            for plane in range(3):
                unlike += (colour[row, col, plane] - looks[voter, 2 + plane]) ** 2
            fading = (1 + far * looks[voter, 5]) * (1 + unlike * looks[voter, 6])
            weight = looks[voter, 7] / (fading * fading)
            total += weight
            for choice in range(chances.shape[1]):
                votes[node, choice] += weight * chances[voter, choice]
        for choice in range(chances.shape[1]):
            votes[node, choice] /= total
    return votes


def colour_costs(
    graph: RegionGraph,
    colour: np.ndarray,
    choice: np.ndarray,
    costs: np.ndarray,
    pixels: np.ndarray,
) -> np.ndarray:
    """Costs for ``pixels`` (flat indices), from the cut and the costs of the regions like them."""
    chances = (np.eye(costs.shape[1])[choice] + softmax(-costs, axis=1)) / 2
    spread = VOTE_COLOUR**2 + graph.roughness**2
    nearness = np.full(graph.count, (VOTE_DISTANCE * graph.spacing) ** -2)
    looks = np.c_[graph.centre, graph.colour, nearness, 1 / spread, graph.area / spread]
    starts, neighbours, _ = graph.neighbours
    looks, chances = looks.astype(np.float32), chances.astype(np.float32)
    return -np.log(_votes(pixels, colour, graph.index, starts, neighbours, looks, chances) + 0.02)


@compiled
def _band_edges(
    pixels: np.ndarray,
    colour: np.ndarray,
    choice: np.ndarray,
    costs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Edges within the band. Those that lead out of it are added to ``costs``."""
    rows, cols = choice.shape
    node_at = np.full(rows * cols, -1, np.int32)
    for node in range(len(pixels)):
        node_at[pixels[node]] = node
    edges, weights = np.empty((4 * len(pixels), 2), np.int32), np.empty(4 * len(pixels), np.float32)
    found = 0
    for node in range(len(pixels)):
        row, col = divmod(pixels[node], cols)
        for down, right in _AROUND:
            near_row, near_col = row + down, col + right
            if not (0 <= near_row < rows and 0 <= near_col < cols):
                continue
            other = node_at[near_row * cols + near_col]
            if 0 <= other < node:
                continue
            is_diagonal = down and right
            gap = squared_gap(colour, row, col, near_row, near_col) / (2 if is_diagonal else 1)
            weight = PIXEL_SMOOTHNESS * (PIXEL_FLOOR + 1 / (1 + gap / PIXEL_CONTRAST**2))
            weight *= _DIAGONAL_SHARE if is_diagonal else _STRAIGHT_SHARE
            if other < 0:
                if choice[near_row, near_col] < costs.shape[1]:
                    costs[node, choice[near_row, near_col]] -= weight
            else:
                edges[found, 0], edges[found, 1], weights[found] = node, other, weight
                found += 1
    return edges[:found], weights[:found]


def cut_pixels(
    colour: np.ndarray, choice: np.ndarray, pixels: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """The best column of ``costs`` for each of ``pixels``, given the others' ``choice``."""
    if not len(pixels):
        return np.empty(0, np.intp)
    costs = costs.astype(np.float32)
    return _potts(costs, *_band_edges(pixels, colour, choice, costs))
