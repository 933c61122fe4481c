"""Umbra and penumbra labels from a matte."""

import cv2
import numpy as np

from napari_handshadow.labels import LIT, PENUMBRA, SHADOW
from napari_handshadow.matte.grid import REACH, SQUARE, enlarge, nominal_pixel, shrink

#: The umbra is at least this share as deep as the deepest shadow near it.
UMBRA = 0.9


def labels_from_matte(matte: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels with their shadow split anew into umbra and penumbra. No outline moves."""
    if matte.shape != labels.shape:
        raise ValueError(f"The labels have the shape {labels.shape}, the matte {matte.shape}.")
    shadow = (labels == SHADOW) | (labels == PENUMBRA)
    blocked = (1 - matte.astype(np.float32)) * shadow
    side = max(nominal_pixel(matte.shape), 1)
    deepest = shrink(blocked, tuple(max(round(length / side), 1) for length in matte.shape))
    inside = deepest > 0
    # Depth spreads only down slopes and within a shadow, so a deeper part nearby makes no penumbra.
    steep = deepest < 0.99 * cv2.dilate(deepest, SQUARE)
    for _ in range(REACH):
        deepest = np.where(inside & steep, cv2.dilate(deepest, SQUARE), deepest)
    deepest = enlarge(np.where(inside, deepest, cv2.dilate(deepest, SQUARE)), matte.shape)
    soft = shadow & (blocked < UMBRA * deepest)
    # A penumbra borders on the light; a paler patch deep inside is still umbra.
    count, patches = cv2.connectedComponents(soft.view(np.uint8))
    borders = np.zeros(count, bool)
    borders[patches[soft & (cv2.dilate((labels == LIT).view(np.uint8), SQUARE) > 0)]] = True
    return np.where(
        shadow, np.where(borders[patches], np.uint8(PENUMBRA), np.uint8(SHADOW)), labels
    )
