"""The public face of segmentation."""

import copy
from collections.abc import Iterable

import numpy as np

from napari_handshadow.labels import IGNORE_PIN, LAST_CLASS, LIT, PENUMBRA, TASK_CLASSES
from napari_handshadow.regions.checks import checked_ids
from napari_handshadow.regions.photo import Photo, resized_labels
from napari_handshadow.segment.automatic import automatic_suggestion
from napari_handshadow.segment.full_size import enlarge_into, paint_over, reduced_strokes
from napari_handshadow.segment.levels import TwoLevels
from napari_handshadow.segment.suggestion import Suggestion, given_suggestion
from napari_handshadow.suggesters.learned import Model
from napari_handshadow.suggesters.methods import check_choice, run_method
from napari_handshadow.suggesters.scores import Scene


def _classes(task: str, model: Model | None, chosen: Iterable[int] | None) -> tuple[int, ...]:
    """The chosen classes, or else the task's and those that the model has learned."""
    if chosen is None:
        return tuple(sorted({*TASK_CLASSES[task], *(model.classifiers if model else ())}))
    classes = tuple(chosen)
    if not classes or not all(LIT <= kind <= LAST_CLASS for kind in classes):
        raise ValueError(f"classes must be ids from {LIT} to {LAST_CLASS}, not {classes}")
    return classes


def suggest(
    image: np.ndarray,
    task: str = "shadow",
    method: str = "auto",
    model: Model | None = None,
    *,
    classes: Iterable[int] | None = None,
    **settings: float,
) -> np.ndarray:
    """(H, W) uint8 labels, as ``Segmenter`` gives with the same arguments and no strokes."""
    scene = Scene(Photo(image), task, **settings)
    check_choice(task, method, model)
    found = run_method(scene, method, model)
    return automatic_suggestion(scene, found, _classes(task, model, classes)).labels


class Segmenter:
    """Prepares one image, so that strokes on it are answered at once. Use it from one thread.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
        Of any integer or float type.
    task
        ``"shadow"`` suggests lit, shadow and penumbra; ``"hand"`` adds the hand.
    model
        From ``learn``. It improves the ``"auto"`` method.
    suggestion
        What to correct, in place of an automatic suggestion: (H, W) class ids; a bool mask or
        (H, W) probabilities of the task's class; (H, W, K) probabilities of ``classes``; or
        another segmenter's ``suggestion``. With no strokes, it is the result.
    classes
        The ids being labelled. Other suggested classes become lit, and penumbra becomes shadow.
    method
        ``"auto"``, ``"network"``, ``"otsu"`` or ``"otsu-2d"``; for shadows also ``"material"``,
        and for hands ``"skeleton"``.
    **settings
        ``bandwidth`` (1): a lower one makes regions follow fainter edges, and more noise.
        ``brightness_bandwidth`` (0.005) and ``contour_ratio`` (0.15) are for ``"skeleton"``.
    """

    def __init__(
        self,
        image: np.ndarray,
        task: str = "shadow",
        model: Model | None = None,
        suggestion: Suggestion | np.ndarray | None = None,
        *,
        classes: Iterable[int] | None = None,
        method: str = "auto",
        **settings: float,
    ) -> None:
        self._scene = Scene(Photo(image), task, **settings)
        check_choice(task, method, model)
        self._classes = _classes(task, model, classes)
        if suggestion is None:
            found = run_method(self._scene, method, model)
            suggestion = automatic_suggestion(self._scene, found, self._classes)
        self._start(suggestion)

    def _start(self, suggestion: Suggestion | np.ndarray) -> None:
        scene, classes = self._scene, self._classes
        self.suggestion = given_suggestion(suggestion, scene.photo.full_shape, scene.task, classes)
        self._prepared: TwoLevels | None = None

    @property
    def _levels(self) -> TwoLevels:
        """Built on first use, since batch runs want the suggestion alone."""
        if self._prepared is None:
            self._prepared = TwoLevels(self._scene, self.suggestion, PENUMBRA in self._classes)
        return self._prepared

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

    def _at_full_size(self, small: np.ndarray) -> np.ndarray:
        labels = self.suggestion.labels.copy()
        enlarge_into(labels, self._scene.photo, small, small != self._levels.labels)
        return labels

    def snapped(self) -> np.ndarray:
        """(H, W) uint8: the suggestion with its outline moved to the photo's edges nearby."""
        return self._at_full_size(self._levels.snapped())

    def segment(self, strokes: np.ndarray, pins: np.ndarray | None = None) -> np.ndarray:
        """(H, W) uint8 labels for these strokes and pins. Earlier calls make no difference.

        Strokes spread, and their own pixels keep their class. Pins set their own pixels, last,
        and spread nowhere; a pin of 255 sets "ignore". In both, 0 is unpainted.
        """
        photo = self._scene.photo
        strokes = checked_ids(strokes, photo.full_shape, "strokes", LAST_CLASS)
        labels = self._at_full_size(self._levels.corrected(reduced_strokes(strokes, photo.shape)))
        paint_over(labels, strokes)
        if pins is not None:
            paint_over(labels, checked_ids(pins, photo.full_shape, "pins", IGNORE_PIN))
        return labels
