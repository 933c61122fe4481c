"""What the strokes and the suggestion say about each region, as the spreading network's input."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial

import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.regions.features import spread_sample
from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import UNREACHED, geodesic, surfaces
from napari_handshadow.regions.pools import Pool, colour_groups, group_pool, neighbour_pool

#: Colours are compared with at most this many regions of each kind.
_SAMPLE = 96
_SURFACE_LIMITS = np.array([0.02, 0.12, 0.7])
_COLOUR_BIN = 0.17
_REMEMBERED = 16


@compiled
def _resemblance(planes: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """For (5, n) colours and places: the nearest sample in colour, in hue, in both colour and
    place, and in place; and the samples' density in colour, overall and nearby."""
    count = planes.shape[1]
    found = np.zeros((6, count), np.float32)
    found[:4] = 4
    light, red, yellow, rows, cols = planes[0], planes[1], planes[2], planes[3], planes[4]
    nearest, by_hue, nearby, by_place = found[0], found[1], found[2], found[3]
    density, local = found[4], found[5]
    one, share = np.float32(1), np.float32(1 / max(len(sample), 1))
    for other in sample:
        a, b, c, d, e = light[other], red[other], yellow[other], rows[other], cols[other]
        for at in range(count):
            hue = (red[at] - b) * (red[at] - b) + (yellow[at] - c) * (yellow[at] - c)
            shade = (light[at] - a) * (light[at] - a)
            far = (rows[at] - d) * (rows[at] - d) + (cols[at] - e) * (cols[at] - e)
            nearest[at] = min(nearest[at], hue + shade)
            by_hue[at] = min(by_hue[at], hue + np.float32(0.05) * shade)
            nearby[at] = min(nearby[at], hue + shade + np.float32(0.3) * far)
            by_place[at] = min(by_place[at], far)
            weight = one / (one + np.float32(60) * (hue + shade))
            density[at] += share * weight * weight
            local[at] += share * weight * weight / (one + np.float32(50) * far)
    return found


def _log(values: np.ndarray, floor: float) -> np.ndarray:
    return np.log(values + np.float32(floor))


class Evidence:
    """``labels`` and ``log_odds`` are per region; ``log_odds`` is None for a given mask."""

    def __init__(self, graph: RegionGraph, labels: np.ndarray, log_odds: np.ndarray | None) -> None:
        self.graph, self.labels, self.log_odds = graph, labels, log_odds
        side = np.float32(graph.index.size**0.5)
        self._planes = np.ascontiguousarray(np.c_[graph.colour, graph.centre / side].T)
        ends = graph.edges.T
        self._agree = labels[ends[0]] == labels[ends[1]]
        stride = np.linalg.norm(graph.centre[ends[0]] - graph.centre[ends[1]], axis=1) / side
        hue = np.linalg.norm(graph.step[:, 1:], axis=1)
        self._by_edges = graph.contrast * graph.sharpness * 4 + 0.02 * stride
        self._by_colour = graph.contrast**2 * 2 + hue * 0.5 + 0.2 * stride
        self._odds = np.zeros(graph.count) if log_odds is None else np.sqrt(log_odds) / 2
        self._remembered: dict[Hashable, np.ndarray] = {}

    @cached_property
    def pools(self) -> list[Pool]:
        """Neighbours, three sizes of surface, the suggestion's pieces, and like colours."""
        graph = self.graph
        groupings = [
            *surfaces(graph, self._agree, _SURFACE_LIMITS),
            graph.groups(self._agree),
            colour_groups(graph, _COLOUR_BIN),
        ]
        return [neighbour_pool(graph), *(group_pool(groups, graph.area) for groups in groupings)]

    def _likeness(self, weights: np.ndarray) -> list[np.ndarray]:
        found = _resemblance(self._planes, spread_sample(weights, _SAMPLE))
        return [*(0.3 * _log(found[:4], 1e-3) + 1), *(0.4 * _log(found[4:], 1e-3) + 1.5)]

    def _reach(self, lengths: np.ndarray, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distance, origin = geodesic(self.graph, lengths, sources)
        return 0.5 * _log(distance, 0.01) + 0.7, origin

    def _recall(self, key: Hashable, columns: Callable[[], list[np.ndarray]]) -> np.ndarray:
        """A new stroke leaves the other classes' features as they were."""
        known = self._remembered.pop(key, None)
        self._remembered[key] = np.array(columns(), np.float32) if known is None else known
        if len(self._remembered) > _REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        return self._remembered[key]

    def _of_suggestion(self, inside: np.ndarray) -> list[np.ndarray]:
        graph, sign = self.graph, np.where(inside, 1, -1)
        return [
            sign,
            np.full(graph.count, self.log_odds is None),
            sign * self._odds,
            0.5 * np.log(graph.area / graph.spacing**2),
            graph.roughness * 10,
            graph.on_frame,
            self._planes[0] + 0.8,
            *self._likeness(graph.area * inside)[4:],
            *self._likeness(graph.area * ~inside)[4:],
            self._reach(self._by_colour, inside)[0],
        ]

    def _of_strokes(self, painted: np.ndarray, wrong: np.ndarray) -> list[np.ndarray]:
        """``painted`` is a share of each region; ``wrong`` is where that opposes the suggestion.

        The first two rows say how much lighter a region is than the strokes.
        """
        graph, light = self.graph, self._planes[0]
        seeds = painted >= min(0.25, max(painted.max(), 1e-6))
        if not seeds.any():
            return [np.zeros(graph.count)] * 18
        by_colour, origin = self._reach(self._by_colour, seeds)
        shade, weights = light - light[origin], painted * graph.area
        hue = self._planes[1:3] - self._planes[1:3, origin]
        within = np.where(self._agree, self._by_colour, UNREACHED)
        return [
            shade * 2,
            (light - np.average(light, weights=weights)) * 2,
            np.ones(graph.count),
            np.sqrt(painted),
            by_colour,
            self._reach(self._by_edges, seeds)[0],
            self._reach(within, seeds & wrong)[0],
            *self._likeness(weights),
            np.abs(shade) * 2,
            np.hypot(*hue) * 3,
            np.where(wrong, self._odds, -self._odds)[origin],
            np.abs(graph.roughness - np.average(graph.roughness, weights=weights)) * 10,
            np.full(graph.count, 0.3 * np.log(weights[wrong].sum() / graph.spacing**2 + 0.1)),
        ]

    def features(self, kind: int, own: np.ndarray, others: np.ndarray, darker: int) -> np.ndarray:
        """(n, features), from the share of each region painted as ``kind`` and as anything else.

        ``darker`` is 1 if the class is darker than the rest, -1 if lighter, and 0 if unknown.
        """
        inside = self.labels == kind
        rows = [
            np.full((1, self.graph.count), darker, np.float32),
            self._recall(kind, partial(self._of_suggestion, inside)),
        ]
        for painted, wrong in ((own, ~inside), (others, inside)):
            key = painted.tobytes(), wrong.tobytes()
            found = self._recall(key, partial(self._of_strokes, painted, wrong))
            rows += [darker * found[:2], found[2:]]
        return np.concatenate(rows).T
