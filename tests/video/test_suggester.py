from collections.abc import Sequence

import cv2
import numpy as np
import pytest
from hand_clips import hand_clip
from robot import overlap

from napari_handshadow import suggest_video
from napari_handshadow.labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from napari_handshadow.segment import Suggestion
from napari_handshadow.video import METHODS, ClipSuggester
from napari_handshadow.video.stretch import Stretch
from napari_handshadow.workflow.review.doubt import frame_uncertainty

CRATE = 9


def labelled(frames, *arguments, **options):
    return np.array(list(suggest_video(frames, *arguments, **options)))


@pytest.mark.parametrize("method", METHODS)
def test_what_moves_is_told_from_its_shadow_from_the_first_frame_on(passing, method):
    frames, truth = passing
    found = labelled(frames, method=method)
    for some in (np.s_[:1], np.s_[:]):
        assert overlap(found[some] == HAND, truth[some] == HAND) > 0.85
        assert overlap(found[some] == SHADOW, truth[some] == SHADOW) > 0.75


@pytest.mark.parametrize("method", METHODS)
def test_a_highlight_is_neither_object_nor_shadow(street, method):
    frames, _ = street([None] * 16)
    glow = cv2.GaussianBlur(cv2.circle(np.zeros((96, 224)), (80, 48), 22, 0.25, -1), (0, 0), 5)
    frames[10] = np.clip(frames[10] * (1 + glow[..., None]), 0, 255).astype(np.uint8)
    assert (labelled(frames, method=method) == LIT).all()


def test_a_thing_that_lingers_is_not_taken_for_background(street):
    frames, truth = street([None] * 5 + [30, 45] + [60] * 20)
    found = labelled(frames)
    assert (found[:5] == LIT).all()
    assert overlap(found[7:] == HAND, truth[7:] == HAND) > 0.9


def test_a_light_that_is_dimmed_casts_no_shadow(street):
    frames, truth = street(range(26, 190, 8), gains=[1] * 12 + [np.array([0.7, 0.65, 0.55])] * 9)
    assert overlap(labelled(frames) == SHADOW, truth == SHADOW) > 0.85


@pytest.mark.parametrize("kind", ["lingering", "hand-held"])
def test_a_hand_that_never_leaves_the_view_is_found_with_its_shadow(kind):
    frames, truth = hand_clip(102, kind, count=10)
    found = labelled(frames)
    assert overlap(found == HAND, np.equal(truth, HAND)) > 0.9
    assert overlap(found == SHADOW, np.isin(truth, (SHADOW, PENUMBRA))) > 0.75


def test_one_keyframe_teaches_a_new_class_to_earlier_and_later_frames(passing):
    frames, truth = passing[0], np.where(passing[1] == HAND, CRATE, passing[1]).astype(np.uint8)
    given = truth[10].copy()
    given[:9], given[90:] = IGNORE, PENUMBRA
    found = labelled(frames, {10: given})
    np.testing.assert_array_equal(found[10], given)
    for index in (0, 9, 11, 20):
        assert overlap(found[index] == CRATE, truth[index] == CRATE) > 0.85


def test_a_correction_that_looks_like_nothing_is_carried_to_its_neighbours(passing):
    frames, truth = passing[0], passing[1].copy()
    truth[:, 72:92, 10:50] = SHADOW
    found = labelled(frames, {10: truth[10]})
    assert (found[[8, 9, 11, 12], 74:90, 12:48] == SHADOW).mean() > 0.9
    assert (found[:, 72:92, 70:] == LIT).mean() > 0.97


def test_a_keyframe_without_shadows_unlearns_them_only_where_they_are_labelled(passing):
    frames, truth = passing
    keyframes = {10: np.where(truth[10] == SHADOW, LIT, truth[10]).astype(np.uint8)}
    assert overlap(labelled(frames, keyframes)[:10] == SHADOW, truth[:10] == SHADOW) > 0.75
    assert (labelled(frames, keyframes, classes=(LIT, SHADOW, HAND)) == SHADOW).mean() < 0.002
    assert set(np.unique(labelled(frames, classes=(LIT, HAND)))) == {LIT, HAND}


@pytest.mark.parametrize("method", METHODS)
def test_a_frame_is_the_same_in_whatever_order_it_is_asked_for(passing, method, monkeypatch):
    monkeypatch.setattr(Stretch, "FRAMES", 7)
    frames, keyframes = passing[0], {4: passing[1][4]}
    in_order = labelled(frames, keyframes, method=method)
    suggester = ClipSuggester(frames, keyframes, method=method)
    for index in (17, 3, 20, 8, 7, 0):
        np.testing.assert_array_equal(suggester.at(index).labels, in_order[index])


def test_a_long_clip_is_sampled_not_read_and_the_work_can_be_called_off(passing):
    reads = []

    class Long(Sequence):
        def __len__(self):
            return 1_000_000

        def __getitem__(self, index):
            reads.append(index)
            return passing[0][index % 21]

    assert overlap(next(suggest_video(Long())) == HAND, passing[1][0] == HAND) > 0.85
    assert len(reads) < 50

    def stop():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        ClipSuggester(Long(), tick=stop).at(0)


@pytest.mark.parametrize(
    "converted",
    [
        lambda frame: frame.astype(np.uint16) * 16,
        lambda frame: frame / 255,
        lambda frame: cv2.resize(frame, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST),
    ],
)
def test_depth_and_size_make_no_difference(passing, converted):
    frames = [converted(frame) for frame in passing[0]]
    labels = ClipSuggester(frames).at(10).labels
    assert labels.shape == frames[0].shape[:2]
    step = len(labels) // 96
    assert overlap(labels[::step, ::step] == HAND, passing[1][10] == HAND) > 0.85


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 300, 3), (200_000, 1), (40, 40, 3)])
def test_blank_clips_of_any_shape_are_lit(shape, method):
    keyframes = {1: np.full(shape[:2], LIT, np.uint8)}
    found = labelled([np.full(shape, 90, np.uint8)] * 2, keyframes, method=method)
    assert found.shape == (2, *shape[:2])
    assert (found == LIT).all()


def test_bad_input_is_explained(passing):
    frames, truth = passing
    assert list(suggest_video([])) == []
    for message, *arguments in [
        ("must be a sequence", iter(frames)),
        ("frame 2 has shape", [*frames[:2], frames[2][:50]]),
        ("numbered from 0 to 20", frames, {21: truth[0]}),
        ("keyframe 3 must have the image's shape", frames, {3: truth[0][:50]}),
    ]:
        with pytest.raises(ValueError, match=message):
            labelled(*arguments)
    with pytest.raises(ValueError, match="auto, average"):
        suggest_video(frames, method="otsu")


def test_uncertainty_rises_with_doubt_and_is_nil_for_a_keyframe(passing):
    labels = passing[1][0]
    sure, unsure = (Suggestion(labels, np.full((4, 4), steps, np.uint8)) for steps in (250, 40))
    assert frame_uncertainty(Suggestion(labels)) == 0
    assert 0 < frame_uncertainty(sure) < frame_uncertainty(unsure) < 1
