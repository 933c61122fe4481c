"""Turns a suggester's scores into labels that follow the photo's edges."""

import cv2
import numpy as np

from napari_handshadow.labels import PENUMBRA, folding_table
from napari_handshadow.regions.photo import resized
from napari_handshadow.segment.cues import costs_to_cut, region_costs
from napari_handshadow.segment.cuts import colour_costs, cut_pixels, cut_regions, on_boundary
from napari_handshadow.segment.full_size import enlarge_into
from napari_handshadow.segment.suggestion import Suggestion, as_confidence
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.suggesters.scores import Scene, Scores

#: How much the scores count against colour when the boundary's pixels are decided.
_PIXEL_SCORE_WEIGHT = 0.2


def cut_scores(scene: Scene, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Labels at working size, and the confidence in each."""
    graph, colour, classes = scene.graph, scene.photo.colour, scores.classes
    logits = resized(np.ascontiguousarray(scores.logits, np.float32), scene.photo.shape)
    costs = region_costs(graph, classes, logits)
    by_region = cut_regions(graph, costs_to_cut(graph, classes, costs))
    choice = by_region.astype(np.uint8).take(graph.index)
    band = on_boundary(graph, by_region, np.ones(graph.count, bool))
    pixels = np.flatnonzero(band.take(graph.index))
    pixel_costs = colour_costs(graph, colour, by_region, costs, pixels)
    pixel_costs -= _PIXEL_SCORE_WEIGHT * logits.reshape(-1, len(classes))[pixels]
    choice.flat[pixels] = cut_pixels(colour, choice, pixels, pixel_costs)
    for kind, margin in scores.margins.items():
        column, square = classes.index(kind), np.ones((2 * margin + 1,) * 2, np.uint8)
        choice[cv2.dilate((choice == column).view(np.uint8), square) > 0] = column
    log_odds = -costs - np.log(np.maximum(1 - np.exp(-costs), 1e-5))
    confidence = np.maximum(as_confidence(log_odds), 1).take(graph.index * len(classes) + choice)
    return np.array(classes, np.uint8).take(choice), confidence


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
    small = np.frombuffer(folding_table(classes), np.uint8).take(small)
    labels = np.empty(photo.full_shape, np.uint8)
    enlarge_into(labels, photo, small, np.ones(photo.shape, bool))
    return Suggestion(labels, confidence)
