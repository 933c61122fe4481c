"""How far a hand's outline is smeared."""

import cv2
import numpy as np

_REACH, _DIRECTIONS, _STEPS = 3.0, 4, 21
#: The width of a sharp edge, in pixels of the view, after the lens, the codec and our shrinking.
_SHARP_WIDTH = 2.5


def edge_width(rgb: np.ndarray, outline: np.ndarray, centre: np.ndarray, radius: float) -> float:
    """The smear in palm radii. Motion widens only the edges that face it, so each direction is
    measured apart and the widest counts."""
    tangents = (np.roll(outline, -3, axis=0) - np.roll(outline, 3, axis=0)) @ np.array([1j, 1])
    is_inside = ((outline > 1) & (outline < np.subtract(rgb.shape[:2], 2))).all(axis=1)
    is_used = is_inside & (np.linalg.norm(outline - centre, axis=1) < _REACH * radius)
    if not is_used.any():
        return 0.0
    facing = np.angle(tangents[is_used]) + np.pi / 2
    step = max(1.0, 1.2 * radius / _STEPS)
    offsets = np.outer(np.exp(1j * facing), step * (np.arange(_STEPS) - _STEPS // 2))
    across = (outline[is_used] @ np.array([1j, 1]))[:, None] + offsets
    profiles = cv2.remap(
        rgb,
        np.float32(across.real),
        np.float32(across.imag),
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    ).astype(np.float32)
    contrast = np.linalg.norm(np.ptp(profiles, axis=1), axis=1)
    steepest = np.linalg.norm(np.diff(profiles, axis=1), axis=2).max(axis=1)
    widths = step * contrast / (steepest + 1)
    direction = np.rint(facing / np.pi * _DIRECTIONS) % _DIRECTIONS
    groups = (widths[direction == index] for index in range(_DIRECTIONS))
    widest = max((np.median(group) for group in groups if len(group) > radius), default=0)
    return float(np.sqrt(max(widest**2 - _SHARP_WIDTH**2, 0)) / radius)
