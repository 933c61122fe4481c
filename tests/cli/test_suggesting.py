import sqlite3
from contextlib import closing

import pytest
from numpy.testing import assert_array_equal

from napari_handshadow.cli import main
from napari_handshadow.project import Project
from napari_handshadow.workflow import labelling


def stored(folder):
    with Project(folder / "labels.handshadow") as project:
        heads = {item.path: project.revisions.head(item.id) for item in project.items()}
    return {path: head.annotation for path, head in heads.items() if head}


def test_suggest_resumes_and_goes_past_a_bad_file(photos, monkeypatch, capsys, open_session):
    (photos / "2.png").write_bytes(b"")
    prepare, calls = labelling.prepare, []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return prepare(*arguments)

    monkeypatch.setattr(labelling, "prepare", interrupted)
    assert main(["suggest", str(photos), "--method", "otsu", "--jobs", "1"]) == 130
    assert main(["suggest", str(photos)]) == 1
    out, err = capsys.readouterr()
    assert "for 2 images. 1 up to date" in out
    assert "2.png: The file is empty." in err
    suggestions = stored(photos)
    assert {each.method for each in suggestions.values()} == {"otsu"}
    assert_array_equal(open_session().image.mask.labels, suggestions["1.png"].start.unpack())


def test_suggest_uses_what_was_learned_and_leaves_work_alone(labelled_folder, capsys):
    folder, truths = labelled_folder()
    approved = stored(folder)
    for method, finds_it in (("network", False), ("auto", True)):
        assert main(["suggest", str(folder), "--method", method]) == 0
        assert (stored(folder)["4.png"].start.unpack()[truths[4] == 2].mean() > 1.8) == finds_it
    assert approved.items() <= stored(folder).items()
    assert main(["suggest", str(folder)]) == 0
    assert "for 0 images. 4 up to date" in capsys.readouterr().out
    with closing(sqlite3.connect(folder / "labels.handshadow")) as database:
        assert database.execute("SELECT count(*) FROM revisions").fetchone() == (8,)


def test_a_new_project_takes_on_the_one_it_learns_from(labelled_folder, photos):
    other, _ = labelled_folder(disc=5, own=("Cup",))
    assert main(["suggest", str(photos), "--learn-from", str(other)]) == 0
    assert {each.classes for each in stored(photos).values()} == {(1, 2, 5)}
    assert all(each.model for each in stored(photos).values())


def test_remove_shadow_needs_no_labels_and_goes_past_a_bad_file(photos, tmp_path, capsys):
    (photos / "2.png").write_bytes(b"")
    assert main(["remove-shadow", str(photos), str(tmp_path / "out")]) == 1
    out, err = capsys.readouterr()
    assert "3 used labels that nobody has approved" in out
    assert "2.png: The file is empty." in err
    assert len(list((tmp_path / "out").glob("computed-*/*"))) == 9


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["suggest", "photos", "--method", "skeleton"], "--task"),
        (["suggest", "photos", "--learn-from", "."], "no project"),
        (["suggest", "photos", "--deep-model", "photos"], "safetensors|extra"),
        (["remove-shadow", "photos", "photos"], "new or empty folder"),
        (["remove-shadow", "photos", "out", "--approved-only"], "no labels yet"),
        (["evaluate", "photos"], "no labels yet"),
    ],
)
def test_mistakes_get_one_clear_line(photos, monkeypatch, capsys, words, why):
    monkeypatch.chdir(photos.parent)
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert any(part in line for part in why.split("|"))
