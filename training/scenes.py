"""The mix of generated pictures that each task's network learns from."""

import numpy as np

from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import PENUMBRA, SHADOW
from training.hand_scenes import hand_scene
from training.shadow_scenes import shadow_scene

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


def training_scene(task: str, seed: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    chance = random.random()
    if task == "hand":
        return rendered_scene(random, size, True) if chance < 0.2 else hand_scene(random, size)
    if chance < 0.2:
        return rendered_scene(random, size, hand=chance < 0.03)
    return hand_scene(random, size) if chance < 0.24 else shadow_scene(random, size)
