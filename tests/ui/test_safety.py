"""Whatever happens to the layers, the disk or the window, the work stays."""

import numpy as np
import pytest
from napari._qt.dialogs.confirm_close_dialog import ConfirmCloseDialog
from napari.settings import get_settings
from napari.utils.transforms import Affine
from numpy.testing import assert_array_equal
from qtpy.QtCore import Qt
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication, QMessageBox

from napari_handshadow.labels import SHADOW
from napari_handshadow.ui.layers import Role


def test_meddling_with_the_layers_breaks_nothing(user, qtbot):
    user.drag((100, 110), (100, 140))
    edited, layers = user.look(), user.viewer.layers

    def rename():
        layers["Strokes"].name = "mine"

    def convert():
        layers[-1].data = np.zeros(edited.shape, np.int32)

    def shift():
        layers[-1].affine = Affine(translate=(30, 30))

    for meddle in (rename, layers.reverse, convert, shift, layers.clear):
        meddle()
        qtbot.wait(100)
        assert_array_equal(user.look(), edited)
        assert list(layers) == [user.editor.canvas.layers[role] for role in Role]
        user.press("2")
        user.drag((10, 110), (10, 140))
        assert (user.look()[[10, 100], 120] == SHADOW).all()
        layers[-1].undo()
        assert_array_equal(user.look(), edited)


def test_a_failed_save_is_shown_and_retried(user, tmp_path, open_session):
    path = user.session.project.path
    path.rename(tmp_path / "away")
    user.drag((100, 110), (100, 140))
    edited = user.look()
    assert user.dock.unsaved.isVisible()
    assert "Not saved: 1.png." in user.dock.unsaved.text.text()
    (tmp_path / "away").rename(path)
    user.click("Try again")
    assert not user.dock.unsaved.isVisible()
    assert_array_equal(open_session().image.mask.labels, edited)


def test_closing_with_unsaved_edits_rescues_them(user, user_data, open_session, monkeypatch):
    told = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: told.append(box.text()))
    user.session.project.path.unlink()
    user.drag((100, 110), (100, 140))
    edited = user.look()
    user.viewer.window.remove_dock_widget(user.dock)
    (rescued,) = (user_data / "rescued").iterdir()
    assert str(rescued) in told[0]
    assert_array_equal(open_session(rescued).image.mask.labels, edited)
    assert not user.viewer.layers


@pytest.mark.parametrize("has_own_layer", [False, True])
def test_napari_asks_before_closing_only_for_the_users_own_layers(user, monkeypatch, has_own_layer):
    asked = []
    monkeypatch.setattr(ConfirmCloseDialog, "exec", lambda _: asked.append(True))
    get_settings().application.confirm_close_window = True
    if has_own_layer:
        user.viewer.add_points()
    user.dock.window().setAttribute(Qt.WA_DeleteOnClose, False)  # the fixture closes it again
    QApplication.sendEvent(user.dock.window().windowHandle(), QCloseEvent())  # the title bar's ×
    user.qtbot.wait(100)
    assert (bool(asked), user.session is not None) == (has_own_layer, has_own_layer)
