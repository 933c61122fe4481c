"""Projects that released versions made. If one fails, mend the product, never the fixture."""

import json
import shutil

import pytest
import tifffile

from napari_handshadow import export_labels
from napari_handshadow.project.schema import FORMAT_VERSION
from napari_handshadow.workflow.dataset import open_dataset
from tests.safety.format_fixture import PROJECTS, contents


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def folder(request, tmp_path):
    return shutil.copytree(PROJECTS / f"format-{request.param}", tmp_path / "set")


def as_far_as(found, known):
    """Without the fields that later releases add."""
    if isinstance(known, dict):
        return {name: as_far_as(found[name], value) for name, value in known.items()}
    if isinstance(known, list):
        return [as_far_as(*pair) for pair in zip(found, known, strict=True)]
    return found


def test_it_opens_whole(folder):
    known = json.loads((folder / "contents.json").read_bytes())
    dataset = open_dataset(folder)
    with dataset.project:
        assert as_far_as(contents(dataset), known) == known
    assert not dataset.notices


def test_its_labels_still_fit_their_files_and_can_be_worked_on(folder, tmp_path, open_session):
    summary = export_labels(folder, tmp_path / "out", "tiff", classes=["Hand"])
    assert (summary.exported, summary.failures) == (6, {})
    assert (tifffile.imread(tmp_path / "out/labels/approved.tif") == 4).any()
    with (dataset := open_dataset(folder)).project as project:
        project.configure(keypoints=False, gestures=False)  # their engines are slow to load
    session = open_session(folder)
    session.go_to([item.name for item in dataset.items].index("draft.jpg"))
    session.redo()
    session.wait()
    assert session.image.mask.labels[[7, 7, 82], [10, 105, 10]].tolist() == [2, 1, 5]
    assert not session.history.failure
