import numpy as np
import pytest
from scipy import ndimage as ndi

from napari_handshadow.hand_model import SURFACES, random_scene
from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW

SHAPE = (90, 120)


@pytest.mark.parametrize(("seed", "surface"), list(enumerate(SURFACES)))
def test_labels_matte_and_keypoints_agree_with_the_picture(seed, surface):
    scene = random_scene(seed, SHAPE, grey=True, surface=surface, sleeve=False)
    labels = scene.labels

    assert np.abs(scene.matte * scene.shadow_free - scene.image).mean() < 1
    lit, penumbra, umbra = (scene.matte[labels == c].mean() for c in (LIT, PENUMBRA, SHADOW))
    assert lit > 0.97 > penumbra > umbra
    assert scene.matte[ndi.binary_erosion(labels == HAND, iterations=4)].mean() > 0.995
    assert (labels[tuple(np.rint(scene.keypoints).astype(int).T)] == HAND).all()
    assert (labels[1:-1, 1:-1] == HAND).sum() < (labels == HAND).sum(), "the arm leaves the view"


def test_a_seed_gives_one_scene_at_any_size():
    small, large = random_scene(3, SHAPE), random_scene(3, (270, 360))
    np.testing.assert_array_equal(small.image, random_scene(3, SHAPE).image)
    assert (large.labels[1::3, 1::3] == small.labels).mean() > 0.97
    np.testing.assert_allclose(large.image.mean((0, 1)), small.image.mean((0, 1)), atol=3)
    assert (small.labels != random_scene(4, SHAPE).labels).mean() > 0.1


def test_the_clean_scene_is_the_shadowed_one_without_its_shadow():
    shadowed, clean = random_scene(5, SHAPE), random_scene(5, SHAPE, shadow=False)
    np.testing.assert_array_equal(clean.image, shadowed.shadow_free)
    np.testing.assert_array_equal(clean.labels, np.where(shadowed.labels == HAND, HAND, LIT))


@pytest.mark.parametrize("seed", range(4))
def test_a_caster_out_of_view_leaves_only_a_bluish_shadow(seed):
    scene = random_scene(seed, SHAPE, hand=False)
    assert set(np.unique(scene.labels)) == {LIT, SHADOW, PENUMBRA}
    assert scene.keypoints is None
    umbra = scene.labels == SHADOW
    red, _, blue = scene.image[umbra].mean(axis=0) / scene.shadow_free[umbra].mean(axis=0)
    assert red < blue < 0.8


def test_dark_objects_are_lit():
    bare, cluttered = (
        random_scene(6, SHAPE, grey=True, shadow=False, hand=False, dark_objects=n) for n in (0, 3)
    )
    assert (cluttered.image < 0.7 * bare.image).mean() > 0.03
    assert (cluttered.labels == LIT).all()


def test_a_sleeve_is_not_hand():
    bare, sleeved = (random_scene(2, SHAPE, sleeve=sleeve) for sleeve in (False, True))
    covered = (bare.labels == HAND) & (sleeved.labels != HAND)
    assert covered.sum() > 100
    assert (sleeved.labels[covered] == LIT).all()
    assert (bare.labels[sleeved.labels == HAND] == HAND).mean() > 0.99


def test_tone_darkens_the_hand():
    scenes = [random_scene(7, SHAPE, tone=tone, sleeve=False) for tone in (0, 0.5, 1)]
    pale, middle, dark = (scene.image[scene.labels == HAND].mean() for scene in scenes)
    assert pale > middle + 30 > dark + 60
