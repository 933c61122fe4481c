"""What is behind a hand: walls, tables, clutter and its owner's clothes."""

import cv2
import numpy as np
from numpy.random import Generator

from training import shapes
from training.materials import GOODS, GROUNDS, colour, log_uniform, material, noise
from training.shadow_scenes import ground, rounded
from training.shapes import blur, heading, lay

_PALE = [(2, (0.0, 1.0), (0.0, 0.15), (0.6, 1.0)), (1, (0.06, 0.13), (0.1, 0.3), (0.6, 0.95))]


def cloth(random: Generator, size: int) -> np.ndarray:
    bumps = noise(random, 2 * size, log_uniform(random, 8, 50))
    folds = cv2.blur(bumps, (1, int(size * random.uniform(0.05, 0.5))))
    turn, middle = random.uniform(0, np.pi), np.array([size, size])
    folds = shapes.warp(folds, np.c_[heading(turn), heading(turn + np.pi / 2)], middle, middle / 2)
    creased = np.exp(np.abs(folds[:size, :size]) ** 0.7 * random.uniform(-0.7, 1.1))
    woven = material(random, size, GOODS, (0.008, 0.18))
    for _ in range(random.choice([0, 0, 0, 0, 1, 2, 3])):  # stripes and checks
        phase = log_uniform(random, 25, 160) * shapes.ramp(size, turn := turn + np.pi / 2)
        threads = np.sin(phase + noise(random, size, 4)) - random.uniform(0, 0.9)
        woven = lay(woven, colour(random, GOODS), np.clip(4 * threads, 0, random.uniform(0.1, 0.7)))
    return woven * creased[..., None]


def _torso(random: Generator, size: int) -> list[np.ndarray]:
    """Upper arms, where they are in view, and the trunk in front of them."""
    across = random.uniform(0.3, 0.7) + random.normal(0, 0.1, 2)
    ends = size * np.c_[across, [random.uniform(0, 0.5), 1.2]]
    width = size * random.uniform(0.5, 1.2)
    arms = [
        shapes.limb(
            size, ends + np.c_[side * width * random.uniform(0.4, 0.65, 2), [0, 0]], width * 0.3
        )
        for side in (-1, 1)
        if random.random() < 0.6
    ]
    return [*arms, shapes.limb(size, ends, width)]


def _creases(random: Generator, size: int) -> np.ndarray:
    """Seams and deep folds: thin lines, often sharp on one side and soft on the other."""
    shade = np.zeros((size, size), np.float32)
    for _ in range(random.choice([0, 0, 2, 5, 9])):
        start, turn = random.uniform(0, size, 2), random.uniform(0, 7)
        steps = (
            heading(turn + np.cumsum(random.normal(0, 0.2, 6))).T
            * size
            * random.uniform(0.03, 0.15)
        )
        line = shapes.limb(
            size, start + np.cumsum(steps, axis=0), size * log_uniform(random, 0.005, 0.03)
        )
        shade += blur(line, log_uniform(random, 0.4, 2.5)) * random.uniform(-1, 0.3)
    return np.exp(shade)[..., None]


def backdrop(random: Generator, size: int, sun: float, is_wall: bool) -> np.ndarray:
    palette = _PALE if is_wall else [GOODS, GOODS, GROUNDS, _PALE][random.integers(4)]
    is_plain = is_wall or random.random() < 0.75
    picture = (
        material(random, size, palette, (0.004, 0.07))
        if is_plain
        else ground(random, size, palette)
    )
    for _ in range(random.choice([0, 0, 0, 1, 3, 7])):
        centre, radius = random.uniform(0, size, 2), size * random.uniform(0.05, 0.35)
        is_line = random.random() < 0.3
        part = (
            shapes.line(random, size) if is_line else shapes.polygon(random, size, centre, radius)
        )
        picture = lay(picture, material(random, size, GOODS) * rounded(random, part, sun), part)
    if not is_wall and random.random() < 0.6:
        shirt = cloth(random, size) * _creases(random, size)
        for part in _torso(random, size):
            behind = np.roll(
                blur(part, log_uniform(random, 0.5, 3)), random.integers(-6, 7), axis=1
            )
            picture = picture * (1 - random.uniform(0, 0.8) * behind)[..., None]
            picture = lay(picture, shirt * rounded(random, part, sun) ** 0.5, part)
    elif random.random() < 0.4:
        picture = picture * _creases(random, size)
    return picture
