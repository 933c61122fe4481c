import cv2
import numpy as np
import pytest

from napari_handshadow.labels import HAND, LIT, SHADOW


def _street(places, shape=(96, 224), gains=None):
    """A red and blue box at each of ``places`` (None for no box), with its shadow to the left."""
    random = np.random.default_rng(0)
    ground = cv2.resize(random.normal(150, 14, (24, 56)), shape[::-1])[..., None] * (1, 0.97, 0.9)
    frames, truths = [], []
    for index, left in enumerate(places):
        frame, truth = ground.copy(), np.full(shape, LIT, np.uint8)
        if left is not None:
            truth[50:66, left - 26 : left], truth[28:66, left : left + 28] = SHADOW, HAND
            frame[truth == SHADOW] *= 0.55
            frame[truth == HAND] = 200, 40, 40
            frame[34:46, left + 4 : left + 24] = 40, 60, 160
        frame = frame * (1 if gains is None else gains[index]) + random.normal(0, 1.5, frame.shape)
        frames.append(np.clip(frame, 0, 255).astype(np.uint8))
        truths.append(truth)
    return frames, np.array(truths)


@pytest.fixture(scope="session")
def street():
    return _street


@pytest.fixture(scope="session")
def passing(street):
    """The box is in the first frame, and in all the others."""
    return street(range(26, 190, 8))
