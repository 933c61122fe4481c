"""The mix of generated pictures that each task's network learns from."""

import numpy as np

from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import LIT, PENUMBRA, SHADOW
from training.backdrops import backdrop
from training.camera import photograph
from training.hand_scenes import hand_scene
from training.movers import mover
from training.shadow_scenes import ground, shadow_scene
from training.shapes import lay

#: The hand model's other surfaces are photographs. They, and seeds below this, are kept for tests.
COMPUTED_SURFACES, FIRST_SEED = ("paper", "plaster", "wood", "cloth", "desk"), 1_000_000


def rendered_scene(
    random: np.random.Generator, size: int, hand: bool
) -> tuple[np.ndarray, np.ndarray]:
    scene = random_scene(
        FIRST_SEED + int(random.integers(10**9)),
        (size, size),
        shadow=random.random() < (0.8 if hand else 0.3),
        hand=hand,
        dark_objects=int(random.choice([0, 0, 2] if hand else [1, 2, 4])),
        surface=str(random.choice(COMPUTED_SURFACES)),
    )
    return scene.image, np.where(scene.labels == PENUMBRA, SHADOW, scene.labels).astype(np.uint8)


def handless_scene(random: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    if random.random() < 0.3:
        return shadow_scene(random, size)
    sun, is_outdoors = random.uniform(0, 7), random.random() < 0.5
    picture = ground(random, size) if is_outdoors else backdrop(random, size, sun, sun < 3)
    for kind in random.choice(["vehicle", "lump"], random.choice([0, 0, 1, 2])):
        thing = mover(random, size, sun, picture, kind)
        picture = lay(picture, thing.colours, thing.coverage)
    return photograph(random, picture.astype(np.float32)), np.full((size, size), LIT, np.uint8)


def training_scene(task: str, seed: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    chance = random.random()
    if task == "hand" and chance > 0.87:  # or the network would find a hand in any picture
        return handless_scene(random, size)
    if task == "hand":
        return rendered_scene(random, size, True) if chance < 0.2 else hand_scene(random, size)
    if chance < 0.2:
        return rendered_scene(random, size, hand=chance < 0.03)
    return hand_scene(random, size) if chance < 0.24 else shadow_scene(random, size)
