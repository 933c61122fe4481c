"""How far a hand's outline is smeared."""

import cv2
import numpy as np

_REACH, _DIRECTIONS, _STEPS = 3.0, 4, 21
#: The width of a sharp edge, in pixels of the view, after the lens, the codec and our shrinking.
_SHARP_WIDTH = 2.5


def edge_width(
    rgb: np.ndarray, outline: np.ndarray, centre: np.ndarray, radius: float, zoom: float
) -> float:
    """The smear in palm radii. Motion widens only the edges that face it, so each direction is
    measured apart and the widest counts. ``zoom`` is how much the frame was enlarged."""
    tangents = (np.roll(outline, -3, axis=0) - np.roll(outline, 3, axis=0)) @ np.array([1j, 1])
    is_inside = ((outline > 1) & (outline < np.subtract(rgb.shape[:2], 2))).all(axis=1)
    is_used = is_inside & (np.linalg.norm(outline - centre, axis=1) < _REACH * radius)
    stride = 1 + int(radius / 16)  # about as many samples on a large hand as on a small one
    is_used &= np.arange(len(outline)) % stride == 0
    if not is_used.any():
        return 0.0
    facing = np.angle(tangents[is_used]) + np.pi / 2
    step = max(zoom, 1.2 * radius / _STEPS)
    offsets = np.outer(step * (np.arange(_STEPS) - _STEPS // 2), np.exp(1j * facing))
    across = outline[is_used] @ np.array([1j, 1]) + offsets
    profiles = cv2.remap(
        rgb,
        across.real.astype(np.float32),
        across.imag.astype(np.float32),
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    ).astype(np.float32)
    contrast = np.linalg.norm(np.ptp(profiles, axis=0), axis=1)
    steepest = np.sqrt((np.diff(profiles, axis=0) ** 2 @ np.ones(3, np.float32)).max(axis=0))
    widths = step * contrast / (steepest + 1)
    direction = np.rint(facing / np.pi * _DIRECTIONS) % _DIRECTIONS
    groups = (widths[direction == index] for index in range(_DIRECTIONS))
    widest = max((np.median(group) for group in groups if stride * len(group) > radius), default=0)
    return float(np.sqrt(max(widest**2 - (zoom * _SHARP_WIDTH) ** 2, 0)) / radius)
