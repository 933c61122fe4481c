import numpy as np
import pytest
from sklearn.cluster import MeanShift

from napari_handshadow.regions.graph import region_graph
from napari_handshadow.regions.mean_shift import SEEDS, seek_modes
from napari_handshadow.regions.photo import Photo


def test_seeds_reach_the_modes_that_scikit_learn_finds():
    random = np.random.default_rng(0)
    colour = random.normal(0, 0.03, (20, 24, 3)).astype(np.float32)
    colour[5:14, 8:] += 0.5
    radius, colour_radius = 5.3, 0.25
    points = np.c_[
        np.indices((20, 24)).reshape(2, -1).T / radius, colour.reshape(-1, 3) / colour_radius
    ]
    seeds = np.array([(2, 3), (6, 9), (13, 20), (17, 12)])

    modes = seek_modes(colour, seeds, radius, colour_radius, 100)

    for (row, col), mode in zip(seeds, modes, strict=True):
        oracle = MeanShift(bandwidth=1, seeds=points[[row * 24 + col]]).fit(points)
        scaled = np.r_[mode[:2] / radius, mode[2:] / colour_radius]
        np.testing.assert_allclose(scaled, oracle.cluster_centers_[0], atol=0.01)


def disc(step, shape=(240, 320)):
    rows, cols = np.indices(shape)
    inside = np.hypot(rows - 111, cols - 153) < 70
    image = np.where(inside[..., None], np.add(150, step), 150)
    return inside, (image + np.random.default_rng(0).normal(0, 1, image.shape)).astype(np.uint8)


def straddling(inside, image, bandwidth=1.0):
    graph = region_graph(Photo(image).colour, bandwidth)
    return np.count_nonzero((graph.mean(inside) > 0.5)[graph.index] != inside)


@pytest.mark.parametrize("step", [[-70], [30, -15, -20]], ids=["grey", "colour"])
def test_regions_do_not_cross_edges(step):
    assert straddling(*disc(step)) < 20


def test_a_lower_bandwidth_follows_a_fainter_edge():
    faint = disc([-7])
    assert straddling(*faint, bandwidth=0.25) < straddling(*faint, bandwidth=4) / 2


@pytest.mark.parametrize("shape", [(240, 320), (1500, 2000)])
def test_the_number_of_regions_does_not_grow_with_the_photo(shape):
    assert 0.7 * SEEDS < region_graph(Photo(disc([-70], shape)[1]).colour).count < 1.3 * SEEDS
