"""Rendered clips of seven gestures, with motion blur, and the truth about each frame."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from napari_handshadow.hand_model import GESTURES, Build, Camera, Hand, Light, Pose, render
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.labels import HAND

SHAPE, RATE = (144, 192), 30
#: First and last hand shape, and then x and y in centimetres and the tilt in degrees, as the
#: gesture runs from 0 to 1. Several share a shape or a motion, so neither is enough alone.
MOVES = {
    "swipe left": ("spread", "spread", lambda s: (12 - 24 * s, 0, 0)),
    "swipe right": ("spread", "spread", lambda s: (24 * s - 12, 0, 0)),
    "wave": (
        "spread",
        "spread",
        lambda s: (-7 * np.sin(4 * np.pi * s), 0, 20 * np.sin(4 * np.pi * s)),
    ),
    "circle": (
        "point",
        "point",
        lambda s: (7 * np.sin(2 * np.pi * s), 7 * np.cos(2 * np.pi * s), 0),
    ),
    "open": ("fist", "spread", lambda s: (0, 0, 0)),
    "raise two": ("fist", "two", lambda s: (0, 14 * s - 7, 0)),
    "raise four": ("fist", "four", lambda s: (0, 14 * s - 7, 0)),
}
_SHAPE_STEPS, _INSTANTS = 5, 12
_STILL_SHAPE, _PALM_ROW = (150, 110), 55


@dataclass(frozen=True)
class Take:
    frames: list
    masks: list  # the hand in the middle of each exposure
    smears: np.ndarray  # centimetres that the keypoints travel in each exposure, on average


def take(name, seed, left=False):
    """One performance, whose speed, place, size, skin, sleeve and light come from ``seed``."""
    random = np.random.default_rng([seed, list(MOVES).index(name)])
    between = random.uniform
    first, last, move = MOVES[name]
    pixel = between(0.29, 0.38)
    still = _stills(random, first, last, pixel, left)
    place, reach, tilt = between((-6, -4), (6, 4)), between(0.75, 1.25), between(-12, 12)
    before, after = random.integers(3, 8, 2)
    length, haste, shutter = between(9, 24), between(0.8, 1.25), between(0.5, 1)
    wall = 1 + cv2.GaussianBlur(random.normal(0, 0.08, SHAPE), (0, 0), 1.5)[..., None]

    def instant(time):
        done = np.clip((time - before) / length, 0, 1) ** haste
        done = (1 - np.cos(np.pi * done)) / 2
        x, y, turned = move(done)
        x, y = (place + reach * np.array([x, y])) / pixel
        middle = np.array([_STILL_SHAPE[1] / 2, _PALM_ROW])
        warp = cv2.getRotationMatrix2D(middle, tilt + turned, 1)
        warp[:, 2] += np.array([SHAPE[1] / 2 + x, SHAPE[0] / 2 - y]) - middle
        return still(0 if first == last else round(done * _SHAPE_STEPS)), warp

    def placed(picture, warp):
        return cv2.warpAffine(picture, warp, SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE)

    frames, masks, smears = [], [], []
    for index in range(before + round(length) + after):
        exposure = [instant(index + shutter * t) for t in np.linspace(-0.5, 0.5, _INSTANTS)]
        points = [scene.keypoints[:, ::-1] @ warp[:, :2].T + warp[:, 2] for scene, warp in exposure]
        smears.append(pixel * np.linalg.norm(np.diff(points, axis=0), axis=2).sum(axis=0).mean())
        seen = exposure if smears[-1] else exposure[:1]
        light = np.mean([placed(scene.image, warp) for scene, warp in seen], axis=0, dtype="f4")
        noisy = light * wall + 2 * random.standard_normal(light.shape, np.float32)
        frames.append(noisy.clip(0, 255).astype(np.uint8))
        scene, warp = instant(index)
        masks.append(placed(np.uint8(scene.labels == HAND), warp) > 0)
    return Take(frames, masks, np.array(smears))


def _stills(random, first, last, pixel, left):
    """The upright hand at each step between two shapes. Moving these is cheaper than rendering."""
    between = random.uniform
    camera = Camera(_STILL_SHAPE, pixel, noise=0)
    light = Light(between(0, 360), between(55, 75), between(2, 5), between(0.3, 0.6), falloff=0)
    surface = np.full((*_STILL_SHAPE, 3), between(0.4, 0.7) * between(0.94, 1.06, 3), np.float32)
    build = Build(between(0.93, 1.07), between(3, 8) if random.random() < 0.5 else None)
    looseness, tone = random.normal(0, (2, 4, 4, 4), (5, 4)), random.random()
    rotation = turn(pitch=between(-4, 0), roll=random.normal(0, 10))
    position = np.array([0, camera.ys[_PALM_ROW] - 5, between(5, 8)])

    @cache
    def still(step):
        fingers = GESTURES[first] + (GESTURES[last] - GESTURES[first]) * step / _SHAPE_STEPS
        pose = Pose(fingers + looseness, rotation=rotation, position=position, left=left)
        return render(camera, light, surface, Hand(pose, build, tone))

    return still
