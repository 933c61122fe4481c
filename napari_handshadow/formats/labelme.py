"""labelme: a JSON file beside each photo, with a mask shape for each class."""

import base64
import io
import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from ..labels import IGNORE
from ..media import UnreadableImage
from . import pictures
from .levels import Value
from .mask_file import Mask
from .reading import Drawing, Labelled, Shape, Source, faults_explained, read_json, relative_name
from .writing import Encoded, Example, Writer, mask_of_classes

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
        drawing = Drawing(
            content.get("imageHeight") or shape[0], content.get("imageWidth") or shape[1]
        )
        for part in content["shapes"]:
            kind, name = part.get("shape_type") or "polygon", str(part["label"] or "").strip()
            points = [(float(x), float(y)) for x, y in part["points"]]
            if not (name and np.isfinite(points).all()):
                raise UnreadableImage("A shape in it has no label, or a point that is no number.")
            if kind == "mask":
                crop = PIL.Image.open(io.BytesIO(base64.b64decode(part["mask"])), formats=["PNG"])
                left, top = (int(min(both)) for both in zip(*points, strict=True))
                drawing.paste(name, np.asarray(crop.convert("L")) > 0, top, left)
            elif kind not in _WITHOUT_AREA:
                drawing.paste(name, _inside(kind, points, drawing.shape))
        return drawing.mask()


def _inside(kind: str, points: list[tuple[float, float]], shape: Shape) -> np.ndarray:
    """With Pillow, to get the pixels that labelme gets."""
    picture = PIL.Image.new("1", shape[::-1])
    pen = PIL.ImageDraw.Draw(picture)
    if kind == "circle":
        pen.circle(points[0], math.dist(*points), fill=1, outline=1)
    elif kind == "rectangle":
        pen.rectangle([*np.min(points, axis=0), *np.max(points, axis=0)], fill=1, outline=1)
    elif kind in ("polygon", "oriented_rectangle"):
        pen.polygon(points, fill=1, outline=1)
    else:
        raise UnreadableImage(f"It has a shape of the unknown type {kind}.")
    return np.asarray(picture)
