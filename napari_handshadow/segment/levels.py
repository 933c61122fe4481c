"""Corrects classes first, with the shadow as one, and then umbra against penumbra inside it."""

from functools import cached_property

import cv2
import numpy as np

from napari_handshadow.labels import IGNORE, LIT, PENUMBRA, SHADOW
from napari_handshadow.regions.photo import resized_labels
from napari_handshadow.segment.correction import Correction
from napari_handshadow.segment.snapping import snapped
from napari_handshadow.segment.suggestion import CONFIDENCE_STEP, Suggestion
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.suggesters.scores import Scene

_WHOLE_SHADOW = np.arange(256, dtype=np.uint8)
_WHOLE_SHADOW[PENUMBRA] = SHADOW
_SHADOW_ONLY = np.where(_WHOLE_SHADOW == SHADOW, np.arange(256), IGNORE).astype(np.uint8)


def _depth(labels: np.ndarray) -> np.ndarray:
    """The distance to the nearest lit pixel."""
    return cv2.distanceTransform((labels != LIT).view(np.uint8), cv2.DIST_L1, 3, dstType=cv2.CV_8U)


class TwoLevels:
    """Everything here is at working size."""

    def __init__(self, scene: Scene, suggestion: Suggestion, labels_penumbra: bool) -> None:
        self._scene, shape = scene, scene.photo.shape
        self.labels = resized_labels(suggestion.labels, shape)
        is_given = suggestion.confidence is None
        # A given mask without a penumbra gets none, or the corrected part would look different.
        self._splits = labels_penumbra and (not is_given or bool((self.labels == PENUMBRA).any()))
        log_odds = None
        if suggestion.confidence is not None:
            log_odds = resized_labels(suggestion.confidence, shape) * np.float32(CONFIDENCE_STEP)
        whole = cv2.LUT(self.labels, _WHOLE_SHADOW)
        self._classes = Correction(scene.graph, scene.photo.colour, whole, log_odds)

    @cached_property
    def _first_depth(self) -> np.ndarray:
        return _depth(self._classes.labels)

    def _with_penumbra(self, whole: np.ndarray) -> np.ndarray:
        """The suggestion's own umbra and penumbra, except where the nearest outline has moved."""
        moved = whole != self._classes.labels
        if self._splits and moved.any():
            whole = split_penumbra(self._scene.photo.grey, whole)
            moved |= cv2.absdiff(_depth(whole), self._first_depth) > 1
        return np.where(moved, whole, self.labels)

    def snapped(self) -> np.ndarray:
        return self._with_penumbra(snapped(self._scene, self._classes.labels))

    def corrected(self, strokes: np.ndarray) -> np.ndarray:
        scene = self._scene
        whole = self._classes.corrected(cv2.LUT(strokes, _WHOLE_SHADOW), scene.task)
        labels = self._with_penumbra(whole)
        # A shadow stroke that merely crosses a penumbra, or adds new shadow, is not about umbra.
        crossed = self.labels[strokes == SHADOW]
        if (strokes == PENUMBRA).any() or (crossed.size and np.mean(crossed == PENUMBRA) > 0.5):
            shadow = cv2.LUT(labels, _SHADOW_ONLY)
            shades = Correction(scene.graph, scene.photo.colour, shadow, None)
            shadow = shades.corrected(cv2.LUT(strokes, _SHADOW_ONLY), "shadow")
            labels = np.where(shadow, shadow, labels)
        return labels
