from itertools import product

import numpy as np
import pytest

from napari_handshadow.gesture import tracking
from napari_handshadow.gesture.hands import _palm
from napari_handshadow.gesture.matching import warped_cost
from napari_handshadow.gesture.shapes import _MOST_FINGERS, describe, shape_costs
from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND


@pytest.mark.parametrize("seed", range(8))
def test_warping_finds_the_cheapest_of_all_walks(seed):
    random = np.random.default_rng(seed)
    costs = random.random(random.integers(1, 6, 2), np.float32)
    rows, columns = (random.dirichlet(np.ones(count)) for count in costs.shape)

    def walks(row, column):
        if row == column == -1:
            yield 0
        elif min(row, column) >= 0:
            for down, across in ((1, 1), (1, 0), (0, 1)):
                paid = costs[row, column] * (down * rows[row] + across * columns[column]) / 2
                yield from (paid + rest for rest in walks(row - down, column - across))

    best = min(walks(len(rows) - 1, len(columns) - 1))
    assert warped_cost(costs, rows, columns) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_the_tracker_takes_the_cheapest_walk_and_lists_distinct_rivals(seed):
    random = np.random.default_rng(seed)
    costs, links = random.random((4, 5), np.float32), random.integers(0, 5, (5, 2))
    free = {*map(tuple, links.tolist()), *((node, node) for node in range(5))}

    def total(walk):
        jumps = sum(walk[frame : frame + 2] not in free for frame in range(3))
        return costs[range(4), walk].sum() + tracking._JUMP * jumps

    found = tracking.best_walks(costs, links)
    assert tuple(found[:, 0]) == min(product(range(5), repeat=4), key=total)
    assert all(len(set(row)) == tracking.HYPOTHESES for row in found)


def shape_of(mask):
    mask = np.ascontiguousarray(mask, np.uint8)
    inner = np.pad(mask, 1)
    inner = inner[:-2, 1:-1] & inner[2:, 1:-1] & inner[1:-1, :-2] & inner[1:-1, 2:]
    return describe(mask, *_palm(mask, np.argwhere(mask > inner)))[None]


def test_a_shape_keeps_its_fingers_whatever_its_size_and_hand():
    masks = {
        fingers: random_scene(3, gesture=name, sleeve=True, shadow=False).labels == HAND
        for name, fingers in (("fist", 0), ("point", 1), ("two", 2), ("four", 4), ("spread", 5))
    }
    shapes = np.vstack([shape_of(mask) for mask in masks.values()])
    assert [round(shape[-1] / 255 * _MOST_FINGERS) for shape in shapes] == list(masks)
    others = np.vstack([shape_of(mask[::2, ::-2]) for mask in masks.values()])
    assert shape_costs(others, shapes).argmin(axis=1).tolist() == [0, 1, 2, 3, 4]
    mirrored = shape_of(masks[5][:, ::-1])
    assert shape_costs(mirrored, shapes[4:]) < 0.04 < shape_costs(mirrored, shapes[4:], exact=True)
