import shutil

import numpy as np
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QPushButton


def at(strip, number, title="Status"):
    top = next(top for track, top in strip._rows() if track.title == title)
    return QPoint(round(strip.margin + strip.scale.x(number + 0.5)), top + 5)


def type_name(name):
    QTest.keyClicks(QApplication.focusWidget(), name)
    QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), Qt.Key_Return)


def test_two_tags_bring_suggestions_that_one_key_accepts(newcomer, gesturing):
    (path, ranges), user = gesturing, newcomer
    user.editor.open(path)
    user.look()
    user.dock.window().resize(1366, 700)
    strip, panel, gestures = user.dock.timeline.strip, user.dock.gestures, user.session.gestures

    def names():
        user.qtbot.waitUntil(lambda: not gestures.watcher.is_busy, timeout=300_000)
        return [span.name for span in gestures.tags], [span.name for span in gestures.suggestions]

    for numbers, name in zip(ranges, ("swipe", "<b>open"), strict=False):
        user.qtbot.wait(50)
        QTest.mousePress(strip, Qt.LeftButton, Qt.ShiftModifier, at(strip, numbers[0]))
        QTest.mouseRelease(strip, Qt.LeftButton, Qt.ShiftModifier, at(strip, numbers[-1]))
        user.press("T")
        type_name(name)
    assert names() == (["swipe", "<b>open"],) * 2
    assert [span.numbers for span in gestures.tags] == ranges[:2]
    assert gestures.blurred[ranges[0]].any() and not gestures.blurred[: ranges[0][0]].any()

    user.press("Y")
    assert panel.confidences.values["swipe"] > 0.5 > panel.confidences.values["<b>open"]
    user.press("L")
    assert user.session.clips.is_skimming
    user.qtbot.waitUntil(lambda: not user.session.clips.is_playing, timeout=60_000)
    assert (user.look() == 4).any()
    user.press("T", "T")
    assert names() == (["swipe", "<b>open"] * 2, [])
    middle = ranges[2][len(ranges[2]) // 2]
    QTest.mouseClick(strip, Qt.LeftButton, pos=at(strip, middle, "Gestures"))
    user.press("T")
    type_name("swi")  # what was typed counts, not what it could be completed to
    assert names()[0][2] == "swi"
    user.press("Del")
    assert names()[0] == ["swipe", "<b>open", "<b>open"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert names() == (["swipe", "<b>open"] * 2, [])

    network = next(b for b in panel.findChildren(QPushButton) if b.text() == "Network…")
    QTest.mouseClick(network, Qt.LeftButton)
    assert panel.window_on_network.counts.text().startswith("Examples: 4.")
    assert not panel.window_on_network.grab().isNull()
    assert (user.dock.window().width(), user.dock.window().height()) == (1366, 700)

    panel.window_on_network.close()
    exporting = user.dock.exporting
    user.click("Export ")
    exporting.format.setCurrentText("gestures")
    with user.qtbot.waitSignal(exporting.job.ended, timeout=60_000):
        user.click("Export now")
    assert (path.parents[1] / "gestures-gestures/gestures.csv").read_text("utf-8").count("\n") == 5


def test_with_no_suggestion_left_the_key_leads_to_the_next_clip(newcomer, video):
    shutil.copy(video, video.with_name("zz.mp4"))
    newcomer.editor.open(video.parent)
    newcomer.editor.change(lambda session: session.set_gestures(True))
    session = newcomer.session
    for told in ("", "No gesture is suggested in this clip."):
        newcomer.qtbot.waitUntil(lambda: not session.gestures.watcher.is_busy, timeout=300_000)
        newcomer.press("Y")
        assert (session.clips.clip.name, newcomer.editor.notice) == ("zz.mp4", told)


def test_with_naparis_own_panels_the_dock_fits_a_small_screen_and_closes(newcomer, video):
    naparis = newcomer.viewer.window._qt_viewer
    naparis.dockLayerList.show()
    naparis.dockLayerControls.show()
    newcomer.editor.open(video)
    newcomer.editor.change(lambda session: session.set_gestures(True))
    newcomer.look()
    least = newcomer.dock.window().minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 740
    own = newcomer.viewer.add_image(np.eye(8))
    newcomer.viewer.window.remove_dock_widget(newcomer.dock)
    newcomer.canvas.repaint()
    assert list(newcomer.viewer.layers) == [own]
