"""Connected regions, what they look like, and which of them touch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage.measure import label as connected_pieces

from napari_handshadow.compiled import compiled
from napari_handshadow.regions.mean_shift import lattice, mean_shift

#: Fragments smaller than this share of a lattice cell join their likest neighbour.
_SMALLEST_SHARE = 0.2
_CLEAR_CONTRAST = 0.15


@dataclass(frozen=True, eq=False)
class RegionGraph:
    """Lengths are in pixels of ``index``, colours in log opponents."""

    index: np.ndarray  # (H, W): each pixel's region
    area: np.ndarray  # (n,)
    centre: np.ndarray  # (n, 2)
    colour: np.ndarray  # (n, 3)
    roughness: np.ndarray  # (n,): the spread of brightness
    edges: np.ndarray  # (m, 2)
    length: np.ndarray  # (m,): of the shared border
    sharpness: np.ndarray  # (m,): the mean colour step between the pixels along that border

    @property
    def count(self) -> int:
        return len(self.area)

    @cached_property
    def spacing(self) -> float:
        """The width of a typical region."""
        return lattice(self.index.shape)[1]

    @cached_property
    def step(self) -> np.ndarray:
        """(m, 3): the colour difference across each edge."""
        return self.colour[self.edges[:, 0]] - self.colour[self.edges[:, 1]]

    @cached_property
    def contrast(self) -> np.ndarray:
        return np.linalg.norm(self.step, axis=1)

    @cached_property
    def affinity(self) -> np.ndarray:
        """Each border's length in region widths, fading as the colours on its two sides differ."""
        return self.length / self.spacing / (1 + (self.contrast / _CLEAR_CONTRAST) ** 2)

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Compressed rows: where each region's entries start, the neighbour, and the edge."""
        order = np.argsort(self.edges.ravel(), kind="stable")
        starts = np.searchsorted(self.edges.ravel()[order], np.arange(self.count + 1))
        return starts, self.edges.ravel()[order ^ 1], order // 2

    @cached_property
    def on_frame(self) -> np.ndarray:
        """Whether each region touches the image's edge."""
        index = self.index
        frame = np.r_[index[0], index[-1], index[:, 0], index[:, -1]]
        return np.bincount(frame, minlength=self.count) > 0

    def mean(self, picture: np.ndarray) -> np.ndarray:
        """Each region's mean of an (H, W) or (H, W, k) picture."""
        sums = _sums(self.index, np.atleast_3d(picture).astype(np.float32, copy=False), self.count)
        return (sums / self.area[:, None]).reshape(self.count, *picture.shape[2:])

    def groups(self, joined: np.ndarray) -> np.ndarray:
        """A group number for each region, the same across every edge that is ``joined``."""
        return _groups(self.edges[joined], self.count)


@compiled
def _sums(index: np.ndarray, picture: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, picture.shape[2]), np.float32)
    for row in range(index.shape[0]):
        for col in range(index.shape[1]):
            for plane in range(picture.shape[2]):
                sums[index[row, col], plane] += picture[row, col, plane]
    return sums


@compiled
def root_of(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@compiled
def numbered_roots(parents: np.ndarray) -> np.ndarray:
    """Numbers the trees of a union-find forest from 0."""
    numbers = np.full(len(parents), -1, np.int32)
    count = 0
    for node in range(len(parents)):
        root = root_of(parents, node)
        if numbers[root] < 0:
            numbers[root] = count
            count += 1
        numbers[node] = numbers[root]
    return numbers


@compiled
def _groups(edges: np.ndarray, count: int) -> np.ndarray:
    parents = np.arange(count)
    for edge in range(len(edges)):
        parents[root_of(parents, edges[edge, 0])] = root_of(parents, edges[edge, 1])
    return numbered_roots(parents)


@compiled
def squared_gap(
    colour: np.ndarray, row: int, col: int, other_row: int, other_col: int
) -> np.float32:
    total = np.float32(0)
    for plane in range(3):
        total += (colour[row, col, plane] - colour[other_row, other_col, plane]) ** 2
    return total


@compiled
def _moments(index: np.ndarray, colour: np.ndarray, count: int) -> np.ndarray:
    """Per region, the sums of: 1, row, column, the three colours, and brightness squared."""
    sums = np.zeros((count, 7))
    for row in range(index.shape[0]):
        for col in range(index.shape[1]):
            region = index[row, col]
            sums[region, 0] += 1
            sums[region, 1] += row
            sums[region, 2] += col
            for plane in range(3):
                sums[region, 3 + plane] += colour[row, col, plane]
            sums[region, 6] += colour[row, col, 0] ** 2
    return sums


@compiled
def _borders(index: np.ndarray, colour: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that touch, and for each its border's length and summed colour step."""
    most = 3 * count  # connected regions make a planar graph
    edges, sums = np.empty((most, 2), np.int32), np.zeros((most, 2), np.float32)
    newest, older = np.full(count, -1, np.int32), np.empty(most, np.int32)
    found = 0
    for row in range(index.shape[0]):
        for col in range(index.shape[1]):
            for down in range(2):
                next_row, next_col = row + down, col + 1 - down
                if next_row == index.shape[0] or next_col == index.shape[1]:
                    continue
                low, high = index[row, col], index[next_row, next_col]
                if low == high:
                    continue
                low, high = min(low, high), max(low, high)
                edge = newest[high]
                while edge >= 0 and edges[edge, 0] != low:
                    edge = older[edge]
                if edge < 0:
                    edge, found = found, found + 1
                    edges[edge, 0], edges[edge, 1] = low, high
                    older[edge], newest[high] = newest[high], edge
                sums[edge, 0] += 1
                sums[edge, 1] += np.sqrt(squared_gap(colour, row, col, next_row, next_col))
    return edges[:found].copy(), sums[:found]


def _graph_of(index: np.ndarray, colour: np.ndarray) -> RegionGraph:
    """``index`` must number connected regions from 0 without gaps."""
    count = int(index.max()) + 1
    sums = _moments(index, colour, count)
    means = sums / sums[:, :1]
    edges, borders = _borders(index, colour, count)
    return RegionGraph(
        index=index,
        area=sums[:, 0].astype(np.float32),
        centre=means[:, 1:3].astype(np.float32),
        colour=means[:, 3:6].astype(np.float32),
        roughness=np.sqrt(np.maximum(means[:, 6] - means[:, 3] ** 2, 0)).astype(np.float32),
        edges=edges,
        length=borders[:, 0].copy(),
        sharpness=borders[:, 1] / borders[:, 0],
    )


def pieces_graph(keys: np.ndarray, colour: np.ndarray) -> RegionGraph:
    """The graph of the connected pieces over which the integer ``keys`` are constant."""
    index = connected_pieces(keys, background=-2, connectivity=1).astype(np.int32)
    return _graph_of(index - 1, colour)


@compiled
def _absorb(edges: np.ndarray, area: np.ndarray, smallest: float) -> np.ndarray:
    """Joins along ``edges``, in order, wherever one side is still too small."""
    parents, area = np.arange(len(area)), area.copy()
    for edge in range(len(edges)):
        one, other = root_of(parents, edges[edge, 0]), root_of(parents, edges[edge, 1])
        if one != other and min(area[one], area[other]) < smallest:
            parents[one] = other
            area[other] += area[one]
    return numbered_roots(parents)


def region_graph(colour: np.ndarray, bandwidth: float = 1.0) -> RegionGraph:
    """The mean-shift regions of a picture in log opponent colours."""
    pieces = pieces_graph(mean_shift(colour, bandwidth), colour)
    likest_first = pieces.edges[np.argsort(pieces.contrast, kind="stable")]
    merged = _absorb(likest_first, pieces.area, _SMALLEST_SHARE * pieces.spacing**2)
    return _graph_of(merged[pieces.index], colour)
