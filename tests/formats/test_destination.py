from pathlib import Path

import pytest

from napari_handshadow.formats import MANIFEST_NAME, Destination, ExportError


def write(folder, *names, finish=True):
    with Destination(folder) as destination:
        for name in names:
            destination.write(name, b"data")
        if finish:
            destination.finish({})


def contents(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_an_export_replaces_an_earlier_one_whole(tmp_path):
    write(tmp_path, "old/a.png")
    write(tmp_path, "new/b.png")
    assert contents(tmp_path) == {MANIFEST_NAME, "new", "new/b.png"}


def test_an_unfinished_export_leaves_no_trace(tmp_path):
    write(tmp_path, "a.png")
    write(tmp_path, "b.png", finish=False)
    write(tmp_path / "out", "b.png", finish=False)
    assert contents(tmp_path) == {MANIFEST_NAME, "a.png"}


def test_other_peoples_files_are_never_touched(tmp_path):
    write(tmp_path, "labels/a.png")
    (tmp_path / "labels/notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ExportError, match=r"notes\.txt"):
        write(tmp_path, "labels/b.png")
    assert contents(tmp_path) == before


def test_a_file_corrected_in_the_export_is_not_replaced(tmp_path):
    write(tmp_path, "labels/a.json")
    (tmp_path / "labels/a.json").write_text("mine")
    with pytest.raises(ExportError, match="changed after it was exported"):
        write(tmp_path, "labels/a.json")
    assert (tmp_path / "labels/a.json").read_text() == "mine"


def test_a_fault_while_replacing_brings_the_earlier_export_back(tmp_path, monkeypatch):
    write(tmp_path, "old/a.png")
    before, rename = contents(tmp_path), Path.rename

    def fail_on_new(path, target):
        if target == tmp_path / "new":
            raise OSError
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", fail_on_new)
    with pytest.raises(ExportError, match="Cannot write"):
        write(tmp_path, "new/b.png")
    assert contents(tmp_path) == before
    write(tmp_path, "again.png")


def test_two_exports_do_not_share_a_folder(tmp_path):
    with Destination(tmp_path), pytest.raises(ExportError, match="Another export"):
        Destination(tmp_path)
