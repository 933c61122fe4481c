"""Generated things that pass before a fixed camera: vehicles, people, arms and lumps."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from training import shapes
from training.hand_scenes import arm_before
from training.materials import DARK_GOODS, GOODS, colour, log_uniform, material, noise
from training.shadow_scenes import rounded
from training.shapes import heading, lay

_BLACK = [(1, (0.0, 1.0), (0.0, 0.25), (0.03, 0.22))]
_WHITE = [(1, (0.0, 1.0), (0.0, 0.1), (0.7, 1.0))]


@dataclass(frozen=True)
class Mover:
    colours: np.ndarray
    coverage: np.ndarray
    #: Where it touches the ground, as (x, y), and the ground that it keeps the sky from.
    foot: np.ndarray
    underneath: np.ndarray | float = 0.0


def _paint(random: Generator, size: int, behind: np.ndarray) -> np.ndarray:
    """One in three things is nearly the colour of what it hides."""
    paint = material(random, size, GOODS, (0.01, 0.3))
    if random.random() < 0.33:
        alike = behind * np.exp(random.normal(-0.15, 0.45) + random.normal(0, 0.07, 3))
        paint = paint / paint.mean(axis=(0, 1)) * alike.astype(np.float32)
    return paint


def _vehicle(
    random: Generator, size: int, foot: np.ndarray, sun: float, paint: np.ndarray
) -> Mover:
    width = size * log_uniform(random, 0.1, 0.6)
    height = width * log_uniform(random, 0.45, 1.3)
    lean = random.normal(0, 0.06 if random.random() < 0.7 else 0.3)
    frame = np.array([heading(random.normal(0, 0.05)) * width / 2, [lean * height, -height]])

    def panel(low: float, high: float, half: float, top: float, at: float = 0.0) -> np.ndarray:
        corners = np.array([[at - half, low], [at + half, low], [at + top, high], [at - top, high]])
        return shapes.outline(size, foot + corners @ frame)

    def pair(low: float, high: float, half: float, at: float) -> np.ndarray:
        return panel(low, high, half, half, at) + panel(low, high, half, half, -at)

    waist, roof, cabin = random.uniform([0.45, 0.8, 0.55], [0.65, 0.93, 0.9])
    grille, lamps = random.uniform(0.2, waist - 0.15, 2)
    glass = colour(random, DARK_GOODS + _BLACK + GOODS[2:3])
    gloss = noise(random, size, min(60, size / width * 7)) * random.uniform(0, 0.3)
    painted = paint * rounded(random, panel(0, 1, 1, 1), sun) * np.exp(gloss)[..., None]
    flank = panel(random.uniform(0.1, 0.3), random.uniform(0.6, 1), 1, 0.9, random.normal(0, 0.25))
    parts = [
        (flank, painted * log_uniform(random, 0.4, 1.6)),
        (pair(0, 0.2, 0.16, 0.8), colour(random, _BLACK)),
        (panel(random.uniform(0.02, 0.12), 0.3, 0.95, 1), colour(random, _BLACK)),
        (panel(random.uniform(0.12, 0.22), waist, 1, 1), painted * log_uniform(random, 0.3, 1)),
        (panel(waist - 0.16, waist + 0.01, 1, 0.95), painted * log_uniform(random, 0.8, 2)),
        (panel(waist, 1, 0.95, cabin), painted * log_uniform(random, 0.8, 2.5)),
        (pair(waist, waist + 0.06, 0.09, 1.08), painted),
        (
            panel(waist + 0.03, roof, 0.85, cabin - 0.05),
            glass
            * np.exp(noise(random, size, size / width * 5) * random.uniform(0, 0.7))[..., None],
        ),
        (panel(grille, grille + random.uniform(0, 0.14), 0.5, 0.5), colour(random, _BLACK)),
        (pair(lamps, lamps + random.uniform(0, 0.08), 0.14, 0.7), colour(random, _WHITE + GOODS)),
        (panel(0.15, 0.15 + random.uniform(0, 0.07), 0.17, 0.17), colour(random, _WHITE + GOODS)),
    ]
    colours, coverage = np.zeros_like(paint), np.zeros((size, size), np.float32)
    for part, surface in parts:
        colours, coverage = lay(colours, surface, part), np.maximum(coverage, part)
    return Mover(
        colours,
        coverage,
        foot,
        panel(random.uniform(-0.16, 0.03), 0.3, 1.05, 1.05, random.normal(0, 0.1)),
    )


def mover(random: Generator, size: int, sun: float, scenery: np.ndarray, kind: str) -> Mover:
    foot = random.uniform([-0.05, 0.1], [1.05, 1.2]) * size
    behind = scenery[tuple(np.clip(foot[::-1] - [6, 0], 0, size - 1).astype(int))]
    if kind == "vehicle":
        return _vehicle(random, size, foot, sun, _paint(random, size, behind))
    if kind == "arm":
        return Mover(*arm_before(random, size, sun), foot)
    if kind == "person":
        height = size * log_uniform(random, 0.2, 2.2)
        foot[1] = random.uniform(0.1, 0.9) * size + height * random.uniform(0.2, 0.8)
        parts = shapes.figure(random, size, foot, height)
    else:
        radius = size * log_uniform(random, 0.04, 0.45)
        centres = foot - [0, radius * 0.5] + random.normal(0, radius * 0.3, (3, 2))
        parts = [
            shapes.polygon(random, size, at, radius * random.uniform(0.4, 1)) for at in centres
        ]
    colours = _paint(random, size, behind)
    for part in parts:
        paint = _paint(random, size, behind)
        if random.random() < 0.2:
            paint = lay(paint, colour(random, GOODS), shapes.blots(random, size))
        colours = lay(colours, paint * rounded(random, part, sun), np.minimum(4 * part, 1))
    return Mover(colours, np.max(parts, axis=0), foot)
