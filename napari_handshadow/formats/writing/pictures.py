"""Encoding photos and masks. No file gets an orientation tag, a place or a time."""

import io
import struct
from typing import Any

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import tifffile
from PIL.PngImagePlugin import putchunk

from ...media.images import stored_layout
from .writer import Example

_JPEG_OPTIONS = (
    *(cv2.IMWRITE_JPEG_QUALITY, 97),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)
_LONGEST_JPEG = 65_500
_FILTER_UP, _CHUNK_BYTES = 2, 1 << 20
_START_OF_SCAN, _COMMENT = 0xDA, 0xFE
_DESCRIBE_COLOUR = (b"JFIF", b"ICC_", b"Adob")


def png(pixels: np.ndarray, description: str = "", palette: np.ndarray | None = None) -> bytes:
    """8 or 16 bits. Each row less the one above, by libdeflate: libpng takes 1.7 times as long."""
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).view(np.uint8)
    rows = rows.reshape(len(pixels), -1)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    kind = 2 if pixels.ndim == 3 else 0 if palette is None else 3
    header = struct.pack(">IIBB3x", *pixels.shape[1::-1], 8 * pixels.itemsize, kind)
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    putchunk(file, b"IHDR", header)
    if description:
        putchunk(file, b"tEXt", b"Description\0" + description.encode())
    if palette is not None:
        putchunk(file, b"PLTE", palette.tobytes())
    squeeze: Any = imagecodecs.zlibng_encode if _is_flat(pixels) else imagecodecs.deflate_encode
    data = memoryview(squeeze(filtered, level=1))
    for start in range(0, len(data), _CHUNK_BYTES):
        putchunk(file, b"IDAT", bytes(data[start : start + _CHUNK_BYTES]))
    putchunk(file, b"IEND", b"")
    return file.getvalue()


def tiff(pixels: np.ndarray, description: str | None = None) -> bytes:
    file, is_flat = io.BytesIO(), _is_flat(pixels)
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if pixels.ndim == 3 else "minisblack",
        description=description,
        compression="packbits" if is_flat else "zlib",
        compressionargs={} if is_flat else {"level": 1},
        metadata=None,
    )
    return file.getvalue()


def jpeg(pixels: np.ndarray) -> bytes:
    if max(pixels.shape) > _LONGEST_JPEG:
        raise ValueError(f"This format needs JPEG, which holds {_LONGEST_JPEG:,} pixels a side.")
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".jpg", pixels, _JPEG_OPTIONS)[1].tobytes()


def photo_as_jpeg(example: Example) -> bytes:
    return _original(example) or jpeg(example.image)


def photo_without_loss(example: Example) -> tuple[str, bytes]:
    """The suffix and the file."""
    original = _original(example)
    return (".jpg", original) if original else (".png", png(example.image))


def _is_flat(pixels: np.ndarray) -> bool:
    """Like a mask, for which a cruder compression is as good and several times as quick."""
    rows = pixels[::16]
    is_grey = pixels.ndim == 2 and pixels.dtype == np.uint8
    return is_grey and bool(8 * np.count_nonzero(rows[:, 1:] != rows[:, :-1]) < rows.size)


def _original(example: Example) -> bytes | None:
    """The photo's own JPEG without its metadata, if every reader sees the same pixels in it."""
    data = example.jpeg
    if not data or stored_layout(data)[1] != 1 or PIL.Image.open(io.BytesIO(data)).mode == "CMYK":
        return None
    kept, start = [data[:2]], 2
    while data[start : start + 1] == b"\xff" and data[start + 1] not in (_START_OF_SCAN, 0xFF):
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        is_metadata = data[start + 1] >> 4 == 0xE or data[start + 1] == _COMMENT
        if not is_metadata or data[start + 4 : start + 8] in _DESCRIBE_COLOUR:
            kept.append(data[start:end])
        start = end
    end = data.find(b"\xff\xd9", start)  # phones append previews and clips
    if data[start : start + 2] != bytes([0xFF, _START_OF_SCAN]) or end < 0:
        return None
    return b"".join([*kept, data[start : end + 2]])
