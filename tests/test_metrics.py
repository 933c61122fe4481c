import math

import numpy as np
import pytest
from sklearn import metrics as reference

from napari_handshadow.metrics import agreement, combined


def square(left):
    mask = np.zeros((200, 200), bool)
    mask[50:100, left : left + 50] = True
    return mask


@pytest.mark.parametrize("seed", range(3))
def test_scores_match_scikit_learns(seed):
    found, truth, scored = np.random.default_rng(seed).random((3, 30, 40)) < 0.6
    ours, pair = agreement(found, truth, scored), (truth[scored], found[scored])
    assert ours.accuracy == pytest.approx(reference.accuracy_score(*pair))
    assert ours.sensitivity == pytest.approx(reference.recall_score(*pair))
    assert ours.specificity == pytest.approx(reference.recall_score(*pair, pos_label=False))
    assert ours.precision == pytest.approx(reference.precision_score(*pair))
    assert ours.iou == pytest.approx(reference.jaccard_score(*pair))
    assert ours.ber == pytest.approx(100 - 100 * reference.balanced_accuracy_score(*pair))


def test_boundary_f_forgives_only_a_small_shift():
    assert agreement(square(52), square(50)).boundary_f == 1
    assert 0.3 < agreement(square(60), square(50)).boundary_f < 0.5
    assert agreement(square(140), square(50)).boundary_f == 0


def test_ignored_pixels_change_no_score():
    scored = np.ones((200, 200), bool)
    scored[:, 90:] = False
    scores = agreement(square(50) | square(100), square(50), scored)
    assert (scores.iou, scores.boundary_f, scores.ber) == (1, 1, 0)


def test_empty_masks():
    empty = np.zeros((200, 200), bool)
    nothing, missed = agreement(empty, empty), agreement(empty, square(0))
    assert (nothing.iou, nothing.boundary_f, missed.iou, missed.boundary_f) == (1, 1, 0, 0)
    assert math.isnan(nothing.sensitivity)
    both = combined([nothing, missed])
    assert (both.iou, both.sensitivity, both.ber) == (0.5, 0, 50)
