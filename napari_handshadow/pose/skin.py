"""Where skin is, by its colour, for when labels are missing or lead to no good match."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ..labels import HAND, LIT

_BINS = (10, 32, 32)  # brightness says least, as a hand has a lit and a shaded side
_CHROMA = 0.5


def usual_skin(rgb: np.ndarray) -> np.ndarray:
    """Pixels of a float photo with the hue and saturation that skin of any tone has."""
    hue, saturation, value = cv2.split(cv2.cvtColor(cv2.blur(rgb, (3, 3)), cv2.COLOR_RGB2HSV))
    return ((hue < 36) | (hue > 345)) & (saturation > 0.15) & (saturation < 0.72) & (value > 0.12)


def like_skin(rgb: np.ndarray, skin: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Labels, by whether a colour is more common in the pixels ``skin`` or in ``other``."""
    red, green, blue = cv2.split(cv2.log(cv2.GaussianBlur(rgb, (3, 3), 0.7) + np.float32(0.04)))
    shares = (
        1 + (red + green + blue) / 9.7,
        0.3 + (red - green) / (2 * _CHROMA),
        0.4 + (green - blue) / (2 * _CHROMA),
    )
    places = [(share * count).astype(int) for share, count in zip(shares, _BINS, strict=True)]
    bins = np.ravel_multi_index(places, _BINS, mode="clip")
    for_skin, for_other = (_density(bins[chosen]) for chosen in (skin, other))
    odds = np.log(for_skin / for_other).clip(-3, 3).astype(np.float32).take(bins)
    return np.where(cv2.GaussianBlur(odds, (0, 0), 1) > 0, HAND, LIT).astype(np.uint8)


def _density(bins: np.ndarray) -> np.ndarray:
    counts = np.bincount(bins, minlength=np.prod(_BINS)).reshape(_BINS) / max(len(bins), 1)
    return gaussian_filter(counts, (0.8, 0.6, 0.6)).ravel() + 1e-5
