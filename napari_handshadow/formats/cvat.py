"""CVAT: "Segmentation mask 1.1" out and in, and "CVAT for images 1.1" in."""

import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from xml.etree import ElementTree

import cv2
import numpy as np

from ..media import UnreadableImage
from . import polygons
from .mask_file import Mask
from .reading import (
    Drawing,
    Labelled,
    Listing,
    Shape,
    Source,
    faults_explained,
    relative_name,
    whole,
)
from .voc import Voc
from .writing import Encoded, Entries, Example, SharedFiles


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


def read_xml(listing: Listing) -> Source:
    source = Source()
    for file in listing.ending(".xml"):
        with faults_explained(), (listing.folder / file).open("rb") as stream:
            if b"<annotations" not in stream.read(1000):  # VOC's boxes are <annotation>
                continue
            stream.seek(0)
            root = ElementTree.parse(stream).getroot()
            if root.find("track") is not None:
                raise UnreadableImage(f'{file} holds tracks. Export "CVAT for images" instead.')
            source.names |= {name.text or "" for name in root.iterfind(".//label/name")}
            source.labelled += [
                Labelled(
                    relative_name(image.attrib["name"]), file, partial(_draw, image), is_photo=True
                )
                for image in root.iterfind("image")
            ]
    return source


def _draw(image: ElementTree.Element, shape: Shape) -> Mask:
    with faults_explained():
        drawing = Drawing(image.attrib["height"], image.attrib["width"])
        for part in sorted(image, key=lambda part: whole(part.get("z_order", 0))):
            given = part.attrib
            if part.tag == "mask":
                box = Drawing(given["height"], given["width"]).shape
                inside = polygons.from_runs(given["rle"].split(","), box[0] * box[1]).reshape(box)
                drawing.paste(given["label"], inside, whole(given["top"]), whole(given["left"]))
            elif part.tag in ("polygon", "ellipse"):
                drawing.paste(given["label"], *polygons.inside(_outline(part), drawing.shape))
            elif part.tag == "box":
                raise UnreadableImage(f"One {given['label']} in it has a box but no outline.")
        return drawing.mask()


def _outline(part: ElementTree.Element) -> np.ndarray:
    if part.tag == "polygon":
        return np.array(part.attrib["points"].replace(";", ",").split(","), float)
    x, y, across, down = (whole(float(part.attrib[n]) * 16) for n in ("cx", "cy", "rx", "ry"))
    turn = whole(part.get("rotation", 0))
    return np.array(cv2.ellipse2Poly((x, y), (across, down), turn, 0, 360, 2)) / 16
