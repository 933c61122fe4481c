"""A project from someone else reads nothing outside its folder that the user has not named."""

import json
import shutil

import pytest

from napari_handshadow import export_labels, remove_shadows
from napari_handshadow.project import Project, ProjectError
from napari_handshadow.workflow.dataset import open_dataset
from tests.safety.damage import run_sql
from tests.safety.scenes import approve, heads, write_photos


@pytest.fixture
def private(tmp_path):
    return write_photos(tmp_path / "private", 2, ".jpg", first=10)


@pytest.fixture
def received(tmp_path):
    approve(write_photos(tmp_path / "received", 2))
    return tmp_path / "received/labels.handshadow"


def set_to(file, name, value):
    run_sql(file, f"UPDATE settings SET value = '{json.dumps(value)}' WHERE name = '{name}'")


@pytest.mark.parametrize("root", ["..", "../private", "absolute", "a/../../private"])
def test_its_root_does_not_lead_to_the_users_photos(received, private, tmp_path, root):
    set_to(received, "root", str(private) if root == "absolute" else root)
    before, out = received.read_bytes(), tmp_path / "out"
    with Project(received) as project:
        project.copy_to(copy := received.with_name("copy.handshadow")).close()
    for file in (received, copy):
        with pytest.raises(ProjectError, match="outside its own folder"):
            export_labels(file, out, unapproved=True)
        with pytest.raises(ProjectError, match="outside its own folder"):
            remove_shadows(file, out)
    assert received.read_bytes() == before and not out.exists()


def test_among_downloads_it_does_not_take_them_for_its_photos(received, private):
    file = shutil.copy(received, private / "from-kim.handshadow")
    with pytest.raises(ProjectError, match="holds only others"):
        open_dataset(file)
    assert file.read_bytes() == received.read_bytes()


def test_it_opens_with_the_folder_that_the_user_names(received, private):
    set_to(received, "root", str(private))
    assert heads(received.parent).keys() == heads(received).keys() == {"0.png", "1.png"}


def test_photos_elsewhere_are_named_once_on_each_computer(private, tmp_path, user_data):
    (tmp_path / "work").mkdir()
    work = approve(private, project_file=(file := tmp_path / "work/a.handshadow"))
    assert heads(file) == work
    shutil.rmtree(user_data)
    with pytest.raises(ProjectError, match="--project"):
        open_dataset(file)
    assert heads(private, file) == heads(file) == work


def test_it_learns_only_from_projects_that_the_user_chose(received, private):
    approve(private)
    set_to(received, "teachers", [str(teacher := private / "labels.handshadow")])
    with (dataset := open_dataset(received)).project as project:
        assert project.teachers == [] and "not chosen" in dataset.notices[0]
        project.set_teachers([teacher])
    with (dataset := open_dataset(received)).project as project:
        assert project.teachers == [teacher] and not dataset.notices
