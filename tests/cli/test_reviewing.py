import json
import shutil

import PIL.Image
import pytest

from napari_handshadow.cli import main, review_arguments
from napari_handshadow.workflow.review import queue


@pytest.fixture
def run(capsys):
    def run_(*words, status=0):
        assert main([str(word) for word in words]) == status
        return capsys.readouterr().out

    return run_


def test_the_help_offers_what_the_queue_has():
    assert (review_arguments.FILTERS, review_arguments.ORDERS) == (queue.FILTERS, queue.ORDERS)


def test_look_approve_undo_and_merge(labelled_folder, tmp_path, run):
    folder, _ = labelled_folder(approved=1)
    copy, sheet = shutil.copytree(folder, tmp_path / "copy"), tmp_path / "sheet.jpg"
    assert "1 left out" in run("approve", folder, "3.png", status=1)
    listed = run("review", folder, "--order", "certain", "--limit", "3", "--sheet", sheet)
    paths = [line.split("\t")[0] for line in listed.splitlines()]
    assert PIL.Image.open(sheet).width > 3 * 190
    assert "Approved 3" in run("approve", folder, *paths)
    assert json.loads(run("status", folder, "--json"))["counts"]["approved"] == 4
    assert "on 3 images" in run("merge", copy, folder)
    assert "(in use)" in run("restore", copy, paths[0])
    assert "3 images" in run("approve", folder, "--undo")
    (folder / "0.png").unlink()
    assert "1 missing: 0.png" in run("status", folder)


def test_an_image_is_found_by_the_name_that_the_editor_lists(photos, tmp_path, run):
    shutil.copytree(photos, tmp_path / "set/images")
    run("suggest", tmp_path / "set", "--method", "otsu", "--jobs", "1")
    assert "Approved 1" in run("approve", tmp_path / "set", "1.png")


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["status", "photos"], "no labels yet"),
        (["approve", "set"], "Name the images"),
        (["approve", "set", "9.png"], "not an image of"),
        (["restore", "set", "0.png", "7"], "no version 7"),
        (["merge", "set", "set/0.png"], "not a Handshadow project"),
        (["merge", "set", "photos"], "no project"),
        (["review", "set", "--sheet", "set/sheet.jpg"], "taken for a photo"),
    ],
)
def test_mistakes_get_one_clear_line(photos, labelled_folder, monkeypatch, capsys, words, why):
    monkeypatch.chdir(labelled_folder()[0].parent)
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert why in line
