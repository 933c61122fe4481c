import io
import json
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

from napari_handshadow.cli import main
from napari_handshadow.cli.transfer_arguments import EXPORT_FORMATS, IMPORT_FORMATS
from napari_handshadow.formats import KEYPOINT_WRITERS, WRITERS
from napari_handshadow.formats.readers import READERS


@pytest.fixture
def masks(tmp_path):
    (tmp_path / "masks").mkdir()
    greys = np.zeros((120, 160), np.uint8)
    greys[30:80, 10:60], greys[90:] = 100, 200
    PIL.Image.fromarray(greys).save(tmp_path / "masks/1.png")
    return tmp_path / "masks"


def test_the_command_offers_every_format():
    assert set(EXPORT_FORMATS) == {*WRITERS, *KEYPOINT_WRITERS, "gestures", "overlay"}
    assert set(IMPORT_FORMATS) == set(READERS)


def test_without_a_terminal_a_question_says_what_to_run(photos, masks, stored_labels, capsys):
    command = ["import", str(photos), str(masks)]
    assert main(command) == 1
    assert "--map 100=CLASS --map 200=CLASS" in capsys.readouterr().err
    (masks / "9.png").write_bytes(b"")
    assert main([*command, "--map", "100=shadow,200=hand"]) == 1
    assert "9.png: No image has this name." in capsys.readouterr().err
    assert np.unique(stored_labels(photos)["1.png"]).tolist() == [1, 2, 4]


def test_on_a_terminal_it_asks(photos, masks, stored_labels, monkeypatch):
    typed = io.StringIO("shade\nshadow\nIgnore\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    assert main(["import", str(photos), str(masks)]) == 0
    assert np.unique(stored_labels(photos)["1.png"]).tolist() == [0, 1, 2]


def test_hand_masks_are_not_silently_taken_for_shadows(
    photos, masks, stored_labels, monkeypatch, capsys
):
    PIL.Image.fromarray(np.tri(120, 160, dtype=bool)).save(masks / "1.png")
    assert main(["import", str(photos), str(masks)]) == 0
    assert "read as Shadow" in capsys.readouterr().out
    (photos / "labels.handshadow").unlink()
    typed = io.StringIO("hand\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    assert main(["import", str(photos), str(masks)]) == 0
    assert np.unique(stored_labels(photos)["1.png"]).tolist() == [1, 4]


def test_korean_names_survive_an_ascii_locale(photos, masks, tmp_path):
    for folder in (photos, masks):
        (folder / "1.png").rename(folder / "그림자.png")
    locale = os.environ | {"LC_ALL": "C"}
    for arguments in (
        ["import", photos, masks, "--approved", "--add-classes", "--map", "100=잎,200=손"],
        ["export", photos, tmp_path / "out", "--format", "labelme", "--split", "1"],
    ):
        command = [sys.executable, "-m", "napari_handshadow.cli", *arguments]
        subprocess.run(command, env=locale, check=True)
    content = json.loads((tmp_path / "out/train/그림자.json").read_text("ascii"))
    assert [shape["label"] for shape in content["shapes"]] == ["잎", "손"]
