"""Corrects labels with strokes, at working size."""

from functools import cached_property

import cv2
import numpy as np

from napari_handshadow.labels import IGNORE, LIT, PENUMBRA, SHADOW
from napari_handshadow.regions.graph import RegionGraph, pieces_graph
from napari_handshadow.segment.cuts import (
    FORBIDDEN,
    colour_costs,
    cut_pixels,
    cut_regions,
    on_boundary,
)
from napari_handshadow.segment.evidence import Evidence
from napari_handshadow.segment.spreading import spread

#: The log-odds that a change needs. Dark things look like the shadows beside them, so a lit stroke
#: needs more. A shadow stroke needs less, or it would stop short of a soft edge.
_CAUTION, _CLASS_CAUTION = 0.7, {LIT: 1.8, SHADOW: 0.2}
#: A change that does not touch its stroke needs this much more.
_DISTANT_CAUTION = 1.5
#: The classes that differ in light alone, from darkest to lightest.
_SHADES = [SHADOW, PENUMBRA, LIT]


def _darker(kind: int, present: set[int]) -> int:
    """1 if ``kind`` is darker than the other classes, -1 if it is lighter, else 0."""
    if not present <= {*_SHADES}:
        return 0
    return 1 if kind == SHADOW else -1 if kind == LIT or LIT not in present else 0


class Correction:
    """Strokes of a class only ever add that class: every other pixel keeps its label.

    Regions are split where ``labels`` change, so that a region is kept or changed as a whole.
    ``log_odds`` is the confidence in each label, or None for a mask that someone gave.
    """

    def __init__(
        self,
        regions: RegionGraph,
        colour: np.ndarray,
        labels: np.ndarray,
        log_odds: np.ndarray | None,
    ) -> None:
        self.colour, self.labels = colour, labels
        self.graph = pieces_graph(regions.index * 256 + labels, colour)
        self.region_labels = np.empty(self.graph.count, np.uint8)
        self.region_labels[self.graph.index] = labels
        by_region = None if log_odds is None else self.graph.mean(log_odds)
        self.evidence = Evidence(self.graph, self.region_labels, by_region)

    @cached_property
    def _suggested(self) -> set[int]:
        return set(np.unique(self.region_labels).tolist()) - {IGNORE}

    def shares(self, strokes: np.ndarray) -> dict[int, np.ndarray]:
        """For each painted class, the share of each region that it covers."""
        graph, painted = self.graph, np.flatnonzero(strokes != 0)
        kinds, regions = strokes.ravel()[painted], graph.index.ravel()[painted]
        return {
            int(kind): np.bincount(regions[kinds == kind], minlength=graph.count) / graph.area
            for kind in np.flatnonzero(np.bincount(kinds))
        }

    def features(self, kind: int, shares: dict[int, np.ndarray], task: str) -> np.ndarray:
        darker = _darker(kind, self._suggested | set(shares)) if task == "shadow" else 0
        others = sum((shares[other] for other in shares if other != kind), 0 * shares[kind])
        return self.evidence.features(kind, shares[kind], others, darker)

    def touching(self, changed: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """The ``changed`` regions that reach one of ``seeds`` through others."""
        groups = self.graph.groups((changed | seeds)[self.graph.edges].all(axis=1))
        return changed & (np.bincount(groups, seeds) > 0)[groups]

    def _gains(self, kind: int, shares: dict[int, np.ndarray], task: str) -> np.ndarray:
        """Each region's log-odds for ``kind`` against the label that it has."""
        caution = _CLASS_CAUTION.get(kind, _CAUTION)
        gains = spread(self.evidence, self.features(kind, shares, task)) - caution
        near = self.touching((gains > -1) & (self.region_labels != kind), shares[kind] > 0)
        distant = -FORBIDDEN if self.evidence.log_odds is None else gains - _DISTANT_CAUTION
        gains = np.where(near, gains, distant)
        return np.where(self.region_labels == IGNORE, -FORBIDDEN, gains)

    def corrected(self, strokes: np.ndarray, task: str) -> np.ndarray:
        graph, shares = self.graph, self.shares(strokes)
        opposed = [kind for kind in shares if shares[kind][self.region_labels != kind].any()]
        if not opposed:
            return self.labels
        kinds = np.array(sorted(self._suggested | set(shares)), np.uint8)
        column = np.full(256, len(kinds), np.uint8)
        column[kinds] = range(len(kinds))
        kept = self.region_labels[:, None] == kinds
        costs = np.full(kept.shape, FORBIDDEN, np.float32)
        for kind in opposed:
            costs[:, column[kind]] = -self._gains(kind, shares, task)
        costs[kept] = 0
        choice = cut_regions(graph, costs)
        by_region = np.where(self.region_labels == IGNORE, IGNORE, kinds[choice])
        labels = by_region.astype(np.uint8).take(graph.index)

        disputed = by_region != self.region_labels
        painted_over = np.any([(shares[kind] > 0) & (by_region != kind) for kind in shares], axis=0)
        free = on_boundary(graph, by_region, disputed) | painted_over
        pixels = np.flatnonzero((free & (by_region != IGNORE)).take(graph.index))
        pixel_costs = colour_costs(graph, self.colour, choice, costs, pixels)
        allowed = kept | np.isin(kinds, opposed)
        paint = strokes.ravel()[pixels, None]
        allowed = np.where(paint, paint == kinds, allowed[graph.index.ravel()[pixels]])
        pixel_costs[~allowed] = FORBIDDEN
        labels.flat[pixels] = kinds[
            cut_pixels(self.colour, cv2.LUT(labels, column), pixels, pixel_costs)
        ]
        return labels
