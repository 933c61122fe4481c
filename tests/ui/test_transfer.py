import json

import numpy as np
import PIL.Image
from numpy.testing import assert_array_equal


def run(user, title, panel):
    user.click(title)
    user.qtbot.waitUntil(panel.job.start.isVisible, timeout=60_000)
    user.qtbot.wait(10)
    return panel.job.result.text()


def test_import_answer_snap_approve_and_export(user, tmp_path):
    (tmp_path / "masks").mkdir()
    coarse = np.zeros((120, 160), np.uint8)
    coarse[28:78, 12:62] = 128
    PIL.Image.fromarray(coarse).save(tmp_path / "masks/1_mask.png")
    panel = user.dock.importing
    user.click("Import")
    panel.path.setText(str(tmp_path / "masks"))
    assert "which class" in run(user, "Import now", panel)
    assert "Answer each" in run(user, "Import now", panel)
    panel.answers["128"].setCurrentText("Shadow")
    assert "Imported labels for 1 image" in run(user, "Import now", panel)
    imported = user.look()
    assert_array_equal(imported, 1 + coarse // 128)
    assert user.dock.images.table.model().index(0, 1).data() == "imported"

    truth = np.ones_like(coarse)
    truth[30:80, 10:60] = 2
    user.press("N")
    snapped = user.look()
    assert (snapped != truth).sum() < (imported != truth).sum() / 2
    user.press("C")
    assert_array_equal(user.look(), imported)
    user.press("Ctrl+Z")
    assert_array_equal(user.look(), snapped)
    user.press("Return")

    panel = user.dock.exporting
    user.click("Export")
    panel.format.setCurrentText("coco")
    panel.split.setText("all")
    assert "three shares" in run(user, "Export now", panel)
    panel.split.setText("0,0,100")
    assert "(1 test)" in run(user, "Export now", panel)
    coco = json.loads((tmp_path / "photos-coco/annotations/instances_test.json").read_text())
    assert sum(a["area"] for a in coco["annotations"]) == (snapped == 2).sum()

    panel.format.setCurrentText("png")
    assert panel.folder.value == tmp_path / "photos-export"  # so the COCO set is not replaced
    panel.folder.value = tmp_path / "mine"
    panel.format.setCurrentText("voc")
    assert panel.folder.value == tmp_path / "mine"


def test_a_stroke_during_an_import_is_saved_and_undo_reaches_the_import(user, tmp_path):
    (tmp_path / "masks").mkdir()
    for name in ("1.png", "2.png"):
        PIL.Image.new("L", (160, 120)).save(tmp_path / "masks" / name)
    panel = user.dock.importing
    user.click("Import")
    panel.path.setText(str(tmp_path / "masks"))

    def import_meanwhile():
        if not panel.job.result.text():
            run(user, "Import now", panel)

    user.drag((100, 110), (100, 140), midway=import_meanwhile)
    user.qtbot.waitUntil(lambda: user.session.items[1].status == "suggested")
    assert not user.session.history.failure
    assert user.look()[100, 120] == 2
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (user.look() == 1).all()

    user.editor.open(tmp_path / "masks", classes=(1, 2))
    assert not panel.job.result.text()
