"""Generated surfaces, as linear reflectance."""

import colorsys
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

TILE = 256
#: Hue, saturation and value ranges (sRGB) of what people stand on, and how common each is.
GROUNDS = [
    (4, (0.05, 0.16), (0.0, 0.18), (0.4, 0.85)),  # concrete
    (2, (0.0, 1.0), (0.0, 0.08), (0.25, 0.6)),  # asphalt
    (3, (0.05, 0.13), (0.15, 0.55), (0.4, 0.9)),  # sand, wood
    (2, (0.0, 0.07), (0.3, 0.8), (0.4, 0.9)),  # brick, clay
    (3, (0.15, 0.36), (0.25, 0.75), (0.3, 0.7)),  # grass
    (2, (0.0, 1.0), (0.1, 0.8), (0.3, 0.95)),  # paint
]
#: The same for clothes and things.
GOODS = [
    (3, (0.0, 1.0), (0.0, 0.35), (0.06, 0.28)),  # black
    (2, (0.0, 1.0), (0.0, 0.1), (0.7, 1.0)),  # white
    (2, (0.0, 1.0), (0.0, 0.15), (0.3, 0.7)),  # grey
    (1, (0.57, 0.68), (0.3, 0.9), (0.2, 0.7)),  # denim
    (1.5, (0.02, 0.09), (0.3, 0.6), (0.3, 0.9)),  # brown
    (3, (0.0, 1.0), (0.3, 0.95), (0.25, 0.95)),  # dyed
]
SNOW = [(3, (0.55, 0.75), (0.0, 0.2), (0.5, 1.0)), (1, (0.0, 0.15), (0.0, 0.15), (0.6, 1.0))]
DARK_GOODS = [(2, (0.0, 1.0), (0.0, 0.2), (0.12, 0.5)), (1, (0.0, 1.0), (0.2, 0.6), (0.12, 0.5))]
FOLIAGE = [(1, (0.1, 0.4), (0.2, 0.7), (0.15, 0.45))]


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def colour(random: Generator, palette: list) -> np.ndarray:
    shares = np.array([entry[0] for entry in palette], float)
    _, *ranges = palette[random.choice(len(palette), p=shares / shares.sum())]
    hue, saturation, value = (random.uniform(*limits) for limits in ranges)
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32) ** 2.2


def noise(random: Generator, size: int, cells: float) -> np.ndarray:
    """Smooth noise of unit spread with about ``cells`` bumps across."""
    coarse = random.standard_normal((int(cells) + 2,) * 2, np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def _pattern(random: Generator) -> np.ndarray:
    slope = random.uniform(-0.9, 0.5)
    grain = sum(noise(random, TILE, cells) * cells**slope for cells in (3, 6, 12, 24, 48, 96, 200))
    grain = grain / grain.std()
    kind = random.integers(8)
    rows, cols = np.mgrid[:TILE, :TILE]
    if kind == 0:  # fibres
        grain = cv2.blur(grain, (int(random.integers(6, 60)), 1))
    elif kind in (1, 2):  # planks, bricks and tiles
        height = int(random.integers(6, 50))
        width = TILE if kind == 1 else height * int(random.integers(1, 4))
        cols = cols + (rows // height) * (width // 2) * random.integers(2)
        tones = random.normal(0, random.uniform(0, 1.5), (TILE, TILE))
        joints = (rows % height < random.integers(1, 3)) | (cols % width < 1)
        grain = grain * 0.6 + tones[rows // height, cols // width % TILE]
        grain = grain + joints * random.choice([-5, -3, 2])
    elif kind == 3:  # pebbles and leaves
        stones, radius = np.zeros((TILE, TILE), np.float32), random.uniform(1, 5)
        for x, y, turn in random.integers(TILE, size=(int(random.integers(100, 3000)), 3)).tolist():
            axes = (int(radius * random.uniform(1, 2)), int(radius * random.uniform(0.3, 1)))
            cv2.ellipse(stones, (x, y), axes, turn, 0, 360, random.normal(0, 2), -1)
        grain = grain * 0.5 + stones
    elif kind == 4:  # cracks
        grain = grain - 4 * (np.abs(noise(random, TILE, random.uniform(2, 9))) < 0.03)
    return ((grain - grain.mean()) / grain.std()).astype(np.float32)


@cache
def _patterns() -> list[np.ndarray]:
    random = np.random.default_rng(0)
    return [_pattern(random) for _ in range(300)]


def texture(random: Generator, size: int) -> np.ndarray:
    """A pattern of about unit spread, seen at some angle and distance."""
    turn = random.uniform(0, 360) if random.random() < 0.6 else random.normal(0, 5)
    view = np.eye(3)
    view[:2] = cv2.getRotationMatrix2D((0, 0), turn, log_uniform(random, 0.6, 2.5))
    view[:2, 2] = random.uniform(0, TILE, 2)
    view[2, 1] = random.uniform(0, 1.2) / size * random.integers(2)
    return cv2.warpPerspective(
        _patterns()[random.integers(300)],
        view,
        (size, size),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )


def material(
    random: Generator, size: int, palette: list, roughness: tuple[float, float] = (0.02, 0.55)
) -> np.ndarray:
    strength = log_uniform(random, *roughness)
    tint = (1 + random.normal(0, 0.12, 3)).astype(np.float32)
    stains = random.normal(0, 0.015 + 0.15 * strength, 3).astype(np.float32)
    pattern = texture(random, size)[..., None] * (strength * tint)
    pattern += noise(random, size, log_uniform(random, 2, 30))[..., None] * stains
    return colour(random, palette) * np.exp(pattern)
