import sys
from collections.abc import Sequence
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from napari_handshadow import Segmenter, learn, suggest
from napari_handshadow.hand_model import random_scene
from napari_handshadow.labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from napari_handshadow.regions.photo import Photo
from napari_handshadow.suggesters import deep, learned
from napari_handshadow.suggesters.examples import example_of
from napari_handshadow.suggesters.scores import Scene

BALL = 7


def with_ball(seed, colour=(40, 110, 220)):
    scene = random_scene(seed, (120, 160), surface="paper")
    centre = np.random.default_rng(seed).integers(25, 95, 2).tolist()
    image, labels = scene.image.copy(), scene.labels.copy()
    return cv2.circle(image, centre, 18, colour, -1), cv2.circle(labels, centre, 18, BALL, -1)


@pytest.fixture(scope="module")
def pairs():
    return [with_ball(seed) for seed in range(6)]


def overlap(found, truth):
    return (found & truth).sum() / (found | truth).sum()


def test_a_users_own_class_is_learned(pairs):
    model, (image, truth) = learn(pairs, "hand"), with_ball(50)
    labels = suggest(image, "hand", model=model)
    assert overlap(labels == BALL, truth == BALL) > 0.9
    assert model.trials[BALL].learned > 0.8 > model.trials[BALL].unlearned
    np.testing.assert_array_equal(Segmenter(image, "hand", model).segment(0 * truth), labels)
    assert BALL not in suggest(image, "hand", "network", model)


def test_a_model_that_does_not_beat_the_network_is_not_used(pairs):
    examples = [example_of(*pair, [HAND], task="hand") for pair in pairs[:3]]
    for example in examples:  # the user agreed with the network everywhere
        example.answers[HAND] = example.unlearned[HAND] > 0, example.answers[HAND][1]
    model = learned.fit(examples, "hand")
    assert model.trials[HAND].unlearned == 1
    assert not model.is_useful
    np.testing.assert_array_equal(
        suggest(pairs[3][0], "hand", model=model), suggest(pairs[3][0], "hand")
    )


def test_one_image_is_too_few_to_hold_any_aside(pairs):
    assert not learn(pairs[:1], "hand").is_useful


def test_a_hand_only_mask_does_not_teach_that_its_shadow_is_lit(pairs):
    hands = [(image, np.where(labels == HAND, HAND, LIT)) for image, labels in pairs]
    model = learn(hands, "hand")
    assert set(model.trials) == {HAND}
    assert np.isin(suggest(with_ball(50)[0], "hand", model=model), (SHADOW, PENUMBRA)).any()


def test_labels_that_vouch_for_a_class_teach_its_absence(pairs):
    unshaded = [(image, np.ones_like(labels), (LIT, SHADOW)) for image, labels in pairs]
    assert (suggest(with_ball(50)[0], model=learn(unshaded)) == LIT).all()


def test_ignored_pixels_teach_nothing(pairs):
    hidden = [
        (image, np.where(labels == BALL, IGNORE, labels), (LIT, BALL)) for image, labels in pairs
    ]
    image, truth = with_ball(50)
    labels = suggest(image, "hand", model=learn([*pairs[:2], *hidden[2:]], "hand"))
    assert overlap(labels == BALL, truth == BALL) > 0.9


def test_only_a_bounded_sample_of_a_large_project_is_read(pairs, monkeypatch):
    monkeypatch.setattr(learned, "MOST_EXAMPLES", 4)
    read = []

    class Project(Sequence):
        def __len__(self):
            return 2000

        def __getitem__(self, index):
            read.append(index)
            return pairs[index % 6]

    assert learn(Project(), "hand").examples == 4
    assert read == [0, 500, 1000, 1500]
    assert learn((pairs[index % 6] for index in range(2000)), "hand").examples == 4


def test_bad_arguments_are_named(pairs):
    with pytest.raises(ValueError, match="nothing to learn"):
        learn([])
    with pytest.raises(ValueError, match="image's shape"):
        learn([(pairs[0][0], pairs[0][1].T)])
    with pytest.raises(ValueError, match="learned the task 'hand'"):
        suggest(pairs[0][0], "shadow", model=learn(pairs[:1], "hand"))


def test_without_the_extra_only_deep_learning_is_refused(pairs, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert learn(pairs[:2], "hand").examples == 2
    with pytest.raises(ValueError, match='"deep" extra'):
        learn(pairs[:2], "hand", deep="some folder")


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the deep extra")
def test_deep_features_from_the_hub_and_from_a_folder(pairs, tmp_path, monkeypatch):
    model, (image, truth) = learn(pairs[:3], "hand", deep=True), with_ball(50)
    labels = suggest(image, "hand", model=model)
    assert overlap(labels == BALL, truth == BALL) > 0.9

    deep._encoder(deep.DEFAULT_SOURCE).save_pretrained(tmp_path / "dino")
    local = learn(pairs[:3], "hand", deep=tmp_path / "dino")
    np.testing.assert_array_equal(suggest(image, "hand", model=local), labels)
    with pytest.raises(ValueError, match="could not load DINOv2"):
        learn(pairs[:2], "hand", deep=tmp_path / "missing")

    monkeypatch.setattr(deep, "_encode", None)  # the features are remembered
    np.testing.assert_array_equal(suggest(image, "hand", model=model), labels)


def test_the_margin_around_a_users_outlines_is_learned(pairs):
    def generous(labels):
        return np.where(cv2.dilate((labels == BALL).view("u1"), np.ones((3, 3))), BALL, LIT)

    assert learn(pairs[:3], "hand").margins[BALL] == 0
    model, (image, truth) = learn([(i, generous(ids)) for i, ids in pairs], "hand"), with_ball(50)
    found = suggest(image, "hand", model=model) == BALL
    assert overlap(found, generous(truth) == BALL) > max(0.93, overlap(found, truth == BALL))


def test_a_model_that_learned_another_class_keeps_the_hands_usual_margin(pairs):
    model = learn([(image, labels, (LIT, BALL)) for image, labels in pairs[:3]], "hand")
    scene = Scene(Photo(random_scene(1, (300, 400)).image), "hand")
    assert model.scores(scene).margins == {HAND: 1, BALL: 0}
