import numpy as np
import pytest
from PIL import Image

from napari_handshadow.labels import HAND, LIT, PENUMBRA, SHADOW
from napari_handshadow.samples import samples_folder

IMAGES = sorted((samples_folder() / "images").iterdir())


def test_samples_come_in_grey_and_colour():
    assert {np.array(Image.open(path)).ndim for path in IMAGES} == {2, 3}


@pytest.mark.parametrize("path", IMAGES, ids=lambda path: path.stem)
def test_every_sample_has_truth_and_correct_strokes(path):
    truth, strokes = (
        np.array(Image.open(samples_folder() / folder / f"{path.stem}.png"))
        for folder in ("truth", "strokes")
    )
    assert truth.shape == strokes.shape == np.array(Image.open(path)).shape[:2]
    assert set(np.unique(truth)) == {LIT, SHADOW, PENUMBRA, HAND}
    assert set(np.unique(strokes)) == {0, LIT, SHADOW, HAND}
    assert (strokes == np.where(truth == PENUMBRA, SHADOW, truth))[strokes > 0].all()
