"""The part of a photo around its shadows, on cells coarse enough to solve at once."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage as ndi

#: Lengths are given for a photo of this many pixels, and grow with its sides.
NOMINAL_PIXELS = 640 * 480
#: How far from the outline a penumbra may reach, in nominal pixels.
REACH = 44
#: About how many cells the shadows and their penumbrae get, and the most in the whole window.
NODES, CELLS = 18_000, 150_000

SQUARE = np.ones((3, 3), np.uint8)

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Grid:
    #: ``(h, w, 3)`` mean values, as shares of the photo's white. Grey is three equal channels.
    colours: np.ndarray
    #: The cells that hold lit or shadowed surface, rather than a hand or another class.
    surface: np.ndarray
    #: The cells in shadow. Those off the surface side with the nearest one on it.
    shadow: np.ndarray
    #: Cells to a nominal pixel.
    unit: float


def grid_of(colours: np.ndarray, lit: np.ndarray, shadow: np.ndarray, nominal: float) -> Grid:
    side = _cell_side(shadow, nominal)
    shape = tuple(max(round(length / side), 1) for length in shadow.shape)
    light, shade = (shrink(mask * np.uint8(255), shape).astype(np.int16) for mask in (lit, shadow))
    inside = shade > light
    if not inside.any():
        inside = shade == shade.max()
    cells = np.broadcast_to(shrink(colours, shape), (*shape, 3)).copy()
    pure = light + shade >= 224
    surface = pure | (inside & ~pure[inside].any())
    return Grid(cells, surface, inside[nearest_in(inside | (light > 0))], nominal / side)


def _cell_side(shadow: np.ndarray, nominal: float) -> float:
    """In pixels. Many small shadows, as seen from the air, get more cells if the photo is large."""
    area = np.count_nonzero(shadow)
    outline = sum(np.count_nonzero(np.diff(shadow, axis=axis)) for axis in (0, 1))
    covered = min(area + 6 * nominal * outline, shadow.size)
    coarse = np.sqrt(max(covered / NODES, shadow.size / CELLS))
    finest = max(coarse / max(nominal / 2, 1), 1.0)
    return float(np.clip(area / max(outline, 1) / 2, finest, max(coarse, finest)))


def nominal_pixel(shape: tuple[int, ...]) -> float:
    return max(float(np.sqrt(shape[0] * shape[1] / NOMINAL_PIXELS)), 0.5)


def window_around(mask: np.ndarray, margin: int) -> Window:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    return (
        slice(max(top - margin, 0), top + height + margin),
        slice(max(left - margin, 0), left + width + margin),
    )


def nearest_in(mask: np.ndarray) -> tuple[np.ndarray, ...]:
    """An index that replaces each cell's value with that of the mask's nearest cell."""
    if mask.all():
        return tuple(np.indices(mask.shape))
    return tuple(ndi.distance_transform_edt(~mask, return_distances=False, return_indices=True))


def sums(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Adds up the rows of ``values`` by group."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1)


def channel_mean(values: np.ndarray) -> np.ndarray:
    """Of ``(h, w, 3)`` values. numpy's mean takes ten times as long over so short an axis."""
    return (values[..., 0] + values[..., 1] + values[..., 2]) / 3


def shrink(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return _resize(values, shape, cv2.INTER_AREA)


def enlarge(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return _resize(values, shape, cv2.INTER_LINEAR)


def _resize(values: np.ndarray, shape: tuple[int, ...], interpolation: int) -> np.ndarray:
    resized = cv2.resize(values, (shape[1], shape[0]), interpolation=interpolation)
    return resized.reshape(*shape[:2], *values.shape[2:])


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma).reshape(values.shape)


def blur_within(
    values: np.ndarray, mask: np.ndarray, sigma: float, elsewhere: np.ndarray, doubt: float = 0.02
) -> np.ndarray:
    """The mean of the mask's nearby cells, fading to ``elsewhere`` where it has none."""
    weights = mask.astype(np.float32).reshape(mask.shape + (1,) * (values.ndim - 2))
    return (blur(values * weights, sigma) + doubt * elsewhere) / (blur(weights, sigma) + doubt)
