import numpy as np
import pytest

from napari_handshadow.regions.photo import WORKING_PIXELS, Photo

IMAGE = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    "image",
    [
        IMAGE.astype(np.uint16) * 257,
        (IMAGE.astype(np.uint16) * 257).astype(">u2"),
        np.rint(IMAGE / 255 * 4095).astype(np.uint16),
        IMAGE.astype(np.int64),
        IMAGE.astype(np.int16) - 128,
        IMAGE / 255,
        IMAGE.astype(np.float16),
        np.asfortranarray(IMAGE),
    ],
    ids=["16", "big-endian", "12 in 16", "int64", "signed", "unit", "half", "fortran"],
)
def test_every_type_gives_the_same_tones(image):
    np.testing.assert_allclose(Photo(image).rgb, IMAGE / 255, atol=1e-3)


def test_missing_values_become_a_usual_tone_and_the_input_is_left_alone():
    image = (IMAGE / 255).astype(np.float32)
    image[3, 4], image[5, 6] = np.nan, np.inf
    rgb = Photo(image).rgb
    assert np.allclose(rgb[3, 4], np.median(rgb), atol=0.1) and (rgb[5, 6] == 1).all()
    assert np.isnan(image[3, 4]).all()


@pytest.mark.parametrize("shape", [(3000, 2000), (1, 900_000), (700_000, 2)])
def test_large_photos_are_reduced(shape):
    assert Photo(np.zeros(shape, np.uint8)).grey.size <= 1.01 * WORKING_PIXELS


@pytest.mark.parametrize("image", [np.zeros((0, 5)), np.zeros((4, 4, 4)), np.zeros(9), [["a"]]])
def test_what_is_not_an_image_is_refused(image):
    with pytest.raises(ValueError, match="an image must"):
        Photo(image)
