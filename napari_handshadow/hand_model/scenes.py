"""Varied scenes from one seed."""

from dataclasses import replace

import numpy as np

from .field import part
from .optics import Camera, Light
from .poses import random_pose
from .render import Hand, Scene, render
from .shape import Build, flesh
from .skeleton import articulate
from .surfaces import SURFACES, with_dark_objects


def random_scene(
    seed: int,
    shape: tuple[int, int] = (240, 320),
    grey: bool = False,
    shadow: bool = True,
    hand: bool = True,
    dark_objects: int = 0,
    *,
    surface: str | None = None,
    gesture: str | None = None,
    tone: float | None = None,
    sleeve: bool | None = None,
) -> Scene:
    """A hand and its shadow on a surface. What is not given is drawn from ``seed``.

    Without ``hand``, the shadow's caster is out of view. ``dark_objects`` counts flat things as
    dark as a shadow, which are labelled lit. ``surface`` is one of ``SURFACES``, ``gesture`` one
    of ``GESTURES``, and ``tone`` runs from 0, the palest skin, to 1. Changing one argument
    leaves the rest of the scene as it was.
    """
    for_optics, for_surface, for_hand, for_caster = np.random.default_rng(seed).spawn(4)
    camera, light = _random_optics(for_optics, shape)
    drawn = for_surface.choice(list(SURFACES))
    under = SURFACES[surface or drawn](for_surface, camera)
    under = with_dark_objects(for_surface, camera, under, dark_objects)
    model = _random_hand(for_hand, light, gesture, tone, sleeve)
    if hand:
        return render(camera, light, under, model, shadow=shadow, grey=grey, seed=seed)
    unseen = _random_caster(for_caster, model, light)
    return render(camera, light, under, shadow=shadow, unseen=unseen, grey=grey, seed=seed)


def _random_optics(random: np.random.Generator, shape: tuple[int, int]) -> tuple[Camera, Light]:
    between = random.uniform
    camera = Camera(shape, between(26, 33) / min(shape), between(0.45, 0.8), between(0.8, 2.8))
    light = Light(
        azimuth=between(0, 360),
        elevation=between(42, 64),
        radius=np.exp(between(np.log(0.8), np.log(5))),
        ambient=between(0.1, 0.42),
        blueness=between(0.04, 0.25),
        falloff=between(0.05, 0.7),
    )
    return camera, light


def _random_hand(
    random: np.random.Generator,
    light: Light,
    gesture: str | None,
    tone: float | None,
    sleeve: bool | None,
) -> Hand:
    """A hand that hovers so that it and its shadow share the middle of the picture."""
    pose = random_pose(random, gesture)
    girth, cuff, drawn_tone, drawn_sleeve = random.uniform((0.93, 2.5, 0, 0), (1.07, 7, 1, 1))
    has_sleeve = drawn_sleeve < 0.3 if sleeve is None else sleeve
    joints = articulate(pose).joints
    middle = (joints.min(axis=0) + joints.max(axis=0)) / 2
    lift = random.uniform(3.5, 9) - min(joints[:, 2].min(), -2)
    to_shadow = _to_shadow(light, lift + middle[2])
    position = np.r_[random.uniform(-2, 2, 2) - middle[:2] - 0.4 * to_shadow, lift]
    return Hand(
        replace(pose, position=position),
        Build(girth, cuff if has_sleeve else None),
        drawn_tone if tone is None else tone,
        tuple(random.uniform(50, 190) + random.uniform(-35, 35, 3)),
    )


def _to_shadow(light: Light, height: float) -> np.ndarray:
    """The step in x and y from a point at ``height`` to its shadow."""
    return -light.direction[:2] / light.direction[2] * height


def _random_caster(random: np.random.Generator, hand: Hand, light: Light) -> np.ndarray:
    """The hand, or a few poles and lumps."""
    if random.random() < 0.5:
        return flesh(articulate(hand.pose), hand.build)
    parts = []
    for _ in range(random.integers(1, 5)):
        height, heading = random.uniform(8, 20), random.uniform(0, 2 * np.pi)
        start = np.r_[random.uniform(-9, 9, 2) - _to_shadow(light, height), height]
        end = start + random.uniform(4, 40) * np.array([np.cos(heading), np.sin(heading), 0])
        radius = random.uniform(1.2, 4)
        parts.append(part(start, end, radius, radius * random.uniform(0.7, 1.4), 1))
    return np.array(parts)
