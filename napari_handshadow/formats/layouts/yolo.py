"""Ultralytics YOLO: a polygon a line, or for its semantic task a picture of class numbers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from ...labels import LIT
from ...media import UnreadableImage
from ..masks import polygons
from ..masks.drawing import Crop, Drawing, check_point_count
from ..masks.levels import VOID, Value
from ..masks.mask_file import Mask
from ..reading.source import Labelled, Listing, Shape, Source, check_class_count, class_name, whole
from ..reading.text_files import faults_explained, naming, read_lines, read_yaml
from ..writing import pictures
from ..writing.writer import Encoded, Entries, Example, SharedFiles, Writer, mask_of_classes

# Some readers round a coordinate and some cut it down. A quarter into the pixel suits both.
_INSET = 0.25
_NAME_LISTS = ("classes.txt", "obj.names")


class Yolo(Writer):
    has_polygons = True

    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        lines = []
        for number, ring in self._rings(example.labels):
            shares = ((ring + _INSET) / example.labels.shape[::-1]).ravel().tolist()
            lines.append(str(number) + " %.6f" * len(shares) % tuple(shares) + "\n")
        return Encoded(
            {
                f"images/{{split}}/{{name}}{suffix}": photo,
                "labels/{split}/{name}.txt": "".join(lines).encode(),
            }
        )

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        yield "data.yaml", [settings_file(splits, [self.names[id] for id in self.objects])]

    def read_back(self, labels: np.ndarray) -> np.ndarray:
        drawn = np.full_like(labels, LIT)
        for number, ring in self._rings(labels):
            cv2.fillPoly(drawn, [ring.astype(np.int32)], (self.objects[number],))
        return drawn

    def _rings(self, labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        for number, id in enumerate(self.objects):
            yield from ((number, ring) for ring in polygons.rings(mask_of_classes(labels, id)))


class YoloSemantic(Writer):
    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        return Encoded(
            {
                f"images/{{split}}/{{name}}{suffix}": photo,
                "masks/{split}/{name}.png": pictures.png(self.numbered(example.labels)),
            }
        )

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        names = [self.names[known.id] for known in self.classes]
        yield "data.yaml", [settings_file(splits, names, masks_dir="masks")]


def settings_file(splits: Sequence[str], names: list[str], **more: object) -> bytes:
    """YOLO insists on train and val, so an empty one stands for the first that has images."""
    folders = {s: s if s in splits else splits[0] for s in ("train", "val", *splits)}
    paths = {split: f"images/{folder}" for split, folder in folders.items()}
    return yaml.safe_dump(
        {**paths, **more, "names": dict(enumerate(names))}, sort_keys=False
    ).encode()


def read(listing: Listing) -> Source:
    source = Source()
    names_for = cache(partial(_names, listing))
    files = listing.ending(".txt")
    masks = {Path(file).stem for file in listing.masks_in(lambda folder: folder == "labels")}
    if masks and not listing.is_stated and masks.isdisjoint(Path(file).stem for file in files):
        return source  # the labels are pictures, with a note or a list among them
    is_loose = listing.is_stated and not any("labels/" in file.lower() for file in files)
    for file in files:
        folder, _, name = file.rpartition("/")
        parts = f"{listing.folder.name}/{folder}".lower().split("/")
        if name.lower() not in _NAME_LISTS and (
            is_loose or "labels" in parts or "obj_train_data" in parts
        ):
            names = names_for(folder)
            source.names |= set(names.values())
            load = partial(_draw, listing.folder / file, names)
            source.labelled.append(Labelled(f"{file[:-4]}.png", file, load))
    return source


def read_semantic(listing: Listing) -> Source:
    source = Source()
    for file in listing.ending(".yaml", ".yml"):
        with source.trying(file):
            if settings := read_yaml(listing.folder / file, "masks_dir"):
                names = _declared(settings.get("names"))
                source.names |= set(names.values())
                folder = Path(file).parent / settings["masks_dir"].replace("\\", "/")
                files = [n for n in listing.ending(".png") if n.startswith(f"{folder.as_posix()}/")]
                source.labelled += listing.mask_files(files, {255: VOID} | names)
    return source


def _names(listing: Listing, folder: str) -> dict[Value, str]:
    file = f"{folder}/file".lstrip("/")
    for path in listing.near(file):
        if path.suffix.lower() in (".yaml", ".yml"):
            with naming(path.name):
                settings = read_yaml(path, "names")
                if "kpt_shape" in settings:
                    raise UnreadableImage("The labels are keypoints, not outlines.")
                if names := _declared(settings.get("names")):
                    return names
    if found := listing.beside(file, *_NAME_LISTS):
        with naming(found.name):
            return _declared(list(filter(str.strip, read_lines(found))))
    return {}


def _declared(names: Any) -> dict[Value, str]:
    if not isinstance(names, dict | list):
        return {}
    check_class_count(names)
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {whole(number): class_name(name) for number, name in numbered}


def _draw(path: Path, names: dict[Value, str], shape: Shape) -> Mask:
    outlines = []
    with faults_explained():
        lines = read_lines(path)
        drawing = Drawing(*shape, lines)
        check_point_count(sum(line.count(" ") for line in lines) // 2)
        for line, text in enumerate(lines, 1):
            if not (fields := text.split()):
                continue
            # Predictions end with their confidence.
            shares = np.array(fields[1 : len(fields) - 1 + len(fields) % 2], float).reshape(-1, 2)
            if len(shares) < 3:
                raise UnreadableImage(f"Line {line} is a box, not an outline.")
            if not (np.abs(shares - 0.5) <= 0.6).all():
                raise UnreadableImage(f"Line {line} has coordinates outside 0 to 1.")
            ring = np.minimum(shares * shape[::-1] + _INSET, np.array(shape[::-1]) - 1)
            number = whole(fields[0])
            outlines.append((names.get(number, f"class {number}"), ring.astype(np.int32)))
    for name, ring in sorted(outlines, key=lambda outline: -cv2.contourArea(outline[1])):
        drawing.outline(name, ring, _inside)
    return drawing.mask()


def _inside(corners: np.ndarray, shape: Shape) -> Crop:
    """With OpenCV, to get the pixels that Ultralytics gets."""
    (left, top), (right, bottom) = (
        np.maximum(end, 0).astype(int) for end in (corners.min(axis=0), corners.max(axis=0))
    )
    crop = np.zeros((bottom - top + 1, right - left + 1), np.uint8)
    cv2.fillPoly(crop, [(corners - (left, top)).astype(np.int32)], (1,))
    return crop.view(bool), top, left
