"""Measures the hands in one frame's mask: palm, contour, shape and blur."""

from dataclasses import dataclass

import cv2
import numpy as np

from .blur import edge_width
from .masks import View
from .shapes import describe

CONTOUR_POINTS = 128
_MOST_CANDIDATES = 4  # two hands, a face and a neck
_LEAST_SHARE, _LEAST_RADIUS = 0.002, 2.5


@dataclass(frozen=True, eq=False)
class Candidate:
    """A patch of skin. Lengths are in the full frame's pixels."""

    position: np.ndarray  # the palm's row and column
    radius: float  # the palm's
    contour: np.ndarray  # (CONTOUR_POINTS, 2), in radii from the palm
    shape: np.ndarray
    edge_width: float  # in radii
    belief: float  # how far the network takes it for a hand
    change: float  # grey levels by which it differs from a moment before


def candidates(view: View, mask: np.ndarray, change: np.ndarray) -> list[Candidate]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    large = [line for line in outlines if cv2.contourArea(line) > _LEAST_SHARE * mask.size]
    large.sort(key=cv2.contourArea, reverse=True)
    found = (_measured(view, mask, change, line) for line in large[:_MOST_CANDIDATES])
    return [hand for hand in found if hand]


def _measured(
    view: View, mask: np.ndarray, change: np.ndarray, outline: np.ndarray
) -> Candidate | None:
    filled = cv2.drawContours(np.zeros_like(mask), [outline], 0, (1,), cv2.FILLED)
    points = outline[:, 0, ::-1]
    centre, radius = _palm(filled, points)
    if radius < _LEAST_RADIUS:
        return None
    near = tuple(slice(max(0, int(at - 3 * radius)), int(at + 3 * radius)) for at in centre)
    scale = np.divide(view.full_shape, mask.shape)
    return Candidate(
        position=(centre + 0.5) * scale - 0.5,
        radius=radius * scale.mean(),
        contour=((_evenly_spaced(points) - centre) / radius).astype(np.float16),
        shape=describe(filled, centre, radius),
        edge_width=edge_width(view.rgb, points, centre, radius, max(1, 1 / scale.mean())),
        belief=cv2.mean(view.belief[near], filled[near])[0],
        change=cv2.mean(change[near], filled[near])[0],
    )


def _palm(filled: np.ndarray, outline: np.ndarray) -> tuple[np.ndarray, float]:
    """The middle and radius of the widest part, favouring the end away from the arm's entry."""
    corner, far_corner = outline.min(axis=0), outline.max(axis=0) + 1
    box = np.pad(filled[corner[0] : far_corner[0], corner[1] : far_corner[1]], 1)
    depths = cv2.distanceTransform(box, cv2.DIST_L2, 5)
    inner = np.argwhere(depths > 0.5 * depths.max())
    points, depths = inner + corner - 1, depths[tuple(inner.T)]
    merit = depths
    entry = _longest_run(((outline == 0) | (outline == np.subtract(filled.shape, 1))).any(axis=1))
    if len(entry) > depths.max():  # an arm, not a fingertip; and it can be wider than its hand
        reach = np.linalg.norm(points - outline[entry].mean(axis=0), axis=1) / depths.max()
        merit = depths * (1 + 0.25 * np.clip(reach - 1.5, 0, 6))
    best = merit.argmax()
    is_near = np.linalg.norm(points - points[best], axis=1) < depths[best]
    weights = is_near * np.maximum(merit - 0.85 * merit[best], 0)
    return np.average(points, axis=0, weights=weights), float(depths[weights > 0].max())


def _longest_run(flags: np.ndarray) -> np.ndarray:
    """The indices of the longest run of true flags around a closed outline."""
    order = np.roll(np.arange(len(flags)), -flags.argmin())
    runs = np.cumsum(~flags[order])[flags[order]]
    return order[flags[order]][runs == np.bincount(runs, minlength=1).argmax()]


def _evenly_spaced(outline: np.ndarray) -> np.ndarray:
    return outline[np.arange(CONTOUR_POINTS) * len(outline) // CONTOUR_POINTS]
