import numpy as np
import pytest

from napari_handshadow.workflow.editing.display import Look, for_screen, outlines

RAMP = np.arange(256).reshape(16, 16)


@pytest.mark.parametrize(
    "image", [RAMP.astype("u1"), (RAMP * 257).astype("u2"), (RAMP * 16).astype("u2"), RAMP / 255]
)
def test_every_depth_looks_the_same(image):
    assert np.abs(for_screen(image, Look()) - RAMP[..., None]).max() <= 1


def test_brightness_shows_shade_that_8_bits_would_lose():
    image = np.array([[0, 40, 80, 65535]], np.uint16)
    assert for_screen(image, Look(brightness=6))[0, :, 0].tolist() == [0, 10, 20, 255]


def test_an_outline_lies_inside_its_area():
    labels = np.ones((30, 30), np.uint8)
    labels[5:25, 5:25] = 2
    expected = labels.copy()
    expected[6:24, 6:24] = 1
    np.testing.assert_array_equal(outlines(labels), expected)
