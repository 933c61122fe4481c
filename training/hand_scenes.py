"""Generated pictures of hands before people, walls and clutter, lit in many ways."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from napari_handshadow import hand_model
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.labels import HAND, LIT, SHADOW
from napari_handshadow.regions.photo import resized
from training import shapes
from training.backdrops import backdrop, cloth
from training.camera import photograph
from training.materials import log_uniform, noise, texture
from training.shadow_scenes import rounded, skylight
from training.shapes import blur, heading, lay

#: Rendering is slow, so each of this many arms is reused at other angles, sizes and colours.
ARMS = 500
_VIEW = hand_model.Camera((250, 140), pixel=0.2, blur=0.3, noise=0)
_WRIST = np.array([70.0, 110.0])
_FOREARM, _HAND = 125, 95  # lengths, in that view's pixels


@dataclass(frozen=True)
class _Light:
    """The ranges that one kind of lighting gives its shadow and the arm."""

    shift: tuple[float, float] = (0.02, 0.2)
    softness: tuple[float, float] = (0.4, 5)
    ambient: tuple[float, float] = (0.08, 0.7)
    blueness: tuple[float, float] = (-0.3, 0.6)
    exposure: tuple[float, float] = (0.45, 1.2)
    sidelight: tuple[float, float] = (0, 0.8)
    before_wall: bool = False


_FLASH = _Light((0.008, 0.09), (0.3, 1.2), (0.05, 0.4), (-1.6, 0.2), sidelight=(0, 0.3))
_WINDOW = _Light((0.03, 0.2), (2, 8), (0.4, 0.9), (-0.3, 0.3), (0.12, 0.7), (0.3, 1.6), True)
_LAMP = _Light((0.05, 0.3), (1, 6), (0.3, 0.75), (-0.8, 0), (0.5, 1.4), (0, 0.6), True)
_ON_PAPER = _Light((0.008, 0.06), (1, 5), (0.3, 0.9), (-0.3, 0.3), (0.15, 0.9), (0.5, 2.2), True)
_LIGHTS = [_Light(), _Light(), _FLASH, _FLASH, _FLASH, _WINDOW, _LAMP, _LAMP, _ON_PAPER, _ON_PAPER]


@cache
def _arm(seed: int) -> np.ndarray:
    """A bare hand and forearm pointing up: linear colour, and coverage as a fourth plane."""
    random = np.random.default_rng(seed)
    roll = random.normal(0, 30) + 180 * random.integers(2)
    pose = hand_model.random_pose(random)
    pose = replace(pose, rotation=turn(0, random.uniform(-12, 0), roll), position=np.r_[0, 3, 15.0])
    light = hand_model.Light(
        azimuth=random.uniform(0, 360),
        elevation=random.uniform(25, 89),
        ambient=log_uniform(random, 0.04, 0.5),
        falloff=0,
    )
    hand = hand_model.Hand(
        pose, hand_model.Build(random.uniform(0.88, 1.25)), random.random() ** 1.5
    )
    surface = np.full((*_VIEW.shape, 3), log_uniform(random, 0.01, 0.3), np.float32)
    scene = hand_model.render(_VIEW, light, surface, hand, shadow=False)
    inside = (scene.labels == HAND).astype(np.float32)
    linear = (scene.image / np.float32(255)) ** 2.2
    core = cv2.erode(inside, np.ones((3, 3)))
    spilled = blur(linear * core[..., None], 1.2) / (blur(core, 1.2)[..., None] + 1e-4)
    return np.dstack([lay(spilled, linear, core), blur(inside, 0.5)])


@dataclass(frozen=True)
class _Placement:
    """Where an arm lies in a picture of ``size``² pixels. Points are (x, y)."""

    size: int
    wrist: np.ndarray
    along: np.ndarray  # towards the fingers
    scale: float
    forearm: float  # its length, before scaling
    upper: np.ndarray  # from the elbow towards the shoulder

    def behind_wrist(self, distance: float) -> np.ndarray:
        return self.wrist - self.along * distance * self.scale

    def above_elbow(self, distance: float) -> np.ndarray:
        return self.behind_wrist(self.forearm) + self.upper * distance * self.scale


def _placement(random: Generator, size: int) -> _Placement:
    turn, length = random.uniform(0, 7), size * log_uniform(random, 0.3, 1.15)
    centred_on = random.uniform(-0.2, 0.55) if length < size / 2 else 0.45
    wrist = size * random.normal(0.5, 0.06, 2) - heading(turn) * length * centred_on
    forearm, upper = _FOREARM * random.uniform(0.65, 1), -heading(turn + random.uniform(-2.2, 2.2))
    return _Placement(size, wrist, heading(turn), length / _HAND, forearm, upper)


def _bare_arm(
    random: Generator, place: _Placement, sun: float, light: _Light
) -> tuple[np.ndarray, np.ndarray]:
    """A rendered hand and forearm joined to a painted upper arm, and their coverage."""
    size, scale, along = place.size, place.scale, place.along
    across = along[::-1] * [-1, 1] * random.choice([-1, 1]) * random.uniform(0.9, 1.2)
    linear = np.c_[across, -along] * scale
    arm = blur(_arm(int(random.integers(ARMS))), max(0.2, 0.4 / scale))
    arm = cv2.warpAffine(arm, np.c_[linear, place.wrist - linear @ _WRIST], (size, size))
    offsets = place.wrist - np.dstack(np.indices((size, size))[::-1])
    to_elbow = (place.forearm - offsets @ along / scale).astype(np.float32)
    lower = arm[..., 3] * np.clip(to_elbow * scale, 0, 1)
    upper = shapes.limb(size, [place.above_elbow(0), place.above_elbow(160)], 42 * scale)
    tone = np.average(arm[..., :3], axis=(0, 1), weights=lower + 1e-6).astype(np.float32)
    blend = np.minimum(np.maximum(1 - upper, lower * np.clip(to_elbow / 25, 0, 1)), lower * 4)
    picture = lay(tone * rounded(random, upper, sun) ** 0.7, arm[..., :3], blend)
    coverage = np.maximum(lower, upper)

    # A flash darkens the rim and the far end; a window darkens one side.
    rim = np.clip(2 - 2 * blur(coverage, 4 * scale), 0, 1) * random.uniform(-0.2, 0.8)
    depth = np.clip((place.forearm - to_elbow) / _FOREARM, -0.5, 1) * random.uniform(-0.3, 1.6)
    mottled = (
        texture(random, size) * log_uniform(random, 0.005, 0.08) + noise(random, size, 7) * 0.1
    )
    picture = picture * np.exp(mottled - rim - depth)[..., None]
    picture *= rounded(random, coverage, sun) ** random.uniform(*light.sidelight)
    picture = tone * (np.maximum(picture, 0) / tone + 1e-3) ** random.uniform(0.6, 1.3)
    tint = random.normal(0, 0.04, 3) + random.normal(0.1, 0.13) * np.array([1, 0, -0.5])
    gain = np.exp(np.log(log_uniform(random, *light.exposure)) + tint).astype(np.float32)
    return picture * gain, coverage


def _sleeve(random: Generator, place: _Placement) -> np.ndarray:
    size = place.size
    if random.random() < 0.4:
        cuff, inward = place.behind_wrist(random.uniform(0, place.forearm)), -place.along
        path, width = [cuff, place.above_elbow(0), place.above_elbow(300)], 44 * place.scale
    else:
        cuff, inward = place.above_elbow(random.uniform(25, 110)), place.upper
        path, width = [cuff, place.above_elbow(300)], 52 * place.scale
    beyond = shapes.side(
        random, size, np.arctan2(*inward[::-1]), (cuff / size - 0.5) @ inward, 0.02
    )
    hem = shapes.limb(size, [cuff, cuff], 1.5 * width) * (1 - beyond)
    return shapes.limb(size, path, width * random.uniform(0.95, 1.3)) * (1 - hem)


def arm_before(random: Generator, size: int, sun: float) -> tuple[np.ndarray, np.ndarray]:
    """An arm's colours and coverage, sleeve and all."""
    place, light = _placement(random, size), _LIGHTS[random.integers(len(_LIGHTS))]
    (arm, bare), sleeve = _bare_arm(random, place, sun, light), _sleeve(random, place)
    return lay(arm, cloth(random, size), sleeve), np.maximum(bare, sleeve)


def hand_scene(random: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A photo and its labels. Only skin is hand."""
    sun, place = random.uniform(0, 7), _placement(random, size)
    light = _LIGHTS[random.integers(len(_LIGHTS))]
    (arm, bare), sleeve = _bare_arm(random, place, sun, light), _sleeve(random, place)
    arm = lay(arm, cloth(random, size) * rounded(random, sleeve, sun), sleeve)
    coverage = np.maximum(bare, sleeve)
    if random.random() < 0.1:  # it moved
        smear = tuple(int(side) for side in random.permutation([1, random.choice([3, 5, 7])]))
        arm, coverage = cv2.blur(arm, smear), cv2.blur(coverage, smear)
    shift = np.c_[np.eye(2), heading(sun) * size * log_uniform(random, *light.shift)]
    blocked = cv2.warpAffine(coverage, shift, (size, size), borderMode=cv2.BORDER_REPLICATE)
    blocked = blur(blocked, log_uniform(random, *light.softness)) * (random.random() < 0.85)
    ambient = skylight(random, *light.ambient)
    ambient = ambient.mean() * (ambient / ambient.mean()) ** random.uniform(*light.blueness)
    picture = backdrop(random, size, sun, light.before_wall) * log_uniform(random, 0.4, 1.3)
    picture = lay(lay(picture, picture * ambient, blocked), arm, coverage)
    kinds = [bare * (1 - sleeve) > 0.5, (blocked > 0.5) & (coverage < 0.5)]
    labels = np.select(kinds, [HAND, SHADOW], LIT).astype(np.uint8)
    photo = photograph(random, picture.astype(np.float32), dimmest=0.4)
    if random.random() < 0.25:  # a small photo, enlarged
        photo = resized(resized(photo, (int(size * random.uniform(0.4, 0.8)),) * 2), photo.shape)
    return photo, labels
