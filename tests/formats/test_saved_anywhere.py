"""Datasets as Windows, macOS and spreadsheets save them, and with names that mean harm."""

import io
import json
import os
import shutil
import unicodedata
import zipfile
from pathlib import PurePosixPath

import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from napari_handshadow import export_labels, import_labels
from napari_handshadow.formats import (
    MANIFEST_NAME,
    WRITERS,
    ExportError,
    LabelsError,
    Legend,
    read_labels,
)
from napari_handshadow.formats.splits.groups import groups_of
from napari_handshadow.formats.writing.captions import write_caption
from napari_handshadow.media import UnreadableImage, composed
from napari_handshadow.project import Project

MASK = np.zeros((120, 160), np.uint8)
MASK[30:80, 10:60] = 1
NAME, PHOTO = "그늘", "사진 1.png"
CORNERS = [(10, 30), (59, 30), (59, 79), (10, 79)]
YOLO = "1 " + " ".join(f"{x / 160} {y / 120}" for x, y in CORNERS) + "\n"
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0names: masks_dir: \xff\xfe"


def coco(*names, photo=PHOTO):
    squares = [[10 + n % 50, 30, 60, 30, 60, 80, 10, 80] for n in range(len(names))]
    return {
        "images": [{"id": 1, "file_name": photo}],
        "categories": [{"id": id, "name": name} for id, name in enumerate(names)],
        "annotations": [
            {"image_id": 1, "category_id": id, "segmentation": [square]}
            for id, square in enumerate(squares)
        ],
    }


DATASETS = {
    "coco": {"a.json": coco(NAME)},
    "labelme": {"사진 1.json": {"shapes": [{"label": NAME, "points": CORNERS}]}},
    "yolo": {"labels/사진 1.txt": YOLO, "data.yaml": f"path: C:\\set\nnames:\n  1: {NAME}\n"},
    "darknet": {"labels/사진 1.txt": YOLO, "classes.txt": f"background\n{NAME}\n"},
    "voc": {f"SegmentationClass/{PHOTO}": MASK, "labelmap.txt": f"background:::\n{NAME}:::\n"},
    "cvat": {
        "a.xml": f'<!--{" " * 2000}-->\n<annotations>\n<image name="{PHOTO}" width="160" '
        f'height="120"><polygon label="{NAME}" points="10,30;60,30;60,80;10,80"/></image>'
        "</annotations>"
    },
    "imagefolder": {
        "metadata.jsonl": f'{{"file_name": "{PHOTO}", "mask_file_name": "m\\\\0.png"}}\n\n',
        "id2label.json": {"0": "background", "1": NAME},
        "m/0.png": MASK,
    },
}


def as_files(dataset, encoding="utf-8", newline="\n"):
    def data(content):
        if isinstance(content, np.ndarray):
            PIL.Image.fromarray(content).save(file := io.BytesIO(), "PNG")
            return file.getvalue()
        if isinstance(content, dict):
            content = json.dumps(content, ensure_ascii=False, indent=1)
        return content.replace("\n", newline).encode(encoding)

    return {name: data(content) for name, content in dataset.items()}


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def with_apple_doubles(files):
    parts = (name.rpartition("/") for name in files)
    return files | {f"{folder}{slash}._{name}": APPLE_DOUBLE for folder, slash, name in parts}


@pytest.fixture
def photos(photos):
    (photos / "1.png").rename(photos / PHOTO)
    return photos


@pytest.fixture
def assert_imports(photos, stored_labels):
    def check(path):
        assert import_labels(photos, path, mapping={NAME: "shadow"}).failures == {}
        assert_array_equal(stored_labels(photos)[PHOTO], MASK + 1)

    return check


@pytest.mark.parametrize("format", DATASETS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_text_as_windows_saves_it(tmp_path, assert_imports, format, encoding, newline):
    files = as_files(DATASETS[format], encoding, newline)
    assert_imports(written(tmp_path / "set", with_apple_doubles(files)))


@pytest.mark.parametrize("format", sorted(DATASETS.keys() - {"imagefolder"}))
def test_names_in_upper_case(tmp_path, assert_imports, format):
    files = {name.upper(): data for name, data in as_files(DATASETS[format]).items()}
    assert_imports(written(tmp_path / "set", files))


@pytest.mark.parametrize("format", sorted(DATASETS.keys() - {"cvat"}))
def test_a_local_code_page_is_named_and_not_guessed(photos, tmp_path, format):
    with pytest.raises(LabelsError, match=r"\.\w+: The file is not UTF-8"):
        import_labels(photos, written(tmp_path / "set", as_files(DATASETS[format], "cp949")))


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_zips_from_macos_and_powershell(tmp_path, assert_imports, slash):
    with zipfile.ZipFile(path := tmp_path / "set.ZIP", "w") as archive:
        for name, data in with_apple_doubles(as_files(DATASETS["yolo"])).items():
            archive.writestr(name.replace("/", slash).replace("사진", "??????"), data)
    path.write_bytes(path.read_bytes().replace(b"??????", "사진".encode()))  # UTF-8, unflagged
    assert_imports(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "rows", ["{},가\r\nb.png,나\r\n", 'sep=;\r\n"{}";가\r\n;\r\nb.png;나', "{}\t가\nb\t나"]
)
def test_groups_as_spreadsheets_save_them(tmp_path, encoding, rows):
    (table := tmp_path / "GROUPS.CSV").write_bytes(rows.format(PHOTO).encode(encoding))
    assert groups_of([PHOTO, "b.png"], str(table), [PHOTO, "b.png"]) == ["가", "나"]
    table.write_bytes(rows.format(PHOTO).encode("cp949"))
    with pytest.raises(ExportError, match="Save it as UTF-8"):
        groups_of([PHOTO], str(table), [PHOTO])


def test_other_tools_files_do_not_stop_an_import_of_masks(photos, tmp_path):
    others = {"args.yaml": "a: [", "log.json": "{}\n{}", "x.aux.xml": "<PAM><b></PAM>"}
    folder = written(tmp_path / "masks", as_files({PHOTO: MASK} | others))
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "2.png")
    summary = import_labels(photos, folder)
    assert summary.imported == 1
    assert summary.failures.keys() - {"2.png"} == {"log.json"}


def test_a_note_among_masks_is_not_taken_for_yolo(photos, tmp_path, stored_labels):
    folder = written(tmp_path / "labels", as_files({PHOTO: MASK, "README.txt": "By Kim"}))
    assert import_labels(photos, folder).failures == {}
    assert_array_equal(stored_labels(photos)[PHOTO], MASK + 1)


def test_a_damaged_datasets_photos_are_not_taken_for_masks(photos, tmp_path):
    grey = np.asarray(PIL.Image.open(photos / PHOTO).convert("L"))
    folder = written(tmp_path / "set", as_files({PHOTO: grey, "a.json": '{"images": ['}))
    with pytest.raises(LabelsError, match="not valid JSON"):
        import_labels(photos, folder)


def test_masks_are_not_read_without_their_damaged_table(photos, tmp_path):
    files = {f"masks/{PHOTO}": MASK, "metadata.jsonl": "{}\n{", "id2label.json": {"1": "hand"}}
    with pytest.raises(LabelsError, match="Line 2 is not valid JSON"):
        import_labels(photos, written(tmp_path / "set", as_files(files)))


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (MASK * np.uint8(255), {"compression": "zstd"}),
        (np.stack([MASK * np.uint8(255)] * 3), {"planarconfig": "separate", "photometric": "rgb"}),
        (MASK.astype(">i4"), {"compression": "lzw"}),
        (MASK > 0, {"photometric": "minisblack"}),
    ],
)
def test_masks_in_tiff(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.TIF", pixels, **options)
    assert_array_equal(read_labels(tmp_path / "a.TIF", Legend(2)), MASK + 1)


@pytest.mark.parametrize("suffix", ["tif", "gif"])
def test_a_masks_further_pages_are_not_dropped(tmp_path, suffix):
    first, second = (PIL.Image.fromarray(255 * page) for page in (MASK, 1 - MASK))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[second])
    with pytest.raises(UnreadableImage, match="several pages"):
        read_labels(tmp_path / f"a.{suffix}", Legend(2))


def test_too_many_classes_add_none(photos, tmp_path):
    import_labels(photos, written(tmp_path / "first", as_files({"2.png": MASK})))
    files = {}
    for photo in ("2.png", "3.png"):
        shapes = [{"label": f"{photo}{n}", "points": [(n, 0), (n, 9), (n, 5)]} for n in range(126)]
        files[photo.replace("png", "json")] = {"shapes": shapes}
    with pytest.raises(LabelsError, match="at most 254 classes"):
        import_labels(photos, written(tmp_path / "set", as_files(files)), add_classes=True)
    with Project(photos / "labels.handshadow") as project:
        assert len(project.classes) == 4


def test_a_datasets_names_stay_inside_the_export(photos, tmp_path):
    names = [
        "../../out",
        "/tmp/x",
        "..",
        "C:\\x",
        "=1+1",
        "{split}",
        "con",
        "a\nb",
        "<b>",
        "a\x85b",
    ]
    folder = written(tmp_path / "set", as_files({"a.json": coco(*names, photo=f"../../{PHOTO}")}))
    assert import_labels(photos, folder, add_classes=True, approved=True).imported == 1
    with Project(photos / "labels.handshadow") as project:
        assert sorted(known.name for known in project.classes[4:]) == sorted(names)
    for format in WRITERS.keys() - {"sbu", "istd"}:  # which hold shadows alone
        before, out = set(tmp_path.rglob("*")), tmp_path / format
        assert export_labels(photos, out, format, jobs=1).exported == 1
        assert all(path.is_relative_to(out) for path in set(tmp_path.rglob("*")) - before)
        assert import_labels(photos, out, project=tmp_path / "b.handshadow").failures == {}
        shutil.rmtree(out)


def test_captions_tell_korean_names_apart():
    pages = [PIL.Image.new("RGB", (120, 20)) for _ in range(3)]
    for page, name in zip(
        pages, ["사진.png", "그늘.png", "\u1109\u1161\u110c\u1175\u11ab.png"], strict=True
    ):
        write_caption(page, (0, 0), 120, name)
    assert pages[0].tobytes() == pages[2].tobytes() != pages[1].tobytes()


@pytest.mark.parametrize("format", ["png", "sbu", "coco", "imagefolder"])
def test_an_export_that_went_through_macos_and_a_json_tool(
    labelled, awkward, tmp_path, stored_labels, format
):
    export_labels(labelled, out := tmp_path / "out", format, jobs=1)
    manifest = json.loads((out / MANIFEST_NAME).read_text())
    (out / MANIFEST_NAME).write_text(json.dumps(manifest, sort_keys=True))
    for path in list(out.rglob("*.*")):
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    assert import_labels(out, out).failures == {}
    found = stored_labels(out)
    assert len(found) == len(awkward)
    for path, labels in found.items():
        assert_array_equal(labels, awkward[composed(PurePosixPath(path).stem)])


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (
            DATASETS["voc"] | {"labelmap.txt": "Classes\nhand:1,2,3::\nshadow:::"},
            "'Classes' is not",
        ),
        (DATASETS["yolo"] | {"data.yaml": "kpt_shape: [2, 2]\nnames: [a, hand]"}, "keypoints"),
    ],
)
def test_what_would_be_misread_is_refused(photos, tmp_path, files, why):
    with pytest.raises(LabelsError, match=why):
        import_labels(photos, written(tmp_path / "set", as_files(files)))


def test_class_names_come_from_the_dataset_and_not_from_beside_it(photos, tmp_path, stored_labels):
    (tmp_path / "data.yaml").write_text("names: [shadow, hand]")
    folder = written(tmp_path / "set", as_files({"labels/val/사진 1.txt": YOLO}))
    with pytest.raises(LabelsError, match="No class is known for class 1"):
        import_labels(photos, folder)
    (folder / "classes.txt").write_text("hand\nshadow")
    import_labels(photos, folder / "labels/val", "yolo")
    assert_array_equal(stored_labels(photos)[PHOTO], MASK + 1)


def test_a_tables_row_numbers_are_not_taken_for_its_images(tmp_path):
    paths, table = ["0.jpg", "1.jpg", "2.jpg"], tmp_path / "pandas.csv"
    table.write_text(",image,group\n0,2.jpg,a\n1,0.jpg,b\n2,1.jpg,a\n")
    assert groups_of(paths, str(table), paths) == ["b", "a", "a"]
    table.write_text(table.read_text().replace(".jpg", ""))
    with pytest.raises(ExportError, match="two columns could name"):
        groups_of(paths, str(table), paths)
