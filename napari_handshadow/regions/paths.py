"""Distances and groupings over a region graph."""

import heapq

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.regions.graph import RegionGraph, numbered_roots, root_of

#: The search stops at this distance.
UNREACHED = 4.0


@compiled
def _dijkstra(
    starts: np.ndarray,
    neighbours: np.ndarray,
    edge_of: np.ndarray,
    lengths: np.ndarray,
    sources: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    distance = np.where(sources, np.float32(0), np.float32(UNREACHED))
    origin = np.arange(len(sources))
    # Positive floats sort like their bits, so one integer holds a distance and its region.
    bits = distance.view(np.int32)
    queue = [np.int64(node) for node in np.flatnonzero(sources)]
    while queue:
        reached, node = divmod(heapq.heappop(queue), 1 << 32)
        if reached > bits[node]:
            continue
        for entry in range(starts[node], starts[node + 1]):
            other, further = neighbours[entry], distance[node] + lengths[edge_of[entry]]
            if further < distance[other]:
                distance[other], origin[other] = further, origin[node]
                heapq.heappush(queue, (np.int64(bits[other]) << 32) + other)
    return distance, origin


def geodesic(
    graph: RegionGraph, lengths: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each region's distance from the nearest of ``sources`` (a mask), and which one that is."""
    return _dijkstra(*graph.neighbours, lengths.astype(np.float32, copy=False), sources)


@compiled
def _merge_alike(
    edges: np.ndarray, area: np.ndarray, colour: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    parents, area, colour = np.arange(len(area)), area.copy(), colour.copy()
    levels = np.empty((len(limits), len(area)), np.int32)
    for level in range(len(limits)):
        for edge in range(len(edges)):
            one, other = root_of(parents, edges[edge, 0]), root_of(parents, edges[edge, 1])
            if one == other:
                continue
            share, gap = area[one] / (area[one] + area[other]), 0.0
            for plane in range(3):
                gap += (colour[one, plane] - colour[other, plane]) ** 2
            if gap * np.sqrt(share * area[other]) < limits[level]:
                for plane in range(3):
                    colour[other, plane] += share * (colour[one, plane] - colour[other, plane])
                parents[one] = other
                area[other] += area[one]
        levels[level] = numbered_roots(parents)
    return levels


def surfaces(graph: RegionGraph, joinable: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Nested groups of touching regions of like colour: a row for each of the rising limits."""
    order = np.argsort(graph.contrast + graph.sharpness, kind="stable")
    edges = graph.edges[order[joinable[order]]]
    return _merge_alike(edges, graph.area / np.float32(graph.spacing**2), graph.colour, limits)
