from functools import partial

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
from numpy.testing import assert_array_equal
from skimage.measure import points_in_poly

from napari_handshadow.formats.layouts import labelme
from napari_handshadow.formats.masks import polygons
from napari_handshadow.formats.masks.drawing import Drawing


def test_rings_fill_to_exactly_their_mask():
    random = np.random.default_rng(0)
    for density in np.linspace(0.05, 0.98, 150):
        mask = (random.random(random.integers(1, 25, 2)) < density).astype(np.uint8)
        drawn = np.zeros_like(mask)
        for ring in polygons.rings(mask):
            assert len(ring) >= 3
            cv2.fillPoly(drawn, [ring.astype(np.int32)], 1)
        assert_array_equal(drawn, mask)


def test_a_polygon_holds_the_pixels_whose_centres_it_holds():
    random = np.random.default_rng(0)
    centres = np.mgrid[:20, :30][::-1].reshape(2, -1).T + 0.5
    for _ in range(100):
        points = random.uniform(-8, 38, (random.integers(3, 9), 2))
        crop, top, left = polygons.inside(points, (20, 30))
        found = np.zeros((20, 30), bool)
        found[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
        assert_array_equal(found.ravel(), points_in_poly(centres, points))


def test_shapes_drawn_in_their_box_match_those_drawn_on_the_whole_image():
    random = np.random.default_rng(0)
    for _ in range(200):
        points = random.uniform(-8, 30, 2) + random.uniform(0, 20, (random.integers(3, 9), 2))
        whole = PIL.Image.new("1", (40, 30))
        PIL.ImageDraw.Draw(whole).polygon(points.ravel().tolist(), fill=1, outline=1)
        drawing = Drawing(30, 40, [points])
        drawing.outline("a", points, partial(labelme._inside, "polygon"))
        mask = drawing.mask()
        assert_array_equal(np.array(mask.values)[mask.codes] == "a", np.asarray(whole))
