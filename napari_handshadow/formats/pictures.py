"""Encoding photos and masks. No file gets an orientation tag, a place or a time."""

import io

import cv2
import numpy as np
import PIL.Image
import tifffile

from ..media.images import stored_layout
from .writing import Example

_JPEG_OPTIONS = (
    *(cv2.IMWRITE_JPEG_QUALITY, 97),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)
_START_OF_SCAN, _COMMENT = 0xDA, 0xFE
_DESCRIBE_COLOUR = (b"JFIF", b"ICC_", b"Adob")


def png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", _for_opencv(pixels))[1].tobytes()


def palette_png(indices: np.ndarray, palette: np.ndarray) -> bytes:
    image, file = PIL.Image.fromarray(indices), io.BytesIO()
    image.putpalette(palette.tobytes())
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def tiff(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if pixels.ndim == 3 else "minisblack",
        compression="zlib",
        compressionargs={"level": 1},
        metadata=None,
    )
    return file.getvalue()


def jpeg(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", _for_opencv(pixels), _JPEG_OPTIONS)[1].tobytes()


def photo_as_jpeg(example: Example) -> bytes:
    return _original(example) or jpeg(example.image)


def photo_without_loss(example: Example) -> tuple[str, bytes]:
    """The suffix and the file."""
    original = _original(example)
    return (".jpg", original) if original else (".png", png(example.image))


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


def _for_opencv(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
