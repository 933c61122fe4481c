import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_handshadow import Segmenter, Suggestion, suggest
from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND, IGNORE, IGNORE_PIN, LIT, PENUMBRA, SHADOW

SHAPE = (240, 320)
SHADE = np.array([0.38, 0.4, 0.47])


def disc(row, col, radius, scale=1):
    rows, cols = (np.indices(np.multiply(SHAPE, scale)) + 0.5) / scale
    return np.hypot(rows - row, cols - col) < radius


def shaded(mask, softness=0):
    cover = mask.astype(np.float32)
    cover = cv2.GaussianBlur(cover, (0, 0), softness) if softness else cover
    image = [205, 195, 180] * (1 - cover[..., None] * (1 - SHADE**2.2)) ** (1 / 2.2)
    return (image + np.random.default_rng(0).normal(0, 2, (*mask.shape, 1))).astype(np.uint8)


def labelled(mask):
    return np.where(mask, SHADOW, LIT).astype(np.uint8)


def painted(*dabs, scale=1):
    strokes = np.zeros(np.multiply(SHAPE, scale), np.uint8)
    for kind, row, col in dabs:
        strokes[scale * (row - 2) : scale * (row + 2), scale * (col - 14) : scale * (col + 14)] = (
            kind
        )
    return strokes


def overlap(found, truth):
    return (found & truth).sum() / (found | truth).sum()


LEFT, RIGHT = disc(120, 80, 50), disc(120, 240, 50)
IMAGE = shaded(LEFT | RIGHT)


@pytest.mark.parametrize("task", ["shadow", "hand"])
def test_no_strokes_give_the_suggestion(task):
    image = random_scene(1).image
    np.testing.assert_array_equal(Segmenter(image, task).segment(painted()), suggest(image, task))


@pytest.mark.parametrize("scale", [1, 4])
def test_a_given_mask_comes_back_exactly(scale):
    mask = np.random.default_rng(0).integers(7, size=np.multiply(SHAPE, scale), dtype=np.uint8)
    segmenter = Segmenter(shaded(disc(120, 80, 50, scale)), suggestion=mask)
    np.testing.assert_array_equal(segmenter.segment(painted(scale=scale)), mask)


def test_given_probabilities_come_back_as_their_likeliest_class():
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], SHAPE)
    labels = Segmenter(IMAGE, suggestion=chances).segment(painted())
    np.testing.assert_array_equal(labels, 1 + chances.argmax(axis=2))
    labels = Segmenter(IMAGE, "hand", suggestion=chances[..., 0]).segment(painted())
    np.testing.assert_array_equal(labels, np.where(chances[..., 0] > 0.5, HAND, LIT))


@pytest.mark.parametrize("scale", [1, 5])
def test_one_stroke_adds_its_own_shadow_to_the_pixel_and_nothing_else(scale):
    left, right, wrong = (
        disc(*where, scale) for where in [(120, 80, 50), (120, 240, 50), (30, 160, 20)]
    )
    segmenter = Segmenter(shaded(left | right), suggestion=labelled(wrong))
    labels = segmenter.segment(painted((SHADOW, 120, 80), scale=scale))
    assert np.count_nonzero(labels != labelled(left | wrong)) < 10 * scale


def test_a_lit_stroke_removes_a_fault_and_leaves_the_shadow_beside_it():
    segmenter = Segmenter(IMAGE, suggestion=labelled(LEFT | RIGHT | disc(60, 110, 35)))
    labels = segmenter.segment(painted((LIT, 50, 115)))
    assert overlap(labels == SHADOW, LEFT | RIGHT) > 0.99


def test_a_stroke_that_agrees_changes_nothing():
    doubtful = Suggestion(labelled(LEFT), np.full((1, 1), 10, np.uint8))
    segmenter = Segmenter(IMAGE, suggestion=doubtful)
    labels = segmenter.segment(painted((SHADOW, 120, 80), (LIT, 20, 160)))
    np.testing.assert_array_equal(labels, segmenter.suggestion.labels)


def test_any_number_of_classes():
    image, truth = np.zeros((*SHAPE, 3), np.uint8), np.zeros(SHAPE, np.uint8)
    colours = {
        LIT: (200, 200, 200),
        HAND: (210, 140, 110),
        5: (30, 90, 200),
        9: (40, 160, 60),
        254: (90, 30, 90),
    }
    for band, (kind, colour) in enumerate(colours.items()):
        image[:, 64 * band :], truth[:, 64 * band :] = colour, kind
    strokes = painted(*((kind, 120, 32 + 64 * band) for band, kind in enumerate(colours)))
    labels = Segmenter(image, suggestion=Suggestion.blank(SHAPE)).segment(strokes)
    assert np.mean(labels == truth) > 0.99


def test_pins_set_their_own_pixels_last_and_spread_nowhere():
    segmenter = Segmenter(IMAGE, suggestion=labelled(LEFT))
    strokes, pins = painted((SHADOW, 120, 240)), painted((LIT, 120, 240), (IGNORE_PIN, 120, 80))
    expected = segmenter.segment(strokes)
    expected[pins == LIT], expected[pins == IGNORE_PIN] = LIT, IGNORE
    np.testing.assert_array_equal(segmenter.segment(strokes, pins), expected)


def test_strokes_do_not_spread_into_ignored_pixels():
    start, strokes = labelled(RIGHT), painted((SHADOW, 120, 80))
    start[:100] = IGNORE
    labels = Segmenter(IMAGE, suggestion=start).segment(strokes)
    np.testing.assert_array_equal(labels == IGNORE, start == IGNORE)
    assert np.mean(labels[100:][LEFT[100:]] == SHADOW) > 0.98


@pytest.fixture(scope="module")
def hand():
    image = random_scene(2).image
    return image, Segmenter(image, "hand")


DABS = st.tuples(
    st.sampled_from([LIT, SHADOW, PENUMBRA, HAND, 7]), st.integers(2, 240), st.integers(14, 320)
)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(DABS, min_size=1, max_size=5))
def test_strokes_keep_their_pixels_add_only_their_classes_and_need_no_history(hand, dabs):
    (image, used), strokes = hand, painted(*dabs)
    labels = used.segment(strokes)
    np.testing.assert_array_equal(labels[strokes > 0], strokes[strokes > 0])

    def whole(ids):
        return np.where(ids == PENUMBRA, SHADOW, ids)

    added = whole(labels)[whole(labels) != whole(used.suggestion.labels)]
    assert np.isin(added, whole(strokes)).all()
    frozen = Suggestion(used.suggestion.labels.copy(), used.suggestion.confidence.copy())
    np.testing.assert_array_equal(
        Segmenter(image, "hand", suggestion=frozen).segment(strokes), labels
    )


def test_a_filled_in_soft_shadow_has_a_penumbra_along_its_outline_only():
    whole = disc(120, 160, 80)
    image = shaded(whole, softness=5)
    half = suggest(shaded(whole & (np.indices(SHAPE)[1] < 160), softness=5))
    labels = Segmenter(image, suggestion=half).segment(painted((SHADOW, 120, 200)))
    assert (labels[disc(120, 160, 60)] == SHADOW).all()
    assert overlap(labels > LIT, whole) > 0.9
    outline = (labels > LIT) & (cv2.erode(labels, None) == LIT)
    assert np.mean(labels[:, 160:][outline[:, 160:]] == PENUMBRA) > 0.5


def test_a_penumbra_stroke_stays_inside_the_shadow():
    strokes = painted((PENUMBRA, 120, 80))
    labels = Segmenter(IMAGE, suggestion=labelled(LEFT | RIGHT)).segment(strokes)
    np.testing.assert_array_equal(labels == LIT, ~(LEFT | RIGHT))
    assert (labels == PENUMBRA).sum() > 2 * np.count_nonzero(strokes)
    assert (labels[RIGHT] == SHADOW).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (2, 3), (3, 200_000), (40, 40)])
@pytest.mark.parametrize("task", ["shadow", "hand"])
def test_tiny_thin_and_constant_images(shape, task):
    segmenter, strokes = Segmenter(np.full(shape, 90, np.uint8), task), np.zeros(shape, np.uint8)
    assert (segmenter.segment(strokes) == LIT).all()
    strokes[0, 0] = SHADOW
    assert segmenter.segment(strokes)[0, 0] == SHADOW
    assert segmenter.region_outlines().shape == shape


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Segmenter(IMAGE, "foot"), "task must be"),
        (lambda: Segmenter(IMAGE, method="skeleton"), "method for shadows"),
        (lambda: Segmenter(IMAGE, bandwidth=np.nan), "bandwidth must be"),
        (lambda: Segmenter(IMAGE, classes=[0, 1]), "classes must be"),
        (lambda: Segmenter(IMAGE, model="latest"), "must come from learn"),
        (lambda: Segmenter(IMAGE, suggestion=LEFT.T), "image's shape"),
        (lambda: Segmenter(IMAGE, suggestion=LEFT * np.uint8(255)), "class ids up to 254"),
        (lambda: Segmenter(IMAGE, suggestion=LEFT * np.nan), "from 0 to 1"),
        (lambda: Segmenter(IMAGE).segment(painted()[1:]), "image's shape"),
        (lambda: Segmenter(IMAGE).segment(painted() / 2), "whole class ids"),
        (lambda: Segmenter(IMAGE).segment(painted().astype(int) - 1), "not -1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("scale", [1, 4])
def test_snapping_moves_a_coarse_outline_to_the_edge(scale):
    truth, coarse = disc(120, 80, 50, scale), labelled(disc(123, 82, 50, scale))
    coarse[: 20 * scale] = IGNORE
    labels = Segmenter(shaded(truth), suggestion=coarse).snapped()
    assert overlap(labels == SHADOW, truth) > 0.995 > 0.93 > overlap(coarse == SHADOW, truth)
    np.testing.assert_array_equal(labels == IGNORE, coarse == IGNORE)
