"""Light a hand over a surface, photograph it, and say what each pixel shows."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from ..labels import HAND, LIT, PENUMBRA, SHADOW
from .field import clearance
from .optics import GAMMA, Camera, Light, linear
from .shape import Build, flesh
from .skeleton import WRIST, Pose, Skeleton, articulate
from .skin import paint_skin
from .surfaces import mottle

#: The share of the light that is blocked at the shadow's outline, and at the umbra's.
OUTLINE, UMBRA = 0.5, 0.95

_SCATTER = np.array([0.3, 0.16, 0.12])  # how far each colour creeps round into the shade
_TOWARDS_LIGHT, _OUTWARDS = np.geomspace(0.6, 8, 10), np.array([0.6, 1.5])


@dataclass(frozen=True)
class Hand:
    pose: Pose
    build: Build = field(default_factory=Build)
    tone: float = 0.5  # 0 is the palest skin and 1 the darkest
    sleeve_colour: tuple[float, ...] = (60, 80, 120)


@dataclass(frozen=True)
class Scene:
    image: np.ndarray  # (H, W, 3) or (H, W) uint8
    labels: np.ndarray  # (H, W) uint8 class ids; a bare forearm is hand, and a sleeve is lit
    shadow_free: np.ndarray  # the same picture, noise and all, without the cast shadow
    matte: np.ndarray  # (H, W) float32: image / shadow_free in brightness, before noise
    blocked: np.ndarray  # (H, W) float32: the share of the light hidden from the surface
    keypoints: np.ndarray | None  # (21, 2) rows and columns, if there is a hand


def render(
    camera: Camera,
    light: Light,
    surface: np.ndarray,
    hand: Hand | None = None,
    *,
    shadow: bool = True,
    unseen: np.ndarray | None = None,
    grey: bool = False,
    seed: int = 0,
) -> Scene:
    """Photograph ``hand`` over ``surface``, the (H, W, 3) share of light reflected at z = 0.

    ``unseen`` is a solid that casts a shadow from out of view. ``seed`` sets the sensor's noise.
    """
    casters = [] if unseen is None else [unseen]
    coverage, keypoints = np.zeros(camera.shape, np.float32), None
    in_front, is_skin = np.zeros((*camera.shape, 3), np.float32), np.zeros(camera.shape, bool)
    if hand is not None:
        skeleton = articulate(hand.pose)
        casters.append(flesh(skeleton, hand.build))
        coverage[:], in_front[:], is_skin = _shade(
            hand, skeleton, casters[-1], camera, light, surface
        )
        keypoints = camera.project(skeleton.joints)
    blocked = np.zeros(camera.shape, np.float32)
    if shadow and casters:
        blocked = light.blocked(np.vstack(casters), camera)

    behind = (surface * (1 - coverage[..., None])).astype(np.float32)
    gradient = light.gradient(camera)[..., None]
    free = _expose((in_front + behind) * gradient, camera, grey)
    arriving = 1 - blocked[..., None] * light.key_colour
    shaded = _expose((in_front + behind * arriving) * gradient, camera, grey)
    noise = camera.noise * np.random.default_rng(seed).standard_normal(free.shape, np.float32)
    on_surface = np.select([blocked >= UMBRA, blocked >= OUTLINE], [SHADOW, PENUMBRA], LIT)
    labels = np.where(coverage >= 0.5, np.where(is_skin, HAND, LIT), on_surface)
    return Scene(
        image=np.clip(np.rint(shaded + noise), 0, 255).astype(np.uint8),
        labels=labels.astype(np.uint8),
        shadow_free=np.clip(np.rint(free + noise), 0, 255).astype(np.uint8),
        matte=(_brightness(shaded) + 1e-3) / (_brightness(free) + 1e-3),
        blocked=blocked,
        keypoints=keypoints,
    )


def _brightness(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def _expose(radiance: np.ndarray, camera: Camera, grey: bool) -> np.ndarray:
    focused = cv2.GaussianBlur(radiance, (0, 0), max(camera.blur, 0.01))
    image = 255 * np.minimum(focused, 1) ** np.float32(1 / GAMMA)
    return _brightness(image) if grey else image


def _shade(
    hand: Hand,
    skeleton: Skeleton,
    parts: np.ndarray,
    camera: Camera,
    light: Light,
    surface: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arm's coverage of each pixel, the light that it sends there, and where it is bare."""
    coverage, heights, normals = camera.look(parts)
    seen = rows, cols = np.nonzero(coverage)
    points, normals = np.c_[camera.xs[cols], camera.ys[rows], heights[seen]], normals[seen]

    random = np.random.default_rng(0)
    blotches = sum(mottle(random, camera, size)[seen] for size in (2.2, 0.8, 0.3))
    pores = mottle(random, camera, 0.07)[seen]
    colours, nails = paint_skin(skeleton, points, normals, hand.tone, hand.build.girth)
    colours *= np.exp(np.outer(blotches, (0.016, 0.028, 0.03)) + 0.025 * pores[:, None])
    gloss = 0.04 * (1 + 0.25 * pores) + 0.06 * nails
    is_skin = coverage > 0
    if hand.build.cuff is not None:
        up_the_arm = (skeleton.joints[WRIST] - points) @ skeleton.forearm[:, 1]
        sleeve = up_the_arm > hand.build.cuff - 0.05
        colours[sleeve] = linear(hand.sleeve_colour) * np.exp(0.12 * pores[sleeve, None])
        gloss[sleeve], is_skin[seen] = 0, ~sleeve

    towards = np.tile(light.direction, (len(points), 1))
    sunny = clearance(parts, points + 0.15 * normals, towards, _TOWARDS_LIGHT)
    sunny = np.clip(0.5 + sunny / (0.2 + 2 * np.radians(light.radius)), 0, 1)[:, None]
    openness = np.clip(0.3 + 0.7 * clearance(parts, points, normals, _OUTWARDS), 0.1, 1)[:, None]
    diffuse = np.maximum((normals @ light.direction)[:, None] + _SCATTER, 0) / (1 + _SCATTER)
    key = light.key_colour * sunny ** (1 - _SCATTER) / light.direction[2] ** 0.5
    upward = normals[:, 2:]
    bounce = 0.3 * (1 - upward) * np.mean(cv2.mean(surface)[:3])
    ambient = (light.ambient_colour * (0.6 + 0.4 * upward) + bounce) * openness ** (1 - _SCATTER)
    halfway = (light.direction + np.eye(3)[2]) / np.linalg.norm(light.direction + np.eye(3)[2])
    highlight = gloss * np.maximum(normals @ halfway, 0) ** (18 + 30 * nails)

    radiance = np.zeros((*camera.shape, 3))
    radiance[seen] = colours * (key * diffuse + ambient) + key * highlight[:, None]
    return coverage, radiance * coverage[..., None], is_skin
