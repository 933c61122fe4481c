"""Moves a coarse mask's outline to the photo's edges."""

import cv2
import numpy as np

from napari_handshadow.labels import IGNORE
from napari_handshadow.regions.paths import geodesic
from napari_handshadow.segment.automatic import cut_scores
from napari_handshadow.suggesters.scores import Scene, Scores

#: How far an outline may move, as a share of the photo's mean side.
_REACH = 0.035
_DEPTH_WEIGHT = 3.0


def _logits(scene: Scene, inside: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """One class's score per pixel, and its core, which is too deep to be in doubt."""
    graph = scene.graph
    depth = np.minimum(cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3), reach)
    # A thin part has no deep pixel, so its middle stands in.
    deepest = cv2.dilate(depth, np.ones((2 * round(reach) + 1,) * 2, np.uint8))
    core = inside & (depth >= 0.8 * deepest)
    shares = graph.mean(core)
    paths = geodesic(graph, graph.contrast**2 + 0.002, shares >= min(0.3, shares.max()))[0]
    by_path = -np.log(paths + 0.01).take(graph.index)
    return by_path + _DEPTH_WEIGHT * depth / reach, core


def snapped(scene: Scene, labels: np.ndarray) -> np.ndarray:
    """Working-size ``labels`` cut again near their boundaries. Ignored pixels stay so."""
    kinds = tuple(kind for kind in np.flatnonzero(np.bincount(labels.ravel())).tolist() if kind)
    if len(kinds) < 2:
        return labels
    reach = max(2.0, _REACH * labels.size**0.5)
    logits, cores = zip(*(_logits(scene, labels == kind, reach) for kind in kinds), strict=True)
    found = cut_scores(scene, Scores(kinds, np.dstack(logits)))[0]
    return np.where(np.any(cores, axis=0) | (labels == IGNORE), labels, found)
