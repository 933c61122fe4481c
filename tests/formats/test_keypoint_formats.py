import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from napari_handshadow.cli import main
from napari_handshadow.pose import ANGLE_NAMES

READERS_PYTHON = Path(sys.prefix, "readers/bin/python")


@pytest.fixture
def approved(open_session, hands, tmp_path):
    """Each image's poses, once exported. The first has point 4 hidden, and 20 off the photo."""
    session, poses = open_session(hands), []
    session.set_keypoints(True)
    session.wait()
    session.poses.toggle_visible(0, 4)
    (first,) = session.poses.current
    points = (*first.keypoints[:20], (-3.0, 10.0))
    for number in range(3):
        shown = session.poses.current
        poses.append(shown if number else (replace(first, keypoints=points),))
        session.approve(session.image.mask, poses[-1])
        session.wait()
    for folder, format in (("coco", "coco-keypoints"), ("yolo", "yolo-pose")):
        options = "--format", format, "--split", "100,0,0"
        assert main(["export", str(hands), str(tmp_path / folder), *options]) == 0
    return poses


def expected(pose):
    """Rows of x, y and COCO's flag."""
    rows = np.c_[np.array(pose.keypoints)[:, ::-1] + 0.5, np.add(pose.visible, 1)]
    return rows * (rows.min(axis=1, keepdims=True) >= 0)


@pytest.mark.skipif(not READERS_PYTHON.exists(), reason="./run test sets up the readers")
def test_others_read_coco_keypoints(approved, posed_scenes, tmp_path):
    truth = [
        (f"{number}.png", np.c_[hand[:, ::-1] + 0.5, np.ones(21)].ravel().tolist())
        for number, (_, _, hands) in enumerate(posed_scenes)
        for hand in hands
    ]
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    script = Path(__file__).with_name("keypoint_readers.py")
    subprocess.run([READERS_PYTHON, script, tmp_path], check=True)
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["precision"] == pytest.approx(1)
    assert (seen["names"][8], seen["bones"][0], len(seen["bones"])) == (
        "index_finger_tip",
        [1, 2],
        20,
    )
    for number, poses in enumerate(approved):
        in_order = sorted(poses, key=lambda pose: pose.keypoints[0][1])
        for (places, flags), pose in zip(
            sorted(seen["points"][str(number)]), in_order, strict=True
        ):
            assert_allclose(np.c_[np.reshape(places, (21, 2)), flags], expected(pose), atol=0.011)
    assert [seen["points"]["0"][0][1][point] for point in (0, 4, 20)] == [2, 1, 0]


def test_yolo_has_shares_of_the_photo_and_the_tables_have_the_angles(approved, tmp_path):
    root = tmp_path / "yolo"
    assert yaml.safe_load((root / "data.yaml").read_text())["kpt_shape"] == [21, 3]
    assert (root / "labels/train/2.txt").read_text() == ""
    for line, pose in zip(np.loadtxt(root / "labels/train/1.txt"), approved[1], strict=True):
        points = line[5:].reshape(21, 3)
        assert_allclose(points * (480, 200, 1), expected(pose), atol=0.011)
        assert (np.abs(points[:, :2] - line[1:3]) <= line[3:5] / 2).all()
    with (root / "joint-angles.csv").open(encoding="utf-8-sig", newline="") as file:
        tables = (
            list(csv.DictReader(file)),
            json.loads((root / "joint-angles.json").read_text())["hands"],
        )
    for rows in tables:
        for row, pose in zip(rows, approved[0] + approved[1], strict=True):
            assert [float(row[name]) for name in ANGLE_NAMES] == list(pose.angles)
            assert (row["side"], (root / row["image"]).is_file()) == (pose.side, True)
