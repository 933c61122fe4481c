import json
import pickle
import threading
from functools import partial

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from napari_handshadow.formats import MANIFEST_NAME
from napari_handshadow.labels import LIT, PENUMBRA, SHADOW
from napari_handshadow.project import DEFAULT_WEIGHTS, ProjectError
from napari_handshadow.workflow.batches.batch import Batch
from napari_handshadow.workflow.batches.removal import files_for, remove_all
from napari_handshadow.workflow.batches.suggesting import suggestion_for
from napari_handshadow.workflow.editing import live_removal
from napari_handshadow.workflow.editing.display import View
from napari_handshadow.workflow.editing.edits import Patch
from napari_handshadow.workflow.labelling import Recipe

SPOT = Patch(np.s_[50:56, 25:45], np.ones((6, 20), bool), np.full((6, 20), 255, np.uint8))


def result(session):
    session.set_view(View(removal=True))
    session.wait()
    return session.image.removal.picture


def test_marks_and_weights_are_saved_undone_and_exported(open_session, tmp_path):
    session = open_session()
    session.approve(session.image.mask)
    session.go_to(0)
    first = result(session)
    assert first[40:70, 20:50].mean() == pytest.approx(198, abs=12)
    session.removal.mark_flaw(SPOT)
    session.removal.set_weights((32, 1 / 32, 32, 1 / 32))
    changed = result(session)
    assert (changed != first).any()
    assert session.image.item.status == "approved"

    session = open_session()
    assert_array_equal(result(session), changed)
    summary = remove_all(session.dataset, tmp_path / "out", approved_only=True)
    assert (summary.written, summary.left_out) == (1, 3)
    assert_array_equal(PIL.Image.open(tmp_path / "out/computed-shadow-free/1.png"), changed)
    session.undo()
    assert session.image.annotation.weights == DEFAULT_WEIGHTS
    session.undo()
    assert_array_equal(result(session), first)


def test_a_late_result_is_dropped(open_session, monkeypatch):
    session = open_session()
    go_on, removed = threading.Event(), live_removal.removed
    monkeypatch.setattr(live_removal, "removed", lambda *a: go_on.wait() and removed(*a))
    session.set_view(View(removal=True))
    session.go_to(3)
    go_on.set()
    result(session)
    assert session.image.removal.matte[55, 80] < 0.6 < session.image.removal.matte[55, 15]


def test_an_image_without_light_says_so(open_session, paint):
    session = open_session()
    paint(session, np.s_[:, :], SHADOW, pin=True)
    assert result(session) is None
    assert "lit" in session.image.removal.problem
    session.undo()
    assert result(session) is not None


def test_penumbra_from_the_matte_is_one_edit_that_strokes_can_correct(open_session, paint):
    session = open_session(classes=(1, 2, 3))
    paint(session, np.s_[45:65, 25:45], PENUMBRA, pin=True)
    before = session.image.mask.labels
    result(session)
    assert session.removal.split_labels()
    session.wait()
    after = session.image.mask.labels
    assert (after[45:65, 25:45] == SHADOW).all()
    assert_array_equal(after == LIT, before == LIT)
    assert session.image.annotation.pins is None
    session.undo()
    session.wait()
    assert_array_equal(session.image.mask.labels, before)


@pytest.mark.parametrize(("kind", "scale"), [("u2", 257), ("f4", 1 / 255)])
def test_files_keep_the_photos_depth_and_say_computed(open_session, photos, tmp_path, kind, scale):
    pixels = np.asarray(PIL.Image.open(photos / "1.png")).astype(kind) * scale
    tifffile.imwrite(photos / "0.tif", pixels, photometric="rgb")
    session, out = open_session(), tmp_path / "out"
    assert remove_all(session.dataset, out).unapproved == 5
    (path,) = out.glob("computed-shadow-free/0.*")
    free = tifffile.imread(path) if kind == "f4" else cv2.imread(str(path), -1)[..., ::-1]
    assert free.dtype == pixels.dtype
    assert_array_equal(free[:, 130:], pixels[:, 130:])
    assert free[55, 35].mean() > 2 * pixels[55, 35].mean()
    png = PIL.Image.open(out / "computed-matte-png/0.png")
    with tifffile.TiffFile(out / "computed-matte-tiff/0.tif") as tiff:
        assert tiff.asarray().dtype == np.float32
        np.testing.assert_allclose(np.asarray(png) / 65535, tiff.asarray(), atol=1e-5)
        assert "Computed" in tiff.pages.first.description
    assert "Computed" in png.info["Description"]
    assert json.loads((out / MANIFEST_NAME).read_text())["images"][0]["computed"]


def test_a_project_without_shadows_is_refused(open_session, tmp_path):
    with pytest.raises(ProjectError, match="does not label shadows"):
        remove_all(open_session(classes=(1, 4)).dataset, tmp_path / "out")


def test_the_work_can_go_to_another_process(open_session):
    session = open_session()
    project = session.project
    job, recipe = next(Batch(project).jobs(session.items)), Recipe.of(project)
    for work in (
        partial(suggestion_for, job, recipe),
        partial(files_for, job, project.settings, recipe),
    ):
        assert pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))())) == work()
