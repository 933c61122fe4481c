"""Turns a suggester's scores into labels that follow the photo's edges."""

import numpy as np
from scipy.special import log_softmax, softmax

from napari_handshadow.labels import PENUMBRA, folding_table
from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import surfaces
from napari_handshadow.regions.photo import resized
from napari_handshadow.regions.pools import group_pool, pooled
from napari_handshadow.segment.cuts import colour_costs, cut_pixels, cut_regions, on_boundary
from napari_handshadow.segment.full_size import enlarge_into
from napari_handshadow.segment.suggestion import Suggestion, as_confidence
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.suggesters.scores import Scene, Scores

#: How much the scores count against colour when the boundary's pixels are decided.
SCORE_WEIGHT = 0.2
_SURFACE_LIMITS = np.array([0.004, 0.02, 0.12])
TRUST, CLIP = 0.15, 3


def _shared(graph: RegionGraph, costs: np.ndarray) -> np.ndarray:
    """Costs averaged with their surface's, so that a gap between fingers joins the wall."""
    levels = surfaces(graph, np.ones(len(graph.edges), bool), _SURFACE_LIMITS)[1:]
    return np.mean(
        [costs, *(pooled(group_pool(groups, graph.area), costs) for groups in levels)], axis=0
    )


def cut_scores(scene: Scene, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Labels at working size, and the confidence in each."""
    graph, colour = scene.graph, scene.photo.colour
    logits = resized(np.ascontiguousarray(scores.logits, np.float32), scene.photo.shape)
    costs = -log_softmax(graph.mean(logits), axis=1)
    by_region = cut_regions(graph, TRUST * _shared(graph, np.minimum(costs, CLIP)))
    chances = (np.eye(len(scores.classes))[by_region] + softmax(-costs, axis=1)) / 2
    choice = by_region.astype(np.uint8)[graph.index]
    pixels = np.flatnonzero(on_boundary(graph, by_region, np.ones(graph.count, bool))[graph.index])
    own = logits.reshape(-1, len(scores.classes))[pixels]
    pixel_costs = colour_costs(graph, colour, chances, pixels) + SCORE_WEIGHT * (
        own.max(initial=0) - own
    )
    choice.flat[pixels] = cut_pixels(colour, choice, pixels, pixel_costs)
    log_odds = -costs - np.log(np.maximum(1 - np.exp(-costs), 1e-5))
    confidence = np.maximum(as_confidence(log_odds), 1)[graph.index, choice]
    return np.array(scores.classes, np.uint8)[choice], confidence


def automatic_suggestion(
    scene: Scene, found: Scores | np.ndarray, classes: tuple[int, ...]
) -> Suggestion:
    photo = scene.photo
    if isinstance(found, Scores):
        small, confidence = cut_scores(scene, found)
        if PENUMBRA in classes:
            small = split_penumbra(photo.grey, small)
    else:
        small, confidence = found, as_confidence(np.ones((1, 1)))
    labels = np.empty(photo.full_shape, np.uint8)
    enlarge_into(
        labels,
        photo,
        np.frombuffer(folding_table(classes), np.uint8).take(small),
        np.ones(photo.shape, bool),
    )
    return Suggestion(labels, confidence)
