from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from napari_handshadow.regions.graph import pieces_graph
from napari_handshadow.regions.paths import UNREACHED, geodesic, surfaces


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def colour(random):
    return random.random((13, 17, 3), np.float32)


@pytest.fixture
def graph(random, colour):
    return pieces_graph(random.integers(3, size=(13, 17), dtype=np.int32), colour)


def test_borders_and_means_match_a_plain_count(graph, colour):
    index, borders = graph.index, Counter()
    for one, other in ((index[1:], index[:-1]), (index[:, 1:], index[:, :-1])):
        borders.update(
            tuple(sorted(p)) for p in zip(one.flat, other.flat, strict=True) if p[0] != p[1]
        )
    assert dict(zip(map(tuple, graph.edges), graph.length, strict=True)) == borders
    means = [colour[index == region].mean(axis=0) for region in range(graph.count)]
    np.testing.assert_allclose(graph.colour, means, atol=1e-5)
    np.testing.assert_allclose(graph.mean(colour), means, atol=1e-5)


def test_geodesics_match_scipy(graph, random):
    lengths, sources = random.uniform(0.1, 2, len(graph.edges)), np.array([0, graph.count // 2])
    matrix = sparse.csr_array((lengths, tuple(graph.edges.T)), (graph.count,) * 2)
    expected = dijkstra(matrix, directed=False, indices=sources)

    distance, origin = geodesic(graph, lengths, np.isin(np.arange(graph.count), sources))

    np.testing.assert_allclose(distance, np.minimum(expected.min(axis=0), UNREACHED), atol=1e-5)
    reached = distance < UNREACHED
    assert (origin[reached] == sources[expected.argmin(axis=0)][reached]).all()


def test_surfaces_are_nested(graph):
    fine, coarse = surfaces(graph, np.ones(len(graph.edges), bool), np.array([0.02, 0.1]))
    assert coarse.max() < fine.max() < graph.count - 1
    assert len(set(zip(fine, coarse, strict=True))) == fine.max() + 1
