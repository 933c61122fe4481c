from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog

from napari_handshadow.ui.panels.suggesting import LearningLine
from napari_handshadow.workflow.learning import deep_choice


def test_the_method_and_deep_are_choices(user, monkeypatch):
    user.click("Suggest")
    panel = user.dock.drawers.panels["Suggest"]
    QTest.keyClick(panel.method, Qt.Key_End)
    user.look()
    assert user.session.image.annotation.method == "otsu-2d"
    monkeypatch.setattr(deep_choice, "find_spec", lambda name: None)
    user.click("Deep features")
    assert "pip install" in user.dock.guidance.text.text()
    assert not panel.deep.isChecked()


def test_the_dock_says_that_learning_from_another_project_helps(user, labelled_folder, monkeypatch):
    other = labelled_folder()[0] / "labels.handshadow"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    line = user.dock.findChild(LearningLine).text
    user.qtbot.waitUntil(lambda: "starts at two" in line.text(), timeout=60_000)
    user.click("Suggest")
    user.click("Learn from another")
    user.qtbot.waitUntil(lambda: "4 images helps" in line.text(), timeout=300_000)
    user.click("Forget")
    user.qtbot.waitUntil(lambda: "starts at two" in line.text(), timeout=60_000)


def test_a_job_that_ends_during_a_stroke_shows_after_it(user):
    user.click("Suggest")
    job = user.dock.drawers.panels["Suggest"].job
    user.click("Suggest for all")
    user.drag(
        (100, 110),
        (100, 140),
        midway=lambda: user.qtbot.waitUntil(lambda: not job.is_running, timeout=300_000),
    )
    user.qtbot.waitUntil(lambda: user.session.count("new") == 0)
    assert user.session.count("edited") == 1
