import json
import shutil
import sqlite3

import numpy as np
import pytest
from posed_hands import correct

from napari_handshadow import Review, export_labels
from napari_handshadow.formats import ExportError
from napari_handshadow.project import Status


@pytest.fixture
def open_hands(open_session, hands):
    def open_(folder=hands):
        session = open_session(folder)
        session.set_keypoints(True)
        session.wait()
        return session

    return open_


def approve(session):
    assert session.approve(session.image.mask, session.poses.current)
    session.wait()


def test_each_hand_gets_a_pose_that_follows_the_mask_until_it_is_edited(
    open_hands, posed_scenes, paint
):
    session = open_hands()
    session.go_to(1)
    session.wait()
    poses = sorted(session.poses.current, key=lambda pose: pose.origin[1])
    for pose, truth in zip(poses, posed_scenes[1][2], strict=True):
        assert correct(np.array(pose.keypoints), truth).mean() > 0.8
    paint(session, np.s_[:, 240:], 1, pin=True)
    assert len(session.poses.current) == 1
    session.poses.flip(0)
    edited = session.poses.current
    paint(session, np.s_[:, :240], 1, pin=True)
    assert session.poses.current == edited
    session.poses.reset()
    assert session.poses.current == ()


def test_every_edit_is_one_saved_step(open_hands):
    session = open_hands()
    poses, steps = session.poses, [session.poses.current]
    place = tuple(np.round(steps[0][0].keypoints[8]) + 6)
    for edit in (
        lambda: poses.toggle_visible(0, 4),
        lambda: (poses.drag(0, 8, (50, 50)), poses.move(0, 8, place)),
        lambda: poses.flip(0),
        lambda: poses.free(0, 8),
        lambda: poses.delete(0),
        lambda: poses.add(*(steps[0][0].keypoints[point] for point in (0, 9))),
    ):
        edit()
        steps.append(poses.current)
    (first,), _, (moved,), (flipped,), (freed,), none, (added,) = steps
    assert moved.keypoints[8] == flipped.keypoints[8] == place != freed.keypoints[8]
    assert moved.keypoints[7] != first.keypoints[7]
    assert flipped.side == freed.side != moved.side
    assert first.visible[4] and not freed.visible[4]
    assert none == ()
    assert correct(np.array(added.keypoints), np.array(first.keypoints)).mean() > 0.8

    again = open_hands()
    for step in steps[:0:-1]:
        assert again.poses.current == step
        again.undo()
    assert again.image.item.status == Status.SUGGESTED
    again.redo()
    assert again.poses.current == steps[1]


def test_only_poses_that_were_approved_are_exported(open_hands, hands, tmp_path):
    def export(**options):
        summary = export_labels(hands, tmp_path / "out", "yolo-pose", split=[1], **options)
        files = sorted((tmp_path / "out/labels/train").iterdir())
        return summary, {file.stem: file.read_text() for file in files}

    session = open_hands()
    assert session.approve(session.image.mask)
    with pytest.raises(ExportError, match="1 not checked for keypoints"):
        export()
    summary, texts = export(unapproved=True)
    assert (summary.unapproved, [text.count("\n") for text in texts.values()]) == (3, [1, 2, 0])

    session.go_to(0)
    session.wait()
    approve(session)
    session.poses.delete(0)
    session.poses.delete(0)
    approve(session)
    approve(session)
    summary, approved = export()
    assert approved == {"0": texts["0"], "2": ""}
    assert summary.left_out == {"with a hand but no pose": 1}
    session.go_to(0)
    session.wait()
    session.poses.move(0, 8, (30, 30))
    summary, later = export()
    assert (later, summary.edited_since) == (approved, 1)


def test_poses_are_merged_and_restored(open_hands, hands, tmp_path):
    copy = shutil.copytree(hands, tmp_path / "copy")
    ours, theirs = open_hands(), open_hands(copy)
    mine = ours.poses.current
    approve(ours)
    theirs.poses.flip(0)
    flipped = theirs.poses.current
    approve(theirs)
    second = theirs.poses.current
    approve(theirs)

    def stored(number):
        return ours.project.revisions.head(ours.items[number].id).annotation.approved_poses

    with Review(hands) as review:
        merged = review.merge(copy)
        assert (merged.taken, merged.conflicts, stored(0), stored(1)) == (1, 1, mine, second)
        first, colleagues = review.versions("0.png")
        review.restore("0.png", colleagues)
        assert stored(0) == flipped
        review.restore("0.png", first)
        assert stored(0) == mine


@pytest.mark.parametrize(
    "damage",
    [
        lambda pose: pose | {"scale": 0},
        lambda pose: pose | {"keypoints": pose["keypoints"][1:]},
        lambda pose: pose | {"fixed": [21]},
        lambda pose: pose | {"angles": "=1+1"},
        lambda pose: pose | {"side": "<b>left"},
        lambda pose: 7,
    ],
)
def test_a_damaged_pose_stops_only_its_image(open_hands, hands, damage):
    session = open_hands()
    session.poses.flip(0)
    with sqlite3.connect(session.project.path) as file:
        id, text = file.execute("SELECT max(id), details FROM revisions").fetchone()
        details = json.loads(text)
        details["poses"] = [damage(details["poses"][0])]
        file.execute("UPDATE revisions SET details = ? WHERE id = ?", (json.dumps(details), id))
    file.close()
    again = open_hands()
    assert again.image.problem == "The stored labels are damaged."
    again.skip()
    again.wait()
    assert (len(again.poses.current), again.history.failure) == (2, None)
