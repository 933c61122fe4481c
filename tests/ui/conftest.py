import gc

import numpy as np
import pytest
from napari import settings
from npe2 import PluginManager, PluginManifest
from qtpy.QtCore import QPoint, Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton

from napari_handshadow.ui import PLUGIN
from napari_handshadow.ui.launch import dock_of, give_the_photo_room


class User:
    """Works the real window with the mouse and the keyboard."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        self.dock = dock_of(viewer)
        self.editor = self.dock.editor
        self.canvas = viewer.window._qt_viewer.canvas.native
        give_the_photo_room(self.dock)
        self.dock.window().resize(1000, 700)
        self.dock.window().activateWindow()
        qtbot.waitUntil(self.dock.window().isActiveWindow)

    @property
    def session(self):
        return self.editor.session

    def look(self):
        """Wait until the open image is settled on screen, and give the mask layer's labels."""

        def settled():
            image = self.session.image
            return not image.busy and (image.problem or self.editor.canvas.seen is image.mask)

        self.qtbot.waitUntil(lambda: bool(settled()), timeout=300_000)
        assert "cannot be labelled" not in (self.session.image.problem or "")
        return self.viewer.layers["Mask"].data.copy() if "Mask" in self.viewer.layers else None

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.canvas, QKeySequence(key))

    def click(self, text):
        buttons = self.dock.findChildren(QAbstractButton)
        found = next(b for b in buttons if b.isVisible() and b.text().startswith(text))
        QTest.mouseClick(found, Qt.LeftButton, pos=QPoint(8, found.height() // 2))
        self.qtbot.wait(10)

    def at(self, point):
        camera = self.viewer.scene.camera
        y, x = (np.array(point) - camera.center[-2:]) * camera.zoom
        return QPoint(round(x + self.canvas.width() / 2), round(y + self.canvas.height() / 2))

    def drag(self, start, end=None, button=Qt.LeftButton, midway=lambda: None):
        end = end or start
        QTest.mousePress(self.canvas, button, pos=self.at(start))
        for point in np.linspace(start, end, 3)[1:]:
            self.qtbot.wait(20)
            QTest.mouseMove(self.canvas, self.at(point))
            midway()
        self.qtbot.wait(20)
        QTest.mouseRelease(self.canvas, button, pos=self.at(end))


@pytest.fixture(scope="session", autouse=True)
def _settled_heap():
    """napari collects garbage several times a test, which takes seconds over all that is loaded."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def newcomer(make_napari_viewer, qtbot, monkeypatch, tmp_path):
    """A user in front of an empty editor."""
    viewer = make_napari_viewer(show=True)
    plugins = PluginManager.instance()
    if PLUGIN not in plugins:
        plugins.register(PluginManifest.from_distribution(PLUGIN))
    monkeypatch.setattr(settings, "_PLUGIN_SETTINGS", {})
    settings.get_plugin_settings(path_dir=tmp_path)
    user = User(viewer, qtbot)
    yield user
    user.dock.shut_down()
    vars(user).clear()  # napari checks that nothing keeps its window alive


@pytest.fixture
def user(newcomer, photos):
    """A user who labels shadows in `photos`."""
    newcomer.editor.open(photos, classes=(1, 2))
    newcomer.look()
    return newcomer
