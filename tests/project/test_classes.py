import numpy as np
import PIL.ImageColor
import pytest
from scipy.spatial.distance import pdist
from skimage.color import rgb2lab

from napari_handshadow.project import built_in_classes

# Linear RGB as seen with each dichromacy: Machado, Oliveira and Fernandes 2009, rounded.
EYES = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("eyes", EYES)
def test_colours_stand_apart_and_show_on_black(eyes):
    colours = np.array([PIL.ImageColor.getrgb(c.colour) for c in built_in_classes((1, 2))]) / 255
    seen = rgb2lab((colours**2.2 @ np.transpose(EYES[eyes])).clip(0, 1) ** (1 / 2.2))
    assert pdist(seen).min() > 25
    assert seen[:, 0].min() > 40
