"""The colour of skin at points on a hand: its tone, paler palm, knuckles, creases and nails."""

import numpy as np

from .optics import linear
from .shape import RADII
from .skeleton import FINGERS, WRIST, Skeleton

_TONES = np.array(
    [(236, 198, 178), (222, 174, 144), (194, 144, 108), (158, 110, 78), (116, 77, 55), (74, 50, 40)]
)
_PALM, _NAIL = linear((232, 182, 162)), linear((228, 180, 172))
_FLUSH = np.array([0.55, 1.0, 1.0])  # folds and knuckles lose less red than green and blue
#: The palm's three lines, as x = a + b·y + c·y² or the reverse, with their middle and half-length.
_PALM_LINES = (
    (False, (6.9, -0.3, 0.035), 1.3, 2.6),
    (False, (5.5, -0.42, -0.02), -0.7, 3.0),
    (True, (-0.9, 0.85, -0.18), 3.9, 2.6),
)


def skin_colour(tone: float) -> np.ndarray:
    """From 0, the palest, to 1, the darkest."""
    return linear(tuple(np.interp(tone, np.linspace(0, 1, len(_TONES)), c) for c in _TONES.T))


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _bump(values: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-np.minimum((values / width) ** 2, 30))


def paint_skin(
    skeleton: Skeleton, points: np.ndarray, normals: np.ndarray, tone: float, girth: float
) -> tuple[np.ndarray, np.ndarray]:
    """The colour, (n, 3), and the share that is nail, (n,), at points on the skin."""
    across, along, up = ((points - skeleton.joints[WRIST]) @ skeleton.frames[WRIST]).T
    facing = normals @ skeleton.frames[WRIST][:, 2]
    on_palm = _ramp(facing, -0.2, -0.6) * (up < 0)
    folds = 0.2 * on_palm * _bump(along - 0.2 + 0.04 * across**2, 0.09)
    for upright, curve, middle, reach in _PALM_LINES:
        run, rise = (along, across) if upright else (across, along)
        line = _bump(rise - np.polyval(curve[::-1], run), 0.09)
        folds += 0.35 * on_palm * line * _ramp(np.abs(run - middle), reach, reach / 2)
    tendons = np.cos(np.pi * (across * 11 / (np.maximum(along, 0) + 2.2) + 0.4))
    folds -= 0.07 * tendons * _bump(along - 6.5, 2.2) * _ramp(facing, 0.6, 0.9)

    nails = np.zeros(len(points))
    for joint, radius in zip(FINGERS.ravel()[1:], girth * RADII.ravel()[1:], strict=True):
        offsets = points - skeleton.joints[joint]
        near = np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) < 2.4**2)
        x, y, z = (offsets[near] @ skeleton.frames[joint]).T
        own = _ramp(np.hypot(x, z), radius + 0.4, radius + 0.15)
        back = normals[near] @ skeleton.frames[joint][:, 2]
        if joint in FINGERS[1:, 0]:
            folds[near] += own * 0.14 * _bump(np.hypot(x, y), 0.8) * (z > 0)
            folds[near] += own * 0.3 * _bump(y - 1.9, 0.09) * _ramp(back, 0, -0.5)
            continue
        facing[near] += own * _ramp(np.abs(y), 2.2, 1.2) * (back - facing[near])
        if joint in FINGERS[:, 3]:
            oval = (np.abs(x / (0.68 * radius)) ** 3 + np.abs((y + 0.05) / 0.64) ** 3) ** (1 / 3)
            nails[near] += own * _ramp(oval, 1.05, 0.9) * (z > 0)
            folds[near] += own * (0.3 * _bump(oval - 1.05, 0.13) * (z > 0) + 0.12 * _bump(y, 1))
            folds[near] -= 0.45 * nails[near] * _ramp(y, 0.35, 0.5) * own
        else:
            wrinkles = 0.2 + 0.15 * np.cos(26 * y * (1 + 0.6 * x * x) + joint)
            folds[near] += own * wrinkles * _bump(y, 0.5) * _ramp(back, 0.2, 0.8)
            folds[near] += own * 0.4 * _bump(y, 0.08) * _ramp(back, 0, -0.5)

    colour = skin_colour(tone)
    pale = _ramp(facing, 0.15, -0.5) * _ramp(along, -2, 1.5)
    colours = colour + 0.36 * pale[:, None] * (_PALM - colour)
    nails = np.minimum(nails, 1)
    colours += nails[:, None] * (0.55 * colour + (0.5 - 0.25 * tone) * _NAIL - colours)
    return colours * np.exp(-folds[:, None] * _FLUSH), nails
