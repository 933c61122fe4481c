"""The part of a photo in which one hand is matched."""

from dataclasses import dataclass

import cv2
import numpy as np

from . import rig


@dataclass(frozen=True)
class Window:
    """The place of a cut-out: its pixel p is the image's ``origin + p * step``."""

    origin: np.ndarray
    step: float
    shape: tuple[int, int]

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points * self.step

    def from_image(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) / self.step

    def state_to_image(self, state: np.ndarray) -> np.ndarray:
        return _moved(state, self.origin, self.step)

    def state_from_image(self, state: np.ndarray) -> np.ndarray:
        return _moved(state, -self.origin / self.step, 1 / self.step)

    def enlarged(self, factor: float) -> "Window":
        """The same place in an image with ``factor`` times as many pixels each way."""
        return Window(self.origin * factor, self.step * factor, self.shape)

    def pasted(self, mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """A mask of the cut-out, put back in an image of this shape."""
        to_image = np.c_[self.step * np.eye(2), self.origin[::-1]]
        return cv2.warpAffine(mask.view(np.uint8), to_image, shape[::-1]).view(bool)

    def source(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """No more of a picture's pixels than the cut-out needs, and the affine map into them."""
        stride = max(1, int(self.step / 1.5))
        first = np.clip(self.origin, 0, np.array(picture.shape[:2]) - 1).astype(int)
        last = np.maximum(self.to_image(np.array(self.shape)).astype(int) + 2, first + 1)
        (row, col), step = (self.origin - first) / stride, self.step / stride
        pixels = picture[first[0] : last[0] : stride, first[1] : last[1] : stride]
        return pixels, np.array([[step, 0, col], [0, step, row]])

    def warp(self, pixels: np.ndarray, to_pixels: np.ndarray) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            pixels, to_pixels, self.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def beyond(self, shape: tuple[int, ...]) -> np.ndarray:
        """Which pixels lie outside an image of this shape."""
        rows, cols = (
            np.abs(start + self.step * np.arange(count) - (size - 1) / 2) > size / 2
            for start, count, size in zip(self.origin, self.shape, shape, strict=False)
        )
        return rows[:, None] | cols


def _moved(state: np.ndarray, shift: np.ndarray, factor: float) -> np.ndarray:
    moved = state.copy()
    moved[[rig.ROW, rig.COLUMN]] = shift + factor * state[[rig.ROW, rig.COLUMN]]
    moved[rig.LOG_SCALE] += np.log(factor)
    return moved
