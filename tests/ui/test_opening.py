import shutil
import threading

from qtpy.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication

from napari_handshadow.ui import PLUGIN
from napari_handshadow.workflow.warm_up import warm_up


def test_samples_open_from_the_file_menu_in_a_copy(newcomer, user_data):
    newcomer.viewer.open_sample(PLUGIN, "samples")
    assert newcomer.look().max() > 1
    assert newcomer.session.project.root == user_data / "samples"
    assert newcomer.dock.verticalScrollBar().maximum() == 0  # it fits a small screen
    assert newcomer.dock.horizontalScrollBar().maximum() == 0


def test_napari_reads_a_project_with_the_editor(newcomer, open_session):
    earlier = open_session()
    earlier.go_to(2)
    newcomer.viewer.open(earlier.project.path, plugin=None)
    assert newcomer.session.image.item.path == "3.png"


def test_a_dropped_image_opens(user, photos, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(shutil.copy(photos / "2.png", tmp_path / "x.PNG")))])
    how = (Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
    QApplication.sendEvent(user.canvas, QDragEnterEvent(QPoint(9, 9), *how))
    QApplication.sendEvent(user.canvas, QDropEvent(QPointF(9, 9), *how))
    user.click("Hands\n")
    assert set(user.look().flat) <= {1, 4}
    assert [item.path for item in user.session.items] == ["x.PNG"]
    assert user.editor.canvas.painter.value == 4


def test_bad_files_and_folders_are_explained(newcomer, photos, qtbot):
    user, table = newcomer, newcomer.dock.images.table
    (photos / "3.png").write_bytes(b"")
    user.editor.open(photos, classes=(1, 2))
    cell = table.model().index(2, 0)
    qtbot.waitUntil(lambda: "empty" in cell.data())
    QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualRect(cell).center())
    user.look()
    assert "The file is empty" in user.dock.guidance.text.text()
    user.press("Return", "D")
    assert user.look().shape == (120, 160)
    user.editor.open(photos / "nowhere")
    assert "does not exist" in user.dock.guidance.text.text()
    assert (user.session.index, user.session.count("approved")) == (3, 0)


def test_the_first_run_shows_its_compiling_and_answers_keys(newcomer, photos, qtbot, monkeypatch):
    compiling, guidance = warm_up(), newcomer.dock.guidance
    qtbot.waitUntil(lambda: not compiling.is_running, timeout=300_000)
    monkeypatch.setattr(compiling, "_finished", finished := threading.Event())
    newcomer.editor.open(photos, classes=(1, 2))
    qtbot.waitUntil(lambda: newcomer.editor.canvas.shows(newcomer.session.image))
    monkeypatch.setattr(compiling, "progress", (7, 40))
    qtbot.waitUntil(lambda: guidance.compiling.value() == 7)
    assert guidance.compiling.isVisible() and "Compiling" in guidance.text.text()
    centre = newcomer.viewer.scene.camera.center
    newcomer.drag((20, 20), (80, 80))
    assert newcomer.viewer.scene.camera.center == centre
    newcomer.press("Return", "D")
    finished.set()
    assert newcomer.look()[55, 45] == 2
    assert (newcomer.session.index, newcomer.session.count("approved")) == (1, 0)
    assert not guidance.compiling.isVisible()
