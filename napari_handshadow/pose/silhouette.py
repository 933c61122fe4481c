"""The blobs of hand in the labels, each cut out at the size at which it is matched."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..labels import FIRST_OWN_CLASS, HAND, IGNORE
from . import rig
from .window import Window

#: A cut-out is scaled so that its thickest part has this radius in pixels. Were that part a palm,
#: a centimetre would be ``UNIT`` pixels.
THICKEST, UNIT = 22, 5.4
_OVERVIEW_PIXELS, _MOST_PIXELS, _MARGIN = 120_000, 250_000, 30
_SMALLEST_AREA, _SMALLEST_SHARE, _MOST_BLOBS = 100, 0.005, 8
_MOST_POINTS = 260
#: What touches more of the outline than this is the background, whatever its class.
_MOST_HIDDEN = 0.6

_KINDS = np.zeros(256, np.uint8)
_BARE, _HIDING = 1, 2
_KINDS[HAND], _KINDS[IGNORE], _KINDS[FIRST_OWN_CLASS:] = _BARE, _HIDING, _HIDING


class Outline(NamedTuple):
    """Points on the part of the contour that is the hand's own."""

    rows: np.ndarray
    cols: np.ndarray
    normals: np.ndarray  # (n, 2), outwards
    lengths: np.ndarray  # of contour that each point stands for
    thinness: np.ndarray  # 1 on a finger, 0 on a palm or an arm


@dataclass(frozen=True)
class Silhouette:
    window: Window
    hand: np.ndarray  # bool
    hidden: np.ndarray  # bool: where a hand would not be seen, behind an object or out of view
    exits: np.ndarray  # (n, 2): where it leaves the picture
    has_object: bool = False  # whether anything but the picture's edge hides part of it

    @classmethod
    def blank(cls, centre: np.ndarray, size: float) -> "Silhouette":
        """One that says nothing, for a hand of about ``size`` pixels that the labels lack."""
        step, hand = size / (18 * UNIT), np.zeros((2 * _MARGIN,) * 2, bool)
        return cls(Window(centre - _MARGIN * step, step, hand.shape), hand, ~hand, np.zeros((0, 2)))

    def hiding(self, cover: np.ndarray) -> "Silhouette":
        return replace(self, hand=self.hand & ~cover, hidden=self.hidden | cover, has_object=True)

    @cached_property
    def area(self) -> float:
        """In the image's pixels."""
        return np.count_nonzero(self.hand) * self.window.step**2

    def pixels(self, points: np.ndarray) -> tuple[np.ndarray, ...]:
        """An index of the cut-out's pixels that are nearest to its (n, 2) points."""
        return tuple(np.rint(points).clip(0, np.array(self.hand.shape) - 1).astype(int).T)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Which of the image's (n, 2) points are hand."""
        return self.hand[self.pixels(self.window.from_image(points))]

    def distances_from(self, state: np.ndarray) -> np.ndarray:
        """Of every pixel, from a state's silhouette."""
        return rig.distance_from(state, np.moveaxis(np.indices(self.hand.shape), 0, -1))

    def bites(self) -> list[np.ndarray]:
        """The broadest two hollows in the contour, which an object without a label may fill."""
        room = np.minimum(self.distance, self.hull_depth + UNIT) * self.hull
        count, hollows = cv2.connectedComponents((room > 1.3 * UNIT).view(np.uint8))
        reach = np.minimum(self.hull_depth, 2 * room)
        cores = sorted((hollows == n for n in range(1, count)), key=lambda core: -reach[core].max())
        return [(distance_to(core) < 1.6 * UNIT) & ~self.hand for core in cores[:2]]

    @cached_property
    def hull(self) -> np.ndarray:
        hull = np.zeros(self.hand.shape, np.uint8)
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(self.hand.view(np.uint8))), 1)
        return hull.view(bool)

    @cached_property
    def hull_depth(self) -> np.ndarray:
        return distance_to(~self.hull)

    @cached_property
    def depth(self) -> np.ndarray:
        """Pixels to the nearest one that is not hand."""
        return distance_to(~self.hand)

    @cached_property
    def distance(self) -> np.ndarray:
        """Pixels from the contour, negative inside."""
        return _signed(distance_to(self.hand), self.depth)

    @cached_property
    def trespass(self) -> np.ndarray:
        """Pixels from where the hand may be, negative there."""
        if not self.hidden.any():
            return self.distance
        allowed = self.hand | self.hidden
        return _signed(distance_to(allowed), allowed.astype(np.float32))

    @cached_property
    def outline(self) -> Outline:
        body = opened(self.depth, 0.42 * THICKEST)
        unsure = grown(self.hidden, 2)
        contours = cv2.findContours(self.hand.view("u1"), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        pieces = [_traced(contour[:, 0, ::-1]) for contour in contours if len(contour) >= 12]
        traced = np.vstack([np.empty((0, 7)), *pieces])
        at = tuple(traced[:, :2].astype(int).T)
        thinness, lengths = np.clip(body[at] / (0.7 * UNIT) - 0.3, 0, 1), traced[:, 6] * ~unsure[at]
        # Fingers get twice the points.
        effort = np.cumsum(lengths * (1 + thinness))
        total = effort[-1] if len(effort) else 0
        spacing = max(1.1 * UNIT, total / _MOST_POINTS)
        chosen = np.searchsorted(effort, np.arange(spacing / 2, total, spacing))
        points, thinness = traced[chosen], thinness[chosen]
        rows, cols = points[:, 2:4].T.copy()
        return Outline(rows, cols, points[:, 4:6].copy(), spacing / (1 + thinness), thinness)


def distance_to(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)


def grown(mask: np.ndarray, by: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8)).view(bool)


def opened(depth: np.ndarray, radius: float) -> np.ndarray:
    """Pixels from the nearest disc of this radius that fits in a mask of this depth."""
    return distance_to(depth > radius) - radius


def _signed(outside: np.ndarray, inside: np.ndarray) -> np.ndarray:
    return np.where(outside > 0, outside - np.float32(0.5), np.float32(0.5) - inside)


def _traced(pixels: np.ndarray) -> np.ndarray:
    """Per pixel of a closed contour: itself, the smoothed contour, its normal and its length."""
    around = np.concatenate([pixels[-4:], pixels, pixels[:4]]).astype(float)
    smooth = (around[:-4] + around[4:] + 2 * (around[1:-3] + around[2:-2] + around[3:-1])) / 8
    tangents = smooth[4:] - smooth[:-4]
    lengths = np.hypot(*tangents.T)[:, None] + 1e-9
    normals = tangents[:, ::-1] * (1, -1) / lengths
    return np.hstack([pixels, smooth[2:-2] + 0.5 * normals, normals, lengths / 4])


def find_silhouettes(labels: np.ndarray, reach: float) -> list[Silhouette]:
    """Largest first. Pieces that one held object parts are one silhouette, and so are those that
    meet when grown by ``reach`` times the radius of the thickest part."""
    stride = int(np.ceil((labels.size / _OVERVIEW_PIXELS) ** 0.5))
    kinds = cv2.LUT(np.ascontiguousarray(labels[::stride, ::stride]), _KINDS)
    hand, hiding = kinds == _BARE, kinds == _HIDING
    if not hand.any():
        return []
    depth = distance_to(~np.pad(hand, 1))[1:-1, 1:-1]
    joined = grown(hand, max(1, round(reach * depth.max())))
    if has_objects := hiding.any() and hiding[grown(hand, 1) & ~hand].mean() < _MOST_HIDDEN:
        joined |= hiding & (distance_to(hand) < 1.5 * depth.max())
    count, blobs = cv2.connectedComponents(joined.view(np.uint8))
    areas = np.bincount(blobs[hand], minlength=count)
    least = max(_SMALLEST_AREA / stride**2, _SMALLEST_SHARE * areas.max(), 12)
    silhouettes = []
    for blob in np.argsort(-areas)[: min(_MOST_BLOBS, np.count_nonzero(areas >= least))]:
        own = blobs == blob
        window = _window_round(own & hand, depth, stride)
        pixels, to_pixels = window.source(labels)
        kinds = cv2.LUT(np.ascontiguousarray(pixels), _KINDS)
        bare, covered = (
            window.warp((kinds == kind) * np.uint8(255), to_pixels) > 127
            for kind in (_BARE, _HIDING)
        )
        overview = window.enlarged(1 / stride)
        near, to_near = overview.source(own)
        bare &= overview.warp(near * np.uint8(255), to_near) > 0
        beyond = window.beyond(labels.shape)
        bare, covered = bare & ~beyond, covered & has_objects
        exits = np.argwhere(bare & grown(beyond, 1))[::4].astype(float)
        has_object = bool((covered & grown(bare, 2)).any())
        silhouettes.append(Silhouette(window, bare, beyond | covered, exits, has_object))
    return silhouettes


def _window_round(blob: np.ndarray, depth: np.ndarray, stride: int) -> Window:
    left, top, width, height = cv2.boundingRect(blob.view(np.uint8))
    step = stride * max(depth[blob].max() / THICKEST, (width * height / _MOST_PIXELS) ** 0.5)
    rows, cols = (int(side * stride / step) + 2 * _MARGIN for side in (height, width))
    return Window(np.array([top, left]) * stride - _MARGIN * float(step), float(step), (rows, cols))
