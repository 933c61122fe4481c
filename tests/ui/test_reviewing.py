import shutil

import numpy as np
from numpy.testing import assert_array_equal
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QFileDialog

from napari_handshadow import Review
from napari_handshadow.project import Project, Status
from napari_handshadow.ui.panels.review_grid import Grid
from napari_handshadow.ui.panels.review_versions import Versions

LONG = 300_000


def click(widget):
    QTest.mouseClick(widget, Qt.LeftButton)


def test_a_page_is_approved_as_shown_and_undone_at_once(user, stored_labels, photos):
    user.click("Review")
    user.click("Grid")
    grid = user.dock.findChild(Grid)
    assert not grid.approve.isEnabled()
    user.qtbot.waitUntil(grid.approve.isEnabled, timeout=LONG)
    click(grid.tiles[1])
    shown = {t.proof.item.path: t.proof.labels.unpack() for t in grid.tiles if t.isChecked()}
    click(grid.approve)
    assert user.dock.images.progress.format() == "3 of 4 approved"
    assert list(stored_labels(photos)) == ["1.png", "3.png", "4.png"]
    for path, labels in stored_labels(photos).items():
        assert_array_equal(labels, shown[path])
    user.click("Undo")
    assert user.session.count(Status.APPROVED) == 0


def test_what_was_unticked_stays_so_after_correcting_another(user):
    def open_grid():
        user.click("Grid")
        grid = next(grid for grid in user.dock.findChildren(Grid) if grid.isVisible())
        user.qtbot.waitUntil(grid.approve.isEnabled, timeout=LONG)
        return grid

    user.click("Review")
    tiles = open_grid().tiles
    click(tiles[1])
    QTest.mouseDClick(tiles[2], Qt.LeftButton)
    assert user.session.image.item.path == "3.png"
    user.look()
    user.click("Approve")
    ticks = {tile.proof.item.path: tile.isChecked() for tile in open_grid().tiles}
    assert ticks == {"1.png": True, "2.png": False, "4.png": True}


def test_enter_keeps_a_skip_that_is_in_conflict(user, photos, tmp_path):
    theirs = shutil.copytree(photos, tmp_path / "theirs") / "labels.handshadow"
    with Review(theirs) as review:
        review.approve(review.thumbnails(["1.png"]))
    user.press("S", "A")
    with Review(photos) as review:
        review.merge(theirs)
    user.editor.change(lambda session: session.reload())
    user.look()
    assert "You skipped this" in user.dock.guidance.text.text()
    user.press("Return", "A")
    assert (user.session.image.item.status, user.session.image.flags) == (Status.SKIPPED, [])


def test_the_list_is_ordered_and_filtered_and_doubt_shows(user):
    user.click("Review")
    panel = user.dock.drawers.panels["Review"]
    QTest.keyClick(panel.order, Qt.Key_Down)
    user.qtbot.waitUntil(lambda: user.session.items is not user.session.dataset.items, timeout=LONG)
    with Review(user.session.project.path) as review:
        assert [item.path for item in user.session.items] == list(review.images(order="uncertain"))
    user.look()
    user.press("U")
    user.look()
    assert user.viewer.layers["Unsure"].visible
    assert user.viewer.layers["Unsure"].data.shape == (120, 160)
    first = user.session.image.item
    user.press("Return")
    QTest.keyClick(panel.filter, Qt.Key_Down)
    assert len(user.session.items) == user.dock.images.table.model().rowCount() == 3
    assert first not in user.session.items
    QTest.keyClick(panel.filter, Qt.Key_End)
    assert user.dock.guidance.text.text() == "There are no conflicts."


def test_a_conflict_is_shown_and_their_version_can_be_taken(user, photos, tmp_path, monkeypatch):
    theirs = shutil.copytree(photos, tmp_path / "theirs") / "labels.handshadow"
    with Project(theirs) as project:
        project.configure(suggestions=False)
    with Review(theirs) as review:
        review.approve(review.thumbnails(["1.png"]))
    mine = user.look()
    user.press("Return")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(theirs), ""))
    user.click("Review")
    user.click("Merge")
    user.qtbot.waitUntil(lambda: user.session.shown == "conflicts", timeout=LONG)
    assert_array_equal(user.look(), mine)
    assert user.dock.images.table.model().index(0, 1).data() == "⚠ to settle"
    stripes = user.viewer.layers["Unsure"].data > 0
    assert stripes.any()
    assert (mine[stripes] == 2).all()
    user.click("Versions")
    window = user.dock.findChild(Versions)
    user.qtbot.waitUntil(lambda: all(tile.proof for tile in window.tiles), timeout=LONG)
    click(window.tiles[1])
    click(window.use)
    assert np.unique(user.look()).tolist() == [1]
    assert not user.session.image.flags
    user.click("Undo")
    assert_array_equal(user.look(), mine)
    assert "colleague" in user.dock.guidance.text.text()
