"""How far outside a thing's edge its labeller draws the outline."""

import cv2
import numpy as np

from napari_handshadow.regions.photo import Photo

_WIDEST = 3


def outline_margin(photo: Photo, inside: np.ndarray) -> int:
    """The depth in ``inside``, in working pixels, at which the photo's colour changes most."""
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3)
    steps = np.zeros(_WIDEST + 1)
    for near, far in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        rings = np.rint(np.minimum(depth[near], depth[far])).astype(np.intp)
        across = (rings <= _WIDEST) & (np.abs(depth[near] - depth[far]) > 0.9)
        sizes = np.linalg.norm(photo.colour[near][across] - photo.colour[far][across], axis=1)
        counts = np.bincount(rings[across], minlength=len(steps))
        steps += np.bincount(rings[across], sizes, len(steps)) / (counts + 1)
    return int(steps.argmax())
