"""The ``png`` and ``tiff`` formats: the image, its class ids, and 0/255 masks."""

import io
from collections.abc import Callable, Iterator

import cv2
import numpy as np
import tifffile

from ..labels import HAND, IGNORE, PENUMBRA, SHADOW
from .example import Example

Encoder = Callable[[np.ndarray], tuple[str, bytes]]


def png_files(example: Example) -> Iterator[tuple[str, bytes]]:
    return _files(example, _png)


def tiff_files(example: Example) -> Iterator[tuple[str, bytes]]:
    return _files(example, _tiff)


def _files(example: Example, encode: Encoder) -> Iterator[tuple[str, bytes]]:
    for folder, pixels in _pictures(example):
        suffix, data = encode(pixels)
        yield f"{folder}/{example.name}{suffix}", data


def _pictures(example: Example) -> Iterator[tuple[str, np.ndarray]]:
    labels = example.labels
    yield "images", example.image
    yield "labels", labels
    for id, name in example.classes.items():
        yield f"masks/{name}", _mask(labels, id)
    if HAND in example.classes:
        yield "corrected/hand", _mask(labels, HAND)
    if SHADOW in example.classes:
        yield "corrected/shadow", _mask(labels, SHADOW, PENUMBRA)
    if not labels.all():
        yield "ignore", _mask(labels, IGNORE)


def _mask(labels: np.ndarray, *ids: int) -> np.ndarray:
    table = np.zeros(256, np.uint8)
    table[list(ids)] = 255
    return cv2.LUT(labels, table)


def _png(pixels: np.ndarray) -> tuple[str, bytes]:
    if pixels.dtype not in (np.uint8, np.uint16):  # PNG could not hold them unchanged
        return _tiff(pixels)
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return ".png", cv2.imencode(".png", pixels)[1].tobytes()


def _tiff(pixels: np.ndarray) -> tuple[str, bytes]:
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if pixels.ndim == 3 else "minisblack",
        compression="zlib",
        compressionargs={"level": 1},
        metadata=None,
    )
    return ".tif", file.getvalue()
