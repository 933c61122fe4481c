"""Averages over each region's neighbours, or over the group that it belongs to."""

import numpy as np
from scipy import sparse

from napari_handshadow.regions.graph import RegionGraph

#: Sparse factors, applied in turn.
Pool = list[sparse.csr_array]


def pooled(pool: Pool, values: np.ndarray) -> np.ndarray:
    for factor in pool:
        values = factor @ values
    return values


def group_pool(groups: np.ndarray, area: np.ndarray) -> Pool:
    regions, count = np.arange(len(groups)), int(groups.max()) + 1
    shares = (area / np.bincount(groups, area)[groups]).astype(np.float32)
    gather = sparse.csr_array((shares, (groups, regions)), (count, len(groups)))
    return [gather, sparse.csr_array((np.ones_like(shares), (regions, groups)), gather.shape[::-1])]


def colour_groups(graph: RegionGraph, width: float, offset: float = 0) -> np.ndarray:
    """Numbers the regions by the cube of colour space, ``width`` wide, that they fall in."""
    cubes = np.floor(graph.colour / width + offset).astype(np.int64) @ [1, 1 << 10, 1 << 20]
    return np.unique(cubes, return_inverse=True)[1]


def neighbour_pool(graph: RegionGraph) -> Pool:
    """Neighbours count by their ``affinity``."""
    starts, neighbours, edge_of = graph.neighbours
    pull, owner = graph.affinity[edge_of], np.repeat(np.arange(graph.count), np.diff(starts))
    pull = (pull / np.bincount(owner, pull, graph.count)[owner]).astype(np.float32)
    return [sparse.csr_array((pull, neighbours, starts), (graph.count,) * 2)]
