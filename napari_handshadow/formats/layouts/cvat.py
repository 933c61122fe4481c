"""CVAT: "Segmentation mask 1.1" out and in, and "CVAT for images 1.1" in."""

import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from xml.etree import ElementTree

import numpy as np

from ...media import UnreadableImage
from ..masks import polygons
from ..masks.drawing import Drawing, check_point_count, checked_shape
from ..masks.mask_file import Mask
from ..reading.source import (
    Labelled,
    Listing,
    Shape,
    Source,
    check_class_count,
    relative_name,
    whole,
)
from ..reading.text_files import faults_explained, read_xml
from ..writing.writer import Encoded, Entries, Example, SharedFiles
from .voc import Voc


class Cvat(Voc):
    """VOC's folders, and the zip of them, without the photos, that CVAT uploads."""

    def shared_files(self, entries: Entries, splits: Sequence[str]) -> SharedFiles:
        yield from super().shared_files(entries, splits)
        yield "annotations.zip", self._zip(entries, splits)

    def _zip(self, entries: Entries, splits: Sequence[str]) -> Iterator[bytes]:
        with tempfile.TemporaryFile() as file:
            with zipfile.ZipFile(file, "w") as archive:
                # A bare ZipInfo has a fixed date.
                for path, pieces in super().shared_files(entries, splits):
                    archive.writestr(zipfile.ZipInfo(path), b"".join(pieces))
                for entry in entries(None):
                    path = list(entry.files)[1]
                    archive.writestr(zipfile.ZipInfo(path), bytes.fromhex(entry.record))
            file.seek(0)
            yield from iter(partial(file.read, 1 << 20), b"")

    def encode(self, example: Example) -> Encoded:
        files = super().encode(example).files
        return Encoded(files, list(files.values())[1].hex())

    def _void(self) -> int:
        return len(self.classes)  # CVAT takes a number for a line of labelmap.txt


def read(listing: Listing) -> Source:
    source = Source()
    for file in listing.ending(".xml"):
        with source.trying(file):
            # VOC's boxes are <annotation>.
            if (root := read_xml(listing.folder / file, "annotations")) is None:
                continue
            if root.find("track") is not None:
                raise UnreadableImage('It holds tracks. Export "CVAT for images" instead.')
            check_class_count(names := root.findall(".//label/name"))
            source.names |= {name.text or "" for name in names}
            source.labelled += [
                Labelled(
                    relative_name(image.attrib["name"]), file, partial(_draw, image), is_photo=True
                )
                for image in root.iterfind("image")
            ]
    return source


def _draw(image: ElementTree.Element, shape: Shape) -> Mask:
    with faults_explained():
        drawing = Drawing(image.attrib["height"], image.attrib["width"], image)
        for part in sorted(image, key=lambda part: whole(part.get("z_order", 0))):
            given = part.attrib
            if part.tag == "mask":
                _add_runs(drawing, given)
            elif part.tag in ("polygon", "ellipse"):
                drawing.outline(given["label"], _outline(part), polygons.inside)
            elif part.tag == "box":
                raise UnreadableImage(f"One {given['label']} in it has a box but no outline.")
        return drawing.mask()


def _add_runs(drawing: Drawing, given: dict[str, str]) -> None:
    height, width = checked_shape(given["height"], given["width"])
    drawing.count_points(given["rle"].count(","))
    runs = polygons.checked_runs(given["rle"].split(","), height * width)
    place = whole(given["top"]), whole(given["left"])
    drawing.area(given["label"], height * width, lambda: (polygons.from_runs(runs, width), *place))


def _outline(part: ElementTree.Element) -> list[str] | np.ndarray:
    if part.tag == "polygon":
        check_point_count(part.attrib["points"].count(";"))
        return part.attrib["points"].replace(";", ",").split(",")
    x, y, across, down = (float(part.attrib[name]) for name in ("cx", "cy", "rx", "ry"))
    around = np.radians(np.arange(0, 360, 2))
    turn = np.exp(1j * np.radians(float(part.get("rotation", 0))))
    points = (across * np.cos(around) + 1j * down * np.sin(around)) * turn
    return np.c_[x + points.real, y + points.imag]
