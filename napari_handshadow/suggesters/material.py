"""Shadows found by comparing the surfaces on the two sides of each edge.

The same material in shade is darker by a plausible ratio, a little bluer, and just as textured.
A dark object fails at least one of these.
"""

import numpy as np

from napari_handshadow.labels import LIT, SHADOW
from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import surfaces
from napari_handshadow.suggesters.scores import Scene, Scores

_SURFACE_LIMITS = np.array([0.02, 0.1, 0.4])
#: The mean and spread of the change from light to shade, in log opponent colours.
_DARKER, _LESS_RED, _LESS_YELLOW = (0.75, 0.4), (0.05, 0.11), (0.14, 0.17)
#: The same for the log ratio of texture.
_SMOOTHER = (0.3, 0.6)


def _agrees(values: np.ndarray, expected: tuple[float, float]) -> np.ndarray:
    return np.exp(-0.5 * ((values - expected[0]) / expected[1]) ** 2)


def _shade_balance(graph: RegionGraph, groups: np.ndarray) -> np.ndarray:
    """For each region's surface: the share of its border on which it is shade, less light."""
    area = np.bincount(groups, graph.area)
    looks = np.c_[graph.colour, np.log(graph.roughness + 0.01)].T
    looks = np.array([np.bincount(groups, plane * graph.area) / area for plane in looks])
    ends = groups[graph.edges]
    crossing = ends[:, 0] != ends[:, 1]
    one, other = ends[crossing].T
    flipped = looks[0, one] < looks[0, other]
    light, shade = np.where(flipped, other, one), np.where(flipped, one, other)
    darker, less_red, less_yellow, smoother = looks[:, light] - looks[:, shade]
    is_edge = graph.length[crossing] * np.clip(darker / 0.2 - 0.5, 0, 1)
    same = is_edge * _agrees(darker, _DARKER) * _agrees(smoother, _SMOOTHER) ** 0.5
    same *= _agrees(less_red, _LESS_RED) * _agrees(less_yellow, _LESS_YELLOW)
    count = len(area)
    border = np.bincount(
        ends[crossing].ravel(), np.repeat(is_edge + 0.1 * graph.length[crossing], 2), count
    )
    balance = np.bincount(shade, same, count) - np.bincount(light, same, count)
    return (balance / (border + 4 * graph.spacing))[groups]


def shade_balances(graph: RegionGraph) -> np.ndarray:
    """(n, 3), from -1 (lit) to 1 (shade), for small, middling and large surfaces."""
    levels = surfaces(graph, np.ones(len(graph.edges), bool), _SURFACE_LIMITS)
    return np.stack([_shade_balance(graph, groups) for groups in levels], axis=1)


def material(scene: Scene) -> Scores:
    graph = scene.graph
    log_odds = (14 * shade_balances(graph).mean(axis=1) - 2).astype(np.float32)
    return Scores((LIT, SHADOW), np.c_[0 * log_odds, log_odds][graph.index])
