"""What a TIFF holds: its pixels as grey or RGB, and its further pages."""

import struct
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from .errors import UnreadableImage

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PAGES_LOOKED_AT = 64


def has_more_pages(path: Path) -> bool:
    """Thumbnails, a pyramid's levels and transparency masks are not pages."""
    with suppress(Exception):  # reading the file will name its fault
        if _has_next_directory(path):
            with tifffile.TiffFile(path) as tiff:
                later = (page.aspage() for page in islice(tiff.pages, 1, _PAGES_LOOKED_AT))
                return any(not (page.is_reduced or page.is_mask) for page in later)
    return False


def _has_next_directory(path: Path) -> bool:
    """Ten times as quick as tifffile, which counts when a whole folder is listed."""
    with path.open("rb") as file:
        head = file.read(8)
        if not head.startswith(SIGNATURES[:2]):
            return head.startswith(SIGNATURES)
        order = "<" if head.startswith(b"II") else ">"
        file.seek(struct.unpack(f"{order}I", head[4:])[0])
        file.seek(12 * struct.unpack(f"{order}H", file.read(2))[0], 1)
        return any(file.read(4))


def pixels_of(page: tifffile.TiffPage) -> np.ndarray:
    planes = page.asarray(squeeze=False)[:, 0]  # (separate samples, H, W, adjacent samples)
    samples = np.moveaxis(planes, 0, 2).reshape(page.imagelength, page.imagewidth, -1)
    if samples.dtype.kind not in "buif":
        raise UnreadableImage(f"Pixels of type {samples.dtype} are not supported.")
    if samples.dtype.kind == "f" and page.nodata:  # GDAL's -9999 would pass for black
        samples[samples == page.nodata] = np.nan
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
        # Scientific and mapping software saves colour as grey bands, with infrared after them.
        return samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0]
    decoded_as_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression in (6, 7)
    if samples.shape[2] >= 3 and (page.photometric == PHOTOMETRIC.RGB or decoded_as_rgb):
        return samples[..., :3]
    raise UnreadableImage(f"TIFF colour {PHOTOMETRIC(page.photometric).name} is not supported.")
