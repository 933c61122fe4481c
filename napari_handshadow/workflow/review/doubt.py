"""How far, and where, a model doubts some labels. Arrays in, arrays and scores out."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...labels import IGNORE, LIT, PENUMBRA, folding_table
from ...project import Annotation

if TYPE_CHECKING:
    from ...segment import Suggestion

#: Doubt is judged on about this many pixels, whatever the photo's size.
_PIXELS = 160 * 120
#: A pixel is disputed when the model gives its label less than this chance.
_HARDLY = 0.08
#: Labels are flagged when this share of what either side marks is disputed, and of the image.
DISPUTED_SHARE, _LEAST_AREA = 0.15, 0.005
#: Many frames are empty, and against a smaller area their noise would rank as high doubt.
_LEAST_AREA_OF_FRAME = 0.05
_WIDER_THAN_AN_OUTLINE = np.ones((3, 3), np.uint8)


def frame_uncertainty(suggestion: "Suggestion") -> float:
    """`Doubt.uncertainty` for a clip's suggestion as it is made. A keyframe has none."""
    steps, labels = suggestion.confidence, suggestion.labels
    if steps is None:
        return 0.0
    wrong = np.bincount(steps.ravel(), minlength=256) @ _chance(-np.arange(256)) / steps.size
    return _share_wrong(wrong, np.count_nonzero(labels > LIT) / labels.size, _LEAST_AREA_OF_FRAME)


def _chance(steps: np.ndarray) -> np.ndarray:
    """From log-odds in the steps of a stored confidence."""
    from ...segment.suggestion import CONFIDENCE_STEP

    return 1 / (1 + np.exp(-steps * CONFIDENCE_STEP))


def _share_wrong(wrong: float, marked: float, least: float) -> float:
    """All three are shares of the image."""
    return float(wrong / (wrong + marked + least))


class Doubt:
    """``labels`` against the model's ``opinion``, an annotation that starts from a suggestion.

    Only ``classes`` count, and the penumbra counts as shadow.
    """

    def __init__(self, labels: np.ndarray, opinion: Annotation, classes: Collection[int]) -> None:
        assert opinion.start
        scale = min(1.0, math.sqrt(_PIXELS / labels.size))
        size = max(1, round(labels.shape[1] * scale)), max(1, round(labels.shape[0] * scale))
        table = np.frombuffer(folding_table(set(classes) - {PENUMBRA}), np.uint8)
        ours, theirs = (
            cv2.LUT(cv2.resize(array, size, interpolation=cv2.INTER_NEAREST_EXACT), table)
            for array in (labels, opinion.start.unpack())
        )
        steps = opinion.confidence.unpack() if opinion.confidence else np.full((1, 1), 255)
        steps = cv2.resize(steps.astype(np.float32), size)
        #: The chance that each pixel's label is wrong.
        self.chances = (ours != IGNORE) * _chance(np.where(ours == theirs, -steps, steps))
        self._marked = int(((ours != IGNORE) & ((ours > LIT) | (theirs > LIT))).sum())

    @property
    def uncertainty(self) -> float:
        """Roughly the share of the mask that the model expects to be wrong."""
        return _share_wrong(self.chances.mean(), self._marked / self.chances.size, _LEAST_AREA)

    def dispute(self) -> tuple[float, np.ndarray]:
        """The share of the mask that is strongly disputed, or 0 if that is little; and where."""
        area: np.ndarray = (self.chances > 1 - _HARDLY).astype(np.uint8)
        area = cv2.morphologyEx(area, cv2.MORPH_OPEN, _WIDER_THAN_AN_OUTLINE)
        share = np.count_nonzero(area) / max(self._marked, 1)
        is_strong = share >= DISPUTED_SHARE and area.mean() >= _LEAST_AREA
        return (min(float(share), 1.0) if is_strong else 0.0), area
