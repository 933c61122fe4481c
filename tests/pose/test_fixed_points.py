import json

import numpy as np
import pytest
from posed_hands import BEYOND_KNUCKLES, correct, posed_hand

from napari_handshadow import estimate_poses
from napari_handshadow.labels import LIT
from napari_handshadow.pose import HandPose, PoseFitter


@pytest.fixture
def fitter(three):
    return PoseFitter(three[0].image, three[0].labels)


def test_fixed_points_come_back_exactly_however_far(three):
    fixed = {8: (12.25, 30.5), 0: (-900.0, 4000.0)}
    (pose,) = estimate_poses(three[0].image, three[0].labels, fixed)
    assert pose.fixed == fixed
    assert pose.keypoints[[8, 0]].tolist() == [[12.25, 30.5], [-900, 4000]]
    assert np.isfinite(pose.keypoints).all() and pose.is_poor and not pose.visible[0]


def test_fixed_points_can_demand_another_shape():
    scene, _ = posed_hand(8, "point", "paper")
    (pose,) = estimate_poses(scene.image, scene.labels)
    assert pose.angles["index_finger_pip"] < 30 < pose.angles["middle_finger_pip"]
    fixed = {12: scene.keypoints[8], 8: scene.keypoints[5]}
    (pose,) = estimate_poses(scene.image, scene.labels, fixed)
    assert pose.angles["middle_finger_pip"] < 30 < pose.angles["index_finger_pip"]


def test_fixed_points_can_demand_the_mirrored_hand():
    scene, _ = posed_hand(9, "spread", "paper")
    fitter = PoseFitter(scene.image, scene.labels)
    (pose,) = fitter.estimate()
    swapped = fitter.refit(pose, {4: pose.keypoints[20], 20: pose.keypoints[4]})
    assert (swapped.side == pose.side) != (swapped.shows_palm == pose.shows_palm)
    assert np.linalg.norm(swapped.keypoints[8] - pose.keypoints[16]) < 2 * pose.scale


def test_a_quick_refit_bends_the_dragged_finger_and_leaves_the_rest(fitter):
    (start,) = fitter.estimate()
    pose, way = start, (start.keypoints[5] - start.keypoints[8]) / 3
    for share in np.linspace(0.1, 1, 10):
        pose = fitter.refit(pose, {8: start.keypoints[8] + share * way}, quick=True)
    moved = np.linalg.norm(pose.keypoints - start.keypoints, axis=1) / np.linalg.norm(way)
    assert moved[8] == pytest.approx(1) and moved[7] > 0.4
    assert moved[[0, 4, 12]].max() < 0.3
    assert pose.side == start.side


def test_fixed_points_go_to_the_nearest_hand(three):
    scene, _ = three
    image, labels = (np.hstack([a, 0 * a[:, :40] + 1, a]) for a in (scene.image, scene.labels))
    first, second = ({8: tuple(scene.keypoints[8] + (0, shift))} for shift in (0, 280))
    for fixed, expected in ((second, [{}, second]), ([second, first], [first, second])):
        poses = sorted(estimate_poses(image, labels, fixed), key=lambda pose: pose.origin[1])
        assert [pose.fixed for pose in poses] == expected


def test_fixed_points_make_a_hand_where_the_labels_have_none(three):
    scene, _ = three
    fitter = PoseFitter(scene.image, np.full_like(scene.labels, LIT))
    (pose,) = fitter.estimate({8: scene.keypoints[8]})
    assert pose.is_poor
    pose = fitter.refit(pose, {n: scene.keypoints[n] for n in (0, 4, 8, 12, 16, 20)})
    assert correct(pose.keypoints, scene.keypoints)[BEYOND_KNUCKLES].mean() > 0.9


def test_an_added_hand_is_not_drawn_to_the_one_that_was_found(three, fitter):
    elsewhere = three[0].keypoints + np.array([0, 400])
    pose = fitter.refit(fitter.add({n: elsewhere[n] for n in (0, 4, 8, 12, 16, 20)}))
    assert correct(pose.keypoints, elsewhere)[BEYOND_KNUCKLES].mean() > 0.9
    with pytest.raises(ValueError, match="at least one"):
        fitter.add({})


def test_a_side_that_the_user_chose_stays(fitter):
    (pose,) = fitter.estimate()
    other = "left" if pose.side == "right" else "right"
    turned = fitter.refit(pose, side=other)
    assert (turned.side, turned.shows_palm) == (other, not pose.shows_palm)
    assert fitter.refit(turned, {8: pose.keypoints[8]}).side == other
    with pytest.raises(ValueError, match="'left' or 'right'"):
        fitter.refit(pose, side="up")


def test_a_pose_refits_the_same_after_json(three, fitter):
    (pose,) = fitter.estimate({np.int64(8): three[0].keypoints[8]})
    stored = HandPose.from_dict(json.loads(json.dumps(pose.to_dict(), allow_nan=False)))
    assert stored.to_dict() == pose.to_dict()
    later = PoseFitter(three[0].image, three[0].labels)
    for quick in (True, False):
        refitted = later.refit(stored, quick=quick)
        assert refitted.to_dict() == fitter.refit(pose, quick=quick).to_dict()
        assert refitted.fixed == pose.fixed
        assert np.abs(refitted.keypoints - pose.keypoints).mean() < 2


@pytest.mark.parametrize(
    "damage",
    [
        {"angles": {}},
        {"scale": 0},
        {"keypoints": [1]},
        {"side": 3},
        {"proportions": []},
        {"fixed": 1},
    ],
)
def test_a_damaged_pose_is_refused(fitter, damage):
    with pytest.raises(ValueError, match="not a stored hand pose"):
        HandPose.from_dict(fitter.estimate()[0].to_dict() | damage)


@pytest.mark.parametrize(
    "fixed", [{21: (0, 0)}, {"8": (0, 0)}, {8: (0, np.nan)}, {8: (1, 2, 3)}, {8: "ab"}, [(1, 2)]]
)
def test_bad_fixed_points_are_refused(fitter, fixed):
    with pytest.raises(ValueError, match="fixed"):
        fitter.estimate(fixed)
