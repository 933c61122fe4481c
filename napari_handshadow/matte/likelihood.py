"""How unlike the nearby lit surface each cell would look, at each level of the matte."""

from typing import NamedTuple

import numpy as np

from napari_handshadow.compiled import compiled

#: Level 0 is full light and ``FULL`` is as deep as the outline suggests; the rest go deeper.
LEVELS, FULL = 64, 42
GAPS = np.abs(np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS)))
#: A difference in log chroma that makes another material.
HUE = 0.03
#: The likelihood of a material that is nowhere in the light.
UNSEEN = 0.005
#: The most samples that one cell is compared with.
SAMPLES = 128

_SPREAD = np.exp(-0.5 * (GAPS / 3) ** 2).astype(np.float32)


class Cells(NamedTuple):
    """Rows and columns, log colours, and a group each. Cells only meet samples of their group."""

    points: np.ndarray
    logs: np.ndarray
    groups: np.ndarray


def unlikelihood(cells: Cells, depths: np.ndarray, samples: Cells, radius: float) -> np.ndarray:
    """``(cells, LEVELS)`` negative logs of a kernel density over the samples' colours."""
    order = np.random.default_rng(0).permutation(len(samples.groups))
    order = order[np.argsort(samples.groups[order], kind="stable")]
    starts = np.searchsorted(samples.groups[order], np.arange(cells.groups.max() + 2))
    here, there = (
        np.ascontiguousarray(np.c_[some.points / radius, some.logs], np.float32)
        for some in (cells, samples)
    )
    density = _votes(here, depths, cells.groups, starts, there[order].T.copy()) @ _SPREAD
    return -np.log(density + np.float32(UNSEEN))


@compiled
def _votes(
    cells: np.ndarray, depths: np.ndarray, groups: np.ndarray, starts: np.ndarray, lit: np.ndarray
) -> np.ndarray:
    """Each sample votes for the level that gives the cell its brightness, if the hue then fits."""
    votes = np.zeros((len(cells), LEVELS), np.float32)
    nearness, weights = np.empty(SAMPLES, np.float32), np.empty(SAMPLES, np.float32)
    levels, one = np.empty(SAMPLES, np.float32), np.float32(1)
    for cell in range(len(cells)):
        begin = np.uint64(starts[groups[cell]])
        count = min(starts[groups[cell] + 1] - starts[groups[cell]], SAMPLES)
        row, column, red, green, blue = cells[cell]
        to_red, to_green, to_blue = depths[cell]
        per_depth = one / max(to_red + to_green + to_blue, np.float32(0.03))
        for index in range(count):
            at = begin + np.uint64(index)
            far = one + (lit[0, at] - row) ** 2 + (lit[1, at] - column) ** 2
            r, g, b = lit[2, at] - red, lit[3, at] - green, lit[4, at] - blue
            cover = (r + g + b) * per_depth
            r, g, b = r - cover * to_red, g - cover * to_green, b - cover * to_blue
            unlike = one + (r * r + g * g + b * b) * np.float32(HUE**-2)
            nearness[index] = one / (far * far)
            weights[index] = nearness[index] / (unlike * unlike)
            levels[index] = cover * np.float32(FULL) + np.float32(0.5)
        share = one / (nearness[:count].sum() + np.float32(1e-12))
        for index in range(count):
            if -0.1 * FULL < levels[index] < LEVELS:
                votes[cell, max(int(levels[index]), 0)] += weights[index] * share
    return votes
