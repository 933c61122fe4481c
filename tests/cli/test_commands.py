import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
import tifffile

from napari_handshadow.cli import commands, main
from napari_handshadow.samples import samples_folder


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setattr(commands, "_has_display", lambda: False)


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "napari_handshadow.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "handshadow export" in result.stdout
    assert "numpy" not in result.stderr


def test_without_a_display_the_samples_are_labelled_and_exported(user_data, capsys):
    shipped = sorted(samples_folder().rglob("*"))
    assert main([]) == 0
    assert str(user_data / "sample-export") in capsys.readouterr().out
    for path in (samples_folder() / "strokes").iterdir():
        strokes = np.asarray(PIL.Image.open(path))
        labels = np.asarray(PIL.Image.open(user_data / "sample-export/labels" / path.name))
        truth = np.asarray(PIL.Image.open(samples_folder() / "truth" / path.name))
        np.testing.assert_array_equal(labels[strokes > 0], strokes[strokes > 0])
        assert (labels == truth).mean() > 0.7
    assert sorted(samples_folder().rglob("*")) == shipped


def test_export_writes_what_was_approved(open_session, photos, tmp_path, capsys):
    session = open_session()
    mask = session.image.mask
    session.approve(mask)
    assert main(["export", str(photos), str(tmp_path / "out"), "--format", "tiff"]) == 0
    assert "Left out: 3" in capsys.readouterr().out
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out/labels/1.tif"), mask.labels)


def test_export_goes_on_past_a_bad_file_and_fails(photos, tmp_path, capsys):
    (photos / "2.png").write_bytes(b"")
    assert main(["export", str(photos), str(tmp_path / "out"), "--include-unapproved"]) == 1
    assert "2.png: The file is empty." in capsys.readouterr().err
    assert len(list((tmp_path / "out/labels").iterdir())) == 3


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["photos"], "needs a display"),
        (["export", "photos", "out"], "no labels yet"),
        (["export", "nowhere", "out"], "does not exist"),
        (["export", "photos", "photos", "--include-unapproved"], "new or empty folder"),
    ],
)
def test_mistakes_get_one_clear_line(photos, monkeypatch, capsys, words, why):
    monkeypatch.chdir(photos.parent)
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert why in line
