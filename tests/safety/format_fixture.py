"""Makes the project that later releases must open whole, from rendered pictures.

    PYTHONPATH=tests/benchmarks python -m tests.safety.format_fixture

Run it once for each new format version. A folder that it has made is never changed.
"""

import hashlib
import json
import os
import shutil
import tempfile
from contextlib import closing
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from footage import write_video
from hand_clips import hand_clip

from napari_handshadow import import_labels
from napari_handshadow.labels import HAND, IGNORE_PIN, LIT, PENUMBRA, SHADOW
from napari_handshadow.project import Packed, new_class
from napari_handshadow.project.schema import FORMAT_VERSION
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.editing.edits import Patch
from napari_handshadow.workflow.editing.session import Session
from napari_handshadow.workflow.review.merging import merge

PROJECTS = Path(__file__).with_name("projects")


def contents(dataset):
    """All that the project holds, as JSON has it, with each array as a hash of its pixels."""
    project, items = dataset.project, {}
    for item in dataset.items:
        states, revision = [], project.revisions.head(item.id)
        while revision:
            states.append(revision.annotation)
            revision = revision.undo and project.revisions.get(revision.undo)
        items[item.name] = {
            "status": item.status,
            "clip": item.clip,
            "undo": states,
            "versions": [version.revision.annotation for version in project.versions.of(item.id)],
            "flags": project.findings.flags(item.id),
        }
    whole = {"settings": project.settings, "classes": project.classes, "tags": project.tags.log()}
    return json.loads(json.dumps(whole | {"items": items}, default=_plain))


def _plain(value):
    if isinstance(value, Packed):
        return hashlib.sha256(value.unpack()).hexdigest()[:12]
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _patch(row, column, value):
    window = np.s_[row : row + 6, column : column + 12]
    return Patch(window, np.ones((6, 12), bool), np.full((6, 12), value, np.uint8))


def _go(session, name):
    session.go_to([item.name for item in session.items].index(name))
    session.wait()


def _approve(session):
    session.wait()
    assert session.approve(session.image.mask, session.poses.current)
    session.wait()


def _write_pictures(folder, masks):
    frames, truths = hand_clip(1, "sweeping", count=8, shape=(96, 128))
    for path in (folder / "take", masks):
        path.mkdir(parents=True)
    write_video(folder / "walk.mp4", frames, crf="24")
    names = ["approved", "draft", "imported", "skipped", "snapped", "그림자", "take/0", "take/1"]
    for name, frame in zip(names, frames, strict=True):
        jpeg = cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        (folder / f"{name}.jpg").write_bytes(jpeg.tobytes())
    cv2.imwrite(str(masks / "imported.png"), (truths[2] == HAND) * np.uint8(255))


def _label_photos(session):
    project = session.project
    project.save_class(own := new_class(project.classes, "Sleeve"))
    project.save_class(replace(project.classes[1], name="Umbra", colour="#3060ff"))
    _go(session, "draft.jpg")
    session.paint(_patch(5, 5, SHADOW))
    session.paint(_patch(80, 5, own.id), pin=True)
    session.paint(_patch(80, 100, IGNORE_PIN))
    session.removal.set_weights((1.0, 2.0, 0.5, 1.5))
    session.removal.mark_flaw(_patch(40, 40, 1))
    session.paint(_patch(5, 100, LIT))
    session.undo()
    _go(session, "skipped.jpg")
    session.skip()
    _go(session, "snapped.jpg")
    session.snap()
    session.wait()
    _go(session, "take/1.jpg")
    _approve(session)
    session.set_keypoints(True)
    _go(session, "approved.jpg")
    session.paint(_patch(80, 5, own.id))
    session.wait()
    if not session.poses.shown:
        session.poses.add((70, 64), (45, 64))
    session.poses.move(0, 8, (30, 60))
    session.poses.toggle_visible(0, 4)
    _approve(session)
    session.set_keypoints(False)


def _label_clip(session):
    _go(session, "walk.mp4#2")
    session.paint(_patch(5, 5, LIT))
    _approve(session)
    session.clips.select(5, 6)
    session.clips.approve_selection()
    session.wait()
    for first, last, name in ((1, 3, "wave"), (5, 7, "point")):
        session.clips.select(first, last)
        session.gestures.tag(name)
    session.clips.select(5, 7)
    session.gestures.remove()


def make(folder, scratch):
    _write_pictures(folder, scratch / "masks")
    open_dataset(folder, classes=(LIT, SHADOW, PENUMBRA, HAND)).project.close()
    open_dataset(folder / "take", clip=True).project.close()
    import_labels(folder, scratch / "masks", foreground="hand")
    colleague = shutil.copytree(folder, scratch / "colleague")
    for source, row in ((colleague, 5), (folder, 80)):
        with closing(Session(open_dataset(source))) as session:
            _go(session, "그림자.jpg")
            session.paint(_patch(row, 5, SHADOW), pin=True)
            _approve(session)
    with closing(Session(open_dataset(folder))) as session:
        _label_photos(session)
        _label_clip(session)
        merge(session.dataset, colleague)
        session.project.configure(keypoints=True, gestures=True)
    dataset = open_dataset(folder)
    with dataset.project:
        (folder / "contents.json").write_text(json.dumps(contents(dataset)) + "\n")


if __name__ == "__main__":
    os.environ["LOGNAME"] = "fixture"
    with tempfile.TemporaryDirectory() as scratch:
        make(PROJECTS / f"format-{FORMAT_VERSION}", Path(scratch))
