import numpy as np
import pytest
from footage import scene
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest

from napari_handshadow.project import Status
from napari_handshadow.ui.timeline.tracks import Track, draw_bars


@pytest.fixture
def viewer(newcomer, video):
    newcomer.editor.open(video)
    newcomer.look()
    return newcomer


def drag(user, first, last, modifier=Qt.NoModifier):
    strip = user.dock.timeline.strip
    start, end = (QPoint(round(strip.margin + strip.scale.x(n + 0.5)), 20) for n in (first, last))
    QTest.mousePress(strip, Qt.LeftButton, modifier, start)
    QTest.mouseMove(strip, end)
    QTest.mouseRelease(strip, Qt.LeftButton, modifier, end)


def finish(user):
    user.qtbot.waitUntil(lambda: not user.session.clips.job, timeout=120_000)


def test_a_clip_is_labelled_with_the_mouse_and_a_few_keys(viewer):
    session = viewer.session
    drag(viewer, 3, 20)
    assert (viewer.look() == 4)[scene(20)[1] == 4].mean() > 0.9
    assert np.array_equal(viewer.viewer.layers["Photo"].data, session.clips.clip.frames[20])
    viewer.viewer.scene.camera.zoom = zoom = viewer.viewer.scene.camera.zoom * 0.8
    viewer.drag((85, 100), (85, 115))
    viewer.look()
    viewer.press("Return")
    finish(viewer)
    assert (session.count(Status.APPROVED), session.count(Status.SUGGESTED)) == (1, 39)
    viewer.press("J")
    assert session.clips.number not in (20, 21)
    viewer.look()
    assert viewer.viewer.scene.camera.zoom == zoom

    drag(viewer, 12, 5, Qt.ShiftModifier)
    assert session.clips.selection == range(5, 13)
    viewer.press("L")
    viewer.qtbot.waitUntil(lambda: not session.clips.is_playing, timeout=60_000)
    assert session.clips.number == 12
    viewer.press("Shift+Return")
    finish(viewer)
    assert session.clips.clip.keyframes == {*range(5, 13), 20}
    viewer.press("Ctrl+Z", "Shift+D", "I", "D", "D", "I", "A")
    assert session.clips.clip.keyframes == {20}
    assert session.clips.selection == range(20, 23)


def test_the_timeline_takes_tracks_fits_a_laptop_and_leaves_for_photos(viewer, photos):
    class Halves(Track):
        title = "Half"

        def draw(self, painter, scale, session):
            draw_bars(painter, scale, np.arange(40) >= 20, self.height, "#00ffff")

    timeline, window = viewer.dock.timeline, viewer.dock.window()
    timeline.add_track(Halves())
    window.resize(1366, 700)
    viewer.editor.refresh()
    viewer.qtbot.wait(100)
    picture = timeline.strip.grab().toImage()
    row = [picture.pixelColor(picture.width() * n // 4, picture.height() - 6) for n in (1, 3)]
    assert [colour.name() == "#00ffff" for colour in row] == [False, True]
    assert (window.width(), window.height()) == (1366, 700)
    assert viewer.dock.verticalScrollBar().maximum() == 0
    viewer.editor.open(photos, classes=(1, 2))
    assert not timeline.isVisible()
