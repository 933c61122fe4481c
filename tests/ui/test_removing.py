import pytest
from numpy.testing import assert_array_equal
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog

from napari_handshadow.project import DEFAULT_WEIGHTS

AFTER = "Without shadow (computed)"


@pytest.fixture
def panel(user):
    user.press("W")
    after(user)
    return user.dock.drawers.panels["Remove"]


def after(user):
    layer, image = user.viewer.layers[AFTER], user.session.image
    user.qtbot.waitUntil(
        lambda: image.removal.is_current and layer.data is image.removal.picture, timeout=300_000
    )
    assert layer.visible
    return layer.data


def test_before_after_and_the_matte(user, panel):
    assert panel.isVisible()
    assert after(user)[55, 35].mean() > 170
    panel.wipe.setValue(25)
    assert after(user)[55, 35].mean() < 90 < after(user)[55, 50].mean()
    user.click("Matte")
    matte = user.viewer.layers["Matte"]
    assert matte.visible
    assert matte.data[55, 35] < 0.6 < matte.data[100, 140]
    user.press("2")
    assert user.look()[55, 35] == 2
    assert not (panel.isVisible() or matte.visible or user.viewer.layers[AFTER].visible)


def test_a_stroke_marks_a_spot_and_a_slider_drag_is_one_edit(user, panel):
    first = after(user)
    user.drag((55, 25), (55, 45))
    annotation = user.session.image.annotation
    assert annotation.flaws.unpack()[55, 26:45].all()
    assert not annotation.has_marks
    slider = panel.weights[0]
    middle = slider.rect().center()
    QTest.mousePress(slider, Qt.LeftButton, pos=middle)
    for step in (10, 20, 30):
        QTest.mouseMove(slider, middle + QPoint(step, 0))
    QTest.mouseRelease(slider, Qt.LeftButton, pos=middle + QPoint(30, 0))
    assert user.session.image.annotation.weights[0] > 1
    user.press("Ctrl+Z")
    assert (user.session.image.annotation, slider.value()) == (annotation, 0)
    user.press("Ctrl+Z")
    assert_array_equal(after(user), first)
    assert user.session.image.annotation.weights == DEFAULT_WEIGHTS


def test_enter_shows_the_mask_before_it_approves(user, panel):
    user.qtbot.wait(200)
    user.press("Return")
    assert user.session.count("approved") == 0
    user.look()
    user.press("Return")
    assert user.session.count("approved") == 1


def test_export(user, panel, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    user.click("Export all")
    user.qtbot.waitUntil(lambda: "Wrote 4" in panel.job.result.text(), timeout=300_000)
    assert len(list(tmp_path.glob("photos-shadow-free/computed-*/*"))) == 12
