import itertools

import maxflow
import numpy as np
import pytest

from napari_handshadow.cut import energy, minimize
from napari_handshadow.cut.solver import label_sets

METHODS = ["hierarchical", "expansion"]


def gaps(count):
    return np.abs(np.subtract.outer(np.arange(count), np.arange(count)))


def grid_edges(side):
    ids = np.arange(side * side).reshape(side, side)
    pairs = (ids[:, :-1], ids[:, 1:]), (ids[:-1], ids[1:])
    return np.concatenate([np.stack([a.ravel(), b.ravel()], axis=1) for a, b in pairs])


def random_graph(random, nodes, count):
    """With loops, repeated edges and negative costs."""
    edges = random.integers(0, nodes, (2 * nodes, 2))
    return random.normal(size=(nodes, count)), edges, random.random(len(edges))


def random_metric(random, count):
    points = random.random((count, 2))
    return np.linalg.norm(points[:, None] - points, axis=2)


def energies(labellings, costs, edges, weights, distance):
    unary = costs[np.arange(len(costs)), labellings].sum(axis=-1)
    return unary + distance[labellings[..., edges[:, 0]], labellings[..., edges[:, 1]]] @ weights


def every_labelling(nodes, count):
    return np.array(list(itertools.product(range(count), repeat=nodes)))


def ishikawa(costs, edges, weights, offsets):
    """The exact minimum under the distance ``|a - b - offset|``: one cut through stacked layers."""
    nodes, count = costs.shape
    graph = maxflow.Graph[float]()
    above = graph.add_grid_nodes((nodes, count - 1))  # on the source's side: label > layer
    rises = np.diff(costs, axis=1)
    graph.add_grid_tedges(above, np.maximum(-rises, 0), np.maximum(rises, 0))
    graph.add_grid_edges(above, 1e9, np.array([[0, 0, 0], [1, 0, 0], [0, 0, 0]]), symmetric=False)
    for (p, q), weight, offset in zip(edges, weights, offsets, strict=True):
        for layer in range(count - 1):
            if 0 <= layer - offset < count - 1:
                graph.add_edge(above[p, layer], above[q, layer - offset], weight, weight)
            for node, partner in ((p, layer - offset), (q, layer + offset)):
                graph.add_tedge(
                    above[node, layer], weight * (partner < 0), weight * (partner >= count - 1)
                )
    graph.maxflow()
    return (~graph.get_grid_segments(above)).sum(axis=1)


def noisy_picture(random, side, count):
    rows, columns = np.indices((side, side)) / side
    clean = count * (0.1 + 0.4 * rows + 0.4 * (np.hypot(rows - 0.5, columns - 0.5) < 0.3))
    noisy = (clean + random.normal(0, count / 16, clean.shape)).reshape(-1, 1)
    return clean.ravel(), np.minimum((noisy - np.arange(count)) ** 2, 200)


@pytest.mark.parametrize("method", METHODS)
def test_two_labels_reach_the_minimum(method):
    random, labellings = np.random.default_rng(0), every_labelling(9, 2)
    for _ in range(100):
        problem = *random_graph(random, 9, 2), random_metric(random, 2)
        labels = minimize(*problem, method, start=random.integers(0, 2, 9))
        assert energies(labels, *problem) == pytest.approx(energies(labellings, *problem).min())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("nodes", "count"), [(7, 3), (6, 5), (4, 11)])
def test_any_metric_ends_where_no_expansion_helps_and_mostly_at_the_minimum(method, nodes, count):
    random, exact = np.random.default_rng(1), 0
    labellings, takers = every_labelling(nodes, count), every_labelling(nodes, 2)
    for trial in range(40):
        metrics = 1.0 - np.eye(count), gaps(count) / 4, random_metric(random, count)
        problem = *random_graph(random, nodes, count), metrics[trial % 3]
        labels = minimize(*problem, method)
        reached = energies(labels, *problem)
        assert energy(*problem, labels) == pytest.approx(reached)
        for label in range(count):
            assert energies(np.where(takers, label, labels), *problem).min() > reached - 1e-9
        exact += reached < energies(labellings, *problem).min() + 1e-9
    assert exact >= 35


def test_ishikawa_agrees_with_brute_force():
    random, labellings = np.random.default_rng(2), every_labelling(4, 5)
    for _ in range(10):
        costs, edges, weights = random_graph(random, 4, 5)
        edges[:, 1] = (edges[:, 0] + random.integers(1, 4, len(edges))) % 4
        offsets = random.integers(-7, 8, len(edges))
        jumps = labellings[:, edges[:, 0]] - labellings[:, edges[:, 1]] - offsets
        least = (costs[np.arange(4), labellings].sum(axis=1) + np.abs(jumps) @ weights).min()
        labels = ishikawa(costs, edges, weights, offsets)
        assert energy(costs, edges, weights, gaps(5), labels, offsets=offsets) == pytest.approx(
            least
        )


@pytest.mark.parametrize("count", [20, 64])
@pytest.mark.parametrize("with_offsets", [False, True])
def test_the_hierarchy_comes_close_to_ishikawas_exact_minimum(count, with_offsets):
    random, edges = np.random.default_rng(3), grid_edges(26)
    clean, costs = noisy_picture(random, 26, count)
    offsets = np.rint(clean[edges] @ [1, -1] + random.normal(0, 1, len(edges))).astype(int)
    offsets *= with_offsets
    problem = costs, edges, random.uniform(1, 2, len(edges)) * count / 16, gaps(count)
    exact = energy(*problem, ishikawa(*problem[:3], offsets), offsets=offsets)
    reached = energy(*problem, minimize(*problem, offsets=offsets), offsets=offsets)
    assert exact - 1e-6 <= reached < 1.01 * exact


@pytest.mark.parametrize("distance", [np.minimum(gaps(64), 8), np.sqrt(gaps(64))])
def test_the_hierarchy_matches_expansion_under_other_distances_in_any_node_order(distance):
    random, edges = np.random.default_rng(4), grid_edges(32)
    order = random.permutation(32 * 32)
    costs = noisy_picture(random, 32, 64)[1][order]
    problem = costs, np.argsort(order)[edges], np.full(len(edges), 6), distance
    fast, plain = (energy(*problem, minimize(*problem, method)) for method in METHODS)
    assert fast < 1.02 * plain


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [2, 5, 30])
def test_the_result_is_repeatable_and_no_worse_than_its_start_even_without_a_metric(method, count):
    random = np.random.default_rng(5)
    problem = *random_graph(random, 600, count), gaps(count) ** 2 / count
    offsets = random.integers(-3, 4, 1200)
    start = minimize(*problem, "expansion", offsets=offsets)
    before = start.copy()
    first, second = (minimize(*problem, method, start=start, offsets=offsets) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(start, before)
    assert energy(*problem, first, offsets=offsets) <= energy(*problem, start, offsets=offsets)


def test_sixty_four_labels_make_the_papers_twelve_sets():
    sets = [members.tolist() for members in label_sets(64)]
    assert sets[:7] == [[0], [32], [16], [48], [8, 40], [24, 56], [4, 20, 36, 52]]
    assert len(sets) == 12


@pytest.mark.parametrize("count", [1, 2, 9, 33, 100])
def test_every_label_is_in_one_set(count):
    assert sorted(np.concatenate(list(label_sets(count)))) == list(range(count))


@pytest.mark.parametrize("count", [1, 2, 3, 20])
@pytest.mark.parametrize("nodes", [0, 5])
def test_without_edges_each_node_takes_its_cheapest_label(nodes, count):
    costs = np.random.default_rng(6).integers(0, 10**12, (nodes, count))
    assert np.array_equal(minimize(costs, [], [], gaps(count)), costs.argmin(axis=1))


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_the_unit_of_energy_does_not_matter(scale):
    edges, costs = grid_edges(26), noisy_picture(np.random.default_rng(7), 26, 64)[1]
    problem = costs, edges, np.full(len(edges), 6.0), gaps(64)
    scaled = minimize(costs * scale, edges, problem[2] * scale, gaps(64))
    assert energy(*problem, scaled) == pytest.approx(energy(*problem, minimize(*problem)), 1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [np.nan]}, "weights must be finite"),
        ({"weights": [np.inf]}, "weights must be finite"),
        ({"weights": [-1]}, "weights must not be negative"),
        ({"weights": [1, 1]}, "weights must have the shape"),
        ({"costs": [[0, 1, np.nan], [0, 1, 2]]}, "costs must be finite"),
        ({"costs": [[0, 1, -np.inf], [0, 1, 2]]}, "costs must be finite"),
        ({"costs": [0, 1]}, "costs must have the shape"),
        ({"distance": -gaps(3)}, "distance must not be negative"),
        ({"distance": gaps(3) * np.nan}, "distance must be finite"),
        ({"distance": gaps(4)}, "distance must have the shape"),
        ({"edges": [[0, 2]]}, "edges must be whole numbers from 0 to 1"),
        ({"edges": [[-1, 0]]}, "edges must be whole numbers"),
        ({"start": [0, 3]}, "labels must be whole numbers from 0 to 2"),
        ({"offsets": [0.5]}, "offsets must be whole numbers"),
        ({"offsets": [1], "distance": [[0, 1, 3], [1, 0, 2], [3, 2, 0]]}, "difference alone"),
        ({"method": "swap"}, "'hierarchical' or 'expansion'"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    good = {"costs": np.zeros((2, 3)), "edges": [[0, 1]], "weights": [1], "distance": gaps(3)}
    with pytest.raises(ValueError, match=message):
        minimize(**good | change)
