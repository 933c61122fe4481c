from dataclasses import dataclass

import numpy as np
import pytest
from scipy import ndimage as ndi

from napari_handshadow.labels import LIT, SHADOW

SHAPE = 240, 320


@dataclass
class Scene:
    """A textured floor, to which tests add materials and round shadows with a known matte."""

    free: np.ndarray
    matte: np.ndarray
    labels: np.ndarray

    def cast(self, centre=(120, 160), radius=60, softness=2.0, kept=(0.38, 0.42, 0.52)):
        self.depth = radius - np.hypot(*(np.indices(SHAPE) - np.reshape(centre, (2, 1, 1))))
        inside = self.depth > 0
        cover = ndi.gaussian_filter(inside.astype(float), softness)[..., None]
        light = 1 - cover * (1 - np.array(kept) ** 2.2)
        self.matte *= light ** (1 / 2.2)
        self.labels[inside] = SHADOW
        return self

    @property
    def image(self):
        return np.rint(self.free * self.matte).astype(np.uint8)

    def error(self, result, where):
        return np.abs(result - self.free)[where].mean()


@pytest.fixture
def scene():
    grain = ndi.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), 0.8)
    free = np.array([190.0, 170, 140]) * (1 + 0.04 * grain / grain.std())[..., None]
    return Scene(free, np.ones((*SHAPE, 3)), np.full(SHAPE, LIT, np.uint8))
