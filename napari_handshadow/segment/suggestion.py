"""The labels that strokes start from."""

from dataclasses import dataclass

import numpy as np

from napari_handshadow.labels import HAND, LAST_CLASS, LIT, SHADOW
from napari_handshadow.regions.checks import checked_ids
from napari_handshadow.regions.photo import WORKING_PIXELS, resized_labels, scaled_shape

#: Confidence is stored as the log-odds against the runner-up, in steps of this size.
CONFIDENCE_STEP = 1 / 32


def as_confidence(log_odds: np.ndarray) -> np.ndarray:
    return np.clip(log_odds / CONFIDENCE_STEP, 0, 255).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Suggestion:
    """Stored with an image's strokes, this reproduces its labels whatever is learned later.

    ``confidence`` is a uint8 map of any size. It is None for a mask that someone gave, which
    strokes treat as right wherever they do not say otherwise.
    """

    labels: np.ndarray
    confidence: np.ndarray | None = None

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "Suggestion":
        """All lit, with no confidence: the strokes alone decide."""
        return cls(np.full(shape[:2], LIT, np.uint8), np.zeros((1, 1), np.uint8))


def _from_probabilities(chances: np.ndarray, classes: tuple[int, ...]) -> Suggestion:
    if chances.shape[2] != len(classes):
        raise ValueError(
            f"suggestion has {chances.shape[2]} probabilities per pixel, but the classes are"
            f" {classes}: say which they are with classes="
        )
    if not (chances.min() >= 0 and chances.max() <= 1 + 1e-3):
        raise ValueError("a suggestion of floats must hold probabilities from 0 to 1")
    labels = np.array(classes, np.uint8)[chances.argmax(axis=2)]
    shape = scaled_shape(labels.shape, min(labels.size, WORKING_PIXELS))
    planes = [
        resized_labels(plane.astype(np.float32), shape) for plane in np.moveaxis(chances, 2, 0)
    ]
    ranked = np.log(np.sort(np.dstack([*planes, np.zeros(shape, np.float32)]), axis=2) + 1e-4)
    return Suggestion(labels, np.maximum(as_confidence(ranked[..., -1] - ranked[..., -2]), 1))


def given_suggestion(
    given: Suggestion | np.ndarray, shape: tuple[int, int], task: str, classes: tuple[int, ...]
) -> Suggestion:
    """Takes labels, a mask or probability of the task's class, or one probability per class."""
    if isinstance(given, Suggestion):
        labels = checked_ids(given.labels, shape, "suggestion", LAST_CLASS)
        return Suggestion(labels.copy(), given.confidence)
    given, pair = np.asarray(given), (LIT, HAND if task == "hand" else SHADOW)
    if given.dtype == bool:
        given = np.where(given, pair[1], pair[0])
    if given.dtype.kind != "f" or given.shape[:2] != shape or given.ndim > 3:
        return Suggestion(checked_ids(given, shape, "suggestion", LAST_CLASS).copy())
    if given.ndim == 2:
        given = np.dstack([1 - given, given])
    is_pair = given.shape[2] == 2 and len(classes) != 2
    return _from_probabilities(given, pair if is_pair else classes)
