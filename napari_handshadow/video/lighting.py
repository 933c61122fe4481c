"""Follows changes of light and exposure, which brighten or tint whole parts of a picture."""

from functools import cache

import cv2
import numpy as np

from napari_handshadow.regions.photo import resized

_GRID = 24
#: How far a cell's log ratio may lie from the fit, in turn, and still count as the same surface.
_TOLERANCES = (0.12, 0.08, 0.05, 0.03)
_TRIED_EVERY = 19
_MEAN = np.full(3, 1 / 3, np.float32)


@cache
def _terms() -> np.ndarray:
    down, across = np.mgrid[-1 : 1 : _GRID * 1j, -1 : 1 : _GRID * 1j].reshape(2, -1)
    return np.c_[np.ones(len(down)), down, across, down * across, down**2, across**2]


def _logs(picture: np.ndarray) -> np.ndarray:
    spots = cv2.resize(picture, (4 * _GRID, 4 * _GRID), interpolation=cv2.INTER_NEAREST)
    return np.log(resized(spots.astype(np.float32), (_GRID, _GRID)) + 4).reshape(-1, 3)


def relit(picture: np.ndarray, like: np.ndarray) -> np.ndarray:
    """``picture`` under the light of ``like``. Whatever covers or shades either is left out."""
    terms, ratios = _terms(), _logs(like) - _logs(picture)
    # The commonest ratio, not the median: a hand and its shadow may fill most of the picture.
    gaps = ((ratios[:, None] - ratios[::_TRIED_EVERY]) ** 2) @ _MEAN
    errors = gaps[:, (1 / (1 + gaps / _TOLERANCES[1] ** 2)).sum(axis=0).argmax()]
    stiffness = np.diag([1e-6, 1, 1, 4, 4, 4])
    for tolerance in _TOLERANCES:
        weighted = terms.T / (1 + errors / tolerance**2) ** 2
        fit = terms @ np.linalg.solve(weighted @ terms + stiffness, weighted @ ratios)
        errors = (ratios - fit) ** 2 @ _MEAN
    gain = np.exp(fit).astype(np.float32).reshape(_GRID, _GRID, 3)
    return cv2.multiply(picture, cv2.resize(gain, picture.shape[1::-1]), dtype=cv2.CV_8U)
