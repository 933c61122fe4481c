import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from napari_handshadow.project import (
    Annotation,
    Conflict,
    Packed,
    Project,
    ProjectError,
    Revision,
    Status,
    new_class,
)
from napari_handshadow.project.sources import Source


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a ?#% 폴더"
    folder.mkdir()
    with Project.create(folder / "labels.handshadow", folder, (1, 2)) as made:
        made.sources.add([Source(0, name, 1, None, None) for name in ("a.png", "b.png")])
        yield made


def draft(seed):
    strokes = np.random.default_rng(seed).integers(0, 3, (7, 9), np.uint8)
    return Annotation(Status.EDITED, classes=(1, 2), strokes=Packed.of(strokes))


def run_sql(project, statement):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_another_reader_sees_a_revision_at_once(project):
    revision = Revision(1, draft(0))
    project.revisions.append([revision])
    with Project(project.path) as other:
        assert other.revisions.head(1) == revision
        assert {item.path: item.status for item in other.items()} == {
            "a.png": "edited",
            "b.png": "new",
        }
    assert [path.name for path in project.root.iterdir()] == ["labels.handshadow"]


def test_a_write_on_a_stale_parent_stores_nothing(project):
    theirs = Revision(1, draft(0))
    project.revisions.append([theirs])
    with pytest.raises(Conflict):
        project.revisions.append([Revision(2, draft(1)), Revision(1, draft(2))])
    assert project.revisions.head(1) == theirs
    assert project.revisions.head(2) is None


def test_compacting_keeps_approvals_and_the_newest_drafts(project):
    log = [Revision(1, replace(draft(0), status=Status.APPROVED))]
    for seed in range(1, 6):
        log.append(Revision(1, draft(seed), parent=log[-1].uuid))
    project.revisions.append(log)
    project.revisions.compact([1], keep=2)
    assert [r for r in log if project.revisions.get(r.uuid) == r] == [log[0], *log[-2:]]
    assert run_sql(project, "SELECT count(*) FROM arrays") == [(3,)]


def test_the_project_follows_its_folder_and_a_copy_finds_the_photos(project, tmp_path_factory):
    with project.copy_to(tmp_path_factory.mktemp("far") / "copy.handshadow") as copy:
        assert copy.root == project.root
    project.close()
    moved = project.root.rename(project.root.with_name("moved"))
    with Project(moved / "labels.handshadow") as reopened:
        assert reopened.root == moved


def test_classes_are_stored_and_checked(project):
    leaf = new_class(project.classes, " Leaf ")
    project.save_class(leaf)
    project.save_class(replace(project.classes[1], name="Shade", colour="#123456"))
    for name, why in (("leaf", "same name"), (" ", "needs a name")):
        with pytest.raises(ProjectError, match=why):
            project.save_class(new_class(project.classes, name))
    with Project(project.path) as other:
        assert other.classes == project.classes
        assert [c.name for c in other.classes if c.labelled] == ["Lit", "Shade", "Leaf"]


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda project: run_sql(project, "PRAGMA user_version = 99"), "newer release"),
        (lambda project: project.path.write_text("hello" * 99), "not a Handshadow project"),
        (lambda project: run_sql(project, "UPDATE sources SET path = '../' || path"), "outside"),
    ],
)
def test_a_bad_file_is_explained_and_left_alone(project, damage, why):
    damage(project)
    before = project.path.read_bytes()
    with pytest.raises(ProjectError, match=why), Project(project.path) as opened:
        opened.items()
    assert project.path.read_bytes() == before


@pytest.mark.parametrize("shape", [(7, 8), (7, 10)])
def test_pixels_of_the_wrong_size_are_refused(shape):
    with pytest.raises(ProjectError, match="stored labels"):
        replace(draft(0).strokes, shape=shape).unpack()
