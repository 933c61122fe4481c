import base64
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile
import yaml
from numpy.testing import assert_array_equal

from napari_handshadow import export_labels, import_labels
from napari_handshadow.formats import MANIFEST_NAME, WRITERS, Example, unique_names
from napari_handshadow.project import Project, built_in_classes

READERS_PYTHON = Path(sys.prefix, "readers/bin/python")
READERS = [
    *("pycocotools_coco", "supervision_coco", "supervision_yolo"),
    *("datumaro_voc", "datumaro_cvat", "datasets_imagefolder"),
]
NAMES = ["shadow", "penumbra", "hand", "나뭇잎"]


@pytest.fixture(scope="module")
def exports(labelled, tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    for format in WRITERS:
        summary = export_labels(labelled, root / format, format, split=[1], shadow_free=False)
        assert summary.exported == 6, summary.failures
    return root


@pytest.fixture(scope="module")
def read_by_others(exports):
    if not READERS_PYTHON.exists():
        pytest.skip("./run test sets up the readers")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(exports / "cache"), "PYTHONUTF8": "1"}
    script = Path(__file__).with_name("other_readers.py")
    subprocess.run(
        [READERS_PYTHON, script, exports, *READERS], env=os.environ | offline, check=True
    )
    return exports


def pixels(path):
    return np.asarray(PIL.Image.open(path))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("reader", READERS)
def test_other_peoples_readers_see_the_same_pixels(read_by_others, awkward, reader):
    seen = dict(np.load(read_by_others / f"{reader}.npz"))
    assert list(seen.pop("classes", NAMES)) == NAMES
    assert seen.keys() == awkward.keys()
    for name, labels in awkward.items():
        expected = labels - 1
        if reader.startswith("supervision"):  # it knows no void
            seen[name][labels == 0] = 255
        assert_array_equal(seen[name], expected, name)


@pytest.mark.parametrize(("format", "suffix"), [("png", "png"), ("tiff", "tif")])
def test_pillow_reads_the_labels_and_each_mask(exports, awkward, format, suffix):
    folders = {
        **{f"masks/{name}": [id] for id, name in enumerate(["lit", *NAMES], 1)},
        "corrected/hand": [4],
        "corrected/shadow": [2, 3],
    }
    for name, labels in awkward.items():
        assert_array_equal(pixels(exports / format / f"labels/{name}.{suffix}"), labels)
        for folder, ids in folders.items():
            found = pixels(exports / format / f"{folder}/{name}.{suffix}")
            assert_array_equal(found, 255 * np.isin(labels, ids))
    assert_array_equal(pixels(exports / format / f"ignore/void.{suffix}") > 0, awkward["void"] == 0)


def test_formats_without_a_packaged_reader_follow_their_descriptions(exports, awkward):
    settings = yaml.safe_load((exports / "yolo-semantic/data.yaml").read_text("ascii"))
    assert settings["names"] == dict(enumerate(["background", *NAMES]))
    assert (exports / "cdnet/temporalROI.txt").read_text() == "1 6"
    assert pixels(exports / "cdnet/ROI.bmp").all()
    for frame, (name, labels) in enumerate(sorted(awkward.items()), 1):
        shadow = 255 * np.isin(labels, (2, 3))
        for path, expected in {
            f"yolo-semantic/{settings['masks_dir']}/train/{name}.png": labels - 1,
            f"voc/SegmentationClass/{name}.png": labels - 1,
            f"sbu/SBUTrain4KRecoveredSmall/ShadowMasks/{name}.png": shadow,
            f"istd/train/train_B/{name}.png": shadow,
            f"cdnet/groundtruth/gt{frame:06d}.png": np.uint8([170, 0, 50, 50, 255, 255])[labels],
        }.items():
            assert_array_equal(pixels(exports / path), expected, path)

        content = json.loads((exports / f"labelme/train/{name}.json").read_text("ascii"))
        drawn = np.ones(pixels(exports / "labelme/train" / content["imagePath"]).shape[:2], "u1")
        for shape in content["shapes"]:
            (left, top), (right, bottom) = shape["points"]
            inside = pixels(io.BytesIO(base64.b64decode(shape["mask"]))) > 0
            id = ["__ignore__", None, *NAMES].index(shape["label"])
            drawn[top : bottom + 1, left : right + 1][inside] = id
        assert_array_equal(drawn, labels)


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_comes_back_exactly(exports, labelled, awkward, stored_labels, tmp_path, format):
    photos = shutil.copytree(labelled, tmp_path / "a", ignore=lambda *_: ["labels.handshadow"])
    copy = shutil.copytree(exports / format, tmp_path / "b")
    summary = import_labels(photos, exports / format, approved=True)
    assert (summary.imported, summary.failures) == (6, {})
    for path, labels in stored_labels(photos).items():
        assert_array_equal(labels, awkward[Path(path).stem])
    with (
        Project(photos / "labels.handshadow") as ours,
        Project(labelled / ours.path.name) as theirs,
    ):
        assert ours.classes == theirs.classes

    # Someone who has the export alone works on its copies of the photos.
    summary = import_labels(copy, copy)
    assert (summary.imported, summary.failures, summary.without_labels) == (6, {}, [])


@pytest.mark.parametrize("format", sorted(WRITERS.keys() - {"png", "tiff"}))
def test_without_its_manifest_it_is_a_dataset_like_any(
    exports, awkward, stored_labels, tmp_path, format
):
    ours = [MANIFEST_NAME, "exact-labels", "contact-sheet.jpg"]
    copy = shutil.copytree(exports / format, tmp_path / "set", ignore=lambda *_: ours)
    summary = import_labels(copy, copy, add_classes=True)
    assert summary.format == format.replace("cvat", "voc")
    assert (summary.imported, summary.failures, summary.without_labels) == (6, {}, [])
    kept = {
        "sbu": [1, 1, 2, 2, 1, 1],
        "istd": [1, 1, 2, 2, 1, 1],
        "cdnet": [0, 1, 2, 2, 4, 4],
        "yolo": [1, 1, 2, 3, 4, 5],
    }.get(format, range(6))
    for labels, name in zip(stored_labels(copy).values(), sorted(awkward), strict=True):
        assert_array_equal(labels, np.uint8(kept)[awkward[name]], name)


def test_a_correction_made_in_the_export_is_what_comes_back(
    exports, labelled, awkward, stored_labels, tmp_path
):
    photos = shutil.copytree(labelled, tmp_path / "a", ignore=lambda *_: ["labels.handshadow"])
    copy = shutil.copytree(exports / "istd", tmp_path / "b")
    mask, expected = pixels(copy / "train/train_B/ring.png").copy(), awkward["ring"].copy()
    mask[:3, :3], expected[:3, :3] = 255, 2
    PIL.Image.fromarray(mask).save(copy / "train/train_B/ring.png")
    import_labels(photos, copy)
    assert_array_equal(stored_labels(photos)["ring.jpg"], expected)


@pytest.mark.parametrize("format", WRITERS)
def test_the_same_project_gives_the_same_bytes(exports, labelled, tmp_path, format):
    export_labels(labelled, tmp_path / "again", format, split=[1], shadow_free=False, jobs=3)
    assert contents(tmp_path / "again") == contents(exports / format)


def test_the_manifest_tells_of_each_label_and_class(exports, awkward):
    manifest = json.loads((exports / "yolo" / MANIFEST_NAME).read_text("ascii"))
    entry = next(entry for entry in manifest["images"] if entry["source"] == "ring.jpg")
    facts = [entry[key] for key in ("status", "origin", "strokes", "split", "overlap")]
    assert facts == ["approved", "import", 0, "train", 1]
    hand = manifest["statistics"]["train"]["classes"]["hand"]
    assert (hand["images"], hand["pixels"]) == (3, sum((x == 4).sum() for x in awkward.values()))
    assert manifest["statistics"]["overlap"] == {"mean": 1, "least": 1}
    assert pixels(exports / "yolo/contact-sheet.jpg").shape[1] > 6 * 100


def test_istd_marks_its_shadow_free_images_as_computed(photos, tmp_path):
    mask = np.zeros((120, 160), np.uint8)
    mask[30:80, 10:60] = 255
    PIL.Image.fromarray(mask).save(tmp_path / "1.png")
    import_labels(photos, tmp_path / "1.png", approved=True)
    export_labels(photos, tmp_path / "out", "istd", split=[1])
    free = PIL.Image.open(tmp_path / "out/train/train_C/1.png")
    assert "Computed" in free.info["Description"]
    assert np.asarray(free)[40:70, 20:50].mean() > 180
    assert "estimates" in (tmp_path / "out/ESTIMATES.txt").read_text()


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_jpeg_keeps_its_pixels_and_loses_its_metadata(orientation):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[274], exif[315] = orientation, "Kim's phone"
    noise = np.random.default_rng(0).integers(0, 255, (20, 30, 3), np.uint8)
    PIL.Image.fromarray(noise).save(file, "JPEG", exif=exif, progressive=True)
    image = cv2.imdecode(np.frombuffer(file.getvalue(), np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    example = Example("x", image, np.ones(image.shape[:2], "u1"), (1, 2), file.getvalue() + b"Kim")
    (data,) = WRITERS["coco"](built_in_classes([])[:2]).encode(example).files.values()
    assert b"Kim" not in data
    assert_array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), 1)[..., ::-1], image)
    assert pixels(io.BytesIO(data)).shape == image.shape


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 3)])
def test_sixteen_bits_stay_sixteen_bits(shape):
    image = np.random.default_rng(0).integers(0, 65535, shape, np.uint16)
    example = Example("x", image, np.ones((5, 7), np.uint8), ())
    data = WRITERS["png"](built_in_classes([])).encode(example).files["images/{name}.png"]
    assert_array_equal(imagecodecs.png_decode(data), image)


def test_a_float_image_is_not_squeezed_into_png():
    image = np.linspace(0, 9, 6, dtype=np.float32).reshape(2, 3)
    example = Example("x", image, np.ones((2, 3), np.uint8), ())
    files = WRITERS["png"](built_in_classes([])).encode(example).files
    assert_array_equal(tifffile.imread(io.BytesIO(files["images/{name}.tif"])), image)


def test_names_are_safe_and_distinct():
    wanted = ["a", "A", "../b", "con", "그림자", "x:y?"]
    assert unique_names(wanted) == ["a", "A_2", "_._b", "_con", "그림자", "x_y_"]
