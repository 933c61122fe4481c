"""A clip's frames at the size at which they are segmented."""

from collections.abc import Callable, Sequence
from functools import cached_property

import cv2
import numpy as np

from napari_handshadow.regions.photo import Photo, resized, scaled_shape
from napari_handshadow.suggesters.network import STRIDE

#: Frames up to the first size are used as they are. Larger ones keep a share of their pixels.
_SMALL, _FEWEST, _MOST, _SHARE = 90_000, 72_000, 150_000, 1 / 6


def working_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    pixels = shape[0] * shape[1]
    if pixels <= _SMALL:
        return shape[0], shape[1]
    rows, cols = scaled_shape(shape, int(np.clip(pixels * _SHARE, _FEWEST, _MOST)) // STRIDE**2)
    return min(rows * STRIDE, shape[0]), min(cols * STRIDE, shape[1])


def halved(shape: tuple[int, ...]) -> tuple[int, int]:
    return (shape[0] + 1) // 2, (shape[1] + 1) // 2


class Frame(Photo):
    @cached_property
    def picture(self) -> np.ndarray:
        """uint8 RGB at working size."""
        return cv2.convertScaleAbs(self.rgb, alpha=255)

    @cached_property
    def half(self) -> np.ndarray:
        return resized(self.picture, halved(self.shape))


class Reel:
    """Reads frames only when asked, and calls ``tick`` before each."""

    def __init__(self, frames: Sequence[np.ndarray], tick: Callable[[], object]) -> None:
        if not (hasattr(frames, "__len__") and hasattr(frames, "__getitem__")):
            raise ValueError(
                "frames must be a sequence, such as a list: they are read out of order"
            )
        self._frames, self.tick = frames, tick
        self._size: tuple[int, ...] | None = None

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> Frame:
        self.tick()
        image = np.asarray(self._frames[index])
        if image.ndim not in (2, 3):
            raise ValueError(
                f"frame {index} must have shape (H, W) or (H, W, 3), not {image.shape}"
            )
        self._size = self._size or image.shape[:2]
        if image.shape[:2] != self._size:
            raise ValueError(f"frame {index} has shape {image.shape[:2]}, but others {self._size}")
        return Frame(image, working_shape(self._size))

    def sample(self, span: range, count: int) -> np.ndarray:
        """(n, H, W, 3): the pictures of up to ``count`` frames, spread over ``span``."""
        places = np.unique(np.linspace(span[0], span[-1], count).round().astype(int))
        return np.stack([self[int(index)].picture for index in places])
