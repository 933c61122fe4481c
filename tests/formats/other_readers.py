"""Loads exports with other people's libraries, and saves what they saw: class numbers by name.

`test_exports.py` runs this in the readers' own environment, on a folder with an export a format.
"""

import sys
import zipfile
from pathlib import Path

import datasets
import datumaro
import numpy as np
import supervision
from pycocotools import mask as rle
from pycocotools.coco import COCO


def pycocotools_coco(root):
    coco = COCO(root / "coco/annotations/instances_train.json")
    for id, image in coco.imgs.items():
        assert (root / "coco/images/train" / image["file_name"]).is_file()
        numbers = np.zeros((image["height"], image["width"]), np.uint8)
        for annotation in coco.loadAnns(coco.getAnnIds(id)):
            assert annotation["area"] == rle.area(annotation["segmentation"])
            assert annotation["bbox"] == rle.toBbox(annotation["segmentation"]).tolist()
            inside = coco.annToMask(annotation) > 0
            numbers[inside] = 255 if annotation["iscrowd"] else annotation["category_id"]
        yield Path(image["file_name"]).stem, numbers
    yield "classes", [category["name"] for category in coco.cats.values()]


def _detections(dataset):
    for path, image, detections in dataset:
        numbers = np.zeros(image.shape[:2], np.uint8)
        for index, number in enumerate(detections.class_id if len(detections) else ()):
            numbers[detections.mask[index]] = number + 1
        yield Path(path).stem, numbers
    yield "classes", dataset.classes


def supervision_coco(root):
    paths = root / "coco/images/train", root / "coco/annotations/instances_train.json"
    return _detections(supervision.DetectionDataset.from_coco(*map(str, paths), force_masks=True))


def supervision_yolo(root):
    paths = root / "yolo/images/train", root / "yolo/labels/train", root / "yolo/data.yaml"
    return _detections(supervision.DetectionDataset.from_yolo(*map(str, paths), force_masks=True))


def _datumaro(folder, format, photos=True):
    dataset = datumaro.Dataset.import_from(str(folder), format)
    names = [label.name for label in dataset.categories()[datumaro.AnnotationType.label]]
    for item in dataset:
        numbers = np.zeros(item.media.size if photos else item.annotations[0].image.shape, np.uint8)
        for mask in item.annotations:
            numbers[mask.image > 0] = 255 if names[mask.label] == "ignore" else mask.label
        yield item.id, numbers
    yield "classes", [name for name in names if name not in ("background", "ignore")]


def datumaro_voc(root):
    return _datumaro(root / "voc", "voc")


def datumaro_cvat(root):
    zipfile.ZipFile(root / "cvat/annotations.zip").extractall(root / "uploaded")
    return _datumaro(root / "uploaded", "voc", photos=False)


def datasets_imagefolder(root):
    folder, cache = str(root / "imagefolder"), str(root / "cache")
    loaded = datasets.load_dataset("imagefolder", data_dir=folder, cache_dir=cache)
    assert list(loaded) == ["train"]
    for row in loaded["train"]:
        assert row["image"].size == row["mask"].size
        yield Path(row["image"].filename).stem, np.asarray(row["mask"])


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for reader in sys.argv[2:]:
        np.savez(root / f"{reader}.npz", **dict(globals()[reader](root)))
