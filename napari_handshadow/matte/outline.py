"""Where the penumbra lies, read from how the photo darkens across the labels' outline."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi
from scipy.spatial import KDTree

from napari_handshadow.matte.grid import REACH, Grid, blur, channel_mean, nearest_in, sums

#: In nominal pixels: a stretch of outline, how far the true edge is expected from the labels',
#: and the width of the bands in which the two sides are compared.
STRETCH, SLACK, BAND = 12, 4, 12
#: How many stretches share one profile.
POOLED = 25
#: The penumbra ends where the slope has fallen to this share of its steepest.
FLAT = 0.04


@dataclass(frozen=True)
class Outline:
    """The outline is cut into short stretches, and each cell belongs to the nearest."""

    #: By stretch, in order of their shadows: row and column, and the separate shadow it bounds.
    centres: np.ndarray
    owners: np.ndarray
    #: The rest are ``(h, w)``. Each cell's stretch.
    stretch: np.ndarray
    #: How many cells each lies beyond the penumbra, and within the umbra; negative if it doesn't.
    beyond: np.ndarray
    within: np.ndarray
    #: The matte to expect from the profile alone: 0 in full light, 1 in full shadow.
    cover: np.ndarray
    #: The cells that show each stretch's surface in full light, and in full shadow.
    lit_side: np.ndarray
    dark_side: np.ndarray

    def side_means(self, side: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By stretch: how many cells it has on that side, and the mean of their values."""
        groups, count = self.stretch[side], len(self.centres)
        sizes = np.bincount(groups, minlength=count)
        return sizes, sums(groups, values[side], count) / np.maximum(sizes, 1)[:, None]

    def starts(self, owners: np.ndarray) -> np.ndarray:
        """Where each shadow's items begin, and the last one's end, among sorted ``owners``."""
        return np.searchsorted(owners, np.arange(self.owners[-1] + 2))


def trace(grid: Grid) -> Outline:
    edge = grid.shadow & ~ndi.binary_erosion(grid.shadow, border_value=1)
    edge.flat[0] |= not edge.any()
    nearest = nearest_in(edge)
    away = np.hypot(*(np.indices(edge.shape) - nearest), dtype=np.float32)
    depth = np.where(grid.shadow, away + 0.5, 0.5 - away)
    stretches, centres, owners = _stretches(grid, edge)
    stretch, reach = stretches[nearest], int(max(REACH * grid.unit, 6))
    outer, inner, covers = _penumbrae(_slopes(grid, depth, stretch, centres, reach), grid.unit)
    cover = ndi.map_coordinates(covers, [stretch, depth + reach], np.float32, 1, "nearest")
    outer, inner = (blur((end - reach).astype(np.float32)[stretch], 2) for end in (outer, inner))
    beyond, within, band = outer - depth, depth - inner, max(BAND * grid.unit, 2)
    lit_side = _nearest_band(grid.surface & ~grid.shadow, beyond - 0.5, stretch, band)
    dark_side = _nearest_band(grid.surface & grid.shadow, within - 1, stretch, band)
    return Outline(centres, owners, stretch, beyond, within, blur(cover, 0.7), lit_side, dark_side)


def _stretches(grid: Grid, edge: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shadows = ndi.label(grid.shadow, np.ones((3, 3)))[0][edge] - 1
    points = np.argwhere(edge)
    rows, columns = (points // np.clip(STRETCH * grid.unit, 3, 16)).astype(int).T
    keys = (shadows.astype(int) * edge.shape[0] + rows) * edge.shape[1] + columns
    _, firsts, groups, sizes = np.unique_all(keys)
    stretches = np.zeros(edge.shape, np.int32)
    stretches[edge] = groups
    return stretches, sums(groups, points, len(sizes)) / sizes[:, None], shadows[firsts]


def _slopes(
    grid: Grid, depth: np.ndarray, stretch: np.ndarray, centres: np.ndarray, reach: int
) -> np.ndarray:
    """How fast the photo darkens inwards, by stretch and by distance from the outline.

    Texture averages out over the neighbouring stretches, and the shadow's edge does not.
    """
    brightness, smooth = channel_mean(np.log(grid.colours + 0.08)), blur(depth, 1.0)
    darkening = np.zeros_like(depth)
    for axis in (0, 1):
        inwards, rise = (ndi.correlate1d(x, [-0.5, 0, 0.5], axis) for x in (smooth, brightness))
        darkening -= inwards * rise
    used = (np.abs(depth) < reach) & ndi.binary_erosion(grid.surface, border_value=1)
    count, bins = len(centres), 2 * reach
    slots = stretch[used] * bins + np.floor(depth[used]).astype(int) + reach
    totals = sums(slots, np.c_[darkening[used], np.ones(len(slots))], count * bins)
    totals = totals.reshape(count, bins, 2).astype(np.float32)
    pooled = np.zeros_like(totals)
    for others in KDTree(centres).query(centres, range(1, min(POOLED, count) + 1))[1].T:
        pooled += totals[others]
    return pooled[..., 0] / (pooled[..., 1] + 1)


def _penumbrae(slopes: np.ndarray, unit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each runs both ways from the steepest slope near the outline, until that has died away."""
    bins = np.arange(slopes.shape[1])
    nearness = np.exp(-0.5 * ((bins + 0.5 - len(bins) / 2) / max(SLACK * unit, 2)) ** 2)
    peak = (np.maximum(slopes, 1e-4) * nearness).argmax(axis=1)[:, None]
    flat = slopes <= np.maximum(FLAT * np.take_along_axis(slopes, peak, axis=1), 1e-4)
    outer = np.where(flat & (bins < peak), bins + 1, 0).max(axis=1)
    inner = np.where(flat & (bins > peak), bins, len(bins)).min(axis=1)
    rising = (bins >= outer[:, None]) & (bins < inner[:, None])
    covers = np.pad(np.cumsum(rising * np.maximum(slopes, 1e-6), axis=1), ((0, 0), (1, 0)))
    return outer, inner, covers / covers[:, -1:]


def _nearest_band(
    side: np.ndarray, past: np.ndarray, stretch: np.ndarray, band: float
) -> np.ndarray:
    """The first cells past the penumbra, or the farthest there are where the side is too thin."""
    farthest = np.full(stretch.max() + 1, -np.inf, np.float32)
    np.maximum.at(farthest, stretch[side], past[side])
    return side & (past >= np.minimum(farthest - 1, 0)[stretch]) & (past <= band)
