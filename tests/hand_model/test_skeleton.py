from dataclasses import replace

import numpy as np

from napari_handshadow.hand_model import BONES, FINGER_LIMITS, Pose, articulate, random_pose


def bone_lengths(pose):
    joints = articulate(pose).joints
    return [np.linalg.norm(joints[a] - joints[b]) for a, b in BONES]


def test_bones_keep_their_length_in_any_pose():
    random = np.random.default_rng(0)
    for _ in range(20):
        np.testing.assert_allclose(bone_lengths(random_pose(random)), bone_lengths(Pose()))


def test_a_right_hand_seen_from_its_back_has_its_thumb_on_the_left():
    tips = articulate(Pose()).joints[[4, 8, 12, 16, 20]]
    assert (np.diff(tips[:, 0]) > 0).all()
    assert tips[:, 1].argmax() == 2


def test_a_left_hand_mirrors_a_right_one():
    right = replace(random_pose(np.random.default_rng(1)), rotation=np.eye(3), left=False)
    mirrored = articulate(replace(right, left=True)).joints * (-1, 1, 1)
    np.testing.assert_allclose(mirrored, articulate(right).joints)


def test_joints_stop_at_their_limits_and_flex_towards_the_palm():
    forced = articulate(Pose(fingers=np.full((5, 4), 500.0))).joints
    np.testing.assert_allclose(forced, articulate(Pose(fingers=FINGER_LIMITS[..., 1])).joints)
    assert (forced[[6, 10, 14, 18], 2] < -3).all()
