"""The matte's four terms, and their minimum."""

from dataclasses import asdict, dataclass

import numpy as np

from napari_handshadow.cut import Method, minimize
from napari_handshadow.matte.grid import Grid
from napari_handshadow.matte.likelihood import FULL, GAPS, Cells, unlikelihood
from napari_handshadow.matte.outline import Outline
from napari_handshadow.matte.shade import Shade, tinted

HEAVIEST = 100
#: In nominal pixels: the band of lit surface that is sampled, and how near a sample counts most.
LIT_BAND, NEARBY = 50, 120

_PRIOR = ((GAPS / FULL) ** 0.7).astype(np.float32)


@dataclass(frozen=True)
class Weights:
    """How much each term counts, as a multiple of its default, from 0 to 100."""

    #: Up: the shadow takes the colours of the lit surface nearby.
    likelihood: float = 1.0
    #: Up: the matte keeps to the depth and the profile measured along the outline.
    prior: float = 1.0
    #: Up: more of the photo's edges count as the shadow's, and vanish with it.
    image_smoothness: float = 1.0
    #: Up: the matte is flatter, and more texture stays in the photo.
    matte_smoothness: float = 1.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 <= value <= HEAVIEST:
                raise ValueError(f"The weight {name} must be from 0 to {HEAVIEST}, not {value}.")


@dataclass(frozen=True)
class Terms:
    """The energy at default weights. Its nodes are cells, and its edges join side neighbours."""

    #: By node: its cell, with its shadow as the group, and each channel's depth per unit of cover.
    cells: Cells
    depths: np.ndarray
    #: By node: the cost of each level, the level that the outline suggests, and how firmly.
    likelihood: np.ndarray
    expected: np.ndarray
    firmness: np.ndarray
    #: By node: an extra firmness, whatever the weights, where the matte must meet full light.
    anchors: np.ndarray
    edges: np.ndarray
    #: By edge: the difference in level that would even out the photo, and the two smoothnesses.
    offsets: np.ndarray
    smoothness: np.ndarray

    def problem(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """The arguments of `minimize`, for four weights, or four per node."""
        weights = np.broadcast_to(weights.astype(np.float32), (len(self.depths), 4))
        costs = _PRIOR[self.expected]
        costs *= (weights[:, 1] * self.firmness + self.anchors)[:, None]
        costs += 1.2 * weights[:, :1] * self.likelihood
        return {
            "costs": costs,
            "edges": np.repeat(self.edges, 2, axis=0),
            "weights": (self.smoothness * np.sqrt(np.multiply(*weights[self.edges.T, 2:]))).ravel(),
            "distance": GAPS,
            "offsets": np.c_[self.offsets, np.zeros_like(self.offsets)].ravel(),
        }

    def solve(self, weights: np.ndarray, solver: Method) -> np.ndarray:
        return minimize(**self.problem(weights), method=solver)

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """The cells that are nodes."""
        mask = np.zeros(shape, bool)
        mask[tuple(self.cells.points.T)] = True
        return mask

    def part(self, kept: np.ndarray) -> "Terms":
        """The energy of some nodes alone."""
        inner = kept[self.edges].all(axis=1)
        return Terms(
            Cells(*(values[kept] for values in self.cells)),
            self.depths[kept],
            self.likelihood[kept],
            self.expected[kept],
            self.firmness[kept],
            self.anchors[kept],
            (np.cumsum(kept) - 1)[self.edges[inner]],
            self.offsets[inner],
            self.smoothness[inner],
        )


def terms_of(grid: Grid, outline: Outline, shade: Shade, nodes: np.ndarray) -> Terms:
    def cells_of(mask: np.ndarray) -> Cells:
        return Cells(np.argwhere(mask), shade.logs[mask], outline.owners[outline.stretch[mask]])

    band = (outline.beyond > 1) & (outline.beyond < 1 + max(LIT_BAND * grid.unit, 3))
    lit = cells_of(band & grid.surface & ~grid.shadow | outline.lit_side)
    cells, depths, cover = cells_of(nodes), shade.depths[nodes], outline.cover[nodes]
    mean, share = depths.mean(axis=1, keepdims=True), np.maximum(cover, 0.01)[:, None]
    depths = (mean + (depths - mean) * tinted(share, mean) / share).astype(np.float32)
    beyond = outline.beyond[nodes]
    penumbra = np.clip(1 - np.maximum(beyond, outline.within[nodes]), 0, 1)
    edges = _side_neighbours(nodes)
    p, q = edges.T
    rise, depth = cells.logs[q] - cells.logs[p], (depths[p] + depths[q]) / 2
    step = rise.sum(axis=1) / np.maximum(depth.sum(axis=1), 0.1)
    # An edge whose hue a shadow can't explain is a material's, and tells nothing of the matte.
    material = ((rise - step[:, None] * depth) ** 2).sum(axis=1) / 0.04**2
    soft = np.maximum(penumbra[p], penumbra[q])
    of_image = (1 + soft) / (1 + material)
    of_matte = (16 - 14 * soft) / (1 + np.abs(cover[p] - cover[q]) / 0.05)
    return Terms(
        cells,
        depths,
        likelihood=unlikelihood(cells, depths, lit, NEARBY * grid.unit),
        expected=np.rint(cover * FULL).astype(int),
        firmness=1 - penumbra / 2,
        anchors=20 * np.clip(beyond - 1, 0, 1),
        edges=edges,
        offsets=np.rint(np.clip(step, -1.5, 1.5) * FULL).astype(np.int32),
        smoothness=np.c_[of_image, of_matte] / FULL,
    )


def _side_neighbours(nodes: np.ndarray) -> np.ndarray:
    ids = np.where(nodes, np.cumsum(nodes).reshape(nodes.shape) - 1, -1).astype(np.int32)
    pairs = (ids[:, :-1], ids[:, 1:]), (ids[:-1], ids[1:])
    edges = np.concatenate([np.c_[first.ravel(), second.ravel()] for first, second in pairs])
    return edges[(edges[:, 0] >= 0) & (edges[:, 1] >= 0)]
