import numpy as np
import pytest
from scipy import ndimage as ndi

from napari_handshadow import remove_shadow
from napari_handshadow.labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from napari_handshadow.matte import ShadowRemover, Weights


def worst_ring(scene, result):
    """The largest mean error, in any channel, at one distance from the outline: a rim or a cast."""
    rings = np.rint(scene.depth)
    return max(np.abs((result - scene.free)[rings == r].mean(axis=0)).max() for r in range(-30, 40))


@pytest.mark.parametrize("softness", [0, 1, 3, 10])
def test_hard_and_soft_shadows_leave_no_rim_or_cast_and_keep_their_texture(scene, softness):
    removal = remove_shadow(scene.cast(softness=softness).image, scene.labels)
    assert scene.error(removal.image, scene.depth > -10) < 3
    assert worst_ring(scene, removal.image) < 6
    assert np.abs(removal.matte - scene.matte.mean(axis=2))[scene.depth > -10].mean() < 0.02
    for zone in (scene.depth > 25, np.abs(scene.depth) < max(softness, 3)):
        assert removal.image[zone, 1].std() == pytest.approx(scene.free[zone, 1].std(), rel=0.35)


def test_a_wide_penumbra_on_a_plain_wall_has_no_bands(scene):
    scene.free[:] = 200, 180, 150
    image = scene.cast(softness=10).free * scene.matte / 255
    result = remove_shadow(image, scene.labels).image * 255
    assert np.abs(np.diff(result, axis=1)).max() < 2  # one level of the matte is 4


@pytest.mark.parametrize("off", [-3, 3])
def test_the_outline_may_be_a_few_pixels_off(scene, off):
    labels = np.where(scene.cast().depth > off, SHADOW, LIT)
    assert worst_ring(scene, remove_shadow(scene.image, labels).image) < 6


def test_penumbra_labels_count_as_shadow(scene):
    split = np.where((scene.cast().depth > 0) & (scene.depth < 4), PENUMBRA, scene.labels)
    results = [remove_shadow(scene.image, labels).image for labels in (scene.labels, split)]
    assert np.array_equal(*results)


def test_each_shadow_gets_its_own_depth(scene):
    scene.cast((120, 90), 50, kept=(0.25, 0.3, 0.4)).cast((120, 210), 50, kept=(0.7, 0.72, 0.78))
    result = remove_shadow(scene.image, scene.labels).image
    for side in (np.s_[90:150, 60:120], np.s_[90:150, 180:240]):
        assert scene.error(result, side) < 3


def test_materials_under_one_shadow_keep_their_colours(scene):
    scene.free[:, 170:] *= 0.3, 0.6, 0.4
    scene.free[110:130, 120:140] *= 0.9, 0.3, 0.3
    result = remove_shadow(scene.cast().image, scene.labels).image
    assert scene.error(result, scene.depth > 0) < 3
    assert scene.error(result, np.s_[112:128, 122:138]) < 8


def test_many_small_shadows_as_seen_from_the_air(scene):
    for row in range(20, 230, 28):
        for column in range(20, 310, 28):
            scene.cast((row, column), 3 + (row + column) % 5, softness=0.6)
    result = remove_shadow(scene.image, scene.labels).image
    assert scene.error(result, scene.labels == SHADOW) < 8


def test_a_shadow_thinner_than_a_cell_goes_too(scene):
    scene.cast(radius=80)
    image, labels, free = (
        values.repeat(5, axis=0).repeat(5, axis=1)
        for values in (scene.image, scene.labels, scene.free)
    )
    image[60:62] = free[60:62] * (0.38, 0.42, 0.52)
    labels[60:62] = SHADOW
    assert np.abs(remove_shadow(image, labels).image - free)[58:64].mean() < 6


@pytest.mark.parametrize("other", [HAND, IGNORE, 7])
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_other_classes_and_distant_pixels_stay_bit_for_bit(scene, other, dtype):
    image = scene.cast().image
    image[100:140, :150], scene.labels[100:140, :150] = (250, 60, 60), other
    image = image if dtype is np.uint8 else image / 255
    removal = remove_shadow(image, scene.labels)
    kept = (scene.labels == other) | (scene.depth < -16)
    assert np.array_equal(removal.image[kept], image[kept])
    assert (removal.matte[kept] == 1).all()
    assert scene.error(removal.image * (1 if dtype is np.uint8 else 255), ~kept) < 3


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("u2", 257), (">u2", 16), ("i2", 100), ("i8", 1), ("f2", 1 / 255), ("f4", 1), ("f8", 1 / 255)],
)
def test_every_type_comes_back_as_itself_with_the_same_result(scene, dtype, scale, grey):
    image = scene.cast().image[..., 1] if grey else scene.cast().image
    deep = np.asfortranarray((image * float(scale)).astype(dtype))
    before, result = deep.copy(), remove_shadow(deep, scene.labels).image
    assert (result.dtype, result.shape) == (deep.dtype, deep.shape)
    assert np.array_equal(deep, before)
    assert np.abs(result / scale - remove_shadow(image, scene.labels).image).mean() < 0.3
    assert np.abs(result / scale - (scene.free[..., 1] if grey else scene.free)).mean() < 1


def test_sixteen_bits_keep_their_precision(scene):
    image = np.rint(scene.cast().free * scene.matte * 257).astype(np.uint16)
    assert len(np.unique(remove_shadow(image, scene.labels).image[scene.depth > 0])) > 5000


def test_highlights_clip_rather_than_wrap(scene):
    image = scene.cast().image
    image[118:122, 158:162] = 240
    assert remove_shadow(image, scene.labels).image[119:121, 159:161].min() >= 240


@pytest.mark.parametrize("label", [LIT, HAND])
def test_a_photo_without_shadow_comes_back_unchanged(scene, label):
    removal = remove_shadow(scene.image, np.full_like(scene.labels, label))
    assert np.array_equal(removal.image, scene.image)
    assert (removal.matte == 1).all()


@pytest.mark.filterwarnings("error")
def test_odd_photos_and_labels_give_a_sound_result():
    random = np.random.default_rng(1)
    for trial in range(150):
        shape = random.choice([1, 2, 3, 9, 40, 700], 2, p=[0.15, 0.15, 0.15, 0.2, 0.3, 0.05])
        image = random.integers(0, [1, 2, 256][trial % 3], (*shape, 3), np.uint8)
        patches = ndi.gaussian_filter(random.random(shape), random.choice([0, 3]))
        cuts = np.quantile(patches, np.sort(random.choice([0, 0.01, 0.5, 1], 2)))
        labels = random.permutation([LIT, SHADOW, HAND])[np.digitize(patches, cuts)]
        labels.flat[0] = LIT
        removal = remove_shadow(image, labels, marks=random.random(shape) < trial % 4 / 3)
        assert (removal.image >= image).all()
        assert ((removal.matte > 0) & (removal.matte <= 1)).all()
        assert np.array_equal(removal.image[labels == HAND], image[labels == HAND])


def test_plain_expansion_finds_much_the_same_matte(scene):
    remover = ShadowRemover(scene.cast(radius=25).image, scene.labels)
    difference = remover.remove("expansion").matte - remover.remove().matte
    assert np.abs(difference)[scene.depth > -5].mean() < 0.01


def test_the_likelihood_evens_out_a_stain_that_the_prior_keeps(scene):
    stain = np.s_[105:135, 145:175]
    scene.free[stain] *= np.array([0.38, 0.42, 0.52]) ** 0.25
    remover = ShadowRemover(scene.cast().image, scene.labels)
    kept, evened = (remover.remove(weights=w).image for w in (Weights(prior=30), Weights(30)))
    assert scene.error(kept, stain) < 5
    assert evened[stain].mean() == pytest.approx(scene.free[:40].mean(), abs=5)


def test_the_two_smoothnesses_trade_texture_between_photo_and_matte(scene):
    remover, umbra = ShadowRemover(scene.cast().image, scene.labels), scene.depth > 15
    flat_photo = remover.remove(weights=Weights(image_smoothness=100))
    flat_matte = remover.remove(weights=Weights(matte_smoothness=100))
    assert flat_photo.image[umbra, 1].std() < 0.7 * flat_matte.image[umbra, 1].std()
    assert flat_matte.matte[umbra].std() < 0.3 * flat_photo.matte[umbra].std()


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_bad_weights_are_refused(value):
    with pytest.raises(ValueError, match="prior must be from 0 to 100"):
        Weights(prior=value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": np.full((4, 4), SHADOW)}, "No pixel is labelled lit"),
        ({"labels": np.ones((4, 5), int)}, "labels have the shape"),
        ({"labels": np.eye(4, dtype=bool)}, "not a mask"),
        ({"labels": 255 * np.eye(4, dtype=np.uint8)}, "not a mask"),
        ({"image": np.ones((4, 4, 4))}, "height, width, 3"),
        ({"marks": np.ones((2, 2))}, "marks have the shape"),
        ({"solver": "swap"}, "solver must be"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        remove_shadow(**{"image": np.ones((4, 4)), "labels": np.ones((4, 4), int)} | change)


@pytest.mark.parametrize("kind", [np.uint8, np.float64])
def test_a_photo_relit_in_tiles_has_no_seams(scene, monkeypatch, kind):
    image = scene.cast().image.astype(kind)
    whole = remove_shadow(image, scene.labels)
    monkeypatch.setattr("napari_handshadow.matte.relight._KEPT_PIXELS", 0)
    monkeypatch.setattr("napari_handshadow.matte.relight._TILE", 50)
    tiled = remove_shadow(image, scene.labels)
    np.testing.assert_allclose(tiled.image, whole.image, atol=1 if kind == np.uint8 else 0.01)
    np.testing.assert_allclose(tiled.matte, whole.matte, atol=1e-4)
