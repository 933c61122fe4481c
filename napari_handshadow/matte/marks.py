"""Refits the four weights around the places that the user marked as still wrong.

A mark says that a place should look like its surroundings and doesn't. So its likelihood comes
from those surroundings, shadow-free as they now are, and it gets the weights that blend it in.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage as ndi

from napari_handshadow.cut import Method
from napari_handshadow.matte.energy import Terms
from napari_handshadow.matte.grid import SQUARE, Grid, blur, blur_within, channel_mean, nearest_in
from napari_handshadow.matte.likelihood import FULL, Cells, unlikelihood
from napari_handshadow.matte.shade import Shade, kernel_mean, split

#: In nominal pixels: how far past a mark its effect fades out, and its surroundings reach.
FEATHER, AROUND = 8, 80
#: Factors on the likelihood, the prior, and the smoothness of the image and of the matte.
TRIALS = np.array(
    [
        (1, 1, 1, 1),
        (4, 0.5, 1, 1),
        (8, 0.25, 1, 0.25),
        (1, 0.25, 8, 0.25),
        (2, 0.1, 4, 4),
        (0.25, 2, 0.5, 2),
    ]
)


def refit(
    grid: Grid,
    terms: Terms,
    shade: Shade,
    weights: np.ndarray,
    levels: np.ndarray,
    marked: np.ndarray,
    solver: Method,
) -> tuple[np.ndarray, Shade]:
    """New levels and depths. ``levels`` and ``marked`` are by cell, ``weights`` by term."""
    marked = marked & terms.mask(marked.shape)
    if not marked.any():
        return levels, shade
    places = _Places(grid, terms, marked)
    local, pull = places.terms(terms, shade, levels)
    cells = tuple(local.cells.points.T)

    def solved(factors: np.ndarray) -> np.ndarray:
        result = levels.copy()
        result[cells] = local.solve(weights * factors ** pull[:, None], solver)
        return np.where(places.zone, result, levels)

    trials = np.array([solved(factors) for factors in TRIALS])
    best = np.argmin([places.blemishes(shade, trial) for trial in trials], axis=0)
    levels = np.take_along_axis(trials, best[places.place][None], axis=0)[0]
    # No weight can change a hue, so what is left over goes into each channel's depth.
    cover = (levels / FULL)[..., None]
    change = places.pull[..., None] * places.misfit(shade, levels, 12) * cover / (cover**2 + 0.1)
    return levels, replace(shade, depths=shade.depths + 0.8 * change)


def _shadowless(shade: Shade, levels: np.ndarray) -> np.ndarray:
    return shade.logs + shade.depths * (levels / FULL)[..., None]


class _Places:
    """Each connected mark is a place: a zone that changes, in surroundings that don't."""

    def __init__(self, grid: Grid, terms: Terms, marked: np.ndarray) -> None:
        self.unit = grid.unit
        nearest = nearest_in(marked)
        away = np.hypot(*(np.indices(marked.shape) - nearest), dtype=np.float32)
        self.place = ndi.label(marked, SQUARE)[0][nearest] - 1
        self.pull = np.clip(1 - away / max(FEATHER * grid.unit, 1.5), 0, 1)
        self.pull *= terms.mask(marked.shape)
        self.zone = self.pull > 0
        self.around = grid.surface & ~self.zone & (away < max(AROUND * grid.unit, 4))

    def terms(self, terms: Terms, shade: Shade, levels: np.ndarray) -> tuple[Terms, np.ndarray]:
        """The zones' part of the energy, held in a ring of settled nodes, and each node's pull."""
        local = terms.part(ndi.binary_dilation(self.zone)[tuple(terms.cells.points.T)])
        cells = tuple(local.cells.points.T)
        pull, around = self.pull[cells], self.around
        samples = Cells(np.argwhere(around), _shadowless(shade, levels)[around], self.place[around])
        here = local.cells._replace(groups=self.place[cells])
        fresh = unlikelihood(here, local.depths, samples, 20 * self.unit)
        return replace(
            local,
            likelihood=local.likelihood + pull[:, None] * (fresh - local.likelihood),
            expected=np.where(pull > 0, local.expected, levels[cells].astype(int)),
            anchors=np.where(pull > 0, local.anchors, 1e4),
        ), pull

    def misfit(self, shade: Shade, levels: np.ndarray, sigma: float) -> np.ndarray:
        """How far the zones' log colours lie from the like-coloured cells around them."""
        colours = blur(_shadowless(shade, levels), 2 * self.unit)

        def features(mask: np.ndarray) -> np.ndarray:
            both = np.c_[np.argwhere(mask) / (20 * self.unit), split(colours[mask], 0.2, 0.06)]
            return np.ascontiguousarray(both, np.float32)

        groups = self.place[self.around]
        order = np.argsort(groups, kind="stable")
        starts = np.searchsorted(groups[order], np.arange(self.place.max() + 2))
        samples = features(self.around)[order], colours[self.around][order]
        zero, misfit = np.zeros(3, np.float32), np.zeros_like(colours)
        wanted = kernel_mean(
            features(self.zone),
            self.place[self.zone],
            starts,
            *samples,
            np.ones(len(order), np.float32),
            zero,
            np.float32(1e-30),
            False,
        )
        seen = np.diff(starts)[self.place[self.zone], None] > 0
        misfit[self.zone] = (wanted - colours[self.zone]) * seen
        return blur_within(misfit, self.zone, sigma * self.unit, zero)

    def blemishes(self, shade: Shade, levels: np.ndarray) -> np.ndarray:
        """By place: how much it stands out, plus how much texture its matte has swallowed."""
        blotches = channel_mean(np.abs(self.misfit(shade, levels, 2)))
        swallowed = np.abs(levels - blur(levels, 2)) / FULL * channel_mean(shade.depths)
        return np.bincount(self.place[self.zone], (blotches + swallowed)[self.zone])
