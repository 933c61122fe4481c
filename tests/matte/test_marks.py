import numpy as np
from scipy import ndimage as ndi

from napari_handshadow.matte import ShadowRemover, remove_shadow


def with_two_blotches(scene):
    """Deeper and bluer patches inside the shadow, of which its outline tells nothing."""
    scene.cast(radius=90)
    spots = [np.s_[80:110, 110:140], np.s_[130:160, 180:210]]
    for spot in spots:
        scene.matte[spot] *= 0.7, 0.8, 0.95
    return spots


def test_each_mark_mends_its_own_place_and_leaves_the_rest(scene):
    spots = with_two_blotches(scene)
    remover, marks = ShadowRemover(scene.image, scene.labels), np.zeros_like(scene.labels)
    before = remover.remove().image
    for spot in spots:
        marks[spot] = 1
        after = remover.remove(marks=marks).image
        assert scene.error(after, spot) < 0.6 * scene.error(before, spot)
        far = ndi.distance_transform_edt(marks == 0) > 20
        assert np.array_equal(after[far], before[far])
        before = after


def test_taking_a_mark_back_restores_the_result_exactly(scene):
    marks = np.zeros_like(scene.labels)
    marks[with_two_blotches(scene)[0]] = 1
    remover = ShadowRemover(scene.image, scene.labels)
    marked, unmarked = remover.remove(marks=marks), remover.remove(marks=0 * marks)
    assert np.array_equal(unmarked.image, remove_shadow(scene.image, scene.labels).image)
    assert np.array_equal(marked.image, remove_shadow(scene.image, scene.labels, marks=marks).image)


def test_a_mark_far_from_any_shadow_changes_nothing(scene):
    remover, marks = ShadowRemover(scene.cast().image, scene.labels), scene.depth < -30
    assert np.array_equal(remover.remove(marks=marks).image, remover.remove().image)
