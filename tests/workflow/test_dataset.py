import shutil
import tempfile
from pathlib import Path

import pytest

from napari_handshadow.cli import main
from napari_handshadow.project import ProjectError
from napari_handshadow.workflow.dataset import NewProject, open_dataset


def opened(*arguments, classes=(1, 2)):
    dataset = open_dataset(*arguments, classes=classes)
    dataset.project.close()
    return dataset


def names(dataset):
    return [item.path for item in dataset.items]


@pytest.fixture
def lock(photos, monkeypatch):
    """Makes `photos` read-only, also for root, whom permission bits do not stop."""
    create = tempfile.TemporaryFile

    def refuse(dir):
        if dir == photos:
            raise PermissionError
        return create(dir=dir)

    return lambda: monkeypatch.setattr(tempfile, "TemporaryFile", refuse)


def test_a_first_open_asks_and_the_answer_is_remembered(photos):
    with pytest.raises(NewProject):
        opened(photos, classes=None)
    assert not (photos / "labels.handshadow").exists()
    opened(photos, classes=(1, 4))
    assert opened(photos, classes=None).project.labelled == (1, 4)


def test_a_name_may_begin_with_a_tilde(photos, monkeypatch):
    monkeypatch.chdir(photos.rename(photos.with_name("~draft")).parent)
    assert len(opened(Path("~draft")).items) == 4


def test_a_sub_folder_and_an_image_use_the_project_above(photos):
    (photos / "more").mkdir()
    shutil.copy(photos / "1.png", photos / "more")
    whole = opened(photos)
    for source in (photos / "more", photos / "more/1.png"):
        part = opened(source)
        assert (part.project.path, names(part)) == (whole.project.path, ["more/1.png"])
    assert names(opened(whole.project.path)) == names(whole)


def test_a_folder_around_a_project_does_not_hide_its_labels(photos):
    inner = opened(photos)
    assert opened(photos.parent).project.path == inner.project.path
    shutil.copy(photos / "1.png", photos.parent)
    outer = opened(photos.parent)
    assert names(outer) == ["1.png"]
    assert "own project: photos/" in outer.notices[0]


def test_a_read_only_dataset_gets_its_project_elsewhere(photos, lock, user_data):
    lock()
    dataset = opened(photos)
    assert dataset.project.path.is_relative_to(user_data)
    assert str(dataset.project.path) in dataset.notices[0]
    assert opened(photos, classes=None).project.path == dataset.project.path
    assert len(list(photos.iterdir())) == 4


def test_a_read_only_project_goes_on_in_a_copy(photos, lock, user_data):
    opened(photos, classes=(1, 4))
    lock()
    project = opened(photos).project
    assert project.path.is_relative_to(user_data)
    assert (project.root, project.labelled) == (photos, (1, 4))


@pytest.mark.parametrize(
    ("name", "why"),
    [("nowhere", "does not exist"), ("empty", "has no JPEG"), ("a.txt", "is not a")],
)
def test_a_wrong_source_is_explained(tmp_path, name, why):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.txt").touch()
    with pytest.raises(ProjectError, match=why):
        opened(tmp_path / name)
    assert not list(tmp_path.rglob("*.handshadow"))


def test_a_refused_job_leaves_no_guessed_project(photos):
    assert main(["remove-shadow", str(photos), str(photos.parent)]) == 1
    with pytest.raises(NewProject):
        opened(photos, classes=None)
