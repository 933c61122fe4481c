"""Whether a mask was made on a photo as it is shown, or on its pixels as they are stored."""

import cv2
import numpy as np

_SIDE = 160
#: How much better the mask must fit the stored pixels before the user is asked.
_MARGIN = 1.5


def fits_stored_better(photo: np.ndarray, as_upright: np.ndarray, as_stored: np.ndarray) -> bool:
    """All three are upright and of one size. The photo is 8-bit RGB."""
    scale = min(1, _SIDE / max(photo.shape[:2]))
    size = [max(2, round(side * scale)) for side in photo.shape[1::-1]]
    colours = cv2.cvtColor(cv2.resize(photo, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    upright, stored = (
        _fit(
            colours.astype(np.float32),
            cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT),
        )
        for labels in (as_upright, as_stored)
    )
    return stored > _MARGIN * upright + 1


def _fit(colours: np.ndarray, labels: np.ndarray) -> float:
    """How far the mean colour just inside the mask is from that just outside it.

    A wrongly turned outline crosses edges too, but as often one way as the other.
    """
    weighted = length = 0.0
    for id in np.unique(labels)[1:]:
        inside = (labels == id).view(np.uint8)
        near = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((9, 9), np.uint8))
        inner, outer = cv2.mean(colours, near & inside), cv2.mean(colours, near & (1 - inside))
        weighted += float(np.linalg.norm(np.subtract(inner, outer))) * cv2.countNonZero(near)
        length += cv2.countNonZero(near)
    return weighted / max(length, 1)
