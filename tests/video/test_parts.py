import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_handshadow.video.background import median_of
from napari_handshadow.video.lighting import relit
from napari_handshadow.video.steadying import Anchor


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 9))
def test_the_weighted_median_is_the_best_of_all_values(seed, count):
    random = np.random.default_rng(seed)
    pictures = random.integers(256, size=(count, 4, 6, 3), dtype=np.uint8)
    weights = random.integers(1, 20, (count, 2, 3))
    per_pixel = weights.repeat(2, axis=1).repeat(2, axis=2)[..., None]

    def cost(value):
        return (per_pixel * np.abs(pictures.astype(int) - value)).sum(axis=0)

    least = np.min([cost(value) for value in range(256)], axis=0)
    np.testing.assert_array_equal(cost(median_of(pictures, weights)), least)


def test_relighting_follows_the_light_and_not_what_stands_in_it(street):
    (empty,), _ = street([None])
    lit = (empty * np.linspace(0.6, 0.75, 224)[:, None] * (1, 0.95, 0.85)).astype(np.uint8)
    covered = lit.copy()
    covered[20:80, 10:60], covered[20:80, 60:100] = (220, 60, 60), lit[20:80, 60:100] // 2
    assert np.abs(relit(empty, covered).astype(int) - lit).mean() < 2


def test_a_moved_camera_is_followed_and_a_moved_thing_is_not(street):
    (first, second), _ = street([40, 52])
    shifted = cv2.warpAffine(second, np.array([[1, 0, 4.0], [0, 1, -3]]), (224, 96))
    np.testing.assert_allclose(Anchor(first).move_to(shifted) @ (80, 48, 1), (84, 45), atol=0.3)
    assert Anchor(first).move_to(second) is None
    wall = [
        np.where(frame[..., 1:2] < 70, frame, 200).astype(np.uint8) for frame in (first, second)
    ]
    assert Anchor(wall[0]).move_to(wall[1]) is None
