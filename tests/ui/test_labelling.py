"""The main loop, with real mouse and key events."""

import numpy as np
import PIL.Image
from numpy.testing import assert_array_equal
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

from napari_handshadow.labels import LIT, SHADOW
from napari_handshadow.ui import canvas
from napari_handshadow.ui.panels.options import KeysDialog


def test_open_paint_approve_export(newcomer, photos, qtbot):
    user = newcomer
    user.editor.open(photos)
    user.click("Shadows\n")
    assert user.look()[55, 35] == SHADOW
    user.drag((100, 110), (100, 140))
    assert (user.look()[100, 111:140] == SHADOW).all()
    user.drag((55, 20), (55, 50), Qt.RightButton)
    on_screen = user.look()
    assert (on_screen[55, 21:50] == LIT).all()
    user.press("Return")
    assert (user.session.index, user.dock.images.progress.text()) == (1, "1 of 4 approved")

    user.click("Export")
    user.click("Export now")
    qtbot.waitUntil(lambda: "Left out: 3" in user.dock.exporting.job.result.text(), timeout=60_000)
    assert_array_equal(PIL.Image.open(photos.parent / "photos-export/labels/1.png"), on_screen)

    user.press("Ctrl+Z")
    assert_array_equal(user.look(), on_screen)
    assert (user.session.index, user.session.image.item.status) == (0, "edited")
    assert user.viewer.layers["Strokes"].data[100, 120] == SHADOW


def test_nothing_unseen_is_approved(user):
    user.drag((100, 110), (100, 140))
    user.press("Return")  # before the new mask is there
    user.look()
    QTest.keyPress(user.canvas, Qt.Key_Q)  # while peeking at the bare photo
    assert user.viewer.layers["Mask"].opacity == 0
    user.press("Return")
    assert user.session.count("approved") == 0
    user.look()
    user.press("Return", "Return")  # the second comes before the next image shows
    assert user.session.count("approved") == 1
    user.look()
    for _ in range(3):  # a held key
        QTest.simulateEvent(user.canvas, True, Qt.Key_Return, Qt.NoModifier, "\r", True)
        user.look()
    assert user.session.count("approved") == 1


def test_keys_wait_for_the_stroke_to_end(user):
    user.drag((100, 110), (100, 140), midway=lambda: user.press("D", "Return"))
    assert (user.look()[100, 111:140] == SHADOW).all()
    assert (user.session.index, user.session.image.item.status) == (0, "edited")


def test_a_stroke_reaches_its_end_though_the_moves_were_dropped(user):
    def flick():
        QTest.mousePress(user.canvas, Qt.LeftButton, pos=user.at((100, 20)))
        QTest.mouseRelease(user.canvas, Qt.LeftButton, pos=user.at((100, 140)))
        user.look()
        return user.viewer.layers["Strokes"].data

    assert (flick()[100, 21:140] == SHADOW).all()
    user.press("Ctrl+Z")  # it was one edit
    assert not user.session.image.annotation.has_marks
    flick()
    user.press("E", *"]]]")
    assert not flick().any()


def test_the_status_bar_names_no_key_that_the_editor_has_taken(user):
    for keys in ("B", "E", "G", "WW", "D"):
        user.press(*keys)
        user.look()
        assert user.viewer.help.startswith("The right button paints lit")


def test_fully_manual_labels(user):
    user.click("Options")
    user.click("Start from a suggestion")
    assert (user.look() == LIT).all()

    user.press("G")
    for corner in [(20, 90), (20, 140), (60, 140), (60, 90), (100, 20)]:
        user.drag(corner)
    assert user.viewer.layers["Strokes"].opacity < 0.5
    user.press("Ctrl+Z", "Return")
    square = user.look() == SHADOW
    assert square[21:60, 91:140].all()
    assert square.sum() <= 42 * 52
    assert user.session.count("approved") == 0

    user.press("0", "F")
    user.drag((40, 100))
    assert_array_equal(user.look(), np.where(square, 0, LIT))

    user.press("2", "P")
    user.drag((55, 20), (55, 40))  # within the real shadow, and yet it does not spread
    assert 20 <= (user.look() == SHADOW).sum() <= 130

    user.press("E", *"]]]]]]")
    user.look()
    user.drag((55, 20), (55, 40))
    assert_array_equal(user.look(), np.where(square, 0, LIT))
    user.press("C")
    assert (user.look() == LIT).all()


def test_the_view_changes_what_is_drawn_and_no_label(user):
    def drawn(point):
        user.look()
        position = user.at(point)
        return user.viewer.screenshot(flash=False)[position.y(), position.x(), :3].astype(int)

    labels, bare = user.look(), user.session.image.photo.pixels[55, 35]
    assert drawn((55, 35))[2] > bare[2] + 30
    QTest.keyPress(user.canvas, Qt.Key_Q)
    assert np.abs(drawn((55, 35)) - bare).max() < 12
    QTest.keyRelease(user.canvas, Qt.Key_Q)
    assert drawn((55, 35))[2] > bare[2] + 30
    user.press("O")
    assert np.abs(drawn((55, 35)) - bare).max() < 12
    user.click("Light")
    user.dock.drawers.panels["Light"].brightness.setValue(10)
    assert np.abs(drawn((55, 35)) - 2 * bare).max() < 24
    user.press("R")
    assert_array_equal(user.look(), labels)
    assert user.viewer.layers["Regions"].data.any()
    assert not user.session.can_undo


def test_a_class_of_ones_own(user):
    user.click("Classes")
    field, tray = user.dock.drawers.panels["Classes"].new_name, user.dock.drawers.tray
    user.qtbot.waitUntil(lambda: tray.verticalScrollBar().maximum() == 0)
    field.setFocus()
    QTest.keyClicks(field, "<b>a&d 2")
    QTest.keyClick(field, Qt.Key_Return)
    assert (user.session.index, user.session.count("approved")) == (0, 0)
    assert user.session.project.classes[-1].name == "<b>a&d 2"
    user.look()
    user.press("1", "3")
    user.drag((100, 110), (100, 140))
    assert user.look()[100, 120] == 5


def test_keys_can_be_rebound(user, qtbot, tmp_path):
    user.click("Options")
    user.click("Change the keys")
    dialog = user.dock.findChild(KeysDialog)
    QTest.keyClick(dialog.fields["next"], Qt.Key_S)
    qtbot.waitUntil(lambda: dialog.fields["skip"].keySequence().isEmpty())
    dialog.reject()
    user.dock.window().activateWindow()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is user.dock.window())
    user.press("D", "S")
    assert (user.session.index, user.session.count("skipped")) == (1, 0)
    user.click("Next › (S)")
    assert user.session.index == 2
    assert "next: S" in (tmp_path / "napari-handshadow.yaml").read_text()


def test_large_photos_reach_the_screen_over_several_frames(user, qtbot, monkeypatch):
    monkeypatch.setattr(canvas, "_BYTES_PER_FRAME", 10)
    user.drag((100, 110), (100, 140))
    edited, layers = user.look(), user.viewer.layers
    user.press("D")
    qtbot.waitUntil(lambda: layers["Photo"].data is user.session.image.picture)
    assert not layers["Strokes"].data.any()
    assert (user.look()[100, 111:140] == LIT).all()
    user.press("A")
    assert_array_equal(user.look(), edited)
    qtbot.waitUntil(lambda: layers["Strokes"].data.any() and layers["Strokes"].mode == "paint")


def test_many_classes_with_long_names_leave_the_main_loop_in_view(user):
    user.dock.window().resize(1366, 700)
    user.click("Classes")
    field, tray = user.dock.drawers.panels["Classes"].new_name, user.dock.drawers.tray
    user.qtbot.waitUntil(lambda: tray.verticalScrollBar().maximum() == 0)
    for name in ("Reflection on water", "W" * 40, "Dark paint"):
        field.setFocus()
        field.setText(name)
        QTest.keyClick(field, Qt.Key_Return)
    user.qtbot.wait(100)
    assert len(user.session.project.labelled) == 5
    assert user.dock.verticalScrollBar().maximum() == 0
    assert user.dock.widget().width() == user.dock.viewport().width()
    assert tray.verticalScrollBar().maximum() > 0


def test_space_pans_for_as_long_as_it_is_held(user):
    QTest.keyPress(user.canvas, Qt.Key_Space)
    user.press("D")
    user.look()
    centre = user.viewer.scene.camera.center
    user.drag((100, 110), (100, 140))
    assert user.viewer.scene.camera.center != centre
    assert not user.session.image.annotation.has_marks
    QTest.keyRelease(user.canvas, Qt.Key_Space)
    user.drag((100, 110), (100, 140))
    assert user.session.image.annotation.has_marks


def test_undo_belongs_to_the_users_own_layer_while_that_is_selected(user):
    user.drag((100, 110), (100, 140))
    user.look()
    user.viewer.add_points()
    user.press("Ctrl+Z")
    assert user.session.image.annotation.has_marks
    user.press("B", "Ctrl+Z")
    assert not user.session.image.annotation.has_marks
