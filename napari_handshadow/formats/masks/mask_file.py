"""Decoding a mask file into the values that it holds, before they are given a meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import tifffile
from numpy.lib import format as npy

from ...limits import MAX_PICTURE_BYTES
from ...media.errors import UnreadableImage, check_file, check_size, check_values, explained
from ...media.images import check_image, is_tiff, read_photo
from ...media.tiff import has_more_pages
from . import levels
from .levels import VOID, Value, value_of

_MANY_PAGES = "It has several pages. Save each mask as a file of its own."


@dataclass(frozen=True, eq=False)
class Mask:
    """Either a few distinct values, or strengths to be thresholded, or both."""

    #: Each pixel's position in ``values``. None for a probability map or a blurred 0/255 mask.
    codes: np.ndarray | None = None
    values: tuple[Value, ...] = ()
    #: Grey levels or floats. None for a mask in colour.
    strength: np.ndarray | None = None
    #: The values were recovered from JPEG noise or smooth edges, so may be a little off.
    is_approximate: bool = False
    #: It looks like a 0/255 mask with a grey or two from anti-aliasing.
    is_smoothed: bool = False
    #: Each value's place in the file's palette.
    indices: dict[Value, int] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int]:
        array = self.strength if self.codes is None else self.codes
        assert array is not None
        return array.shape[0], array.shape[1]

    def named(self, names: Mapping[Value, str]) -> "Mask":
        """With the class names that a dataset gives its values."""
        if self.codes is None:
            raise UnreadableImage("It holds smooth shades, where the format has class numbers.")
        numbers = {value: value for value in self.values if isinstance(value, int)} | self.indices
        values = tuple(names.get(v, names.get(numbers.get(v, v), v)) for v in self.values)
        indices = {n: numbers[v] for n, v in zip(values, self.values, strict=True) if v in numbers}
        return replace(self, values=values, strength=None, indices=indices)


def read_mask(path: Path, *, is_exact: bool = False) -> Mask:
    """Raises `UnreadableImage`. ``is_exact`` says that no value is a blend of others."""
    with explained():
        if path.suffix.lower() == ".npy":
            return _from_array(_read_array(path))
        check_image(path)
        if is_tiff(path) and (mask := _from_tiff(path, is_exact)):
            return mask
        with PIL.Image.open(path) as image:
            if image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False):
                raise UnreadableImage(_MANY_PAGES)
            is_lossy = image.format in ("JPEG", "MPO")
            PIL.ImageOps.exif_transpose(image, in_place=True)
            if image.mode == "P" and (mask := _from_palette(image)):
                return mask
            if image.has_transparency_data:
                return mask_of(_flattened(np.asarray(image.convert("RGBA"))))
            is_plain = image.mode in ("L", "RGB", "I;16", "I", "F")
            plain = image if is_plain else image.convert("L" if image.mode == "1" else "RGB")
            return mask_of(np.asarray(plain), is_lossy, is_exact)


def mask_of(pixels: np.ndarray, is_lossy: bool = False, is_exact: bool = False) -> Mask:
    """From (H, W) numbers or (H, W, 3) colours."""
    if pixels.ndim == 3:
        spread = cv2.absdiff(pixels[..., :2].copy(), pixels[..., 1:].copy()).max()
        if spread <= (8 if is_lossy else 0):
            pixels = pixels[..., 1]
        elif pixels.dtype != np.uint8:
            pixels = cv2.convertScaleAbs(pixels, alpha=255 / full_scale(pixels))
    pixels = np.ascontiguousarray(pixels)
    if pixels.dtype != np.uint8:
        return _from_numbers(pixels)
    strength = pixels if pixels.ndim == 2 else None
    if not is_lossy and (exact := levels.exact(pixels, is_exact)):
        is_smoothed = not is_exact and levels.is_smoothed(pixels, exact[1])
        return Mask(*exact, strength, is_smoothed=is_smoothed)
    if recovered := levels.recovered(pixels):
        return Mask(*recovered, strength, is_approximate=True)
    if strength is None:
        raise UnreadableImage("It has no flat colours, so it looks like a photo, not a mask.")
    return Mask(strength=strength)


def full_scale(pixels: np.ndarray) -> float:
    return 1.0 if pixels.dtype.kind == "f" else float(np.iinfo(pixels.dtype).max)


def voc_palette() -> np.ndarray:
    """Pascal VOC's 256 colours, which deal an index's bits out to the three channels."""
    bits = (np.arange(256)[:, None] >> np.arange(9) & 1).reshape(256, 3, 3)
    return (bits << np.array([7, 6, 5])[:, None]).sum(axis=1).astype(np.uint8)


def _from_tiff(path: Path, is_exact: bool) -> Mask | None:
    """None where a palette or transparency counts, which Pillow keeps."""
    if has_more_pages(path):
        raise UnreadableImage(_MANY_PAGES)
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        bands, is_lossy = page.samplesperpixel, page.compression in (6, 7)
        is_grey = page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
        if is_grey and (bands > 3 or (bands == 2 and not any(page.extrasamples))):
            raise UnreadableImage(f"It has {bands} bands. Save each as a file of its own.")
        if page.bitspersample <= 8 and (page.colormap is not None or bands in (2, 4)):
            return None
    return mask_of(read_photo(path).pixels, is_lossy, is_exact)


def _from_palette(image: PIL.Image.Image) -> Mask | None:
    indices = np.asarray(image)
    used = levels.distinct(indices)
    palette = np.zeros((256, 3), np.uint8)
    given = np.reshape(image.getpalette() or [], (-1, 3))
    palette[: len(given)] = given
    colours = [value_of(colour) for colour in palette[used]]
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("RGBA").getchannel("A"))
        if not np.array_equal(alpha == 255, indices != 0) and alpha.min() < 255:
            return None
        colours = [
            0 if i == 0 and alpha.min() == 0 else c for i, c in zip(used, colours, strict=True)
        ]
    if len(set(colours)) < len(used) or np.array_equal(palette[used], voc_palette()[used]):
        is_void = np.array_equal(palette[255], voc_palette()[255])
        numbers = tuple(VOID if index == 255 and is_void else index for index in used.tolist())
        return Mask(levels.positions(indices, used), numbers)
    # An optimiser numbers the palette as it likes, so the colours carry the meaning.
    if all(isinstance(colour, int) for colour in colours) or len(used) > levels.FEW:
        return None
    places = dict(zip(colours, used.tolist(), strict=True))
    return Mask(levels.positions(indices, used), tuple(colours), indices=places)


def _flattened(rgba: np.ndarray) -> np.ndarray:
    """Transparent is background. One grey on transparency is a mask in its alpha alone."""
    alpha = rgba[..., 3]
    if alpha.min() == 255:
        return rgba[..., :3]
    visible = rgba[alpha > 0, :3]
    if not visible.size or visible.min() == visible.max():
        return alpha
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)[..., :3]


def _read_array(path: Path) -> np.ndarray:
    check_file(path, MAX_PICTURE_BYTES)
    with path.open("rb") as file:
        is_first = npy.read_magic(file) == (1, 0)
        shape = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)[0]
    check_size(*sorted([1, 1, *shape])[-2:])
    check_values(math.prod(shape))
    return npy.open_memmap(path, "r")


def _from_array(array: np.ndarray) -> Mask:
    while array.ndim > 2 and 1 in (array.shape[0], array.shape[-1]):
        array = array[0] if array.shape[0] == 1 else array[..., 0]
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or not array.size:
        raise UnreadableImage(f"An array of {array.dtype} with shape {array.shape} is not a mask.")
    if array.ndim == 2:
        return mask_of(np.array(array))
    if array.dtype == np.uint8 and array.shape[2] == 3:
        return mask_of(np.array(array))
    scores = np.moveaxis(array, 0 if array.shape[0] < array.shape[2] else 2, 0)
    if len(scores) == 2 and np.allclose(scores.sum(axis=0), 1, atol=0.01):
        return mask_of(np.array(scores[1]))
    return _from_numbers(scores.argmax(axis=0))


def _from_small_numbers(pixels: np.ndarray) -> Mask:
    """They fit in 8 bits, but a probability map keeps its own scale."""
    mask, peak = mask_of(small := pixels.astype(np.uint8)), pixels.max()
    if pixels.dtype.kind in "bf" and peak <= 1:
        return replace(mask, strength=pixels.astype(np.float32))
    if pixels.dtype == np.uint16 and peak < 255 and len(levels.distinct(small)) > levels.FEW:
        return replace(mask, strength=pixels)
    return mask


def _from_numbers(pixels: np.ndarray) -> Mask:
    if pixels.dtype.kind == "f" and not np.array_equal(pixels, np.rint(pixels)):
        strength = pixels.astype(np.float32)
        # Scaled to 0..255 but never rounded.
        is_scaled = not (strength < 0).any() and 127 < np.fmax.reduce(strength, None) <= 255
        return Mask(strength=strength / 255 if is_scaled else strength)
    if pixels.min() >= 0 and pixels.max() <= 255:
        return _from_small_numbers(pixels)
    values = np.unique(pixels)
    if values.tolist() in ([0, 65535], [65535]):
        return mask_of((pixels >> 8 if pixels.dtype.kind != "f" else pixels / 257).astype(np.uint8))
    strength = (pixels / 65535).astype(np.float32) if pixels.dtype == np.uint16 else pixels
    if len(values) > levels.FEW or not np.isfinite(values).all():
        return Mask(strength=strength.astype(np.float32))
    codes = np.searchsorted(values, pixels).astype(np.uint8)
    return Mask(codes, tuple(int(value) for value in values), strength.astype(np.float32))
