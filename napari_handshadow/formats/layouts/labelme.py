"""labelme: a JSON file beside each photo, with a mask shape for each class."""

import base64
import io
import json
import math
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from ...labels import IGNORE
from ...limits import MAX_LABELME_POINTS
from ...media.errors import UnreadableImage, check_size, explained
from ..masks.drawing import Crop, Drawing
from ..masks.levels import Value
from ..masks.mask_file import Mask
from ..reading.source import Labelled, Shape, Source, relative_name
from ..reading.text_files import faults_explained, read_json
from ..writing import pictures
from ..writing.writer import Encoded, Example, Writer, mask_of_classes

_VOID = "__ignore__"
_WITHOUT_AREA = ("line", "linestrip", "point", "points")


class Labelme(Writer):
    def encode(self, example: Example) -> Encoded:
        suffix, photo = pictures.photo_without_loss(example)
        shapes: list[dict[str, Any]] = []
        for id in (*self.objects, IGNORE):
            mask = mask_of_classes(example.labels, id)
            left, top, width, height = cv2.boundingRect(mask)
            if width:
                crop = pictures.png(mask[top : top + height, left : left + width])
                shapes.append(
                    {
                        "label": _VOID if id == IGNORE else self.names[id],
                        "points": [[left, top], [left + width - 1, top + height - 1]],
                        "group_id": None,
                        "description": "",
                        "shape_type": "mask",
                        "flags": {},
                        "mask": base64.b64encode(crop).decode(),
                    }
                )
        content = {
            "version": "5.5.0",
            "flags": {},
            "shapes": shapes,
            "imagePath": example.name + suffix,
            "imageData": None,
            "imageHeight": example.labels.shape[0],
            "imageWidth": example.labels.shape[1],
        }
        text = json.dumps(content, indent=1).encode()
        return Encoded({f"{{split}}/{{name}}{suffix}": photo, "{split}/{name}.json": text})

    def legend(self) -> dict[Value, int]:
        return super().legend() | {_VOID: IGNORE}


def is_labelme(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def read(file: str, content: dict[str, Any], source: Source, folder: Path) -> None:
    """Add one file's image to ``source``. The content is not kept: it may hold the photo."""
    beside, _, stem = file[: -len(".json")].rpartition("/")
    photo = relative_name(content.get("imagePath") or "").rpartition("/")[2]
    # The two files are renamed together, and imagePath then names another image or none.
    name = photo if photo.rpartition(".")[0] == stem else f"{stem}.png"
    source.labelled.append(
        Labelled(
            relative_name(f"{beside}/{name}"), file, partial(_draw, folder / file), name == photo
        )
    )


def _draw(path: Path, shape: Shape) -> Mask:
    content = read_json(path)
    with faults_explained():
        size = content.get("imageHeight") or shape[0], content.get("imageWidth") or shape[1]
        drawing = Drawing(*size, content["shapes"])
        for part in content["shapes"]:
            if (kind := part.get("shape_type") or "polygon") not in _WITHOUT_AREA:
                _add(drawing, kind, part)
        return drawing.mask()


def _add(drawing: Drawing, kind: str, part: dict[str, Any]) -> None:
    if len(part["points"]) > MAX_LABELME_POINTS:
        raise UnreadableImage(f"A shape in it has more than {MAX_LABELME_POINTS:,} points.")
    name, points = part["label"], np.array([(float(x), float(y)) for x, y in part["points"]])
    if kind == "mask":
        with explained():
            crop = PIL.Image.open(io.BytesIO(base64.b64decode(part["mask"])), formats=["PNG"])
        check_size(crop.height, crop.width)
        left, top = (min(map(int, along)) for along in points.T)
        drawing.area(name, crop.height * crop.width, lambda: (_decoded(crop), top, left))
    elif kind == "circle":
        radius = math.dist(*points)
        drawing.outline(name, [points[0] - radius, points[0] + radius], partial(_inside, "ellipse"))
    elif kind == "rectangle":
        drawing.outline(name, [points.min(axis=0), points.max(axis=0)], partial(_inside, kind))
    elif kind in ("polygon", "oriented_rectangle"):
        drawing.outline(name, points, partial(_inside, "polygon"))
    else:
        raise UnreadableImage(f"It has a shape of the unknown type {kind}.")


def _decoded(crop: PIL.Image.Image) -> np.ndarray:
    with explained(), closing(crop):
        return np.asarray(crop.convert("L")) > 0


def _inside(kind: str, corners: np.ndarray, shape: Shape) -> Crop:
    """With Pillow, to get the pixels that labelme gets. It rounds by x, so that is not shifted."""
    top = int(np.clip(corners[:, 1].min(), 0, shape[0]))
    right, bottom = np.clip(corners.max(axis=0) + 2, 0, shape[::-1]).astype(int).tolist()
    left = int(np.clip(corners[:, 0].min() - 1, 0, right))
    if right == left or bottom <= top:
        return np.zeros((0, 0), bool), 0, 0
    picture = PIL.Image.new("1", (right, bottom - top))
    draw = getattr(PIL.ImageDraw.Draw(picture), kind)
    draw((corners - (0, top)).ravel().tolist(), fill=1, outline=1)
    return np.asarray(picture.crop((left, 0, *picture.size))), top, left
