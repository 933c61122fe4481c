from dataclasses import replace

import numpy as np
import pytest
from posed_hands import BEYOND_KNUCKLES

from napari_handshadow import hand_model
from napari_handshadow.hand_model.shape import flesh
from napari_handshadow.hand_model.skeleton import turn
from napari_handshadow.pose import ANGLE_NAMES, prior, rig
from napari_handshadow.pose.hand_pose import pose_of, state_of

CAMERA = hand_model.Camera((160, 160), 0.25)


def random_state(seed):
    random = np.random.default_rng(seed)
    state = prior.SHAPES[random.integers(len(prior.SHAPES))].copy()
    state[: rig.ROW] += random.normal(0, 0.4, rig.ROW)
    state[: rig.FREE] = state[: rig.FREE].clip(*prior.LIMITS)
    state[[rig.ROW, rig.COLUMN, rig.LOG_SCALE]] = 79.5, 79.5, np.log(4)
    state[[rig.MIRROR, rig.FACING]] = (-1) ** seed, (-1) ** (seed // 2)
    return state


def as_pose(state):
    return pose_of(state, rig.keypoints_of(state), np.ones(21, bool), 1.0, {}, False)


def skeleton_of(pose):
    """The hand that ``hand_model`` makes of a pose's named angles."""
    angles = np.array([pose.angles[name] for name in ANGLE_NAMES])
    model = hand_model.Pose(angles[:20].reshape(5, 4), angles[20:22], left=pose.side == "left")
    mirror = np.diag([-1 if model.left else 1, 1, 1])
    bend = hand_model.articulate(model).frames[0] @ mirror
    return hand_model.articulate(replace(model, rotation=turn(*angles[22:]) @ bend.T))


@pytest.mark.parametrize("seed", range(8))
def test_the_named_angles_give_the_same_hand_in_the_model(seed):
    state = random_state(seed)
    pose = as_pose(state)
    skeleton = skeleton_of(pose)
    expected = np.c_[CAMERA.project(skeleton.joints), 4 * skeleton.joints[:, 2]]
    nodes = rig.project(state)[0]
    np.testing.assert_allclose(nodes[BEYOND_KNUCKLES], expected[BEYOND_KNUCKLES], atol=1e-4)
    np.testing.assert_allclose(state_of(pose), state, atol=1e-6)

    rendered = CAMERA.look(flesh(skeleton, hand_model.Build()))[0] > 0.5
    pixels = np.moveaxis(np.indices(CAMERA.shape), 0, -1)
    near = np.linalg.norm(pixels - pose.keypoints[9], axis=2) < 45
    flat = rig.distance_from(state, pixels) < 0
    assert (flat & rendered & near).sum() / ((flat | rendered) & near).sum() > 0.88


@pytest.mark.parametrize("seed", range(4))
def test_derivatives_agree_with_differences(seed):
    state = random_state(seed)
    state[rig.FINGER_GIRTH : rig.FREE] = 0.1
    slopes = rig.project(state)[2]
    for entry, step in enumerate(1e-6 * np.eye(rig.STATE_SIZE)[: rig.FREE]):
        moved = rig.project(state + step)[0] - rig.project(state - step)[0]
        np.testing.assert_allclose(slopes[..., entry], moved[:, :2] / 2e-6, atol=1e-4)
