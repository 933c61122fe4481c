"""Generated pairs of pictures from one fixed camera, with things and their shadows in them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND, LIT
from training import shapes
from training.backdrops import backdrop
from training.materials import DARK_GOODS, FOLIAGE, GOODS, log_uniform, material, noise
from training.movers import Mover, mover
from training.scenes import COMPUTED_SURFACES, FIRST_SEED
from training.shadow_scenes import cast, ground, skylight, unseen_caster
from training.shapes import blur, heading, lay

#: The channels of the network's scores.
UNCHANGED, SHADED, COVERED = range(3)
_KINDS = {"vehicle": 0.35, "person": 0.33, "lump": 0.14, "arm": 0.18}


@dataclass(frozen=True)
class _Set:
    """What the two pictures of a pair share."""

    scenery: np.ndarray
    swaying: np.ndarray
    #: Furniture that things pass behind, and the shade that is always there.
    in_front: np.ndarray
    shade: np.ndarray
    sun: float
    ambient: np.ndarray
    softness: float
    #: How far a shadow reaches along the ground; 0 for a wall behind, or no sun.
    reach: float


def _set(random: Generator, size: int, kind: str) -> _Set:
    sun, nothing = random.uniform(0, 7), np.zeros((size, size), np.float32)
    outdoors = random.random() < {"vehicle": 0.9, "arm": 0.2}.get(kind, 0.45)
    is_plain = kind == "arm" and random.random() < 0.5
    scenery = ground(random, size) if outdoors else backdrop(random, size, sun, is_plain)
    if kind == "vehicle" and random.random() < 0.6:
        scenery = lay(scenery, material(random, size, GOODS[2:3], (0.01, 0.1)), 0.9 + nothing)
    for _ in range(random.choice([0, 0, 0, 1, 3])):
        still = mover(random, size, sun, scenery, random.choice(["vehicle", "lump", "lump"]))
        scenery = lay(scenery, still.colours, still.coverage)
    swaying = in_front = shade = nothing
    if outdoors and random.random() < 0.3:
        swaying = shapes.side(random, size, random.uniform(0, 7), random.uniform(-0.2, 0.3), 0.15)
        scenery = lay(scenery, material(random, size, FOLIAGE, (0.4, 1.2)), swaying)
    elif random.random() < (0.35 if kind == "person" else 0.1):
        in_front = shapes.polygon(random, size, random.uniform(0, size, 2), size * 0.4)
        if random.random() < 0.5:
            in_front = shapes.side(
                random, size, random.normal(1.57, 0.1), random.uniform(0, 0.4), 0
            )
        scenery = lay(scenery, material(random, size, GOODS + DARK_GOODS, (0.01, 0.3)), in_front)
    if random.random() < 0.2:
        shade = blur(unseen_caster(random, size), 0.7)
    ambient = skylight(random, 0.06, 0.55) if outdoors else skylight(random, 0.12, 0.75)
    ambient = ambient.mean() * (ambient / ambient.mean()) ** random.uniform(-0.2, 1)
    softness = log_uniform(random, 0.3, 2) if outdoors else log_uniform(random, 0.5, 8)
    reach = log_uniform(random, 0.15, 3) * (random.random() < (0.75 if outdoors else 0.3))
    return _Set(scenery, swaying, in_front, shade, sun, ambient, softness, reach * (kind != "arm"))


def _moved(picture: np.ndarray, by: np.ndarray) -> np.ndarray:
    shift = np.c_[np.eye(2), by]
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _shadow(random: Generator, place: _Set, thing: Mover) -> np.ndarray:
    if not place.reach:
        away = np.sqrt(thing.coverage.sum()) * random.uniform(0.05, 0.5)
        return _moved(thing.coverage, heading(place.sun) * away) * (random.random() < 0.8)
    if random.random() < 0.4:
        return cast(random, thing.coverage, thing.foot, place.sun)
    sideways = np.array([np.sign(np.cos(place.sun)) * place.reach, 0.3 * np.sin(place.sun)])
    linear = np.c_[[0.3, random.uniform(-0.6, 0.6)], -sideways]
    return shapes.warp(thing.coverage, linear, thing.foot, thing.foot - [0, random.uniform(0, 6)])


def _with_reflection(
    random: Generator, picture: np.ndarray, thing: Mover, in_front: np.ndarray
) -> np.ndarray:
    """The thing, dimly mirrored in the top of the furniture or else in the floor."""
    size, rows = len(picture), np.flatnonzero((in_front * thing.coverage).any(axis=1))
    line = np.array([0, rows[0] if len(rows) else thing.foot[1]])
    layers = np.dstack([thing.colours / (thing.colours + 0.3), thing.coverage]).astype(np.float32)
    mirrored = shapes.warp(layers, np.diag([1.0, -1]), line, line)
    mirrored = cv2.blur(mirrored, (int(random.integers(2, 7)), int(random.integers(2, 16))))
    below = (np.arange(size)[:, None] - line[1]) / (size * random.uniform(0.1, 0.5))
    glossy = in_front * (below < 1) if len(rows) else np.clip(1 - below, 0, 1) * (below > 0)
    gain = 1 + random.uniform(0.2, 0.75) * (2.5 * mirrored[..., :3] - 1)
    return lay(picture, picture * gain, mirrored[..., 3] * glossy)


def _view(random: Generator, place: _Set, things: list[Mover]) -> tuple[np.ndarray, np.ndarray]:
    """Linear light, and each pixel's channel."""
    size = len(place.scenery)
    picture, blocked = place.scenery, np.zeros((size, size), np.float32)
    if place.swaying.any():
        sway = np.dstack([noise(random, size, 14) for _ in "xy"]) * random.uniform(0, 1.2)
        grid = np.dstack(np.indices((size, size), np.float32)[::-1])
        grid += sway * place.swaying[..., None]
        picture = cv2.remap(picture, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    for thing in things:
        blocked = np.maximum(np.maximum(blocked, thing.underneath), _shadow(random, place, thing))
    for _ in range(random.choice([0, 0, 0, 1, 2]) * bool(things)):
        squashed = np.diag([random.uniform(0.7, 2), log_uniform(random, 0.12, 1)])
        middle, to = np.array([size, size]) / 2, random.uniform(0, size, 2)
        blocked = np.maximum(
            blocked, shapes.warp(unseen_caster(random, size), squashed, middle, to)
        )
    softer = blur(blocked, place.softness * random.uniform(1, 2.5))
    blocked = blur(blocked, place.softness)
    blocked += (softer - blocked) * (shapes.ramp(size, place.sun) + 0.5).clip(0, 1)
    shade = place.ambient * np.exp(noise(random, size, 3) * 0.08)[..., None]
    picture = lay(picture, picture * shade, np.maximum(blocked, place.shade))
    channels = np.where((blocked > 0.5) & (place.shade < 0.5), SHADED, UNCHANGED)
    for thing in things:
        coverage, colours = thing.coverage * (1 - place.in_front), thing.colours
        nearby = blur(coverage * 0.5 + thing.underneath, random.uniform(1, 5))
        picture = picture * (1 - random.uniform(0, 0.6) * np.minimum(nearby, 1))[..., None]
        if random.random() < (0.6 if place.in_front.any() else 0.12):
            picture = _with_reflection(random, picture, thing, place.in_front)
        if random.random() < 0.1:  # a lamp's glow
            glow = _moved(blur(coverage, log_uniform(random, 2, 10)), random.normal(0, 15, 2))
            picture = lay(picture, picture * (1 + 2 * colours.mean(axis=(0, 1))), glow)
        if random.random() < 0.2:
            colours = lay(colours, colours * place.ambient**0.6, _moved(blocked, [0, -8]))
        if random.random() < 0.2:
            smear = tuple(int(side) for side in random.permutation([1, random.integers(2, 7)]))
            colours, coverage = cv2.blur(colours, smear), cv2.blur(coverage, smear)
        picture = lay(picture, colours, coverage)
        channels = np.where(coverage > 0.5, COVERED, channels)
    return picture.astype(np.float32), channels.astype(np.uint8)


def _filmed(random: Generator, views: list[np.ndarray]) -> np.ndarray:
    """One camera's pictures, between which the light and the camera's settings drift."""
    size = len(views[0])
    exposure = log_uniform(random, 0.35, 1.3) / max(np.percentile(views[1][::4, ::4], 97), 0.45)
    flare, focus = log_uniform(random, 0.0005, 0.015), random.uniform(0.3, 1)
    grain, curve = log_uniform(random, 0.001, 0.016), random.uniform(-0.1, 0.6)
    sharpening, bleed = random.uniform(0, 1.2) * random.integers(2), log_uniform(random, 0.2, 2.5)
    quality, drift = int(random.integers(45, 130)), log_uniform(random, 0.004, 0.13)
    shake = log_uniform(random, 0.02, 0.5)
    pictures = []
    for view in views:
        gain = noise(random, size, random.uniform(0, 2))[..., None] + random.normal(0.0, 0.3, 3)
        light = view * np.exp(drift * gain).astype(np.float32) * exposure + flare
        light = _moved(blur(light.astype(np.float32), focus), random.normal(0, shake, 2))
        tones = cv2.pow(np.clip(light, 0, 1), 1 / 2.2)
        tones += curve * (tones * tones * (3 - 2 * tones) - tones)
        tones += sharpening * (tones - blur(tones, 1.2))
        tones += random.standard_normal(tones.shape, np.float32) * grain * random.uniform(0.5, 1.5)
        tones += noise(random, size, 50)[..., None] * grain * random.uniform(0, 0.5)
        grey = cv2.cvtColor(tones, cv2.COLOR_RGB2GRAY)[..., None]
        picture = np.clip((grey + blur(tones - grey, bleed)) * 255 + 0.5, 0, 255).astype(np.uint8)
        if quality < 100:
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            picture = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        pictures.append(picture)
    return np.stack(pictures)


def _rendered(random: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    seed, surface = FIRST_SEED + int(random.integers(10**9)), str(random.choice(COMPUTED_SURFACES))
    frame, empty = (
        random_scene(seed, (size, size), shadow=on, hand=on, surface=surface, sleeve=False)
        for on in (True, False)
    )
    views = [(scene.image / np.float32(255)) ** 2.2 for scene in (frame, empty)]
    labels = np.select([frame.labels == HAND, frame.labels != LIT], [COVERED, SHADED], UNCHANGED)
    return _filmed(random, views), np.uint8([labels, 0 * labels])


def _drawn(random: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Plain shapes with shadows as plain and as sharp: only colour and texture tell them apart."""
    light = ground(random, size) if random.random() < 0.6 else backdrop(random, size, 0, True)
    empty = np.clip(light * log_uniform(random, 0.6, 1.5), 0.01, 1) ** (1 / 2.2)
    picture, channels = empty, np.full((size, size), UNCHANGED, np.uint8)
    shade, things = skylight(random, 0.08, 0.55) ** (1 / 2.2), []
    shade = shade.mean() * (shade / shade.mean()) ** random.uniform(0, 1)
    for _ in range(random.integers(1, 4)):
        centre, radius = random.uniform(0, size, 2), size * log_uniform(random, 0.04, 0.4)
        corners = (
            np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * radius * random.uniform(0.4, 1, 2)
        )
        is_box = random.random() < 0.6
        thing = (
            shapes.outline(size, centre + corners)
            if is_box
            else shapes.polygon(random, size, centre, radius)
        )
        turn = random.integers(4) * np.pi / 2 if random.random() < 0.5 else random.uniform(0, 7)
        linear = np.diag(random.uniform(0.5, 1.4, 2)) if random.random() < 0.5 else np.eye(2)
        cast_at = centre + heading(turn) * radius * random.uniform(0.4, 1.8)
        shadow = blur(shapes.warp(thing, linear, centre, cast_at), log_uniform(random, 0.05, 1.5))
        picture = lay(picture, empty * shade, shadow)
        channels[shadow > 0.5] = SHADED
        things.append(thing)
    for thing in things:
        picture = lay(picture, material(random, size, GOODS, (0.002, 0.2)) ** (1 / 2.2), thing)
        channels[thing > 0.5] = COVERED
    pair = np.stack([picture, empty]) * 255
    pair += random.standard_normal(pair.shape) * log_uniform(random, 0.1, 3)
    return np.clip(pair, 0, 255).astype(np.uint8), np.stack([channels, 0 * channels])


def change_scene(seed: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A frame and a background, (2, size, size, 3), and the channel of each of their pixels.

    One background in three is spoilt, as a median is by whatever lingers.
    """
    random = np.random.default_rng(seed)
    if random.random() < 0.2:
        return (_rendered if random.random() < 0.25 else _drawn)(random, size)
    kind = str(random.choice(list(_KINDS), p=list(_KINDS.values())))
    place = _set(random, size, kind)
    count = 1 if kind == "arm" else random.choice([1, 1, 2, 3, 5 if kind == "vehicle" else 1])
    things = [mover(random, size, place.sun, place.scenery, kind) for _ in range(count)]
    things.sort(key=lambda thing: thing.foot[1])
    spoilt, lingering = random.random(), []
    if spoilt < 0.15:
        lingering = [mover(random, size, place.sun, place.scenery, kind)]
    elif spoilt < 0.33:
        old, by = things[0], random.normal(0, 14, 2) + random.choice([-4, 4], 2)
        lingering = [Mover(_moved(old.colours, by), _moved(old.coverage, by), old.foot + by)]
    (frame, labels), (background, flaws) = (_view(random, place, t) for t in (things, lingering))
    if lingering and random.random() < 0.5:
        empty = _view(random, place, [])[0]
        gone = blur(
            shapes.side(random, size, random.uniform(0, 7), random.normal(0, 0.2), 0.2), 1.5
        )
        background, flaws = lay(background, empty, gone), flaws * (gone < 0.5)
    elif spoilt > 0.92:  # what was never seen is filled in from around it
        hidden = blur(_moved(things[0].coverage, random.normal(0, 8, 2)), 3) > 0.1
        background = lay(background, blur(background, random.uniform(2, 8)), hidden)
    return _filmed(random, [frame, background]), np.stack([labels, flaws])
