"""Photos as people really have them, from opening to export and back."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

from napari_handshadow import export_labels, import_labels, remove_shadows
from napari_handshadow.media import read_photo
from napari_handshadow.project import ProjectError
from napari_handshadow.workflow.dataset import open_dataset

APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        \xff\xfe"


def with_nan(image):
    values = image / np.float32(255)
    values[100:, :30] = values[50, 30] = np.nan
    values[5, 5] = np.inf
    return values


def with_no_data(image):
    return np.nan_to_num(with_nan(image), nan=-9999, posinf=1)


SAME_PICTURE = {
    "IMG 1.PNG": lambda path, image: PIL.Image.fromarray(image).save(path),
    "그림자 é {0} 100%.Tiff": lambda path, image: tifffile.imwrite(path, image, compression="lzw"),
    "12 bits.png": lambda path, image: cv2.imwrite(str(path), image[..., ::-1] * np.uint16(16)),
    "nan.tif": lambda path, image: tifffile.imwrite(path, with_nan(image), photometric="rgb"),
    "no data.tif": lambda path, image: tifffile.imwrite(
        path, with_no_data(image), photometric="rgb", extratags=[(42113, "s", 0, "-9999")]
    ),
    "half.tif": lambda path, image: tifffile.imwrite(
        path, (image / 255).astype(np.float16), photometric="rgb"
    ),
    "planar.tif": lambda path, image: tifffile.imwrite(
        path, np.moveaxis(image, 2, 0), photometric="rgb", planarconfig="separate", byteorder=">"
    ),
    "infrared.tif": lambda path, image: tifffile.imwrite(
        path, image[..., [0, 1, 2, 0]], photometric="minisblack", planarconfig="contig"
    ),
    "pages.tif": lambda path, image: tifffile.imwrite(path, [image, ~image], photometric="rgb"),
}
DEGENERATE = {
    "pixel.png": np.full((1, 1, 3), 90, np.uint8),
    "black.png": np.zeros((40, 50), np.uint8),
    "white.tif": np.full((40, 50, 3), 65535, np.uint16),
    "all nan.tif": np.full((40, 50), np.nan, np.float32),
    "row.png": np.repeat(np.uint8([200, 60, 200]), 1000)[None],
    "column.png": np.repeat(np.uint8([200, 60, 200]), 1000)[:, None, None].repeat(3, 2),
    "ribbon.png": np.repeat(np.uint8([200, 60, 200]), 14_000)[None].repeat(2, 0),
}
FORMATS = ("png", "tiff", "coco", "yolo", "voc", "labelme", "istd", "cdnet")


def label_all(session, paint, stroke):
    """Each image's labels after a shadow stroke, and its picture without the shadow."""
    results = {}
    for index, item in enumerate(session.items):
        session.go_to(index)
        session.wait()
        paint(session, stroke(session.image.photo.pixels.shape), 2)
        labels = session.image.mask.labels
        session.set_view(replace(session.view, removal=True))
        session.wait()
        removal = session.image.removal
        results[item.path] = labels, removal.picture, removal.problem
        session.set_view(replace(session.view, removal=False))
        session.wait()
        assert session.approve(session.image.mask)
    return results


def assert_come_back(folder, results, stored_labels):
    for format in FORMATS:
        out, copy = (folder.parent / f"내보낸 {format}{end}" for end in ("", " copy"))
        summary = export_labels(folder, out, format, shadow_free=False, jobs=1)
        assert (summary.exported, summary.failures) == (len(results), {})
        for path in list(out.rglob("*.*")):
            path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.handshadow*"))
        assert import_labels(copy, out).failures == {}
        for name, labels in stored_labels(copy).items():
            assert_array_equal(labels, results[name][0], f"{format}: {name}")


def test_one_picture_however_saved(photos, tmp_path, open_session, paint, stored_labels):
    image, folder = read_photo(photos / "1.png").pixels, tmp_path / "내 사진 [1]"
    folder.mkdir()
    for name, save in SAME_PICTURE.items():
        save(folder / name, image)
    for name in ("._IMG 1.PNG", "._walk.MP4", ".hidden.jpg", ".DS_Store", "Thumbs.db"):
        (folder / name).write_bytes(APPLE_DOUBLE)
    session = open_session(folder)
    results = label_all(session, paint, lambda _: np.s_[50:54, 20:40])
    assert results.keys() == SAME_PICTURE.keys()
    clean_labels, clean_picture, _ = results["IMG 1.PNG"]
    for name, (labels, picture, problem) in results.items():
        assert problem is None
        assert (labels != clean_labels).mean() < 0.005, name
        assert np.abs(picture[:100] - clean_picture[:100].astype(int)).mean() < 2, name
    assert_come_back(folder, results, stored_labels)
    assert remove_shadows(folder, tmp_path / "free", approved_only=True, jobs=1).failures == {}
    free = read_photo(tmp_path / "free/computed-shadow-free/nan.tif").pixels
    assert_array_equal(np.isnan(free), np.isnan(with_nan(image)))


def test_images_with_next_to_nothing_in_them(tmp_path, open_session, paint, stored_labels):
    (folder := tmp_path / "odd").mkdir()
    for name, pixels in DEGENERATE.items():
        (tifffile.imwrite if name.endswith("tif") else cv2.imwrite)(str(folder / name), pixels)

    def middle(shape):
        return tuple(slice(side // 2, side // 2 + 1) for side in shape[:2])

    results = label_all(open_session(folder), paint, middle)
    for name, (labels, picture, problem) in results.items():
        assert labels[middle(labels.shape)] == 2
        if (labels == 1).any() or picture is not None:
            assert picture.shape[:2] == DEGENERATE[name].shape[:2], name
        else:
            assert "No pixel is labelled lit" in problem
    assert_come_back(folder, results, stored_labels)


def test_what_cannot_be_labelled_is_named(photos):
    image = read_photo(photos / "1.png").pixels
    tifffile.imwrite(photos / "pages.TIF", [image, image], photometric="rgb")
    with tifffile.TiffWriter(photos / "pyramid.tif") as pyramid:
        pyramid.write(image)
        pyramid.write(image[::2, ::2], subfiletype=1)
    for name in ("IMG_7.HEIC", "1.CR2"):
        (photos / name).write_bytes(b"raw")
    for source, named in ((photos, ["IMG_7.HEIC", "pages.TIF"]), (photos / "pages.TIF", ["pages"])):
        dataset = open_dataset(source, classes=(1, 2))
        dataset.project.close()
        notices = " ".join(dataset.notices)
        assert all(name in notices for name in named)
        assert "pyramid" not in notices
        assert "CR2" not in notices  # its twin is listed


def test_a_folder_of_heic_alone_says_so(tmp_path):
    (tmp_path / "IMG_7.HEIC").write_bytes(b"raw")
    with pytest.raises(ProjectError, match=r"converted.*IMG_7\.HEIC"):
        open_dataset(tmp_path, classes=(1, 2))


def test_a_photo_longer_than_jpeg_allows_is_named_in_those_formats(tmp_path):
    (folder := tmp_path / "long").mkdir()
    for name, width in (("long.png", 70_000), ("short.png", 9)):
        cv2.imwrite(str(folder / name), np.full((2, width), 200, np.uint8))
    open_dataset(folder, classes=(1, 2)).project.close()
    coco, voc = (
        export_labels(folder, tmp_path / format, format, unapproved=True, jobs=1).failures
        for format in ("coco", "voc")
    )
    assert coco == {}
    assert "65,500 pixels" in voc["long.png"]
