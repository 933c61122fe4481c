"""A photo without its shadow, and its matte, as files that say that they were computed."""

import io

import imagecodecs
import numpy as np
import tifffile
from PIL.PngImagePlugin import putchunk

NOTE = "Computed by napari-handshadow's shadow removal. Not a photograph, and not ground truth."
_PNG_HEADER_BYTES = 33


def computed_files(image: np.ndarray, matte: np.ndarray) -> dict[str, bytes]:
    """By their paths, with ``*`` for the image's name. The photo keeps its type."""
    suffix, encode = (".png", _png) if image.dtype in (np.uint8, np.uint16) else (".tif", _tiff)
    return {
        f"computed-shadow-free/*{suffix}": encode(image),
        "computed-matte-png/*.png": _png(np.rint(matte.clip(0, 1) * 65535).astype(np.uint16)),
        "computed-matte-tiff/*.tif": _tiff(matte),
    }


def _png(pixels: np.ndarray) -> bytes:
    # Pillow could add the note itself, but cannot write 16-bit colour.
    data, file = bytes(imagecodecs.png_encode(pixels, level=1)), io.BytesIO()
    file.write(data[:_PNG_HEADER_BYTES])
    putchunk(file, b"tEXt", b"Description\0" + NOTE.encode())
    file.write(data[_PNG_HEADER_BYTES:])
    return file.getvalue()


def _tiff(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if pixels.ndim == 3 else "minisblack",
        description=NOTE,
        compression="zlib",
        compressionargs={"level": 1},
        metadata=None,
    )
    return file.getvalue()
