"""Ultralytics YOLO: a polygon a line, or for its semantic task a picture of class numbers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import yaml

from ..labels import LIT
from ..media import UnreadableImage
from . import pictures, polygons
from .levels import VOID, Value
from .mask_file import Mask
from .reading import Drawing, Labelled, Listing, Shape, Source, faults_explained, read_lines, whole
from .writing import Encoded, Entries, Example, SharedFiles, Writer, mask_of_classes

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
        yield "data.yaml", [_settings(splits, [self.names[id] for id in self.objects])]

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
        yield "data.yaml", [_settings(splits, names, masks_dir="masks")]


def _settings(splits: Sequence[str], names: list[str], **more: str) -> bytes:
    """YOLO insists on train and val, so an empty one stands for the first that has images."""
    folders = {s: s if s in splits else splits[0] for s in ("train", "val", *splits)}
    paths = {split: f"images/{folder}" for split, folder in folders.items()}
    return yaml.safe_dump(
        paths | more | {"names": dict(enumerate(names))}, sort_keys=False
    ).encode()


def read(listing: Listing) -> Source:
    source = Source()
    names_for = cache(partial(_names, listing))
    files = listing.ending(".txt")
    is_loose = listing.is_stated and not any("labels/" in file for file in files)
    for file in files:
        folder, _, name = file.rpartition("/")
        parts = [listing.folder.name, *folder.split("/")]
        if name not in _NAME_LISTS and (is_loose or "labels" in parts or "obj_train_data" in parts):
            names = names_for(folder)
            source.names |= set(names.values())
            load = partial(_draw, listing.folder / file, names)
            source.labelled.append(Labelled(f"{file[:-4]}.png", file, load))
    return source


def read_semantic(listing: Listing) -> Source:
    source = Source()
    for file in listing.ending(".yaml", ".yml"):
        settings = _read_settings(listing.folder / file)
        if "masks_dir" in settings:
            names = _declared(settings)
            source.names |= set(names.values())
            prefix = (Path(file).parent / str(settings["masks_dir"])).as_posix() + "/"
            files = [name for name in listing.ending(".png") if name.startswith(prefix)]
            source.labelled += listing.mask_files(files, {255: VOID} | names)
    return source


def _names(listing: Listing, folder: str) -> dict[Value, str]:
    for parent in (listing.folder / folder / "file").parents[:4]:
        for path in sorted([*parent.glob("*.yaml"), *parent.glob("*.yml")]):
            if names := _declared(_read_settings(path)):
                return names
    if found := listing.beside(f"{folder}/file".lstrip("/"), *_NAME_LISTS):
        return dict(enumerate(line.strip() for line in read_lines(found) if line.strip()))
    return {}


def _read_settings(path: Path) -> dict[str, object]:
    try:
        settings = yaml.load(path.read_bytes(), yaml.BaseLoader)  # a class named "no" stays text
    except yaml.YAMLError as error:
        raise UnreadableImage(f"{path.name} is not valid YAML: {error}") from error
    return settings if isinstance(settings, dict) else {}


def _declared(settings: dict[str, object]) -> dict[Value, str]:
    names = settings.get("names")
    with faults_explained():
        if isinstance(names, dict):
            return {whole(number): str(name) for number, name in names.items()}
    return dict(enumerate(map(str, names))) if isinstance(names, list) else {}


def _draw(path: Path, names: dict[Value, str], shape: Shape) -> Mask:
    drawing = Drawing(*shape)
    outlines = []
    with faults_explained():
        for line, text in enumerate(read_lines(path), 1):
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
        cv2.fillPoly(drawing.codes, [ring], (drawing.code(name),))
    return drawing.mask()
