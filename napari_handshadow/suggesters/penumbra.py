"""Splits a shadow into umbra and penumbra by the width of its own edge."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from napari_handshadow.compiled import compiled
from napari_handshadow.labels import LIT, PENUMBRA, SHADOW

#: The widest penumbra, as a share of the picture's mean side.
_WIDEST = 0.06
#: The umbra starts where this share of the step from shade to light is left.
_LIGHT_LEFT = 0.1
#: An edge this narrow, in pixels, is the lens's blur.
_SHARP = 2.0


@compiled
def _outline(labels: np.ndarray) -> list[tuple[int, int]]:
    """Shadow pixels that touch lit ones."""
    points = []
    rows, cols = labels.shape
    for row in range(rows):
        for col in range(cols):
            if labels[row, col] == SHADOW and (
                labels[max(row - 1, 0), col] == LIT
                or labels[min(row + 1, rows - 1), col] == LIT
                or labels[row, max(col - 1, 0)] == LIT
                or labels[row, min(col + 1, cols - 1)] == LIT
            ):
                points.append((row, col))
    return points


@compiled
def _profile(grey: np.ndarray, labels: np.ndarray, row: int, col: int, reach: int) -> np.ndarray:
    """Linear brightness on the way out of the shadow (row 0) and into it (row 1)."""
    rows, cols = labels.shape
    down = right = 0.0
    for near_row in range(max(row - 3, 0), min(row + 4, rows)):
        for near_col in range(max(col - 3, 0), min(col + 4, cols)):
            if labels[near_row, near_col] == LIT:
                down, right = down + near_row - row, right + near_col - col
    norm = np.hypot(down, right) + 1e-9
    profile = np.empty((2, reach), np.float32)
    for inward in range(2):
        sign, level = (1 - 2 * inward) / norm, grey[row, col]
        for step in range(reach):
            there = (round(row + sign * down * step), round(col + sign * right * step))
            inside = 0 <= there[0] < rows and 0 <= there[1] < cols
            if inside and labels[there] == (SHADOW if inward else LIT):
                level = grey[there]
            elif step > 1:
                profile[inward, step:] = level * level
                break
            profile[inward, step] = level * level
    return profile


@compiled
def _cell_profiles(
    grey: np.ndarray, labels: np.ndarray, points: np.ndarray, reach: int
) -> np.ndarray:
    sums = np.zeros((len(grey) // reach + 1, grey.shape[1] // reach + 1, 2, reach), np.float32)
    for row, col in points:
        if (row + 2 * col) % 3 == 0:
            sums[row // reach, col // reach] += _profile(grey, labels, row, col, reach)
    return sums


@compiled
def _paint_discs(labels: np.ndarray, points: np.ndarray, radii: np.ndarray) -> None:
    for index in range(len(points)):
        row, col, radius = points[index, 0], points[index, 1], radii[index]
        if radius <= _SHARP:
            continue
        for near_row in range(max(row - int(radius), 0), min(row + int(radius) + 1, len(labels))):
            half = int(np.sqrt(radius * radius - (near_row - row) ** 2))
            span = labels[near_row, max(col - half, 0) : col + half + 1]
            for near in range(len(span)):
                span[near] = PENUMBRA if span[near] == SHADOW else span[near]


def split_penumbra(grey: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """``labels`` with the soft part inside each shadow's outline relabelled as penumbra.

    Brightness profiles across the outline are averaged along it, which cancels the texture.
    """
    result, points = labels.copy(), np.array(_outline(labels))
    if not len(points):
        return result
    reach = max(4, round(_WIDEST * grey.size**0.5))
    sums = _cell_profiles(grey, labels, points, reach)
    sums = cv2.GaussianBlur(sums.reshape(*sums.shape[:2], -1), (3, 3), 0.8).reshape(sums.shape)
    outward, inward = sums[:, :, 0], sums[:, :, 1]
    shade = inward.min(axis=2, keepdims=True)
    step = outward.max(axis=2, keepdims=True) - shade
    widths = (inward <= shade + _LIGHT_LEFT * np.abs(step)).argmax(axis=2).astype(np.float32)
    radii = map_coordinates(widths, (points.T + 0.5) / reach - 0.5, order=1, mode="nearest")
    _paint_discs(result, points, radii)
    return result
