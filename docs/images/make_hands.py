"""Take keypoints.png and gestures.png: the real window on rendered hands.

PYTHONPATH=tests/benchmarks xvfb-run -a -s "-screen 0 1400x900x24" python docs/images/make_hands.py
"""

import os
import tempfile
from pathlib import Path

import napari
import numpy as np
import PIL.Image
from footage import write_video
from gesture_clips import take
from posed_hands import posed_hand
from qtpy.QtTest import QTest

from napari_handshadow.labels import TASK_CLASSES
from napari_handshadow.ui.launch import dock_of, give_the_photo_room

HANDS = (1, "spread"), (2, "three")
GESTURES = "swipe left", "open", "wave"


def keypoints(editor, folder):
    hands = [posed_hand(seed, name, "paper", shape=(480, 440))[0] for seed, name in HANDS]
    PIL.Image.fromarray(np.hstack([hand.image for hand in hands])).save(folder / "two-hands.png")
    editor.open(folder, classes=TASK_CLASSES["hand"])
    editor.do("keypoints")
    editor.session.wait()
    poses = editor.session.poses
    poses.move(0, 8, poses.shown[0].keypoints[8])


def gestures(editor, folder):
    frames, ranges = [], []
    for seed in (1, 2, 3):
        for name in GESTURES:
            shown = take(name, seed).frames
            frames += shown[:1] * 12
            ranges.append((len(frames), len(frames) + len(shown) - 1))
            frames += shown
    editor.open(write_video(folder / "practice.mp4", frames, crf="10"))
    session = editor.session
    session.set_gestures(True)
    for (first, last), name in zip(ranges, GESTURES, strict=False):
        session.clips.select(first, last)
        session.gestures.tag(name)
    session.wait()
    session.gestures.pick(session.gestures.suggestions[2])


def main(scratch):
    viewer = napari.Viewer(title="Handshadow")
    dock = dock_of(viewer)
    give_the_photo_room(dock)
    dock.window().resize(1280, 720)
    for stage in (keypoints, gestures):
        (folder := scratch / stage.__name__).mkdir()
        stage(dock.editor, folder)
        dock.editor.session.wait()
        dock.editor.refresh()
        QTest.qWait(1000)
        dock.window().grab().save(str(Path(__file__).with_name(f"{stage.__name__}.png")))
    viewer.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDSHADOW_DATA"] = scratch
        main(Path(scratch))
