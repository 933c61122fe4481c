import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest

from napari_handshadow.project import Status
from napari_handshadow.workflow.poses.fitting import Fitter


def poses_seen(user):
    user.look()
    overlay, poses = user.editor.canvas.poses, user.session.poses
    user.qtbot.waitUntil(lambda: not poses.is_busy and overlay.seen == poses.shown, timeout=300_000)
    return overlay.seen


@pytest.fixture
def poser(newcomer, hands):
    newcomer.editor.open(hands)
    newcomer.look()
    newcomer.press("H")
    return newcomer


def test_keypoints_are_corrected_with_the_mouse_and_approved_with_the_mask(poser, paint):
    session, (first,) = poser.session, poses_seen(poser)
    tip, head, midway = np.array(first.keypoints[8]), session.image.head, []

    def look_midway():
        poser.qtbot.wait(20)
        midway.append((session.poses.shown[0].keypoints[7], session.image.head is head))

    poser.drag(tuple(tip), tuple(tip + 8), midway=look_midway)
    assert len({first.keypoints[7], *(place for place, _ in midway)}) == 3
    assert all(is_unsaved for _, is_unsaved in midway)
    (moved,) = session.project.revisions.head(session.image.item.id).annotation.poses
    assert np.abs(moved.keypoints[8] - (tip + 8)).max() < 0.6
    assert not session.image.annotation.has_marks
    place = poser.at(moved.keypoints[8])
    wrist = poser.canvas.grab().toImage().pixelColor(poser.at(moved.keypoints[0]))
    assert wrist.name() == "#ffffff"

    poser.drag(moved.keypoints[4], button=Qt.RightButton)
    QTest.mouseDClick(poser.canvas, Qt.LeftButton, pos=place)
    poser.press("X")
    (last,) = poses_seen(poser)
    assert (last.visible[4], last.fixed, last.side != moved.side) == (False, (), True)
    poser.press("Del", "Shift+H")
    assert poses_seen(poser) == ()
    poser.drag(first.keypoints[0], first.keypoints[9])
    assert poses_seen(poser)[0].fixed == (0, 9)
    poser.press("Ctrl+Z", "Ctrl+Z")
    assert poses_seen(poser) == (last,)
    poser.press("Return")
    assert session.project.revisions.head(session.items[0].id).annotation.approved_poses == (last,)
    poser.press("Return")  # too soon to have seen the next image's
    assert session.index == 1
    assert len(poses_seen(poser)) == 2

    paint(session, np.s_[:9, -9:], 2, pin=True)  # the hidden fill was last drawn at another size
    poser.editor.refresh()
    poser.press("H")
    assert poser.viewer.layers["Mask"].visible and poser.look()[0, -1] == 2

    poser.dock.window().resize(1366, 700)
    poser.qtbot.wait(100)
    assert poser.dock.verticalScrollBar().maximum() == 0


def test_a_poor_match_says_so_and_needs_a_second_enter(poser, paint):
    poser.press("D", "D", "B")
    poser.look()
    paint(poser.session, np.s_[60:140, 90:150], 4, pin=True)
    poser.editor.refresh()
    assert len(poses_seen(poser)) == 1
    assert "poor match" in poser.dock.guidance.text.text()
    poser.press("Return")
    assert poser.session.count(Status.APPROVED) == 0
    poser.press("Return")
    assert poser.session.count(Status.APPROVED) == 1


def test_a_drag_that_changes_the_side_says_so(poser, monkeypatch):
    (first,) = poses_seen(poser)
    monkeypatch.setattr(Fitter, "moved", lambda fitter, pose, *_, **__: fitter.flipped(pose))
    poser.drag(first.keypoints[8], tuple(np.add(first.keypoints[8], 8)))
    (moved,) = poses_seen(poser)
    assert moved.side != first.side
    assert f"fits a {moved.side} hand better" in poser.dock.guidance.text.text()


def test_a_drag_pans_away_from_the_keypoints_or_with_space(poser):
    (pose,), camera = poses_seen(poser), poser.viewer.scene.camera
    centres = {camera.center}
    poser.drag((2, 2), (2, 40))
    centres.add(camera.center)
    QTest.keyPress(poser.canvas, Qt.Key_Space)
    poser.drag(pose.keypoints[8], tuple(np.add(pose.keypoints[8], 20)))
    QTest.keyRelease(poser.canvas, Qt.Key_Space)
    assert len(centres | {camera.center}) == 3
    assert poses_seen(poser) == (pose,)
