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
