from itertools import pairwise

import numpy as np
import pytest
from gesture_clips import MOVES, SHAPE
from gestures import range_overlap
from robot import overlap

from napari_handshadow import learn_gestures
from napari_handshadow.gesture import observe, predict


@pytest.mark.parametrize("name", MOVES)
def test_another_take_is_named(model, seen, name):
    assert model.classify(seen(name, 2)) == name


def test_the_other_hand_is_named(model, seen):
    assert model.classify(seen("raise two", 3, left=True)) == "raise two"


def test_one_example_of_one_gesture_is_enough(take, seen):
    only = learn_gestures([(take("swipe left", 1).frames, "swipe left")])
    assert only.classify(take("swipe left", 2).frames) == "swipe left"
    assert [only.classify(seen(name, 2)) for name in MOVES if name != "swipe left"] == [None] * 6


def test_a_held_pose_can_be_a_gesture_even_from_one_frame(seen):
    poses = learn_gestures([(seen("open", 1)[:1], "fist"), (seen("open", 1)[-3:], "palm")])
    assert poses.classify(seen("open", 2)[:3]) == "fist"
    assert poses.classify(seen("open", 2)[-1:]) == "palm"


def test_an_idle_hand_and_no_hand_get_no_tag(model, seen):
    for name in MOVES:
        idle = seen(name, 2)[np.arange(40) % 2]
        assert (model.classify(idle), model.detect(idle)) == (None, [])
    for frames in ([], [np.zeros((20, 20))] * 5):
        assert (model.classify(frames), model.detect(frames)) == (None, [])
        assert model.read(frames).confidences.shape == (len(frames), len(MOVES))
        assert (model.track(frames).nodes == -1).all()


def test_gestures_are_found_in_an_untrimmed_clip(take, seen):
    known = learn_gestures((seen(name, 1), name) for name in ("open", "swipe left", "raise two"))
    frames, truth = [], []
    for name in ("swipe left", "circle", "open"):
        clip = take(name, 2).frames
        frames += clip[:2] * 5
        truth += [(len(frames), len(frames) + len(clip), name)] * (name in known.names)
        frames += clip + clip[-2:] * 5
    reading = known.read(frames)
    assert [tag.name for tag in reading.tags] == ["swipe left", "open"]
    for tag, true in zip(reading.tags, truth, strict=True):
        assert range_overlap(tag, true) > 0.5
        bars = reading.confidences[(tag.start + tag.stop) // 2]
        assert known.names[bars.argmax()] == tag.name
        assert bars.max() == pytest.approx(tag.confidence, abs=0.1)


def test_the_network_shares_nodes_and_links_each_path(model, seen):
    network = model.network
    assert [path.name for path in network.paths] == list(MOVES)
    steps = {pair for path in network.paths for pair in pairwise(path.nodes) if len(set(pair)) > 1}
    assert set(network.links) == steps
    assert len(network.nodes) < 0.7 * sum(len(path.nodes) for path in network.paths)
    wave = next(path for path in network.paths if path.name == "wave")
    assert [not network.nodes[n].is_stable for n in wave.nodes] == seen("wave", 1).blurred.tolist()
    twice = learn_gestures([(seen("wave", 1), "wave")] * 2).network
    assert twice.paths[0].nodes[0] == twice.paths[1].nodes[0]
    assert len(twice.nodes) == len(learn_gestures([(seen("wave", 1), "wave")]).network.nodes)


def test_a_hand_that_vanishes_is_carried_along_its_gesture(model, take):
    circle = take("circle", 2)
    gap = np.arange(-3, 3) + circle.smears.argmax()
    hidden = observe(circle.frames, lambda frame: circle.masks[frame] & (frame not in gap))
    assert np.flatnonzero(hidden.lost).tolist() == gap.tolist()
    assert hidden.blurred[gap].all()
    assert model.classify(hidden) == "circle"
    followed, straight = model.track(hidden), predict(hidden)
    path = next(path for path in model.network.paths if path.name == "circle")
    assert set(followed.nodes[gap, 0]) <= set(path.nodes)
    with_model, without = (
        np.mean([overlap(track.mask(frame, SHAPE), circle.masks[frame]) for frame in gap])
        for track in (followed, straight)
    )
    assert with_model > without + 0.05


def test_bad_examples_are_named(seen):
    blank = [np.zeros((20, 20))] * 3
    with pytest.raises(ValueError, match="no examples"):
        learn_gestures([])
    with pytest.raises(ValueError, match="no hand"):
        learn_gestures([(blank, "wave")])
    with pytest.raises(ValueError, match="example 1 needs a gesture's name"):
        learn_gestures([(blank, None)])
    with pytest.warns(UserWarning, match=r"no hand: 1 \(wave\)"):
        assert learn_gestures([(blank, "wave"), (seen("open", 1), "open")]).names == ("open",)
