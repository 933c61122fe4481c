"""Decoding a photo into upright grey or RGB pixels of the depth that it was saved in."""

import hashlib
import io
import math
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import tifffile

from ..limits import MAX_PICTURE_BYTES, MAX_PIXELS
from . import tiff
from .errors import UnreadableImage, check_file, check_size, check_values, explained

_ORIENTATION_TAG = 274
# Pillow would warn of an aerial photo from 89 megapixels on, and refuse it at twice that.
if PIL.Image.MAX_IMAGE_PIXELS:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@dataclass(frozen=True, eq=False)
class Photo:
    #: (H, W) or (H, W, 3), with the EXIF orientation applied and without alpha.
    pixels: np.ndarray
    #: SHA-256 of the file.
    digest: str
    #: The file itself if it is a JPEG, which an export can pass on without encoding it again.
    jpeg: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Header:
    """What a photo's file says of itself, without being decoded."""

    #: Rows and columns as they are stored, before the EXIF orientation (1 to 8) is applied.
    stored_shape: tuple[int, int]
    orientation: int
    digest: str

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored_shape[::-1] if self.orientation > 4 else self.stored_shape


def _checked_bytes(path: Path) -> bytes:
    check_image(path)
    return path.read_bytes()


def read_header(path: Path) -> Header:
    with explained():
        data = _checked_bytes(path)
        return Header(*stored_layout(data), hashlib.sha256(data).hexdigest())


def stored_layout(data: bytes) -> tuple[tuple[int, int], int]:
    """The stored shape and the orientation."""
    if data.startswith(tiff.SIGNATURES):
        with tifffile.TiffFile(io.BytesIO(data)) as file:
            page = file.pages.first
            shape, turn = (page.imagelength, page.imagewidth), page.tags.valueof(_ORIENTATION_TAG)
    else:
        image, exif = PIL.Image.open(io.BytesIO(data)), PIL.Image.Exif()
        if image.format == "PNG" and b"eXIf" in data:  # it may follow the pixels
            image.load()
        with suppress(SyntaxError, struct.error):  # damaged EXIF turns nothing
            exif.load(image.info.get("exif", b""))  # not getexif(): OpenCV does not read XMP
        shape, turn = (image.height, image.width), exif.get(_ORIENTATION_TAG)
    return shape, int(turn) if turn in range(1, 9) else 1


def read_photo(path: Path) -> Photo:
    with explained():
        data = _checked_bytes(path)
        # OpenCV corrupts some TIFFs, and Pillow reduces 16-bit colour to 8 bits.
        pixels = _decode_tiff(data) if data.startswith(tiff.SIGNATURES) else _decode(data)
    jpeg = data if data.startswith(b"\xff\xd8") else None
    return Photo(np.ascontiguousarray(pixels), hashlib.sha256(data).hexdigest(), jpeg)


def check_image(path: Path) -> None:
    """Raise `UnreadableImage` for the faults that show without decoding."""
    with explained():
        check_file(path, MAX_PICTURE_BYTES)
        if is_tiff(path):
            with tifffile.TiffFile(path) as file:
                _check_page(file.pages.first)
        else:
            with PIL.Image.open(path, formats=["JPEG", "PNG", "BMP", "WEBP", "GIF"]) as header:
                check_size(header.height, header.width)


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in tiff.SIGNATURES


def _check_page(page: tifffile.TiffPage) -> None:
    """Every band is decoded, and every tile whole."""
    check_size(page.imagelength, page.imagewidth)
    if not page.size:
        raise UnreadableImage("The image has no pixels.")
    check_values(max(page.size, math.prod(page.chunks)))
    if sum(page.databytecounts) > 2 * MAX_PICTURE_BYTES:
        raise UnreadableImage("The file is damaged: its strips are longer than any file.")


def _decode(data: bytes) -> np.ndarray:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if pixels is None:
        raise UnreadableImage("The file is damaged or cut short.")
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


def _decode_tiff(data: bytes) -> np.ndarray:
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        return upright(tiff.pixels_of(page), int(page.tags.valueof(_ORIENTATION_TAG, 1)))


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels
