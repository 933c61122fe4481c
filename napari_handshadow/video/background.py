"""The scene without whatever passes through it, put together from many frames."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.special import expit, softmax

from napari_handshadow.compiled import compiled
from napari_handshadow.regions.photo import resized
from napari_handshadow.video.change import change_scores
from napari_handshadow.video.lighting import relit
from napari_handshadow.video.reel import halved

_ROUNDS = 2
#: How much more a frame counts where it is clear and the background so far is not.
_RARE_GLIMPSE = 14.0
_AROUND = np.ones((5, 5), np.uint8)


@compiled
def _weighted_median(pictures: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per pixel and channel, by bisection on the value. ``weights`` may be on a coarser grid."""
    count, rows, cols, _ = pictures.shape
    median = np.zeros((rows, 3 * cols), np.uint8)
    spread = np.empty((count, 3 * cols), np.float32)
    lines, balance = pictures.reshape(count, rows, -1), np.empty(3 * cols, np.float32)
    columns = np.arange(3 * cols) // 3 * weights.shape[2] // cols
    for row in range(rows):
        for index in range(count):
            for at in range(3 * cols):
                spread[index, at] = weights[index, row * weights.shape[1] // rows, columns[at]]
        found = median[row]
        for bit in (128, 64, 32, 16, 8, 4, 2, 1):
            balance[:] = 0
            for index in range(count):
                line, weight = lines[index, row], spread[index]
                for at in range(3 * cols):
                    balance[at] += weight[at] if line[at] >= found[at] + bit else -weight[at]
            for at in range(3 * cols):
                found[at] += bit if balance[at] > 0 else 0
    return median.reshape(rows, cols, 3)


def median_of(pictures: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """(H, W, 3) from (n, H, W, 3) uint8 pictures and their (n, h, w) weights."""
    weights = np.ones((len(pictures), 1, 1)) if weights is None else weights
    return _weighted_median(np.ascontiguousarray(pictures), weights.astype(np.float32))


def _clearness(picture: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How much each part of ``picture`` should count towards a better background."""
    scores = change_scores(picture, background)[0]
    clear = cv2.erode(softmax(scores[:3], axis=0)[0], _AROUND) ** 2
    return 1e-4 + clear * (1 + _RARE_GLIMPSE * cv2.dilate(expit(scores[3]), _AROUND) ** 2)


def _filled(picture: np.ndarray, known: np.ndarray) -> np.ndarray:
    """What is not ``known``, smoothly continued from what is around it."""
    sums = [np.dstack([picture * known[..., None], known]).astype(np.float32)]
    while max(sums[-1].shape[:2]) > 1:
        sums.append(resized(sums[-1], halved(sums[-1].shape)))
    guess = np.zeros((1, 1, 3), np.float32)
    for level in reversed(sums):
        share = level[..., 3:]
        mean, trust = level[..., :3] / (share + 1e-6), np.minimum(4 * share, 1)
        guess = trust * mean + (1 - trust) * resized(guess, level.shape)
    return np.rint(guess).astype(np.uint8)


def under_one_light(pictures: np.ndarray) -> np.ndarray:
    median = median_of(pictures)
    return np.stack([relit(picture, median) for picture in pictures])


def background_of(
    pictures: np.ndarray, usable: np.ndarray, tick: Callable[[], object]
) -> np.ndarray:
    """From pictures that are lined up and under one light, and where each is ``usable``.

    A plain median keeps whatever stays for half the clip, so each picture counts where it is
    clear. A few that show what is behind a lingering thing outvote all the others.
    """
    half = halved(pictures.shape[1:])
    allowed = np.array([resized(part.astype(np.float32), half) for part in usable]) > 0.99
    seen = resized(allowed.sum(axis=0, dtype=np.float32), pictures.shape[1:]) >= min(2, len(usable))
    seen = cv2.erode(seen.view(np.uint8), _AROUND) > 0

    def median(weights: np.ndarray) -> np.ndarray:
        picture = median_of(pictures, weights * allowed + 1e-9)
        return picture if seen.all() or not seen.any() else _filled(picture, seen)

    weights = np.ones(allowed.shape, np.float32)
    for _ in range(_ROUNDS):
        small = resized(median(weights), half)
        for weight, picture in zip(weights, pictures, strict=True):
            tick()
            weight[:] = _clearness(resized(picture, half), small)
    return median(weights)
