import io

import numpy as np
import PIL.Image
import pytest
import tifffile

from napari_handshadow.formats import WRITERS, Example, unique_names

LABELS = np.array([[1, 2, 3], [4, 5, 0]], np.uint8)
CLASSES = {1: "lit", 2: "shadow", 3: "penumbra", 4: "hand", 5: "leaf"}


@pytest.mark.parametrize(("format", "suffix"), [("png", "png"), ("tiff", "tif")])
def test_pillow_reads_the_labels_and_each_mask(format, suffix):
    image = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    files = dict(WRITERS[format](Example("x", image, LABELS, CLASSES)))
    expected = {
        "images": image,
        "labels": LABELS,
        **{f"masks/{name}": 255 * np.equal(LABELS, id) for id, name in CLASSES.items()},
        "corrected/hand": [[0, 0, 0], [255, 0, 0]],
        "corrected/shadow": [[0, 255, 255], [0, 0, 0]],
        "ignore": [[0, 0, 0], [0, 0, 255]],
    }
    assert set(files) == {f"{folder}/x.{suffix}" for folder in expected}
    for folder, pixels in expected.items():
        found = PIL.Image.open(io.BytesIO(files[f"{folder}/x.{suffix}"]))
        np.testing.assert_array_equal(found, pixels)


def test_a_float_image_is_not_squeezed_into_png():
    image = np.linspace(0, 9, 6, dtype=np.float32).reshape(2, 3)
    files = dict(WRITERS["png"](Example("x", image, LABELS, {})))
    np.testing.assert_array_equal(tifffile.imread(io.BytesIO(files["images/x.tif"])), image)


def test_names_are_safe_and_distinct():
    wanted = ["a", "A", "../b", "con", "그림자", "x:y?"]
    assert unique_names(wanted) == ["a", "A_2", "_._b", "_con", "그림자", "x_y_"]
