import numpy as np
from robot import LIT, MAX_STROKES, SHADOW, annotate
from scipy import ndimage as ndi

TRUTH = np.zeros((60, 80), bool)
TRUTH[10:40, 5:35] = TRUTH[45:55, 50:70] = True


def test_robot_paints_the_largest_fault_first_and_never_crosses_the_boundary():
    pieces, seen = ndi.label(TRUTH)[0], []

    def fill_touched_pieces(strokes):
        seen.append(strokes)
        return np.where(np.isin(pieces, pieces[strokes == SHADOW]), SHADOW, LIT)

    trace = annotate(lambda image, target: fill_touched_pieces, TRUTH, TRUTH, SHADOW, goal=0.9)

    assert [set(pieces[strokes > 0]) for strokes in seen] == [set(), {1}, {1, 2}]
    assert trace.strokes_to(0.9) == 2


def test_an_image_that_is_never_finished_costs_the_most_strokes():
    def ignore_strokes(strokes):
        return np.full(TRUTH.shape, LIT)

    trace = annotate(lambda image, target: ignore_strokes, TRUTH, TRUTH, SHADOW, goal=0.9)

    assert trace.strokes_to(0.9) == MAX_STROKES
