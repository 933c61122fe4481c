"""Damaged files give a result or a clear error. FUZZ_ROUNDS=300 makes a long run of it."""

import json
import os
import random
import re
import shutil
from contextlib import suppress

import numpy as np
import PIL.Image
import pytest
import tifffile
from footage import numbered, write_video

from napari_handshadow import export_labels, import_labels
from napari_handshadow.formats import MANIFEST_NAME, ExportError, LabelsError, Legend, read_labels
from napari_handshadow.formats.splits.groups import groups_of
from napari_handshadow.media import UnreadableImage, Video, read_header, read_photo

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 10))
ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, 1e308, float("nan"), "", "../x", "\ud800", "\0"]
ODD_VALUES += [[], {}, [[]], [None], [1, 2, 3], {"a": 1}, "9" * 5000]
ODD_WORDS = [b"", b"-1", b"1e999", b"nan", b"99999999999", b"\xff", b"\0", b"*a", b"[", b'"', b":"]
CVAT = """<annotations><meta><label><name>shadow</name></label></meta>
<image name="ring.jpg" width="64" height="48"><polygon label="shadow" points="1,3;60,3;6,40"/>
<ellipse label="hand" cx="20" cy="20" rx="9" ry="5" rotation="30" z_order="1"/>
<mask label="shadow" rle="2, 20, 3" left="10" top="30" width="5" height="5"/></image></annotations>
"""
SHAPES = [
    {"label": "shadow", "shape_type": kind, "points": [[9, 9], [30, 12], [20, 40]][:count]}
    for kind, count in (("polygon", 3), ("circle", 2), ("rectangle", 2))
]
COCO = {
    "images": [{"id": 1, "file_name": "ring.jpg", "height": 48, "width": 64}],
    "categories": [{"id": 1, "name": "shadow"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "area": 9, "segmentation": outline}
        for outline in ([[1, 3, 60, 3, 6, 40]], {"size": [48, 64], "counts": [100, 72, 2900]})
    ],
}
WRITTEN = {
    "cvat-xml": ("a.xml", CVAT),
    "labelme-shapes": ("ring.json", json.dumps({"shapes": SHAPES})),
    "coco-polygons": ("a.json", json.dumps(COCO)),
}


def damaged_bytes(data, dice):
    data = bytearray(data)
    for _ in range(dice.choice([1, 1, 2, 6])):
        at = dice.randrange(min(len(data), dice.choice([40, 200, len(data)])) + 1)
        piece = dice.choice([dice.randbytes(1), b"\0" * 4, b"\xff" * 4, b"\x7f\xff"])
        data[at : at + len(piece)] = piece
    return bytes(data[: dice.randrange(len(data))] if dice.random() < 0.15 else data)


def damaged_json(content, dice):
    if not (isinstance(content, dict | list) and content) or dice.random() < 0.08:
        return dice.choice(ODD_VALUES)
    key = dice.choice(list(content) if isinstance(content, dict) else range(len(content)))
    if dice.random() < 0.08:
        del content[key]
    else:
        content[key] = damaged_json(content[key], dice)
    return content


def damaged(path, dice):
    data = path.read_bytes()
    if path.suffix == ".json" and dice.random() < 0.9:
        return json.dumps(damaged_json(json.loads(data), dice)).encode()
    if data.isascii() and (words := list(re.finditer(rb"[\w.]+", data))):
        word = dice.choice(words)
        return data[: word.start()] + dice.choice(ODD_WORDS) + data[word.end() :]
    return damaged_bytes(data, dice)


def assert_clear(message):
    assert message.encode()
    assert not re.search(r"\b\w*(Error|Exception|error): ", message), message


@pytest.mark.parametrize(
    "kind",
    [
        *WRITTEN,
        *("coco", "yolo", "yolo-semantic", "voc", "labelme", "imagefolder", "cdnet", "cvat.zip"),
        *("png with manifest", "coco with manifest"),
    ],
)
def test_datasets(labelled, tmp_path, kind):
    out, project, dice = tmp_path / "out", tmp_path / "a.handshadow", random.Random(kind)
    if kind in WRITTEN:
        out.mkdir()
        (out / WRITTEN[kind][0]).write_text(WRITTEN[kind][1])
    else:
        export_labels(labelled, out, re.split("[ .]", kind)[0], jobs=1)
        if "manifest" not in kind:
            (out / MANIFEST_NAME).unlink()
            shutil.rmtree(out / "exact-labels", ignore_errors=True)
    out /= "annotations.zip" if "zip" in kind else ""
    files = [p for p in sorted(out.rglob("*.*")) if p.suffix not in (".png", ".jpg", ".bmp")]
    files = [out / MANIFEST_NAME] if "manifest" in kind else files or [out]
    for _ in range(ROUNDS):
        path = dice.choice(files)
        whole = path.read_bytes()
        path.write_bytes(damaged(path, dice))
        try:
            summary = import_labels(labelled, out, project=project, add_classes=True, jobs=1)
        except LabelsError as error:
            assert_clear(str(error))
            assert not project.exists()
        else:
            assert_clear(" ".join([str(summary), *summary.failures, *summary.failures.values()]))
            project.unlink()
        path.write_bytes(whole)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["a.png", "p.png", "a.jpg", "a.bmp", "a.webp", "a.gif", "a.npy", "a.tif", "tiles.tif"]
)
def test_photos_and_masks(awkward, tmp_path, name):
    path, mask, dice = tmp_path / name, (awkward["ring"] == 2) * np.uint8(255), random.Random(name)
    if name == "a.npy":
        np.save(path, mask / np.float32(300))
    elif name == "tiles.tif":
        tifffile.imwrite(path, mask * np.uint16(257), tile=(16, 16), compression="lzw")
    else:
        PIL.Image.fromarray(mask).convert("P" if name == "p.png" else "RGB").save(path)
    whole = path.read_bytes()
    for _ in range(3 * ROUNDS):
        path.write_bytes(damaged_bytes(whole, dice))
        with suppress(UnreadableImage):
            assert set(np.unique(read_labels(path, Legend(2)))) <= {0, 1, 2}
        with suppress(UnreadableImage):
            pixels = read_photo(path).pixels
            assert pixels.size
            assert pixels.shape in (read_header(path).shape, (*read_header(path).shape, 3))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "mts"])
def test_videos(tmp_path, suffix):
    whole = write_video(tmp_path / f"a.{suffix}", map(numbered, range(12)), g="5").read_bytes()
    dice = random.Random(suffix)
    for trial in range(ROUNDS):
        index_first = slice(None, None, dice.choice([1, -1]))  # MP4 keeps its index at the end
        data = damaged_bytes(whole[index_first], dice)[index_first]
        (path := tmp_path / f"{trial}.{suffix}").write_bytes(data)
        with suppress(UnreadableImage):
            video = Video(path)
            assert len(video.times) == len(video) > 0
            assert video[-1].shape == video[0].shape == (*video.shape, 3)


def test_tables_of_groups(tmp_path):
    path, dice, names = tmp_path / "a.csv", random.Random(0), ["a.png", "b.png"]
    for _ in range(10 * ROUNDS):
        path.write_bytes(damaged_bytes(b'image,group\n"a.png",one\nb.png,two\n', dice))
        with suppress(ExportError):
            assert len(groups_of(names, str(path), names)) == 2
