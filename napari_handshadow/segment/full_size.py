"""Between a large photo's own pixels and its working size."""

import cv2
import numpy as np

from napari_handshadow.compiled import compiled
from napari_handshadow.labels import IGNORE, IGNORE_PIN
from napari_handshadow.regions.photo import Photo

_REACH = 2
_AROUND = np.ones((3, 3), np.uint8)
#: Squared colour differences below this are noise.
_NOISE = 0.003


@compiled
def reduced_strokes(strokes: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Strokes on a coarser grid. Unlike resampling, this drops no thin stroke."""
    small = np.zeros(shape, np.uint8)
    for row in range(strokes.shape[0]):
        line, painted = strokes[row], np.uint8(0)
        for col in range(len(line)):
            painted |= line[col]
        if painted:
            for col in range(len(line)):
                if line[col]:
                    small[row * shape[0] // len(strokes), col * shape[1] // len(line)] = line[col]
    return small


@compiled
def paint_over(labels: np.ndarray, paint: np.ndarray) -> None:
    flat, over = labels.ravel(), paint.ravel()
    for at in range(len(flat)):
        painted = IGNORE if over[at] == IGNORE_PIN else over[at]
        flat[at] = painted if over[at] else flat[at]


@compiled
def _span(cell: int, cells: int, pixels: int) -> tuple[int, int]:
    return -(-cell * pixels // cells), -(-(cell + 1) * pixels // cells)


@compiled
def _vote_in_cell(
    labels: np.ndarray,
    full: np.ndarray,
    gain: float,
    small: np.ndarray,
    rgb: np.ndarray,
    cell: tuple[int, int],
    votes: np.ndarray,
) -> None:
    """Each pixel takes the label of the working cells nearby whose colour is most like its own."""
    rows, cols = small.shape
    top, bottom = max(cell[0] - _REACH, 0), min(cell[0] + _REACH + 1, rows)
    left, right = max(cell[1] - _REACH, 0), min(cell[1] + _REACH + 1, cols)
    last = full.shape[2] - 1
    for row in range(*_span(cell[0], rows, len(full))):
        down = (row + 0.5) * rows / len(full) - 0.5
        for col in range(*_span(cell[1], cols, full.shape[1])):
            across = (col + 0.5) * cols / full.shape[1] - 0.5
            red, green = min(gain * full[row, col, 0], 1), min(gain * full[row, col, last // 2], 1)
            blue, best = min(gain * full[row, col, last], 1), small[cell]
            for y in range(top, bottom):
                for x in range(left, right):
                    unlike = (red - rgb[y, x, 0]) ** 2 + (green - rgb[y, x, 1]) ** 2
                    unlike += (blue - rgb[y, x, 2]) ** 2 + _NOISE
                    fading = unlike * (1.5 + (down - y) ** 2 + (across - x) ** 2)
                    votes[small[y, x]] += 1 / (fading * fading)
            for y in range(top, bottom):
                for x in range(left, right):
                    if votes[small[y, x]] > votes[best]:
                        best = small[y, x]
            votes[:] = 0
            labels[row, col] = best


@compiled
def _enlarge(
    labels: np.ndarray,
    full: np.ndarray,
    gain: float,
    small: np.ndarray,
    rgb: np.ndarray,
    moved: np.ndarray,
    boundary: np.ndarray,
) -> None:
    votes = np.zeros(256, np.float32)
    for y in range(small.shape[0]):
        top, bottom = _span(y, small.shape[0], len(full))
        for x in range(small.shape[1]):
            if moved[y, x] and boundary[y, x]:
                _vote_in_cell(labels, full, gain, small, rgb, (y, x), votes)
            elif moved[y, x]:
                left, right = _span(x, small.shape[1], full.shape[1])
                labels[top:bottom, left:right] = small[y, x]


def enlarge_into(labels: np.ndarray, photo: Photo, small: np.ndarray, moved: np.ndarray) -> None:
    """Writes working-size labels into full-size ones, around the cells that have ``moved``."""
    if not photo.is_reduced:
        np.copyto(labels, small, where=moved)
        return
    boundary = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _AROUND)
    near = cv2.dilate(moved.view(np.uint8), _AROUND)
    _enlarge(labels, photo.full, photo.gain, small, photo.rgb, near, boundary)
