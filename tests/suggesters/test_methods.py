import cv2
import numpy as np
import pytest
from sklearn.cluster import MeanShift

from napari_handshadow import suggest
from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW, TASK_CLASSES
from napari_handshadow.suggesters.methods import methods_for
from napari_handshadow.suggesters.otsu import thresholds_2d
from napari_handshadow.suggesters.penumbra import split_penumbra
from napari_handshadow.suggesters.skeleton import brightness_modes, light_gradient


def overlap(found, truth, *kinds):
    found, truth = np.isin(found, kinds), np.isin(truth, kinds)
    return (found & truth).sum() / (found | truth).sum()


@pytest.mark.parametrize("tone", [0, 0.5, 1])
@pytest.mark.parametrize("grey", [False, True])
def test_auto_finds_a_hand_of_any_tone_and_its_shadow(tone, grey):
    scenes = [random_scene(seed, grey=grey, tone=tone) for seed in range(3, 8)]
    pairs = [(suggest(scene.image, "hand"), scene.labels) for scene in scenes]
    assert np.median([overlap(*pair, HAND) for pair in pairs]) > 0.88
    assert np.median([overlap(*pair, SHADOW, PENUMBRA) for pair in pairs]) > 0.7


@pytest.mark.parametrize("method", ["auto", "material"])
def test_a_shadow_is_found_and_a_dark_object_is_not(method):
    random = np.random.default_rng(0)
    grain = cv2.GaussianBlur(random.normal(1, 0.25, (240, 320)), (0, 0), 1)
    image = grain[..., None] * [200, 180, 150]
    shadow = cv2.circle(np.zeros((240, 320)), (90, 140), 55, 1, -1)
    image *= 1 - cv2.GaussianBlur(shadow, (0, 0), 1.5)[..., None] * [0.58, 0.55, 0.47]
    image[60:170, 200:290] = (95, 30, 40)
    labels = suggest(image.clip(0, 255).astype(np.uint8), method=method)
    assert overlap(labels > LIT, shadow > 0, True) > 0.9


def test_photos_without_a_shadow_get_none():
    scenes = (random_scene(seed, hand=False, shadow=False, dark_objects=2) for seed in range(10))
    assert sum((suggest(scene.image) == LIT).all() for scene in scenes) >= 8


@pytest.mark.parametrize("method", ["skeleton", "otsu", "otsu-2d"])
def test_the_papers_methods_find_a_dark_hand_on_clean_paper(method):
    scene = random_scene(4, grey=True, shadow=False, tone=0.9, surface="paper", sleeve=False)
    assert overlap(suggest(scene.image, "hand", method), scene.labels, HAND) > 0.85


@pytest.mark.parametrize("task", TASK_CLASSES)
@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.ones((30, 2)), np.full((40, 50), 0.5)])
def test_every_method_finds_nothing_in_a_blank_image(task, image):
    for method in methods_for(task):
        assert (suggest(image, task, method) == LIT).all(), method


def test_classes_that_are_not_labelled_are_folded_away():
    image = random_scene(5).image
    full = suggest(image, "hand")
    assert (full == PENUMBRA).any()
    np.testing.assert_array_equal(
        suggest(image, "hand", classes=(LIT, HAND)), np.where(full == HAND, HAND, LIT)
    )
    without = suggest(image, "hand", classes=(LIT, SHADOW, HAND))
    np.testing.assert_array_equal(without, np.where(full == PENUMBRA, SHADOW, full))


@pytest.mark.parametrize(("softness", "low", "high"), [(0.4, 0, 0), (3, 2.5, 6), (8, 8, 14)])
def test_the_penumbra_is_as_wide_as_the_edge(softness, low, high):
    cover = np.zeros((300, 400), np.float32)
    cover[:, 200:] = 1
    grain = np.random.default_rng(0).normal(1, 0.08, cover.shape).astype(np.float32)
    grey = np.sqrt(0.6 - 0.45 * cv2.GaussianBlur(cover, (0, 0), softness)) * grain
    labels = split_penumbra(grey, np.where(cover, SHADOW, LIT).astype(np.uint8))
    assert low <= (labels == PENUMBRA).sum() / 300 <= high
    assert (labels[:, :200] == LIT).all()


def test_the_light_gradient_is_found_although_an_arm_crosses_the_frame():
    rows, cols = np.indices((100, 120))
    plane = 0.5 + 0.002 * rows - 0.001 * cols
    np.testing.assert_allclose(
        light_gradient(np.where((rows > 30) & (abs(cols - 60) < 20), 0.1, plane)), plane, atol=0.01
    )


def test_brightness_modes_match_scikit_learn():
    random = np.random.default_rng(0)
    grey = random.choice([0.2, 0.5, 0.8], (15, 20)) + random.normal(0, 0.01, (15, 20))
    oracle = MeanShift(bandwidth=0.08, bin_seeding=True).fit(grey.reshape(-1, 1))
    expected = oracle.cluster_centers_[oracle.labels_].reshape(grey.shape)
    np.testing.assert_allclose(brightness_modes(grey, 0.03), expected, atol=1e-3)


def test_the_2d_threshold_matches_brute_force():
    random = np.random.default_rng(0)
    points = (random.choice([4, 14], (400, 1)) + random.integers(-4, 5, (400, 2))).T

    def scatter(corner):
        low = (points <= np.array(corner)[:, None]).all(axis=0)
        if low.all() or not low.any():
            return 0
        gap = points[:, low].mean(axis=1) - points[:, ~low].mean(axis=1)
        return low.mean() * (1 - low.mean()) * gap @ gap

    assert scatter(thresholds_2d(*points)) == pytest.approx(max(map(scatter, np.ndindex(20, 20))))
