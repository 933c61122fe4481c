"""What the photo itself adds to a suggester's scores, before the regions are cut."""

import cv2
import numpy as np
from scipy.special import log_softmax, softmax

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.features import at_centres
from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import geodesic
from napari_handshadow.regions.pools import colour_groups, group_pool, pooled

#: How much the scores, and the paths to sure regions, count against edges.
_SCORE_WEIGHT, _PATH_WEIGHT = 0.35, 0.4
#: A network that is wrong is often sure too, so no cost counts for more than this.
_HIGHEST_COST = 2.0
_SURE_THING, _SURE_GROUND = 0.85, 0.996
_COLOUR_BIN = 0.12
#: Log-odds that a hand loses where it is this much darker, in log brightness, than both sides.
_RIM_PENALTY, _RIM_DARKER = 10.0, (0.18, 0.5)
_RIM_REACH = 0.025  # of the photo's mean side


def _rim_shadow(graph: RegionGraph, hand: np.ndarray) -> np.ndarray:
    """From 0 to 1: a strip by the hand's outline that is darker than both hand and ground.

    A flash casts such a shadow, too thin for the network to see.
    """
    light, index = graph.colour[:, 0], np.ascontiguousarray(graph.index[::4, ::4])
    planes = np.stack([hand, 1 - hand, hand * light, (1 - hand) * light], axis=1)[index]
    around = at_centres(graph, cv2.GaussianBlur(planes, (0, 0), _RIM_REACH * index.size**0.5))
    darker = (around[:, 2:] / (around[:, :2] + 1e-4)).min(axis=1) - light
    return np.interp(darker, _RIM_DARKER, (0, 1)) * np.minimum(8 * around[:, 1], 1)


def region_costs(graph: RegionGraph, classes: tuple[int, ...], logits: np.ndarray) -> np.ndarray:
    """(n, classes) negative log-probabilities, from logits at working size."""
    means = graph.mean(logits)
    if HAND in classes:
        hand = classes.index(HAND)
        means[:, hand] -= _RIM_PENALTY * _rim_shadow(graph, softmax(means, axis=1)[:, hand])
    return -log_softmax(means, axis=1)


def _path_costs(graph: RegionGraph, classes: tuple[int, ...], chances: np.ndarray) -> np.ndarray:
    """Favours the thing, or the ground, whose sure regions are reached across the fewest edges.

    This clears the gaps between fingers. Shadows come in too many pieces to gain from it.
    """
    is_ground, lengths = np.isin(classes, (LIT, SHADOW)), graph.contrast**2 + 1e-4
    paths = np.full(chances.shape, 0.1, np.float32)
    if not is_ground.all():
        sure = (chances > _SURE_THING).T.copy()
        sure[is_ground] = chances[:, is_ground].sum(axis=1) > _SURE_GROUND
        for column in np.flatnonzero(sure.any(axis=1)):
            paths[:, column] = geodesic(graph, lengths, sure[column])[0]
    return np.log(paths + 0.001)


def costs_to_cut(graph: RegionGraph, classes: tuple[int, ...], costs: np.ndarray) -> np.ndarray:
    """``region_costs`` shared with the regions of like colour anywhere, and with paths added."""
    own = np.minimum(costs, _HIGHEST_COST)
    groupings = (colour_groups(graph, _COLOUR_BIN, offset) for offset in (0, 0.5))
    shared = np.mean([own, *(pooled(group_pool(g, graph.area), own) for g in groupings)], axis=0)
    return _SCORE_WEIGHT * shared + _PATH_WEIGHT * _path_costs(graph, classes, np.exp(-costs))
