import json
import shutil
from concurrent.futures import CancelledError

import cv2
import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow import export_labels, import_labels
from napari_handshadow.formats import MANIFEST_NAME, ExportError
from napari_handshadow.project import new_class
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.exports.exporting import export, image_names


def approve(session):
    session.wait()
    mask = session.image.mask
    assert session.approve(mask)
    session.wait()
    return mask.labels


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_only_approved_pixels_are_exported_unless_asked(open_session, paint, tmp_path):
    session, out = open_session(), tmp_path / "out"
    with pytest.raises(ExportError, match="4 not approved"):
        export(session.dataset, out)
    assert not out.exists()
    approved = approve(session)
    session.skip()
    for index in (0, 2):
        session.go_to(index)
        session.wait()
        paint(session, np.s_[100:104, 110:140], 2)

    summary = str(export(session.dataset, out))
    assert "Exported 1 image to" in summary
    assert "Left out: 2 not approved, 1 skipped" in summary
    assert names(out / "labels") == ["1.png"]
    assert_array_equal(PIL.Image.open(out / "labels/1.png"), approved)

    export(session.dataset, out, unapproved=True)
    assert names(out / "labels") == ["1.png", "3.png", "4.png"]
    assert_array_equal(PIL.Image.open(out / "labels/3.png"), session.image.mask.labels)
    manifest = json.loads((out / MANIFEST_NAME).read_text())
    assert [entry["status"] for entry in manifest["images"]] == ["approved", "edited", "new"]


def test_a_rotated_photo_is_aligned_in_any_reader(open_session, photos, tmp_path):
    exif = PIL.Image.Exif()
    exif[274] = 6
    PIL.Image.open(photos / "1.png").save(tmp_path / "phone.jpg", exif=exif)
    session = open_session(tmp_path / "phone.jpg")
    approve(session)
    export(session.dataset, tmp_path / "out")
    for read in (lambda path: np.asarray(PIL.Image.open(path).convert("RGB")), cv2.imread):
        is_dark = read(tmp_path / "out/images/phone.png")[..., 1] < 130
        mask = read(tmp_path / "out/corrected/shadow/phone.png")[..., 1] == 255
        assert mask.shape == (160, 120)
        assert (mask == is_dark).mean() > 0.98


def test_like_names_stay_apart_and_an_export_is_not_a_source(open_session, photos):
    (photos / "a").mkdir()
    for name in ("a/1.png", "2.bmp"):
        shutil.copy(photos / "1.png", photos / name)
    export(open_session().dataset, photos / "out", unapproved=True)
    stems = ["1", "2_bmp", "2_png", "3", "4", "a__1"]
    assert names(photos / "out/labels") == [f"{stem}.png" for stem in stems]
    assert len(open_session().items) == 6


def test_labels_do_not_vouch_for_a_class_added_later(open_session, tmp_path):
    session = open_session()
    approve(session)
    session.project.save_class(new_class(session.project.classes, "Leaf"))
    approve(session)
    export(session.dataset, tmp_path / "out")
    assert names(tmp_path / "out/masks") == ["leaf", "lit", "shadow"]
    assert names(tmp_path / "out/masks/leaf") == ["2.png"]


def test_labels_of_a_replaced_or_missing_file_are_not_exported(open_session, photos, tmp_path):
    session = open_session()
    for _ in range(3):
        approve(session)
    shutil.copy(photos / "4.png", photos / "1.png")
    (photos / "2.png").unlink()
    summary = export(open_session().dataset, tmp_path / "out")
    assert "changed" in summary.failures["1.png"]
    assert "missing" in summary.failures["2.png"]
    assert names(tmp_path / "out/labels") == ["3.png"]


@pytest.fixture
def approved_photos(photos, tmp_path):
    (tmp_path / "masks").mkdir()
    for number in range(1, 5):
        mask = np.asarray(PIL.Image.open(photos / f"{number}.png"))[..., 0] < 130
        PIL.Image.fromarray(mask).save(tmp_path / f"masks/{number}.png")
    import_labels(photos, tmp_path / "masks", approved=True)
    return photos


def stop_at_the_end(error):
    def progress(done, total):
        if done == total:
            raise error

    return progress


def test_an_interrupted_export_goes_on_and_a_cancelled_one_leaves_nothing(
    approved_photos, tmp_path
):
    photos, out = approved_photos, tmp_path / "out"
    with pytest.raises(CancelledError):
        export_labels(photos, out, progress=stop_at_the_end(CancelledError))
    assert names(tmp_path) == ["masks", "photos"]

    with pytest.raises(KeyboardInterrupt):
        export_labels(photos, out, progress=stop_at_the_end(KeyboardInterrupt))
    assert not out.exists()
    (photos / "1.png").touch()
    summary = export_labels(photos, out)
    assert (summary.exported, summary.resumed) == (4, 3)
    assert names(tmp_path) == ["masks", "out", "photos"]
    export_labels(photos, tmp_path / "whole")
    assert (out / MANIFEST_NAME).read_bytes() == (tmp_path / "whole" / MANIFEST_NAME).read_bytes()


def test_an_unchecked_class_never_passes_for_background(approved_photos, open_session, tmp_path):
    session, out = open_session(), tmp_path / "out"
    approve(session)  # with the penumbra, which the imported ones lack
    summary = export(session.dataset, out, "coco")
    assert (summary.exported, "penumbra is part of the shadow" in str(summary)) == (4, True)

    session.project.save_class(new_class(session.project.classes, "Leaf"))
    approve(session)
    assert "3 not checked for Leaf" in str(export(session.dataset, out, "coco"))
    assert export(session.dataset, out, "coco", classes=["shadow"]).exported == 4


def test_a_group_and_a_copy_keep_to_one_split(approved_photos, tmp_path):
    PIL.Image.open(approved_photos / "1.png").save(approved_photos / "copy.jpg")
    shutil.copy(tmp_path / "masks/1.png", tmp_path / "masks/copy.png")
    import_labels(approved_photos, tmp_path / "masks", approved=True)
    (tmp_path / "who.csv").write_text("1,\n2,\n3,Kim\n4,Kim\ncopy,")
    seen = set()
    for seed in range(6):
        options = {"split": (1, 1, 1), "seed": seed, "group_by": str(tmp_path / "who.csv")}
        export_labels(approved_photos, tmp_path / "out", "yolo", **options)
        split = {path.stem: path.parent.name for path in tmp_path.glob("out/labels/*/*")}
        assert (split["1"], split["3"]) == (split["copy"], split["4"])
        seen |= {(split["1"], split["3"])}
    assert len(seen) > 2


def test_names_sort_alike_whatever_their_extension(open_session, photos):
    shutil.copy(photos / "1.png", photos / "1.k.png")
    stems = image_names(open_session().dataset)
    by_photo, by_mask = (sorted(stems, key=lambda s, e=e: s + e) for e in (".jpg", ".png"))
    assert by_photo == by_mask


def test_python_exports_unapproved_images_with_what_was_learned(labelled_folder, tmp_path):
    folder, truths = labelled_folder()
    export_labels(folder, tmp_path / "out", unapproved=True, jobs=1)
    labels = np.asarray(PIL.Image.open(tmp_path / "out/labels/4.png"))
    assert (labels[truths[4] == 2] == 2).mean() > 0.8  # the disc, which is no shadow to others


def test_a_penumbra_is_not_exported_without_its_shadow(photos, tmp_path):
    open_dataset(photos, classes=(1, 2, 3)).project.close()
    with pytest.raises(ExportError, match="export the shadow with it"):
        export_labels(photos, tmp_path / "out", classes=["penumbra"], unapproved=True)
