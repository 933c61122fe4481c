"""Hand keypoints for COCO and YOLO, each with tables of the joint angles."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from ...labels import HAND
from ...project import Pose
from ..writing import pictures
from ..writing.tables import csv_file
from ..writing.writer import Encoded, Entries, Example, SharedFiles, Writer, json_with_lists
from .coco import coco_image
from .yolo import settings_file

#: A box reaches this many centimetres beyond the keypoints, to take in the flesh around them.
_MARGIN = 1.2
_OUTSIDE, _HIDDEN, _VISIBLE = 0, 1, 2
_ABOUT = ("side", "shows_palm", "confidence")


class KeypointWriter(Writer):
    """An image's record is a list of its hands."""

    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        hands = (_hand(pose, example.labels) for pose in example.poses)
        files = {f"images/{{split}}/{{name}}{suffix}": photo}
        return Encoded(files, [hand for hand in hands if hand["num_keypoints"]])

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        from ...pose import ANGLE_NAMES

        def rows() -> Iterator[list[Any]]:
            for entry in entries(None):
                for number, hand in enumerate(entry.record):
                    about = (hand[name] for name in _ABOUT)
                    yield [entry.image, entry.source, entry.status, number, *about, *hand["angles"]]

        header = ("image", "source", "status", "hand", *_ABOUT, *ANGLE_NAMES)
        yield "joint-angles.csv", [csv_file(header, rows())]
        hands = (dict(zip(header, row, strict=True)) for row in rows())
        yield "joint-angles.json", json_with_lists({"unit": "degrees"}, hands=hands)


class CocoKeypoints(KeypointWriter):
    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        from ...pose import BONES, KEYPOINT_NAMES

        category = {"id": 1, "name": "hand", "supercategory": "", "keypoints": KEYPOINT_NAMES}
        category["skeleton"] = [(start + 1, end + 1) for start, end in BONES]
        numbers, ids = {entry.name: n for n, entry in enumerate(entries(None), 1)}, count(1)
        for split in splits:
            head = {"info": {"description": split}, "licenses": [], "categories": [category]}
            images = (coco_image(entry, numbers[entry.name]) for entry in entries(split))
            annotations: Iterator[dict[str, Any]] = (
                {"id": next(ids), "image_id": numbers[entry.name], "category_id": 1, "iscrowd": 0}
                | {"segmentation": []}
                | {
                    name: hand[name]
                    for name in ("keypoints", "num_keypoints", "bbox", "area", "side")
                }
                for entry in entries(split)
                for hand in entry.record
            )
            contents = json_with_lists(head, images=images, annotations=annotations)
            # Readers know the format by this name.
            yield f"annotations/person_keypoints_{split}.json", contents
        yield from super().shared_files(entries, splits)


class YoloPose(KeypointWriter):
    def encode(self, example: Example) -> Encoded:
        encoded, size, lines = super().encode(example), example.labels.shape[::-1], []
        for hand in encoded.record:
            corner, extent = np.reshape(hand["bbox"], (2, 2)) / size
            points = np.reshape(hand["keypoints"], (-1, 3)) / (*size, 1)
            box = " ".join(f"{share:.6f}" for share in (*(corner + extent / 2), *extent))
            lines.append(f"0 {box} {' '.join(f'{x:.6f} {y:.6f} {v:.0f}' for x, y, v in points)}\n")
        encoded.files["labels/{split}/{name}.txt"] = "".join(lines).encode()
        return encoded

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        from ...pose import KEYPOINT_NAMES

        names = list(KEYPOINT_NAMES)
        # A mirrored hand is the other hand, with the same points.
        about = {"kpt_shape": [len(names), 3], "flip_idx": list(range(len(names)))}
        yield "data.yaml", [settings_file(splits, ["hand"], **about, kpt_names={0: names})]
        yield from super().shared_files(entries, splits)


def _hand(pose: Pose, labels: np.ndarray) -> dict[str, Any]:
    """In COCO's terms, where the first pixel spans 0 to 1 in x and y."""
    size, points = labels.shape[::-1], np.array(pose.keypoints)[:, ::-1] + 0.5
    is_inside = ((points >= 0) & (points <= size)).all(axis=1)
    flags = np.where(is_inside, np.where(pose.visible, _VISIBLE, _HIDDEN), _OUTSIDE)
    margin = _MARGIN * pose.scale
    corners = np.floor(points.min(axis=0) - margin), np.ceil(points.max(axis=0) + margin)
    (left, top), (right, bottom) = np.clip(corners, 0, size).astype(int).tolist()
    width, height = right - left, bottom - top
    places = np.where(is_inside[:, None], points, 0).round(2).tolist()
    return {
        "keypoints": [
            n for xy, flag in zip(places, flags.tolist(), strict=True) for n in (*xy, flag)
        ],
        "num_keypoints": int(is_inside.sum()),
        "bbox": [left, top, width, height],
        # Scores are measured against it, so a hand that the mask lacks must have one too.
        "area": max(
            int(np.count_nonzero(labels[top:bottom, left:right] == HAND)), width * height // 4
        ),
        **{name: getattr(pose, name) for name in (*_ABOUT, "angles")},
    }
