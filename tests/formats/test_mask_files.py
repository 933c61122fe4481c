import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from napari_handshadow.formats import Legend, read_labels
from napari_handshadow.formats.masks.mask_file import read_mask
from napari_handshadow.media import UnreadableImage

y, x = np.mgrid[:96, :128]
DISC = np.hypot(y - 48, x - 40) < 25
BOX = (y > 20) & (y < 70) & (x > 60) & (x < 110) & ~DISC
WHITE = DISC * np.uint8(255)
BLURRED = cv2.GaussianBlur(DISC.astype(np.float32), (0, 0), 4)


def save(path, pixels, palette=None, mode=None, **options):
    if path.suffix == ".npy":
        np.save(path, pixels)
    elif path.suffix == ".tif":
        tifffile.imwrite(path, pixels)
    else:
        image = PIL.Image.fromarray(pixels)
        if palette:
            image.putpalette(palette)
        image.convert(mode or image.mode).save(path, **options)
    return path


def agreement(found, expected):
    return np.mean(found == expected)


@pytest.mark.parametrize(
    ("name", "pixels", "options"),
    [
        ("ones.png", DISC.astype("u1"), {}),
        ("white.png", WHITE, {}),
        ("bits.png", DISC, {}),
        ("rgb.bmp", WHITE, {"mode": "RGB"}),
        ("opaque.png", WHITE, {"mode": "RGBA"}),
        ("alpha.png", np.dstack([0 * WHITE] * 3 + [WHITE]), {}),
        ("white-first.png", (~DISC).astype("u1"), {"palette": [255] * 3 + [0] * 3}),
        ("voc.png", DISC.astype("u1"), {"palette": [0, 0, 0, 128, 0, 0]}),
        ("old.gif", WHITE, {}),
        ("deep.png", DISC * np.uint16(65535), {}),
        ("lossy.jpg", WHITE, {"quality": 60}),
        ("lossy-rgb.jpg", WHITE, {"mode": "RGB"}),
        ("bool.npy", DISC[None], {}),
        ("float.tif", DISC.astype("f4"), {}),
        ("long.tif", DISC.astype("i4"), {}),
    ],
)
def test_two_valued_masks_however_saved(tmp_path, name, pixels, options):
    path = save(tmp_path / name, pixels, **options)
    assert_array_equal(read_labels(path, Legend(4)), np.where(DISC, 4, 1))
    assert_array_equal(read_labels(path, Legend(4, invert=True)), np.where(DISC, 1, 4))


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", np.rint(BLURRED * 255).astype("u1")),
        ("grey.jpg", np.rint(BLURRED * 255).astype("u1")),
        ("deep.png", np.rint(BLURRED * 65535).astype("u2")),
        ("float.tif", BLURRED),
        ("half.npy", BLURRED.astype("f2")),
        ("softmax.npy", np.stack([1 - BLURRED, BLURRED])),
    ],
)
def test_probability_maps_are_cut_at_the_threshold(tmp_path, name, pixels):
    path = save(tmp_path / name, pixels)
    for threshold, level in [(None, 0.5), (0.2, 0.2), (204, 0.8)]:
        labels = read_labels(path, Legend(2, threshold=threshold))
        assert agreement(labels == 2, level < BLURRED) > 0.998


@pytest.mark.parametrize("factor", [2, 4])
def test_anti_aliased_edges_are_not_classes(tmp_path, factor):
    smooth = cv2.resize(WHITE, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    assert_array_equal(read_labels(save(tmp_path / "a.png", smooth), Legend(2)) == 2, smooth > 127)


@pytest.mark.parametrize("name", ["exact.png", "lossy.jpg", "smooth.png"])
@pytest.mark.parametrize("values", [(0, 128, 255), (0, "#ff0000", "#00ff00")])
def test_greys_and_colours_are_recovered(tmp_path, name, values):
    codes = DISC + 2 * BOX
    colours = [[v] * 3 if isinstance(v, int) else list(bytes.fromhex(v[1:])) for v in values]
    pixels = np.uint8(colours)[codes]
    path = save(tmp_path / name, cv2.blur(pixels, (3, 3)) if "smooth" in name else pixels)
    assert len(read_mask(path).values) == 3
    labels = read_labels(path, Legend(2, classes=dict(zip(values, (1, 2, 3), strict=True))))
    assert agreement(labels, codes + 1) > 0.995


def test_a_narrow_band_of_colour_survives_jpeg(tmp_path):
    codes = DISC + (cv2.dilate(WHITE, np.ones((13, 13), np.uint8)) > 0).astype(int)
    path = save(tmp_path / "a.jpg", np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0]])[codes])
    labels = read_labels(path, Legend(2, classes={0: 1, "#800000": 2, "#008000": 3}))
    assert agreement(labels, codes + 1) > 0.98


def test_thin_classes_are_not_taken_for_blends(tmp_path):
    numbers = np.zeros((20, 20), np.uint8)
    numbers[[2, 5, 8, 11], :] = [[1], [2], [3], [4]]
    numbers[15:] = 255
    assert read_mask(save(tmp_path / "a.png", numbers)).values == (0, 1, 2, 3, 4, 255)


def test_what_is_no_mask_is_refused_with_its_cause(tmp_path):
    photo = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    for name, pixels, cause in [
        ("photo.png", photo, "looks like a photo"),
        ("logits.npy", BLURRED * 20 - 10, "0 for logits"),
        ("pickle.npy", np.array([{}]), "damaged"),
        ("three.png", (DISC + 2 * BOX).astype("u1"), "values 0, 1, 2"),
    ]:
        with pytest.raises(UnreadableImage, match=cause):
            read_labels(save(tmp_path / name, pixels), Legend(2))
    labels = read_labels(tmp_path / "logits.npy", Legend(2, threshold=0))
    assert_array_equal(labels == 2, BLURRED * 20 - 10 > 0)
