import json
import shutil
import zipfile
from concurrent.futures import CancelledError

import cv2
import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal

from napari_handshadow import Segmenter, export_labels, import_labels
from napari_handshadow.formats import ExportError, LabelsError
from napari_handshadow.project import Project, Status
from napari_handshadow.workflow.dataset import open_dataset
from napari_handshadow.workflow.imports import store as import_store
from napari_handshadow.workflow.imports.importing import WhichOrientation
from napari_handshadow.workflow.imports.meaning import UnknownValues


def shadow(number):
    """Where the `photos` fixture has it."""
    mask = np.zeros((120, 160), np.uint8)
    mask[30:80, 10 * number : 10 * number + 50] = 1
    return mask


@pytest.fixture
def write(tmp_path):
    """Writes pictures and text under a folder of labels, and gives that folder."""

    def write_(files):
        for name, content in files.items():
            path = tmp_path / "given" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, np.ndarray):
                PIL.Image.fromarray(content).save(path)
            else:
                path.write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "given"

    return write_


def class_names(photos):
    with Project(photos / "labels.handshadow") as project:
        return [known.name for known in project.classes if known.labelled]


@pytest.mark.parametrize(("task", "id"), [(None, 2), ("hand", 4)])
def test_two_valued_masks_mean_the_tasks_class(photos, write, stored_labels, task, id):
    masks = {"1_mask.png": shadow(1), "2.JPG": 255 * shadow(2), "3.png": 0 * shadow(3)}
    summary = import_labels(photos, write(masks | {"9.png": shadow(1), "4.png": "?"}), task=task)
    found = stored_labels(photos)
    assert_array_equal(found["1.png"], np.where(shadow(1), id, 1))
    assert_array_equal(found["2.png"], np.where(shadow(2), id, 1))
    assert (found["3.png"] == 1).all()
    assert summary.failures.keys() == {"9.png", "4.png"}


def test_other_values_are_asked_about_for_the_whole_folder(photos, write, stored_labels):
    folder = write({"1.png": shadow(1), "2.png": shadow(2) + shadow(4)})
    with pytest.raises(UnknownValues) as question:
        import_labels(photos, folder)
    assert question.value.values == {"0": "1.png", "1": "1.png", "2": "2.png"}
    assert not (photos / "labels.handshadow").exists()
    with pytest.raises(LabelsError, match="no class shadwo"):
        import_labels(photos, folder, mapping={1: "penumbra", 2: "shadwo"})
    with pytest.raises(UnknownValues, match="for 0"):  # as in our own labels, where 0 is ignore
        import_labels(photos, folder, mapping={1: "lit", 2: "shadow"})
    import_labels(photos, folder, mapping={1: "penumbra", 2: "shadow"})
    assert_array_equal(stored_labels(photos)["1.png"], np.where(shadow(1), 3, 1))


def test_a_nearly_empty_probability_map_is_not_a_mask_of_ones(photos, write, stored_labels):
    soft = cv2.GaussianBlur(255 * shadow(1), (0, 0), 5)
    import_labels(photos, write({"1.png": soft, "2.png": shadow(2)}))
    assert_array_equal(stored_labels(photos)["1.png"] == 2, soft > 127)
    assert (stored_labels(photos)["2.png"] == 1).all()


def test_class_numbers_saved_as_jpeg_are_not_taken_for_empty_masks(photos, write):
    with pytest.raises(LabelsError, match="JPEG"):
        import_labels(photos, write({"1.jpg": 2 * shadow(1)}))


@pytest.mark.parametrize("names", [("shadow/1.png", "hand/1.png"), ("1_shadow.png", "1_hand.png")])
def test_a_mask_for_each_class(photos, write, stored_labels, names):
    import_labels(photos, write({names[0]: shadow(1), names[1]: 255 * shadow(4)}))
    assert_array_equal(stored_labels(photos)["1.png"], np.where(shadow(4), 4, shadow(1) + 1))
    assert class_names(photos) == ["Lit", "Shadow", "Hand"]


def test_masks_beside_their_photos(photos, stored_labels):
    PIL.Image.fromarray(255 * shadow(1)).save(photos / "1_mask.png")
    summary = import_labels(photos, photos)
    assert (summary.imported, summary.failures, len(summary.without_labels)) == (1, {}, 3)
    assert_array_equal(stored_labels(photos)["1.png"], shadow(1) + 1)


def test_a_networks_output_is_resized_and_snapped_when_asked(photos, write, stored_labels):
    coarse = cv2.resize(255 * np.roll(shadow(1), 2, 0), (32, 32), interpolation=cv2.INTER_NEAREST)
    folder = write({"1.png": coarse})
    with pytest.raises(LabelsError, match=r"32 × 32.*--resize"):
        import_labels(photos, folder)
    import_labels(photos, folder, resize=True)
    resized = stored_labels(photos)["1.png"]
    import_labels(photos, folder, resize=True, snap=True)
    snapped, photo = stored_labels(photos)["1.png"], np.asarray(PIL.Image.open(photos / "1.png"))
    assert_array_equal(snapped, Segmenter(photo, suggestion=resized, classes=(1, 2)).snapped())
    assert np.sum(snapped != shadow(1) + 1) < np.sum(resized != shadow(1) + 1) < 400


@pytest.mark.parametrize("resize", [False, True])
@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
def test_masks_made_on_stored_pixels_stop_the_import(
    photos, write, stored_labels, orientation, resize
):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    PIL.Image.open(photos / "1.png").save(photos / "phone.jpg", exif=exif)
    mask = PIL.Image.fromarray(255 * shadow(1))
    mask.getexif()[274] = orientation
    upright = np.asarray(PIL.ImageOps.exif_transpose(mask))

    def imported(pixels, **options):
        pixels = cv2.resize(pixels, (80, 80)) if resize else pixels
        import_labels(photos, write({"phone.png": pixels}), resize=resize, **options)
        return np.mean((stored_labels(photos)["phone.jpg"] == 2) == (upright > 0))

    with pytest.raises(WhichOrientation, match=r"phone\.jpg"):
        imported(255 * shadow(1))
    assert imported(255 * shadow(1), orientation="stored") > 0.99
    assert imported(upright) > 0.99


def test_the_users_work_stays_and_an_import_can_be_undone(photos, write, open_session, paint):
    session = open_session()
    session.approve(session.image.mask)
    session.wait()
    paint(session, np.s_[100:104, 110:140], 2)
    before = [session.project.revisions.head(item.id) for item in session.items[:2]]
    folder = write({f"{n}.png": shadow(9) for n in range(1, 5)})
    summary = import_labels(photos, folder, approved=True)
    assert (summary.imported, summary.kept) == (2, ["1.png", "2.png"])
    assert [session.project.revisions.head(item.id) for item in session.items[:2]] == before
    assert import_labels(photos, folder, approved=True).unchanged == 2

    session.go_to(2)
    session.wait()
    assert_array_equal(session.image.mask.labels, shadow(9) + 1)
    assert session.image.item.status == Status.APPROVED
    session.undo()
    session.wait()
    assert session.image.mask.labels[50, 50] == 2


def test_an_edit_made_during_the_import_wins(photos, write, open_session, paint):
    session, calls = open_session(), []

    def edit_at_last_image(done, total):
        calls.append(done)
        if len(calls) == 8:
            paint(session, np.s_[100:104, 110:140], 2)

    folder = write({f"{n}.png": shadow(9) for n in range(1, 5)})
    summary = import_labels(photos, folder, progress=edit_at_last_image)
    assert (summary.imported, summary.kept) == (3, ["1.png"])


def test_a_cancelled_import_goes_on_where_it_stopped(photos, write, stored_labels, monkeypatch):
    monkeypatch.setattr(import_store, "_SAVED_TOGETHER", 1)

    def cancel_once_begun(done, total):
        if stored_labels(photos):
            raise CancelledError

    folder = write({f"{n}.png": shadow(n) for n in range(1, 5)})
    with pytest.raises(CancelledError):
        import_labels(photos, folder, jobs=1, progress=cancel_once_begun)
    summary = import_labels(photos, folder)
    assert (summary.unchanged, summary.imported) == (1, 3)


def test_a_hand_mask_does_not_vouch_for_shadows(photos, write, tmp_path):
    import_labels(photos, write({"1.png": shadow(1)}), task="hand", approved=True)
    export_labels(photos, tmp_path / "out", "voc", split=[1])
    assert (tmp_path / "out/labelmap.txt").read_text().count(":") == 2 * 3
    with pytest.raises(ExportError, match="1 not checked for Shadow"):
        export_labels(photos, tmp_path / "out", "sbu")


SQUARE = [10, 30, 60, 30, 60, 80, 10, 80]
COCO = {
    "images": [{"id": 7, "file_name": "C:\\set\\1.png", "height": 120, "width": 160}],
    "categories": [{"id": 3, "name": "Shadow"}, {"id": 4, "name": "unused"}],
    "annotations": [{"image_id": 7, "category_id": 3, "segmentation": [SQUARE]}],
}
RUNS = {"size": [120, 160], "counts": [10 * 120 + 30, *[50, 70] * 49, 50, 40 + 100 * 120]}
CVAT = '<annotations><image name="1.png" width="160" height="120">{}</image></annotations>'
BOX = {"label": "shadow", "shape_type": "rectangle", "points": [[59, 79], [10, 30]]}
YOLO = "1 " + " ".join(f"{x / 160} {y / 120}" for x, y in [(10, 30), (59, 30), (59, 79), (10, 79)])


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": COCO},
        {"a.json": COCO | {"annotations": [COCO["annotations"][0] | {"segmentation": RUNS}]}},
        {"1.json": {"imagePath": "../old name.png", "shapes": [BOX]}},
        {"labels/val/1.txt": YOLO + " 0.93", "set.yaml": "names: [no, shadow]"},
        {"a.xml": CVAT.format('<polygon label="shadow" points="10,30;60,30;60,80;10,80"/>')},
        {
            "a.xml": CVAT.format(
                '<mask label="shadow" rle="0, 2500" left="10" top="30" width="50" height="50"/>'
            )
        },
        {
            "SegmentationClass/1.png": shadow(1)[..., None] * np.uint8([9, 80, 200]),
            "SegmentationObject/1.png": shadow(2),
            "labelmap.txt": "# label:color_rgb\nshadow:9,80,200::\nbackground:0,0,0::",
        },
        {"SegmentationClass/1.png": shadow(1)},
        {"SBU-Test/ShadowMasks/1.png": shadow(1), "SBU-Test/ShadowImages/1.png": shadow(2)},
        {"images/1.png": shadow(2), "masks/1.png": shadow(1), "keypoints.json": {"1": []}},
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_other_tools_datasets(photos, write, stored_labels, files, is_zipped):
    path = write(files)
    if is_zipped:
        path = shutil.make_archive(path, "zip", path)
    assert import_labels(photos, path).failures == {}
    assert_array_equal(stored_labels(photos)["1.png"], shadow(1) + 1)


def test_cdnet_frames_outside_the_scored_range_are_not_labels(photos, write, stored_labels):
    for number in range(1, 5):
        (photos / f"{number}.png").rename(photos / f"in{number:06d}.png")
    files = {f"groundtruth/gt{n:06d}.png": 50 * shadow(n) for n in range(1, 5)}
    import_labels(photos, write(files | {"temporalROI.txt": "2 3\n"}))
    assert stored_labels(photos).keys() == {"in000002.png", "in000003.png"}


@pytest.mark.parametrize(
    ("format", "files"),
    [("cdnet", {"gt1.png": 50 * shadow(1)}), ("yolo", {"1.txt": YOLO, "classes.txt": "a\nshadow"})],
)
def test_a_named_format_needs_none_of_its_folders(photos, write, stored_labels, format, files):
    import_labels(photos, write(files), format)
    assert_array_equal(stored_labels(photos)["1.png"], shadow(1) + 1)


def test_a_datasets_own_names_become_classes_only_when_asked(photos, write, stored_labels):
    folder = write({"1.json": {"shapes": [BOX | {"label": "나뭇잎"}]}})
    with pytest.raises(UnknownValues, match="나뭇잎"):
        import_labels(photos, folder)
    import_labels(photos, folder, add_classes=True, task="shadow")
    assert class_names(photos)[-1] == "나뭇잎"
    assert_array_equal(stored_labels(photos)["1.png"], 4 * shadow(1) + 1)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.json": json.dumps(COCO)[:-9]}, "not valid JSON"),
        ({"a.json": COCO | {"categories": []}}, "Category 3"),
        ({"a.json": COCO, "b.json": COCO}, "more than one|more than once"),
        ({"a.json": COCO, "labels/1.txt": YOLO}, "coco and yolo"),
        ({"labels/1.txt": "0 0.5 0.5 0.2 0.2"}, "a box"),
        ({"labels/1.txt": "0 10 30 60 30 60 80"}, "outside 0 to 1"),
        ({"1.json": {"shapes": [], "imageHeight": 10**6, "imageWidth": 10**6}}, "megapixels"),
        ({"notes.txt": ""}, "Found no masks"),
    ],
)
def test_bad_datasets_are_refused_with_the_cause(photos, write, files, cause):
    with pytest.raises(LabelsError, match=cause):
        import_labels(photos, write(files))


def test_a_zip_cannot_write_outside_its_scratch_folder(photos, write, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        mask = (write({"1.png": shadow(1)}) / "1.png").read_bytes()
        archive.writestr(f"../../../..{tmp_path}/1.png", mask)
    assert import_labels(photos, tmp_path / "a.zip").imported == 1
    assert not (tmp_path / "1.png").exists()


def test_an_export_is_not_put_on_another_photo_of_the_same_name(photos, write, tmp_path):
    import_labels(photos, write({"1.png": shadow(1), "2.png": shadow(2)}), approved=True)
    export_labels(photos, tmp_path / "out")
    (photos / "labels.handshadow").unlink()
    shutil.copy(photos / "4.png", photos / "1.png")
    summary = import_labels(photos, tmp_path / "out/labels")
    assert summary.imported == 1
    assert "another file" in summary.failures["labels/1.png"]


def test_a_threshold_does_not_empty_masks_of_0_and_1(photos, write, stored_labels):
    import_labels(photos, write({"1.png": shadow(1), "2.png": 0 * shadow(2)}), threshold=0.5)
    assert_array_equal(stored_labels(photos)["1.png"], shadow(1) + 1)


def test_probability_maps_keep_their_scale_when_sure_or_faint(photos, write, stored_labels):
    soft = cv2.GaussianBlur(shadow(1).astype(np.float32), (0, 0), 4)
    maps = {"1.tif": soft, "2.tif": shadow(2).astype(np.float32)}
    maps |= {"3.png": (soft * 240).astype(np.uint16), "4.png": (soft * 65535).astype(np.uint16)}
    import_labels(photos, write(maps), threshold=0.5)
    found = stored_labels(photos)
    assert_array_equal(found["2.png"], shadow(2) + 1)
    assert (found["3.png"] == 1).all()
    assert_array_equal(found["4.png"], (soft > 0.5) + 1)


def test_a_task_puts_right_a_project_that_holds_no_work(photos, write, stored_labels):
    open_dataset(photos, classes=(1, 2)).project.close()
    import_labels(photos, write({"1.png": shadow(1)}), task="hand")
    assert_array_equal(stored_labels(photos)["1.png"], 3 * shadow(1) + 1)
