import numpy as np
import pytest

from napari_handshadow.labels import HAND, PENUMBRA, SHADOW
from napari_handshadow.matte import labels_from_matte, remove_shadow


@pytest.mark.parametrize(("softness", "least", "most"), [(0, 0, 1.5), (3, 2, 5), (10, 8, 16)])
def test_the_penumbra_is_as_wide_as_the_shadow_is_soft(scene, softness, least, most):
    matte = remove_shadow(scene.cast(softness=softness).image, scene.labels).matte
    labels = labels_from_matte(matte, scene.labels)
    soft = (scene.depth > 0) & (scene.depth < least)
    assert (labels[soft] == PENUMBRA).sum() >= 0.9 * soft.sum()
    assert (labels[scene.depth > most] == SHADOW).mean() > 0.95


def test_a_pale_shadow_beside_a_deep_one_has_an_umbra_and_no_outline_moves(scene):
    scene.cast((120, 100), 50, kept=(0.3,) * 3).cast((120, 198), 50, kept=(0.8,) * 3)
    scene.labels[:20] = HAND
    labels = labels_from_matte(scene.matte.mean(axis=2), scene.labels)
    assert (labels[100:140, 170:230] == SHADOW).all()
    assert labels.dtype == np.uint8
    assert np.array_equal(np.where(labels == PENUMBRA, SHADOW, labels), scene.labels)
