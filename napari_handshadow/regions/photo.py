"""An image, checked and reduced to the size at which it is segmented."""

from functools import cached_property

import cv2
import numpy as np

from napari_handshadow.regions.checks import checked_image
from napari_handshadow.regions.tones import log_opponents, white_level

WORKING_PIXELS = 320_000
#: A photo whose highlights are dimmer than this is brightened to it, by at most ``_MOST_GAIN``.
_DIMMEST_HIGHLIGHT, _MOST_GAIN = 0.45, 50.0


def scaled_shape(shape: tuple[int, ...], pixels: int) -> tuple[int, int]:
    """The shape with the same proportions and about this many pixels."""
    scale = (pixels / (shape[0] * shape[1])) ** 0.5
    rows, cols = (min(pixels, max(1, round(side * scale))) for side in shape[:2])
    return rows, cols


def resized(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Averaged when shrinking, interpolated when growing."""
    if picture.shape[:2] == shape[:2]:
        return picture
    shrinks = shape[0] * shape[1] < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    result = cv2.resize(picture, (shape[1], shape[0]), interpolation=method)
    return result.reshape(*shape[:2], *picture.shape[2:])


def resized_labels(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if labels.shape == shape[:2]:
        return labels
    return cv2.resize(labels, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


class Photo:
    """``full`` is the image as given; ``rgb`` is float from 0 to 1 at working size."""

    def __init__(self, image: np.ndarray, shape: tuple[int, int] | None = None) -> None:
        self.full = checked_image(image)
        self.full_shape: tuple[int, int] = self.full.shape[:2]
        pixels = min(WORKING_PIXELS, self.full_shape[0] * self.full_shape[1])
        self.shape = shape or scaled_shape(self.full_shape, pixels)
        small = resized(self.full, self.shape)
        white = white_level(small)
        highlight = float(np.percentile(small[::4, ::4], 99.5))
        #: What ``full`` is multiplied by to reach the scale of ``rgb``.
        self.gain = (
            min(max(1, _DIMMEST_HIGHLIGHT * white / (highlight or white)), _MOST_GAIN) / white
        )
        unit = np.minimum(small * np.float32(self.gain), 1, dtype=np.float32)
        self.rgb = unit if unit.shape[2] == 3 else cv2.cvtColor(unit, cv2.COLOR_GRAY2RGB)

    @property
    def is_reduced(self) -> bool:
        return self.shape != self.full_shape

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def colour(self) -> np.ndarray:
        """Log opponent colours, with JPEG's blocky chroma noise smoothed."""
        colour = log_opponents(self.rgb)
        smooth = cv2.GaussianBlur(colour, (3, 3), 0.8)
        smooth[..., 0] = colour[..., 0]
        return smooth
