"""The grey-hand paper's baselines: one threshold on brightness, in one and in two dimensions."""

import cv2
import numpy as np
from skimage.filters import threshold_otsu

from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.suggesters.scores import Scene

_BINS = 128


def frame_of(picture: np.ndarray) -> np.ndarray:
    return np.r_[picture[0], picture[-1], picture[:, 0], picture[:, -1]]


def _labels(dark: np.ndarray, task: str) -> np.ndarray:
    """A shadow is the dark side. A hand is the side that holds less of the frame."""
    if task == "hand":
        return np.where(dark == (frame_of(dark).mean() > 0.5), LIT, HAND).astype(np.uint8)
    return np.where(dark & ~dark.all(), SHADOW, LIT).astype(np.uint8)


def otsu(scene: Scene) -> np.ndarray:
    grey = scene.photo.grey
    return _labels(grey <= threshold_otsu(grey), scene.task)


def thresholds_2d(levels: np.ndarray, means: np.ndarray) -> tuple[int, int]:
    """The corner of the joint histogram that scatters its two classes most."""
    joint = np.bincount((levels * _BINS + means).ravel(), minlength=_BINS**2) / levels.size
    joint, steps = joint.reshape(_BINS, _BINS), np.arange(_BINS)
    share, *moments = (
        weighted.cumsum(0).cumsum(1) for weighted in (joint, joint * steps[:, None], joint * steps)
    )
    scatter = sum((moment[-1, -1] * share - moment) ** 2 for moment in moments)
    return divmod(int(np.argmax(scatter / np.maximum(share * (1 - share), 1e-9))), _BINS)


def otsu_2d(scene: Scene) -> np.ndarray:
    """Thresholds each pixel together with its neighbourhood's mean, which resists noise."""
    grey = scene.photo.grey
    levels, means = (
        np.rint(plane * (_BINS - 1)).astype(np.intp) for plane in (grey, cv2.blur(grey, (3, 3)))
    )
    return _labels(levels + means <= sum(thresholds_2d(levels, means)), scene.task)
