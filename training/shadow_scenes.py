"""Generated outdoor and table-top pictures, with shadows and with things that only look dark."""

import cv2
import numpy as np
from numpy.random import Generator

from napari_handshadow.labels import LIT, SHADOW
from training import shapes
from training.camera import photograph
from training.materials import (
    DARK_GOODS,
    FOLIAGE,
    GOODS,
    GROUNDS,
    SNOW,
    log_uniform,
    material,
    noise,
    texture,
)
from training.shapes import blur, heading, lay


def ground(random: Generator, size: int, palette: list = GROUNDS) -> np.ndarray:
    picture = material(random, size, palette)
    for _ in range(random.choice([0, 0, 0, 1, 1, 2, 3])):
        kind = random.integers(5)
        if kind < 2:
            angle, ragged = random.uniform(0, 7), random.choice([0, 0, 0.05])
            patch = shapes.side(random, size, angle, random.uniform(0, 0.4), ragged)
        elif kind == 2:
            radius = size * random.uniform(0.08, 0.5)
            patch = shapes.polygon(random, size, random.uniform(0, size, 2), radius)
        else:
            patch = np.max([shapes.line(random, size) for _ in range(random.integers(1, 4))], 0)
        picture = lay(picture, material(random, size, palette if kind < 3 else GOODS), patch)
    return picture


def skylight(random: Generator, darkest: float = 0.035, palest: float = 0.5) -> np.ndarray:
    """The share of each channel that is left in shade: bluer outdoors, anything indoors."""
    blue = random.uniform(0, 0.45) if random.random() < 0.8 else random.normal(-0.05, 0.08)
    tint = np.exp(blue * np.array([-0.7, 0, 1.1]) + random.normal(0, 0.025, 3))
    return np.minimum(log_uniform(random, darkest, palest) * tint, 0.88).astype(np.float32)


def cast(random: Generator, silhouette: np.ndarray, foot: np.ndarray, sun: float) -> np.ndarray:
    across = heading(sun + np.pi / 2) * random.uniform(0.5, 1.2)
    linear = np.c_[across, -heading(sun) * random.uniform(0.4, 1.4)]
    return shapes.warp(silhouette, linear, foot, foot)


def unseen_caster(random: Generator, size: int) -> np.ndarray:
    kind = random.integers(13)
    if kind >= 10:  # as compact as a dark object, so that only texture, colour and edge tell
        centre, radius = random.uniform(0.15, 0.85, 2) * size, random.uniform(0.1, 0.35) * size
        return blur(shapes.polygon(random, size, centre, radius), log_uniform(random, 0.3, 2.5))
    if kind < 4:
        middle = np.array([size / 2, size * 0.95])
        person = np.max(shapes.figure(random, size, middle, size * 0.85), axis=0)
        turn = random.uniform(0, 7) if random.random() < 0.5 else random.normal(0, 0.4)
        linear = np.c_[heading(turn) * random.uniform(0.8, 2), heading(turn + np.pi / 2)]
        to = random.uniform(0.15, 0.95, 2) * size
        return shapes.warp(person, linear * log_uniform(random, 0.4, 2), middle * [1, 0.5], to)
    if kind < 6:
        offset, ragged = random.uniform(-0.2, 0.4), random.choice([0, 0.03, 0.15, 0.3])
        return shapes.side(random, size, random.uniform(0, 7), offset, ragged)
    if kind == 6:  # the corner of something large
        centre = size * (0.5 + heading(random.uniform(0, 7)) * random.uniform(0.3, 0.6))
        return shapes.polygon(random, size, centre, random.uniform(0.3, 0.7) * size)
    if kind == 7:
        return shapes.line(random, size)
    pattern = shapes.blots(random, size) if random.random() < 0.7 else shapes.stripes(random, size)
    return pattern * shapes.side(random, size, random.uniform(0, 7), random.uniform(-0.6, 0.1), 0.1)


def rounded(random: Generator, part: np.ndarray, sun: float) -> np.ndarray:
    """Shading that makes a flat outline look solid and creased."""
    height = blur(part, 1 + 0.1 * np.sqrt(part.sum()))
    down, right = np.gradient(height)
    facing = down * np.float32(np.sin(sun)) + right * np.float32(np.cos(sun))
    facing *= random.uniform(0.1, 1.1) / (np.abs(facing).max() + 1e-6)
    creases = noise(random, len(part), log_uniform(random, 5, 35)) * random.uniform(0, 0.35)
    return np.exp(facing + creases)[..., None]


def _thing(random: Generator, size: int) -> tuple[list[np.ndarray], np.ndarray]:
    """An object's parts, and where it touches the ground."""
    foot = random.uniform([0.1, 0.35], [0.9, 0.95]) * size
    if random.random() < 0.4:
        return shapes.figure(random, size, foot, size * random.uniform(0.2, 0.9)), foot
    radius = size * log_uniform(random, 0.05, 0.35)
    parts = [
        shapes.polygon(
            random,
            size,
            foot - [0, radius * 0.4] + random.normal(0, radius * 0.35, 2) * (index > 0),
            radius * (random.uniform(0.2, 0.8) if index else 1),
        )
        for index in range(random.integers(1, 6))
    ]
    return parts, foot


def _distance(random: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Sky, woods, water or a street above the horizon, and where it is."""
    horizon, upward = random.uniform(-0.05, 0.38), -np.pi / 2 + random.normal(0, 0.06)
    height = shapes.ramp(size, upward)[..., None] + 0.5
    zenith = np.array([0.25, 0.5, 1], np.float32) ** random.uniform(0, 2.2) * random.uniform(0.3, 1)
    picture = zenith ** (0.1 + height * height)
    clouds = np.clip(noise(random, size, 5) + 0.4 * noise(random, size, 16) - 0.5, 0, 1)
    picture = lay(picture, random.uniform(0.4, 1), clouds * random.integers(2))
    for _ in range(random.integers(3)):
        top = horizon + log_uniform(random, 0.03, 0.6)
        below = 1 - shapes.side(random, size, upward, top, random.choice([0, 0.05, 0.12]))
        palette = FOLIAGE if random.random() < 0.55 else GOODS
        picture = lay(picture, material(random, size, palette, (0.1, 0.9)), below)
    if random.random() < 0.4:
        for _ in range(random.integers(3, 14)):
            centre = np.array([random.uniform(0, 1), 0.5 - horizon - random.uniform(0, 0.2)]) * size
            part = shapes.polygon(random, size, centre, size * log_uniform(random, 0.02, 0.15))
            picture = lay(picture, material(random, size, GOODS), part)
    return picture, shapes.side(random, size, upward, horizon, random.choice([0, 0.02]))


def shadow_scene(random: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A photo and its labels. One in five has no shadow."""
    sunny, sun, is_snow = random.random() > 0.2, random.uniform(0, 7), random.random() < 0.14
    ambient = skylight(random, 0.25, 0.65) if is_snow else skylight(random, 0.04, 0.6)
    things = [_thing(random, size) for _ in range(random.choice([0, 0, 1, 1, 1, 2, 4]))]
    blocked = np.zeros((size, size), np.float32)
    for parts, foot in things * sunny:
        silhouette = np.max(parts, axis=0)
        if random.random() < 0.6:
            blocked = np.maximum(blocked, cast(random, silhouette, foot, sun))
        else:
            shift = heading(sun) * np.sqrt(silhouette.sum()) * random.uniform(0.1, 0.6)
            blocked = np.maximum(blocked, shapes.warp(silhouette, np.eye(2), foot, foot + shift))
    for _ in range(sunny * random.choice([0, 0, 1] if things else [1, 1, 2])):
        blocked = np.maximum(blocked, unseen_caster(random, size))
    sharp, soft = (blur(blocked, log_uniform(random, 0.2, most)) for most in (0.8, 3.5))
    blocked = sharp + (soft - sharp) * (shapes.ramp(size, sun) + 0.5).clip(0, 1)
    # The sun picks out bumps that the sky does not, and less sky reaches the middle of a shadow.
    bumps = np.exp(texture(random, size) * log_uniform(random, 0.01, 0.3))[..., None]
    enclosed = blur(blocked, 5) * random.uniform(0, 0.6) ** 2 + noise(random, size, 3) * 0.1
    shade = ambient * np.exp(-enclosed)[..., None]
    surface = material(random, size, SNOW, (0.02, 0.2)) if is_snow else ground(random, size)
    for _ in range(random.choice([0, 0, 0, 1] if sunny else [1, 2, 3])):
        radius = size * random.uniform(0.05, 0.3)
        flat = shapes.polygon(random, size, random.uniform(0, size, 2), radius)
        surface = lay(surface, material(random, size, DARK_GOODS, (0.01, 0.2)), flat)
    picture = surface * (shade + (1 - ambient) * bumps * (1 - blocked)[..., None])
    if random.random() < 0.4:
        far, coverage = _distance(random, size)
        picture, blocked = lay(picture, far, coverage), blocked * (1 - coverage)
    for parts, foot in things:
        turned_away = np.zeros_like(blocked)
        if sunny and random.random() < 0.3:
            offset = float((foot / size - 0.5) @ heading(sun)) + random.normal(0, 0.05)
            turned_away = blur(shapes.side(random, size, sun, offset, random.uniform(0, 0.1)), 0.7)
        for part in parts:
            surface = material(random, size, GOODS, (0.02, 0.4)) * rounded(random, part, sun)
            picture = lay(picture, lay(surface, surface * ambient, turned_away), part)
            blocked += (turned_away - blocked) * part
    photo = photograph(random, picture)
    if random.random() < 0.12:
        photo = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return photo, np.where(blocked > 0.55, SHADOW, LIT).astype(np.uint8)
