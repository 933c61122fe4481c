"""Stripes on the open image, where it needs a second look."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...project import Annotation, Finding, Origin
from .. import labelling
from ..labelling import Prepared
from .doubt import Doubt

_STRIPES_ACROSS = 90
#: By the chance of a wrong label, both out of 255: the share of the area that stripes cover.
_COVER = np.where(np.arange(256) > 64, np.arange(256).clip(None, 110), 0).astype(np.uint8)


def stripes(annotation: Annotation, prepared: Prepared, flags: Sequence[Finding]) -> np.ndarray:
    """Over what is flagged or, without a flag, where the model is unsure or disagrees."""
    assert annotation.start
    if area := next((flag.area for flag in flags if flag.area), None):
        chances = area.unpack()
    else:
        is_own = annotation.origin == Origin.SUGGESTION and annotation.confidence
        opinion = (
            annotation if is_own else labelling.started(annotation, prepared, Origin.SUGGESTION)
        )
        chances = Doubt(annotation.start.unpack(), opinion, prepared.recipe.classes).chances
    height, width = annotation.start.shape
    cover = cv2.LUT(cv2.resize((255 * chances).astype(np.uint8), (width, height)), _COVER)
    period = max(4, round(max(height, width) / _STRIPES_ACROSS))
    phases = (np.arange(height + width - 1) % period * 255 // period).astype(np.uint8)
    return (np.lib.stride_tricks.sliding_window_view(phases, width) < cover).view(np.uint8)
