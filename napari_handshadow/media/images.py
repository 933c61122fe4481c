"""Decoding a photo into upright grey or RGB pixels of the depth that it was saved in."""

import hashlib
import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
import tifffile
from tifffile import PHOTOMETRIC

MAX_PIXELS = 150_000_000
_TOO_LARGE = f"The image has more than {MAX_PIXELS // 10**6} megapixels."
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_ORIENTATION_TAG = 274


class UnreadableImage(Exception):
    """The message is the reason, in words for the user."""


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
    with path.open("rb") as file:
        check_header(file)
        file.seek(0)
        return file.read()


def read_header(path: Path) -> Header:
    with explained():
        data = _checked_bytes(path)
        return Header(*stored_layout(data), hashlib.sha256(data).hexdigest())


def stored_layout(data: bytes) -> tuple[tuple[int, int], int]:
    """The stored shape and the orientation."""
    if data.startswith(_TIFF_SIGNATURES):
        with tifffile.TiffFile(io.BytesIO(data)) as tiff:
            page = tiff.pages.first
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
        pixels = _decode_tiff(data) if data.startswith(_TIFF_SIGNATURES) else _decode(data)
    jpeg = data if data.startswith(b"\xff\xd8") else None
    return Photo(np.ascontiguousarray(pixels), hashlib.sha256(data).hexdigest(), jpeg)


def check_image(path: Path) -> None:
    """Raise `UnreadableImage` for the faults that show without decoding."""
    with explained(), path.open("rb") as file:
        check_header(file)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except UnreadableImage:
        raise
    except FileNotFoundError as error:
        raise UnreadableImage("The file is missing.") from error
    except PIL.UnidentifiedImageError as error:
        raise UnreadableImage("The file is not a JPEG, PNG, TIFF, BMP or WebP image.") from error
    except PIL.Image.DecompressionBombError as error:
        raise UnreadableImage(_TOO_LARGE) from error
    except Exception as error:  # decoders raise errors of every kind on damaged files
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableImage(f"The file cannot be read: {error.strerror}.") from error
        raise UnreadableImage(f"The file is damaged: {error}") from error


def check_header(file: BinaryIO) -> None:
    signature = file.read(4)
    file.seek(0)
    if not signature:
        raise UnreadableImage("The file is empty.")
    if signature in _TIFF_SIGNATURES:
        with tifffile.TiffFile(file) as tiff:
            page = tiff.pages.first
            pixels = max(page.imagewidth * page.imagelength, page.size // 4)
    else:
        header = PIL.Image.open(file, formats=["JPEG", "PNG", "BMP", "WEBP", "GIF"])
        pixels = header.width * header.height
    if pixels > MAX_PIXELS:
        raise UnreadableImage(_TOO_LARGE)


def _decode(data: bytes) -> np.ndarray:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if pixels is None:
        raise UnreadableImage("The file is damaged or cut short.")
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)


def _decode_tiff(data: bytes) -> np.ndarray:
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page = tiff.pages.first
        planes = page.asarray(squeeze=False)[:, 0]  # (separate samples, H, W, adjacent samples)
        samples = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
        return upright(_colours(samples, page), int(page.tags.valueof(_ORIENTATION_TAG, 1)))


def _colours(samples: np.ndarray, page: tifffile.TiffPage) -> np.ndarray:
    if samples.dtype.kind not in "buif":
        raise UnreadableImage(f"Pixels of type {samples.dtype} are not supported.")
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        return palette.T.astype(np.uint8)[samples[..., 0].astype(np.uint16)]
    full = 1.0 if samples.dtype.kind == "f" else 2**page.bitspersample - 1
    if page.bitspersample < 8:
        samples, full = samples.astype(np.uint8) * np.uint8(255 // full), 255
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return full - samples[..., 0]
    if page.photometric == PHOTOMETRIC.SEPARATED and samples.shape[2] >= 4:
        paper = (full - samples[..., 3:4]).astype(np.float32) / full
        return ((full - samples[..., :3]) * paper).astype(samples.dtype)
    if page.photometric == PHOTOMETRIC.MINISBLACK:
        # Scientific software often saves colour as three grey samples.
        return samples if samples.shape[2] == 3 else samples[..., 0]
    decoded_as_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression in (6, 7)
    if page.photometric == PHOTOMETRIC.RGB or decoded_as_rgb:
        return samples[..., :3]
    raise UnreadableImage(f"TIFF colour {PHOTOMETRIC(page.photometric).name} is not supported.")


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels
