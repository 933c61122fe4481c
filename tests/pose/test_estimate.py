import cv2
import numpy as np
import pytest
from posed_hands import BEYOND_KNUCKLES, correct, hide_a_fifth, no_hand, posed_hand

from napari_handshadow import estimate_poses
from napari_handshadow.hand_model import FINGER_LIMITS
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.labels import HAND, IGNORE, LIT
from napari_handshadow.pose import ANGLE_NAMES, KEYPOINT_NAMES


def score(pose, truth):
    return correct(pose.keypoints, truth)[BEYOND_KNUCKLES].mean()


@pytest.fixture(scope="module")
def hands():
    return [posed_hand(seed, sleeve=seed % 2) for seed in range(300, 310)]


def test_rendered_hands_are_found_with_or_without_a_sleeve(hands):
    scores, errors = [], []
    for scene, truth in hands:
        (pose,) = estimate_poses(scene.image, scene.labels)
        angles = np.array([pose.angles[name] for name in ANGLE_NAMES[:20]]).reshape(5, 4)
        assert (angles >= FINGER_LIMITS[..., 0]).all() and (angles <= FINGER_LIMITS[..., 1]).all()
        assert np.linalg.norm(pose.origin - scene.keypoints[0]) < 2 * pose.scale
        scores.append(score(pose, scene.keypoints))
        errors.append(np.abs(angles - truth.fingers).mean())
    assert np.mean(scores) > 0.9
    assert np.mean(errors) < 12


@pytest.mark.parametrize(("label", "least"), [(7, 0.8), (IGNORE, 0.8), (LIT, 0.55)])
def test_the_visible_part_of_a_partly_hidden_hand_is_matched(hands, label, least):
    scores = []
    for seed, (scene, _) in enumerate(hands):
        image, labels = hide_a_fifth(scene, seed, label)
        pose = estimate_poses(image, labels)[0]
        scores.append(score(pose, scene.keypoints))
        if label != LIT:
            covered = cv2.erode((labels == label).view(np.uint8), None) > 0
            assert not pose.visible[covered[tuple(np.rint(pose.keypoints).astype(int).T)]].any()
    assert np.mean(scores) > least


def test_the_photo_mostly_tells_palm_from_back_and_so_the_side():
    right = []
    for seed in range(12):
        left, palm = bool(seed % 2), bool(seed // 2 % 2)
        scene, _ = posed_hand(seed, "two", "paper", left=left, rotation=turn(20, 0, 180 * palm))
        (pose,) = estimate_poses(scene.image, scene.labels)
        assert not pose.is_poor
        right.append(pose.side == ("left" if left else "right") and pose.shows_palm == palm)
        assert pose.visible[KEYPOINT_NAMES.index("index_finger_tip")]
        assert pose.visible[KEYPOINT_NAMES.index("ring_finger_tip")] == pose.shows_palm
    assert sum(right) >= 10


def test_fingertips_outside_the_picture_are_not_visible():
    scene, _ = posed_hand(3, "spread", "paper", rotation=turn())
    top = int(scene.keypoints[11, 0]) + 3
    (pose,) = estimate_poses(scene.image[top:], scene.labels[top:])
    assert score(pose, scene.keypoints - (top, 0)) > 0.9
    assert not pose.visible[12] and pose.visible[[4, 10]].all()


def test_two_hands_of_different_size_get_two_poses_and_a_speck_none(three):
    large, small = three[0], posed_hand(4, "spread", "paper", shape=(90, 108))[0]
    image, labels = np.pad(large.image, ((0, 0), (0, 130), (0, 0))), np.ones((200, 370), np.uint8)
    image[50:140, 255:363], labels[50:140, 255:363] = small.image, small.labels
    labels[:, :240], labels[170:184, 300:314] = large.labels, HAND
    poses = estimate_poses(image, labels)
    assert poses[0].confidence >= poses[1].confidence
    one, other = sorted(poses, key=lambda pose: pose.origin[1])
    assert score(one, large.keypoints) > 0.9
    assert score(other, small.keypoints + np.array([50, 255])) > 0.9


def test_two_hands_that_touch_get_two_poses():
    scene, _ = posed_hand(3, "spread", "paper", sleeve=False, rotation=turn(), left=False)
    edge = np.flatnonzero((scene.labels[: int(scene.keypoints[0, 0])] == HAND).any(axis=0))[-1] - 2
    image, labels = (
        np.hstack([a[:, :edge], a[:, edge - 1 :: -1]]) for a in (scene.image, scene.labels)
    )
    one, other = sorted(estimate_poses(image, labels), key=lambda pose: pose.origin[1])
    assert score(one, scene.keypoints) > 0.9
    assert score(other, scene.keypoints * (1, -1) + (0, 2 * edge - 1)) > 0.9


@pytest.mark.parametrize("seed", range(6))
def test_heads_boxes_and_lumps_are_poor_matches(seed):
    assert all(pose.is_poor for pose in estimate_poses(*no_hand(seed)))


def test_skin_colour_makes_up_for_labels_that_run_the_fingers_together():
    scene, _ = posed_hand(5, "spread", "grass")
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (41, 41))
    mitten = cv2.morphologyEx((scene.labels == HAND).view(np.uint8), cv2.MORPH_CLOSE, disc)
    pose = estimate_poses(scene.image, np.where(mitten, HAND, LIT))[0]
    assert score(pose, scene.keypoints) > 0.9 and not pose.is_poor


def test_a_hand_is_found_in_clutter_without_labels():
    scenes = [posed_hand(seed, "horns", "desk")[0] for seed in range(4, 16)]
    poses = [estimate_poses(scene.image, None)[0] for scene in scenes]
    assert np.mean([score(p, s.keypoints) for p, s in zip(poses, scenes, strict=True)]) > 0.9
    ignored = estimate_poses(scenes[0].image, np.zeros_like(scenes[0].labels))[0]
    np.testing.assert_array_equal(ignored.keypoints, poses[0].keypoints)


def test_the_background_may_have_any_class(three):
    scene, _ = three
    (usual,) = estimate_poses(scene.image, scene.labels)
    for background in (IGNORE, 9):
        (pose,) = estimate_poses(scene.image, np.where(scene.labels == HAND, HAND, background))
        np.testing.assert_array_equal(pose.keypoints, usual.keypoints)


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a / 255,
        lambda a: a.astype("u2") * 257,
        lambda a: a[..., 1],
        lambda a: a.astype(int),
    ],
)
def test_any_type_of_image_gives_the_pose(three, convert):
    scene, _ = three
    assert score(estimate_poses(convert(scene.image), scene.labels)[0], scene.keypoints) > 0.9


def test_a_large_photo_gives_the_same_pose(three):
    scene, _ = three
    image, labels = (a.repeat(9, axis=0).repeat(9, axis=1) for a in (scene.image, scene.labels))
    (small,), (large,) = estimate_poses(scene.image, scene.labels), estimate_poses(image, labels)
    assert np.median(np.abs(large.keypoints - (9 * small.keypoints + 4))) < 9


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (3, 3000), (60, 80)])
def test_odd_masks_give_no_confident_pose(shape):
    noise = np.random.default_rng(0).integers(7, size=shape)
    assert estimate_poses(np.zeros(shape), np.full(shape, LIT)) == []
    for labels in (np.full(shape, HAND), noise, np.where(noise > 1, HAND, LIT), None):
        for pose in estimate_poses(np.zeros(shape), labels):
            assert pose.is_poor and np.isfinite(pose.keypoints).all()


@pytest.mark.parametrize(
    ("image", "labels", "message"),
    [
        (np.zeros((8, 8, 4)), np.ones((8, 8), int), r"shape.*\(8, 8, 4\)"),
        (np.zeros((8, 8)), np.ones((8, 9), int), "the image's shape"),
        (np.zeros((8, 8)), np.ones((8, 8), bool), "class ids"),
        (np.full((8, 8), "a"), None, "numbers"),
    ],
)
def test_bad_input_is_refused(image, labels, message):
    with pytest.raises(ValueError, match=message):
        estimate_poses(image, labels)
