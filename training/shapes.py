"""Generated outlines, as coverage from 0 to 1."""

import cv2
import numpy as np
from numpy.random import Generator

from training.materials import log_uniform, noise

OVERSAMPLING = 2


def _canvas(size: int) -> np.ndarray:
    return np.zeros((size * OVERSAMPLING,) * 2, np.uint8)


def _coverage(canvas: np.ndarray) -> np.ndarray:
    size = len(canvas) // OVERSAMPLING
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255)


def heading(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def limb(size: int, points: list[np.ndarray], width: float) -> np.ndarray:
    canvas = _canvas(size)
    path = (np.array(points) * OVERSAMPLING).astype(np.int32)
    cv2.polylines(canvas, [path], False, 255, max(1, int(width * OVERSAMPLING)))
    return _coverage(canvas)


def outline(size: int, corners: np.ndarray) -> np.ndarray:
    return _coverage(cv2.fillPoly(_canvas(size), [(corners * OVERSAMPLING).astype(np.int32)], 255))


def polygon(random: Generator, size: int, centre: np.ndarray, radius: float) -> np.ndarray:
    count = int(random.choice([3, 4, 4, 4, 5, 7, 24, 24]))
    angles = (np.arange(count) + random.uniform(-0.3, 0.3, count) * (count < 24)) / count
    ring = heading(2 * np.pi * angles).T * [radius, radius * min(1, random.uniform(0.25, 1.2))]
    turn = random.uniform(0, np.pi)
    return outline(size, ring @ [heading(turn), heading(turn + np.pi / 2)] + centre)


def figure(random: Generator, size: int, feet: np.ndarray, height: float) -> list[np.ndarray]:
    """A person's legs, body, arms and head."""
    up = heading(-np.pi / 2 + random.normal(0, 0.2)) * height
    hips, neck = feet + 0.47 * up, feet + 0.8 * up
    girth = height * random.uniform(0.7, 1.5)

    def limbs(root: np.ndarray, spread: float, length: float, width: float) -> np.ndarray:
        pair = []
        for _ in range(2):
            angle = np.pi / 2 + random.normal(0, spread)
            joint = root + heading(angle) * length * height
            end = joint + heading(angle + random.normal(0, spread)) * length * height
            pair.append(limb(size, [root, joint, end], width * girth))
        return np.maximum(*pair)

    return [
        limbs(hips, 0.35, 0.24, 0.08),
        limb(size, [hips, neck - 0.06 * up], 0.2 * girth),
        limbs(neck, 1.1, 0.18, 0.05),
        limb(size, [neck + 0.09 * up, neck + 0.12 * up], 0.12 * height),
    ]


def _above(field: np.ndarray) -> np.ndarray:
    """Where a field is positive, with an edge one pixel wide."""
    slope = np.hypot(*np.gradient(field)) + 1e-6
    return np.clip(0.5 + field / slope, 0, 1).astype(np.float32)


def ramp(size: int, angle: float) -> np.ndarray:
    """A plane that rises by 1 across the picture."""
    steps = np.linspace(-0.5, 0.5, size, dtype=np.float32)
    return steps[None] * np.float32(np.cos(angle)) + steps[:, None] * np.float32(np.sin(angle))


def side(random: Generator, size: int, angle: float, offset: float, ragged: float) -> np.ndarray:
    wobble = sum(noise(random, size, cells) * cells**-0.8 for cells in (3, 8, 20, 45))
    return _above(ramp(size, angle) - offset + ragged * wobble)


def blots(random: Generator, size: int) -> np.ndarray:
    cells = log_uniform(random, 1.5, 12)
    field = noise(random, size, cells) + random.uniform(0, 0.5) * noise(random, size, cells * 4)
    return _above(field - random.uniform(0.3, 1.6))


def stripes(random: Generator, size: int) -> np.ndarray:
    phase = ramp(size, random.uniform(0, np.pi)) * log_uniform(random, 6, 70)
    return _above(np.sin(phase + random.uniform(0, 6)) - random.uniform(0, 0.9))


def line(random: Generator, size: int) -> np.ndarray:
    centre, along = random.uniform(0, size, 2), heading(random.uniform(0, np.pi)) * size
    ends = [centre - along * random.uniform(0.2, 1.5), centre + along * random.uniform(0.2, 1.5)]
    return limb(size, ends, log_uniform(random, 0.006, 0.12) * size)


def warp(mask: np.ndarray, linear: np.ndarray, pivot: np.ndarray, to: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(mask, np.c_[linear, to - linear @ pivot], mask.shape[1::-1])


def blur(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def lay(picture: np.ndarray, layer: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    return picture + (layer - picture) * coverage[..., None]
