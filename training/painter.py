"""A simulated user: flawed suggestions, and the strokes that correct them."""

import cv2
import numpy as np
from numpy.random import Generator

from napari_handshadow.regions.graph import RegionGraph
from napari_handshadow.regions.paths import surfaces
from napari_handshadow.regions.photo import resized
from training.materials import log_uniform, noise
from training.shapes import heading


def depth(mask: np.ndarray) -> np.ndarray:
    padded = np.pad(mask.view(np.uint8), 1)
    return cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1]


def stroke(random: Generator, depths: np.ndarray) -> np.ndarray:
    """A stroke, or now and then a dab, along the deep part of an area."""
    size = len(depths)
    if random.random() < 0.3:
        start_depths = depths * np.exp(0.5 * noise(random, size, 4))
    else:
        start_depths = depths
    row, col = np.unravel_index(start_depths.argmax(), depths.shape)
    deepest, canvas = depths[row, col], np.zeros(depths.shape, np.uint8)
    reach, width = max(2, deepest / 2), round(size * log_uniform(random, 0.009, 0.03))
    length = size * (random.uniform(0.1, 0.6) if random.random() < 0.85 else 0.02)

    def best(point: np.ndarray, angles: np.ndarray) -> float:
        cols, rows = np.clip(point[:, None] + reach * heading(angles), 0, size - 1).astype(int)
        return angles[depths[rows, cols].argmax()]

    first = best(np.array([col, row]), np.linspace(0, 2 * np.pi, 24))
    for angle in (first, first + np.pi):
        path = [np.array([col, row], float)] * 2
        for _ in range(int(length / 8)):
            angle = best(path[-1], angle + np.array([0, -0.35, 0.35]))
            x, y = point = path[-1] + 4 * heading(angle)
            if not (0 <= x < size and 0 <= y < size) or depths[int(y), int(x)] < 0.35 * deepest:
                break
            path.append(point)
        cv2.polylines(canvas, [np.array(path, np.int32)], False, 1, max(1, width))
    return canvas.view(bool)


def misjudged(random: Generator, graph: RegionGraph, log_odds: np.ndarray) -> np.ndarray:
    """A network's log-odds per region, made as wrong as they tend to be on real photos."""
    size, colour = len(graph.index), graph.colour
    rows, cols = graph.centre.astype(int).T
    drift = noise(random, size, log_uniform(random, 1, 5))[rows, cols]
    hue = colour[random.integers(graph.count)]
    like = np.exp(-((colour - hue) ** 2).sum(axis=1) / log_uniform(random, 0.02, 0.3))
    groups = surfaces(
        graph, np.ones(len(graph.edges), bool), np.array([log_uniform(random, 0.05, 2)])
    )[0]
    by_surface = random.standard_normal(graph.count)[groups]
    strengths = random.exponential([0.7, 0.7, 0.5]) * random.choice([0.3, 1, 1.5])
    errors = strengths @ [drift, 2 * like * random.standard_normal(), by_surface]
    return log_odds * random.uniform(0.5, 1.2) + errors + random.normal(0.3, 0.8)


def spoiled(random: Generator, graph: RegionGraph, truth: np.ndarray) -> np.ndarray:
    """A true mask with a few pieces missing or added, as another model's or person's has."""
    mask, size = truth.copy(), len(truth)
    rows, cols = np.mgrid[:size, :size].astype(np.float32)
    for _ in range(random.integers(1, 4)):
        side = truth if random.random() < 0.5 else ~truth
        row, col = divmod(random.choice(np.flatnonzero(side)), size)
        if random.random() < 0.2:
            limit = np.array([log_uniform(random, 0.1, 3)])
            groups = surfaces(graph, np.ones(len(graph.edges), bool), limit)[0][graph.index]
            piece = groups == groups[row, col]
        else:
            wobble = np.exp(noise(random, size, 5) * random.choice([0, 0.15, 0.4]))
            radius = np.sqrt(truth.sum()) * log_uniform(random, 0.1, 0.6)
            piece = np.hypot(rows - row, cols - col) * wobble < radius
        mask[piece & side] = ~truth[piece & side]
    if random.random() < 0.25:
        coarse = max(8, size // int(random.integers(3, 10)))
        mask = resized(resized(mask.astype(np.float32), (coarse, coarse)), mask.shape) > 0.5
    return mask
