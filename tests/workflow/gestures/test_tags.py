import csv
import json
import shutil
import sqlite3

import numpy as np
import pytest
from footage import write_video

from napari_handshadow import Review, export_labels, gesture
from napari_handshadow.cli import main
from napari_handshadow.formats import ExportError
from napari_handshadow.project import ProjectError
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.gestures.observing import observations_of

CLASSES = (1, 2, 4)


def tag(session, first, last, name):
    session.clips.select(first, last)
    session.gestures.tag(name)


def tags(session):
    return [(span.numbers[0], span.numbers[-1], span.name) for span in session.gestures.tags]


def test_tags_never_overlap_and_undo_takes_them_back_in_turn_with_strokes(
    open_session, video, paint
):
    session = open_session(video, CLASSES)
    tag(session, 0, 20, "  wave\n")
    paint(session, np.s_[:5, :5], 4, pin=True)
    tag(session, 5, 8, "stop")
    assert tags(session) == [(0, 4, "wave"), (5, 8, "stop"), (9, 20, "wave")]
    tag(session, 12, 30, "wave")
    tag(session, 5, 8, "halt")
    session.clips.go_to(2)
    session.gestures.remove()
    last = [(5, 8, "halt"), (12, 30, "wave")]
    assert tags(session) == tags(open_session(video)) == last
    session.clips.go_to(0)
    for _ in range(4):
        session.undo()
    assert (tags(session), session.image.head.annotation.has_marks) == ([(0, 20, "wave")], True)
    session.undo()
    assert (tags(session), session.image.head.annotation.has_marks) == ([(0, 20, "wave")], False)
    session.undo()
    assert tags(session) == tags(open_session(video)) == []
    for _ in range(6):
        session.redo()
    assert tags(session) == last
    for name in (" ", "a" * 81, "a\0"):
        with pytest.raises(ProjectError, match="name"):
            tag(session, 0, 1, name)


def test_tags_in_one_clip_are_suggested_in_another_and_exported_once_accepted(
    open_session, gesturing, tmp_path
):
    path, ranges = gesturing
    other = shutil.copy(path, path.with_name("other.mp4"))
    teacher = open_session(path, CLASSES)
    names = ["=swipe", "<b>öffnen"] * 2
    for numbers, name in zip(ranges[:2], names, strict=False):
        tag(teacher, numbers[0], numbers[-1], name)
    session = open_session(other)
    session.set_gestures(True)
    session.wait()
    assert [span.name for span in session.gestures.suggestions] == names
    for span, numbers in zip(session.gestures.suggestions, ranges, strict=True):
        assert numbers[len(numbers) // 2] in span.numbers

    with pytest.raises(ExportError, match="No clip here has a gesture tag"):
        export_labels(other, tmp_path / "out", "gestures")
    session.gestures.pick_next()
    session.gestures.remove()
    accepted = session.gestures.picked
    session.gestures.tag()
    session.wait()
    assert len(session.gestures.suggestions) == 2
    assert main(["export", str(path.parent), str(tmp_path / "out"), "--format", "gestures"]) == 0
    found = json.loads((tmp_path / "out/gestures.json").read_text())["tags"]
    assert [(t["clip"], t["gesture"], t["first_frame"], t["last_frame"]) for t in found] == [
        ("all.mp4", names[0], ranges[0][0], ranges[0][-1]),
        ("all.mp4", names[1], ranges[1][0], ranges[1][-1]),
        ("other.mp4", accepted.name, accepted.numbers[0], accepted.numbers[-1]),
    ]
    assert found[0]["first_seconds"] == pytest.approx(session.clips.clip.frames.time(ranges[0][0]))
    with (tmp_path / "out/gestures.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["gesture"] for row in csv.DictReader(file)][:2] == ["'=swipe", names[1]]
    summary = export_labels(path.parent, tmp_path / "out", "gestures", unapproved=True)
    assert (summary.exported, summary.unapproved) == (8, 5)


def test_observing_is_cached_uses_the_users_masks_and_keeps_blur_out_of_exports(
    open_session, gesturing, paint, tmp_path, monkeypatch
):
    path, _ = gesturing
    session = open_session(path, CLASSES)
    file, clip = session.project.path, session.clips.clip
    blurred = np.flatnonzero(observations_of(file, clip).blurred)
    for number in (0, blurred[len(blurred) // 4]):
        session.clips.go_to(number)
        session.wait()
        session.approve(session.image.mask)
    summary = export_labels(path, tmp_path / "out", blurred=False)
    assert (summary.exported, summary.left_out["blurred"]) == (1, 1)
    assert export_labels(path, tmp_path / "out").exported == 2

    given = []
    monkeypatch.setattr(
        gesture, "observe", lambda _, labels, **__: given.append(labels(0)) or 1 / 0
    )
    observations_of(file, clip)
    assert not given
    session.clips.go_to(0)
    session.wait()
    paint(session, np.s_[:9, :9], 4, pin=True)
    with pytest.raises(ZeroDivisionError):
        observations_of(file, clip)
    assert np.array_equal(given[0], session.image.mask.labels)


def test_merging_takes_their_tags_and_keeps_ours(open_session, video, tmp_path):
    ours = open_session(video, CLASSES)
    for first in (0, 5, 10):
        tag(ours, first, first + 3, "a")
    copy = shutil.copytree(video.parent, tmp_path / "copy")
    theirs = open_session(copy)
    tag(theirs, 0, 3, "renamed")
    theirs.clips.go_to(6)
    theirs.gestures.remove()
    for session, name in ((ours, "ours"), (theirs, "theirs")):
        tag(session, 10, 13, name)
        tag(session, 20, 25, name)
    tag(theirs, 30, 35, "new")
    with Review(video) as review:
        assert "Took 3 of their gesture tags. Left out 2" in str(review.merge(copy))
        assert "of their gesture tags. Left" not in str(review.merge(copy))
    ours.reload()
    assert tags(ours) == [(0, 3, "renamed"), (10, 13, "ours"), (20, 25, "ours"), (30, 35, "new")]


def test_tags_of_a_replaced_video_or_damaged_ones_are_not_exported(open_session, video, tmp_path):
    session = open_session(video, CLASSES)
    tag(session, 0, 9, "wave")
    write_video(video, [np.zeros((32, 32, 3), np.uint8)] * 40)
    with pytest.raises(ExportError, match="changed since it was tagged"):
        export_labels(video, tmp_path / "out", "gestures")
    with sqlite3.connect(session.project.path) as file:
        file.execute("UPDATE revisions SET details = json_set(details, '$.name', 5)")
    file.close()
    assert open_session(video).gestures.problem == "The stored gesture tags are damaged."
    with pytest.raises(ProjectError, match="tags are damaged"):
        export_labels(video, tmp_path / "out", "gestures")


def test_a_tag_stays_on_its_frames_when_a_folder_gains_one(open_session, photos, tmp_path):
    open_dataset(photos, classes=CLASSES, clip=True).project.close()
    tag(open_session(photos), 1, 2, "wave")
    shutil.copy(photos / "1.png", photos / "0.png")
    assert tags(open_session(photos)) == [(2, 3, "wave")]
    export_labels(photos, tmp_path / "out", "gestures")
    (found,) = json.loads((tmp_path / "out/gestures.json").read_text())["tags"]
    assert (found["first_frame"], found["first_seconds"]) == (2, None)
