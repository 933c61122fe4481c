import tracemalloc

import cv2
import numpy as np
import pytest
import skimage.data
from gesture_clips import SHAPE
from robot import overlap

from napari_handshadow.gesture import Observations, observe, predict
from napari_handshadow.labels import HAND, LIT, SHADOW


def test_the_hand_is_found_without_its_shadow(take, seen):
    track = predict(seen("open", 1))
    for frame, truth in enumerate(take("open", 1).masks):
        assert overlap(track.mask(frame, SHAPE), truth) > 0.8


@pytest.mark.parametrize("name", ["swipe left", "wave", "circle"])
def test_smeared_frames_are_flagged_and_still_ones_are_not(take, seen, name):
    smears, blurred = take(name, 2).smears, seen(name, 2).blurred
    assert blurred[smears > 1.5].mean() > 0.8
    assert not blurred[smears == 0].any()


def test_a_fast_hand_under_a_short_shutter_is_sharp(take):
    frame = take("open", 1).frames[-1]
    moving = observe(np.roll(frame, 8 * step, axis=1) for step in range(-3, 4))
    assert not moving.blurred.any()
    assert moving.motions[3, 0, 1] * moving.radii[3, 0] == pytest.approx(8 * 30, rel=0.1)


def test_given_labels_are_used_and_missing_ones_are_found(take):
    frames, masks = take("open", 1).frames[:4], take("open", 1).masks
    disc = cv2.circle(np.full(SHAPE, LIT, np.uint8), (30, 40), 15, HAND, -1)
    disc[60:, :60] = SHADOW
    given = observe(frames, lambda _: disc)
    assert np.allclose(given.positions[:, 0], (40, 30), atol=1)
    assert np.allclose(given.radii[:, 0], 15, atol=1)
    mixed = observe(frames, {0: masks[0], 2: masks[2]}.get)
    assert np.ptp(mixed.positions[:, 0], axis=0).max() < 3
    with pytest.raises(ValueError, match="labels must have the image's shape"):
        observe(frames, lambda _: disc[1:])


@pytest.mark.parametrize(
    ("convert", "scale"),
    [
        (lambda frame: frame / 255, 1),
        (lambda frame: frame.astype(np.uint16) * 16, 1),
        (lambda frame: cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), 1),
        (lambda frame: cv2.resize(frame, None, fx=9, fy=9), 9),
    ],
)
def test_any_type_and_size_gives_the_same_hand(take, seen, convert, scale):
    other = observe(map(convert, take("open", 1).frames[:3]))
    assert np.allclose(other.positions[:, 0] / scale, seen("open", 1).positions[:3, 0], atol=4)


def test_a_face_is_no_hand_but_a_second_hand_is(take):
    face = cv2.resize(skimage.data.astronaut()[20:260, 130:320], (110, 144))
    frames = take("open", 1).frames
    beside_face = observe(np.hstack([face, frame]) for frame in frames)
    assert (beside_face.positions[:, 0, 1] > 110).all()
    assert np.isnan(beside_face.radii[:, 1]).all()
    both = observe(np.hstack([frame, frame[:, ::-1]]) for frame in frames)
    assert np.allclose(both.positions[..., 1].mean(axis=1), SHAPE[1], atol=5)


@pytest.mark.parametrize("shape", [(1, 1), (2, 500, 3), (60, 80, 3)])
def test_frames_without_a_hand_are_neither_hands_nor_blurred(shape):
    empty = observe([np.full(shape, 128, np.uint8)] * 3)
    assert len(empty) == 3
    assert not (empty.has_hand | empty.blurred).any()
    assert not predict(empty).mask(1, shape).any()


def test_observations_are_sliced_and_stored(seen, tmp_path):
    whole = seen("wave", 1)
    np.savez(tmp_path / "seen.npz", **vars(whole))
    with np.load(tmp_path / "seen.npz") as stored:
        part = Observations(**stored)[5:9]
    for name, array in vars(part).items():
        np.testing.assert_array_equal(array, getattr(whole, name)[5:9])


def test_memory_does_not_grow_with_the_frames_pixels(take):
    frame, mask = take("open", 1).frames[0], take("open", 1).masks[0]
    peaks = []
    for count in (1, 50, 110):
        tracemalloc.start()
        observe((frame.copy() for _ in range(count)), lambda _: mask)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[2] - peaks[1]) / 60 < 5000


def test_a_tick_cancels_before_more_frames_are_read():
    frames = iter([np.zeros((8, 8))] * 10)

    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        observe(frames, tick=cancel)
    assert len(list(frames)) == 9


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="must have shape"):
        observe([np.zeros((8, 8, 5))])
    with pytest.raises(ValueError, match="frames a second"):
        observe([], rate=0)


def test_a_sharp_contour_is_turned_and_moved_into_blurred_frames(take, seen):
    track, blurred = predict(seen("wave", 2)), seen("wave", 2).blurred
    frames, truth = np.flatnonzero(blurred), take("wave", 2).masks
    assert not blurred[track.sources].any()
    assert np.mean([overlap(track.mask(frame, SHAPE), truth[frame]) for frame in frames]) > 0.7
    for frame in frames:
        source, warp = track.contours[track.sources[frame], 0], track.warps[frame, 0]
        assert np.allclose(source @ warp[:, :2].T + warp[:, 2], track.contours[frame, 0], atol=0.01)
