"""COCO: one JSON file a split, with a run-length mask for each connected area."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import cv2
import numpy as np

from ...labels import IGNORE
from ...media import UnreadableImage
from ..masks import polygons
from ..masks.drawing import Crop, Drawing
from ..masks.levels import VOID
from ..masks.mask_file import Mask
from ..reading.source import (
    Labelled,
    Shape,
    Source,
    check_class_count,
    class_name,
    relative_name,
    whole,
)
from ..reading.text_files import faults_explained
from ..writing import pictures
from ..writing.writer import (
    Encoded,
    Entries,
    Entry,
    Example,
    SharedFiles,
    Writer,
    json_with_lists,
    mask_of_classes,
)


class Coco(Writer):
    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        columns = cv2.transpose(example.labels)  # COCO counts down each column
        annotations = [
            {"category_id": number, "iscrowd": 0, **area}
            for number, id in enumerate(self.objects, 1)
            for area in _areas(mask_of_classes(columns, id))
        ]
        if not columns.all():  # COCO's void is a crowd, which belongs to one category
            void = _area(columns == IGNORE, 0, 0, example.labels.shape)
            crowds = range(1, len(self.objects) + 1)
            annotations += [{"category_id": n, "iscrowd": 1, "ignore": 1, **void} for n in crowds]
        return Encoded({f"images/{{split}}/{{name}}{suffix}": photo}, annotations)

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        image_ids, ids = count(1), count(1)
        for split in splits:
            yield f"annotations/instances_{split}.json", self._json(entries, split, image_ids, ids)

    def _json(
        self, entries: Entries, split: str, image_ids: Iterator[int], ids: Iterator[int]
    ) -> Iterator[bytes]:
        categories = [
            {"id": number, "name": self.names[id], "supercategory": ""}
            for number, id in enumerate(self.objects, 1)
        ]
        head = {"info": {"description": split}, "licenses": [], "categories": categories}
        numbers: list[int] = []

        def images() -> Iterator[dict[str, Any]]:
            for entry in entries(split):
                numbers.append(next(image_ids))
                yield coco_image(entry, numbers[-1])

        def annotations() -> Iterator[dict[str, Any]]:
            for number, entry in zip(numbers, entries(split), strict=True):
                yield from ({"id": next(ids), "image_id": number, **a} for a in entry.record)

        return json_with_lists(head, images=images(), annotations=annotations())


def coco_image(entry: Entry, id: int) -> dict[str, Any]:
    size = {"height": entry.height, "width": entry.width}
    image = {"id": id, "file_name": entry.image.rpartition("/")[2], **size}
    place = {"video": entry.clip, "frame_id": entry.frame, "timestamp": entry.time}
    return image | place if entry.clip else image


def _areas(columns: np.ndarray) -> Iterator[dict[str, Any]]:
    y, x, down, across = cv2.boundingRect(columns)
    if across:
        _, areas, boxes, _ = cv2.connectedComponentsWithStats(columns[x : x + across, y : y + down])
        for number, (top, left, height, width, _) in enumerate(boxes[1:].tolist(), 1):
            crop = areas[left : left + width, top : top + height] == number
            yield _area(crop, x + left, y + top, columns.shape[::-1])


def _area(columns: np.ndarray, left: int, top: int, shape: tuple[int, ...]) -> dict[str, Any]:
    edges = np.diff(columns, axis=1, prepend=False, append=False)
    x, y = np.divmod(np.flatnonzero(edges), edges.shape[1])
    # A run that goes on into the next column ends and starts at the same place.
    changes, times = np.unique((x + left) * shape[0] + y + top, return_counts=True)
    runs = np.diff(changes[times == 1], prepend=0, append=shape[0] * shape[1])
    box = [left + x.min(), top + y.min(), x.max() - x.min() + 1, y.max() - y.min()]
    return {
        "bbox": [int(number) for number in box],
        "area": int(runs[1::2].sum()),
        "segmentation": {"size": list(shape), "counts": _compressed(np.trim_zeros(runs, "b"))},
    }


def _compressed(runs: np.ndarray) -> str:
    """Differences from the run before last, five bits a character, with a bit for "more"."""
    values = runs.copy()
    values[3:] -= runs[1:-2]
    groups = values[:, None] >> 5 * np.arange(7)
    has_more = (groups >> 4 != 0) & (groups >> 4 != -1)
    is_used = np.hstack([np.ones((len(values), 1), bool), has_more[:, :-1]])
    return ((groups & 31) + 32 * has_more + 48)[is_used].astype(np.uint8).tobytes().decode()


def _expanded(text: str) -> list[int]:
    runs: list[int] = []
    value = shift = 0
    for character in text.encode():
        value |= (character - 48 & 31) << shift
        shift += 5
        if shift > 60:
            raise ValueError("its runs are damaged")
        if not character - 48 & 32:
            value -= (character - 48 & 16) << shift - 4
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def is_coco(content: Any) -> bool:
    return isinstance(content, dict) and {"images", "annotations"} <= content.keys()


def read(file: str, content: dict[str, Any], source: Source) -> None:
    """Add one file's images to ``source``."""
    with faults_explained():
        if content["annotations"] and not any(
            a.get("segmentation") for a in content["annotations"]
        ):
            raise UnreadableImage("It holds no outlines or masks.")
        check_class_count(content["categories"])
        names = {_key(c["id"]): class_name(c["name"]) for c in content["categories"]}
        by_image = defaultdict(list)
        for annotation in content["annotations"]:
            by_image[_key(annotation["image_id"])].append(annotation)
        ids = {_key(image["id"]) for image in content["images"]}
        if len(ids) < len(content["images"]):
            raise UnreadableImage("Two of its images have the same id.")
        if strays := sorted(by_image.keys() - ids):
            raise UnreadableImage(f"It has annotations for image {strays[0]}, but no such image.")
        split = file[: -len(".json")].rpartition("instances_")[2].replace("_annotations", "")
        source.names |= set(names.values())
        source.labelled += [
            Labelled(
                relative_name(f"{split}/{relative_name(image['file_name']) or '?'}"),
                file,
                partial(_draw, image, by_image[_key(image["id"])], names),
                is_photo=True,
            )
            for image in content["images"]
        ]


def _key(id: object) -> str:
    return str(id).strip().removesuffix(".0")


def _draw(
    image: dict[str, Any], annotations: list[dict[str, Any]], names: dict[str, str], shape: Shape
) -> Mask:
    with faults_explained():
        drawing = Drawing(
            image.get("height") or shape[0], image.get("width") or shape[1], annotations
        )
        # Small areas last: a hand lies on its shadow.
        for annotation in sorted(annotations, key=lambda a: -float(a.get("area") or 0)):
            if (category := _key(annotation["category_id"])) not in names:
                raise UnreadableImage(f"Category {category} is not among the file's categories.")
            is_void = annotation.get("ignore") in (1, "1")
            name, outline = VOID if is_void else names[category], annotation.get("segmentation")
            if not outline:
                raise UnreadableImage(f"One {name} in it has a box but no outline.")
            if isinstance(outline, dict):
                _add_runs(drawing, name, outline)
                continue
            for points in outline if isinstance(outline[0], list) else [outline]:
                drawing.outline(name, points, polygons.inside)
        return drawing.mask()


def _add_runs(drawing: Drawing, name: str, outline: dict[str, Any]) -> None:
    shape = drawing.shape
    if tuple(map(whole, outline["size"])) != shape:
        raise UnreadableImage(f"A mask's size is {outline['size']}, its image's {list(shape)}.")
    counts = outline["counts"]
    drawing.count_points(len(counts))
    runs = _expanded(counts) if isinstance(counts, str) else counts
    kept, left = polygons.trimmed(polygons.checked_runs(runs, shape[0] * shape[1]), shape[0])

    def fill() -> Crop:
        columns = polygons.from_runs(kept, shape[0])
        top, _, height, _ = cv2.boundingRect(columns.view(np.uint8))
        return columns[:, top : top + height].T, top, left

    if kept.any():
        drawing.area(name, int(kept.sum()), fill)
