"""The colours of skin in one clip.

One small view through the network misses parts of a hand, but other parts in each frame. So its
answers teach a table of the clip's own colours, and the table fills in what it missed.
"""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

_BINS = (12, 48, 32)
#: Log brightness, red against green and green against blue, scaled to the bins.
_TO_BINS = np.array([[1.2, 1.2, 1.2, 11.5], [45, -45, 0, 14.5], [0, 27, -27, 12.5]], np.float32)
_BIAS_BY_REDNESS = (-4, 0, 8), (-1, 0.3, 3.5)


def colour_bins(rgb: np.ndarray) -> np.ndarray:
    """Each uint8 pixel's place in the table."""
    logs = cv2.LUT(rgb, np.log(np.arange(256, dtype=np.float32) / 255 + np.float32(0.035)))
    places = np.moveaxis(cv2.transform(logs, _TO_BINS).astype(np.int32), 2, 0)
    return np.ravel_multi_index(list(places), _BINS, mode="clip").astype(np.uint16)


class SkinColours:
    def __init__(self) -> None:
        self._hand, self._seen = np.zeros((2, *_BINS))

    @property
    def are_grey(self) -> bool:
        return np.count_nonzero(self._seen.any(axis=0)) == 1

    def add(self, bins: np.ndarray, belief: np.ndarray) -> None:
        """``belief`` is each pixel's chance of being hand."""
        some = bins[::2, ::2].ravel()
        self._hand += np.bincount(some, belief[::2, ::2].ravel(), self._hand.size).reshape(_BINS)
        self._seen += np.bincount(some, minlength=self._seen.size).reshape(_BINS)

    def fade(self, kept: float) -> None:
        self._hand *= kept
        self._seen *= kept

    def odds(self) -> np.ndarray:
        """Each bin's log-odds of being hand."""
        hand, seen = (gaussian_filter(part, (0.9, 0.6, 0.6)) for part in (self._hand, self._seen))
        odds = np.log((hand + 0.1) / (seen - hand + 1))
        # Skin is redder than a wall. That tips a doubtful colour, such as a second hand's.
        redder, yellower = (
            np.arange(len(pixels)) - np.searchsorted(pixels.cumsum(), pixels.sum() / 2)
            for pixels in (seen.sum(axis=(0, 2)), seen.sum(axis=(0, 1)))
        )
        redness = redder[:, None] + 1.5 * np.minimum(yellower + 1, 0)
        odds += np.interp(redness, *_BIAS_BY_REDNESS)
        return np.clip(odds, -4, 4).astype(np.float32).ravel()
