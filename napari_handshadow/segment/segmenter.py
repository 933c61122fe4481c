"""The public face of segmentation."""

import copy
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from skimage.segmentation import find_boundaries

from napari_handshadow.labels import IGNORE_PIN, LAST_CLASS, PENUMBRA, SHADOW, TASK_CLASSES
from napari_handshadow.regions.photo import Photo, resized, resized_labels
from napari_handshadow.segment.automatic import automatic_suggestion
from napari_handshadow.segment.full_size import enlarge_into, paint_over, reduced_strokes
from napari_handshadow.segment.levels import TwoLevels
from napari_handshadow.segment.suggestion import Suggestion, checked_ids, given_suggestion
from napari_handshadow.suggesters import METHODS
from napari_handshadow.suggesters.scores import Scene


def _scene(image: np.ndarray, task: str, method: str, bandwidth: float) -> Scene:
    if task not in TASK_CLASSES:
        raise ValueError(f"task must be one of {', '.join(TASK_CLASSES)}, not {task!r}")
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if not 0 < bandwidth < np.inf:
        raise ValueError(f"bandwidth must be a positive number, not {bandwidth}")
    return Scene(Photo(image), task, float(bandwidth))


def suggest(image, task="shadow", method="auto", model=None, *, classes=None, bandwidth=1.0):
    scene = _scene(image, task, method, bandwidth)
    classes = tuple(classes or TASK_CLASSES[task])
    return automatic_suggestion(scene, METHODS[method](scene), classes).labels


class Segmenter:
    def __init__(
        self,
        image: np.ndarray,
        task: str = "shadow",
        model: None = None,
        suggestion: Suggestion | np.ndarray | None = None,
        *,
        classes: Iterable[int] | None = None,
        method: str = "auto",
        bandwidth: float = 1.0,
    ) -> None:
        self._scene = _scene(image, task, method, bandwidth)
        self._classes = tuple(classes or TASK_CLASSES[task])
        if suggestion is None:
            found = METHODS[method](self._scene)
            suggestion = automatic_suggestion(self._scene, found, self._classes)
        self._start(suggestion)

    def _start(self, suggestion: Suggestion | np.ndarray) -> None:
        scene = self._scene
        self.suggestion = given_suggestion(
            suggestion, scene.photo.full_shape, scene.task, self._classes
        )
        self._levels = TwoLevels(scene, self.suggestion, PENUMBRA in self._classes)

    def starting_from(self, suggestion: Suggestion | np.ndarray) -> "Segmenter":
        """A segmenter of the same image that corrects other labels, and shares the regions."""
        other = copy.copy(self)
        other._start(suggestion)
        return other

    def region_outlines(self) -> np.ndarray:
        """(H, W) bool: the borders of the mean-shift regions."""
        index = resized_labels(self._scene.graph.index, self._scene.photo.full_shape)
        outlines = np.zeros(index.shape, bool)
        outlines[1:] = index[1:] != index[:-1]
        outlines[:, 1:] |= index[:, 1:] != index[:, :-1]
        return outlines

    def segment(self, strokes: np.ndarray, pins: np.ndarray | None = None) -> np.ndarray:
        """The labels for these strokes and pins. Earlier calls make no difference.

        Strokes spread, and their own pixels keep their class. Pins set their own pixels, last,
        and spread nowhere; a pin of 255 sets "ignore". In both, 0 is unpainted.
        """
        photo, labels = self._scene.photo, self.suggestion.labels.copy()
        strokes = checked_ids(strokes, photo.full_shape, "strokes", LAST_CLASS)
        small = self._levels.corrected(reduced_strokes(strokes, photo.shape))
        enlarge_into(labels, photo, small, small != self._levels.labels)
        paint_over(labels, strokes)
        if pins is not None:
            paint_over(labels, checked_ids(pins, photo.full_shape, "pins", IGNORE_PIN))
        return labels
