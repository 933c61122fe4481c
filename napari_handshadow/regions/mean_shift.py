"""Over-segmentation by mean shift in (row, column, colour), from a lattice of seeds."""

import numpy as np

from napari_handshadow.compiled import compiled

SEEDS = 3000
#: The kernel's radius in log colour, at a bandwidth of 1.
COLOUR_RADIUS = 0.25
_CLOSEST_SEEDS = 2.0
_STEPS = 3


def lattice(shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
    """Evenly spread (row, column) seeds, and the distance between them."""
    spacing = max(_CLOSEST_SEEDS, (shape[0] * shape[1] / SEEDS) ** 0.5, max(shape[:2]) / SEEDS)
    counts = [max(1, round(side / spacing)) for side in shape[:2]]
    axes = [(np.arange(n) + 0.5) * side / n for n, side in zip(counts, shape, strict=False)]
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 2).astype(np.int64), spacing


@compiled
def _window(centre: float, radius: float, size: int) -> tuple[int, int]:
    return max(0, int(np.ceil(centre - radius))), min(size, int(centre + radius) + 1)


@compiled
def _gap(colour: np.ndarray, row: int, col: int, mode: np.ndarray) -> float:
    """Squared colour distance from a pixel to a mode."""
    first, second = colour[row, col, 0] - mode[2], colour[row, col, 1] - mode[3]
    third = colour[row, col, 2] - mode[4]
    return first * first + second * second + third * third


@compiled
def seek_modes(
    colour: np.ndarray, seeds: np.ndarray, radius: float, colour_radius: float, steps: int
) -> np.ndarray:
    """Move each seed to the mean of the pixels in its ball, ``steps`` times: (n, 5) modes."""
    modes = np.empty((len(seeds), 5), np.float32)
    stretch = (radius / colour_radius) ** 2
    for index in range(len(seeds)):
        mode = modes[index]
        mode[0], mode[1] = seeds[index, 0], seeds[index, 1]
        for plane in range(3):
            mode[2 + plane] = colour[seeds[index, 0], seeds[index, 1], plane]
        for _ in range(steps):
            count = rows = cols = first = second = third = 0.0
            top, bottom = _window(mode[0], radius, colour.shape[0])
            for row in range(top, bottom):
                room = max(0.0, radius * radius - (row - mode[0]) ** 2)
                left, right = _window(mode[1], np.sqrt(room), colour.shape[1])
                for col in range(left, right):
                    distance = (col - mode[1]) ** 2 + stretch * _gap(colour, row, col, mode)
                    inside = np.float64(distance <= room)
                    count += inside
                    rows += inside * row
                    cols += inside * col
                    first += inside * colour[row, col, 0]
                    second += inside * colour[row, col, 1]
                    third += inside * colour[row, col, 2]
            if count:
                mode[0], mode[1], mode[2] = rows / count, cols / count, first / count
                mode[3], mode[4] = second / count, third / count
    return modes


@compiled
def _nearest_modes(
    colour: np.ndarray, modes: np.ndarray, radius: float, colour_radius: float
) -> np.ndarray:
    nearest = np.full(colour.shape[:2], -1, np.int32)
    least = np.full(colour.shape[:2], np.inf, np.float32)
    stretch = (radius / colour_radius) ** 2
    for index in range(len(modes)):
        mode = modes[index]
        top, bottom = _window(mode[0], 1.5 * radius, colour.shape[0])
        left, right = _window(mode[1], 1.5 * radius, colour.shape[1])
        for row in range(top, bottom):
            for col in range(left, right):
                distance = (row - mode[0]) ** 2 + (col - mode[1]) ** 2
                distance += stretch * _gap(colour, row, col, mode)
                if distance < least[row, col]:
                    least[row, col], nearest[row, col] = distance, index
    return nearest


def mean_shift(colour: np.ndarray, bandwidth: float = 1.0) -> np.ndarray:
    """Each pixel's nearest mode. A lower ``bandwidth`` follows fainter edges, and more noise."""
    seeds, spacing = lattice(colour.shape)
    colour_radius = COLOUR_RADIUS * bandwidth
    modes = seek_modes(colour, seeds, spacing, colour_radius, _STEPS)
    return _nearest_modes(colour, modes, spacing, colour_radius)
