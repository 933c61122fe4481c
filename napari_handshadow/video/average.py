"""The ``average`` method: a running Gaussian average and frame difference, and then K-means.

Chowdhury, Shin and Chong, "Fusion of background subtraction and clustering techniques for shadow
suppression in video sequences", 2013.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.segment.suggestion import Suggestion, as_confidence
from napari_handshadow.video.background import median_of
from napari_handshadow.video.reel import Frame, Reel

LEARNING_RATE = 0.02
#: A pixel has changed when it is this many deviations, and this much of the range, from the mean.
_DEVIATIONS, _LEAST_CHANGE = 3.0, 0.06
#: Where K-means starts, as (darker, unlike): the background, the shadow and the object.
_CENTRES = np.array([[0.0, 0.1], [0.6, 0.15], [0.3, 0.8]], np.float32)
_CLUSTERS = np.array([LIT, SHADOW, HAND], np.uint8)
#: Light brightens a surface up to this log ratio. What is brighter still is another surface.
_HIGHLIGHT = 0.3
_ROUNDS = 3


def _looks(picture: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How much darker each pixel is, and how unlike the background in colour and texture.

    A highlight or a reflection is neither, so it falls into the background's cluster.
    """
    ratios = np.log((picture + np.float32(0.06)) / (background + np.float32(0.06)))
    ratio = cv2.transform(ratios, np.full((1, 3), 1 / 3))
    tint = cv2.transform(np.abs(ratios - ratio[..., None]), np.ones((1, 3)))
    texture = cv2.medianBlur(np.abs(ratio - cv2.medianBlur(ratio, 5)), 5)
    unlike = 2 * tint + 6 * texture + 2 * np.maximum(ratio - _HIGHLIGHT, 0)
    return np.dstack([np.clip(-ratio, 0, 0.6), np.minimum(cv2.blur(unlike, (5, 5)), 0.8)])


def _clusters(points: np.ndarray) -> np.ndarray:
    """K-means. Each start counts as a tenth of the points, so that a cluster with nothing of its
    own stays empty instead of splitting another."""
    centres, anchor = _CENTRES, len(points) / 10 + 1
    for _ in range(_ROUNDS):
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = np.eye(len(centres), dtype=np.float32)[nearest]
        centres = (members.T @ points + anchor * _CENTRES) / (members.sum(axis=0)[:, None] + anchor)
    return nearest


def _clustered(picture: np.ndarray, background: np.ndarray, changed: np.ndarray) -> Suggestion:
    labels: np.ndarray = np.full(changed.shape, LIT, np.uint8)
    labels[changed] = _CLUSTERS[_clusters(_looks(picture, background)[changed])]
    is_object = cv2.medianBlur((labels == HAND).view(np.uint8), 5)
    labels = cv2.medianBlur(np.where(labels == HAND, np.uint8(LIT), labels), 5)
    labels[cv2.morphologyEx(is_object, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)) > 0] = HAND
    return Suggestion(labels, as_confidence(np.where(changed, 1.0, 6.0)))


class RunningAverage:
    """Starts from a median, so that the first frame need not be empty."""

    #: It starts afresh this often, so that any frame can be reached quickly.
    FRAMES = 300

    def __init__(self, reel: Reel, span: range) -> None:
        self._reel, self._span = reel, span
        self._start = median_of(reel.sample(span, 15)) / np.float32(255)
        self._rewind()

    def job(self, index: int, frame: Frame) -> Callable[[], Suggestion]:
        if index < self._next:
            self._rewind()
        while self._next < index:
            self._take_in(self._reel[self._next].rgb)
        background = self._mean.copy()
        return partial(_clustered, frame.rgb, background, self._take_in(frame.rgb))

    def _rewind(self) -> None:
        self._next, self._mean, self._previous = self._span[0], self._start.copy(), self._start
        self._variance = np.zeros(self._start.shape[:2], np.float32)

    def _take_in(self, picture: np.ndarray) -> np.ndarray:
        """Where the picture differs from the background. What is moving stays out of the mean."""

        def gap(other: np.ndarray) -> np.ndarray:
            return cv2.transform(np.square(picture - other), np.full((1, 3), 1 / 3))

        threshold = np.maximum(_DEVIATIONS**2 * self._variance, _LEAST_CHANGE**2)
        away = gap(self._mean)
        changed = away > threshold
        moving = cv2.dilate((gap(self._previous) > threshold).view(np.uint8), np.ones((15, 15)))
        cv2.accumulateWeighted(picture, self._mean, LEARNING_RATE, 1 - moving * changed)
        cv2.accumulateWeighted(away, self._variance, LEARNING_RATE, (~changed).view(np.uint8))
        self._previous, self._next = picture, self._next + 1
        return changed
