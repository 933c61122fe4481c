"""Finding the few values of a mask, also where JPEG or anti-aliasing has smeared them."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

#: A grey level or class number, a colour as ``#rrggbb``, or a dataset's name for a class.
Value = int | str
#: Each pixel's position among the values, and the values.
Coded = tuple[np.ndarray, tuple[Value, ...]]

BACKGROUND, VOID = "background", "ignore"
FEW = 32
#: JPEG noise stays within this of a value, away from edges.
NOISE = 20


def value_of(colour: Sequence[int] | np.ndarray) -> Value:
    red, green, blue = (int(channel) for channel in np.broadcast_to(colour, 3))
    return red if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}"


def is_name(value: Value) -> bool:
    return isinstance(value, str) and not re.fullmatch("#[0-9a-f]{6}", value)


def distance(one: Value, other: Value) -> int:
    if is_name(one) or is_name(other):
        return 255 * (one != other)
    a, b = (bytes.fromhex(v[1:]) if isinstance(v, str) else (v, v, v) for v in (one, other))
    return max(abs(x - y) for x, y in zip(a, b, strict=True))


def positions(pixels: np.ndarray, values: np.ndarray) -> np.ndarray:
    if pixels.dtype != np.uint8:
        return np.searchsorted(values, pixels).astype(np.uint8)
    table = np.zeros(256, np.uint8)
    table[values] = np.arange(len(values))
    return cv2.LUT(pixels, table)


def exact(pixels: np.ndarray, is_trusted: bool) -> Coded | None:
    """The values as they are, unless some are blends of others."""
    numbers = _numbers(pixels)
    present = distinct(numbers)
    if len(present) > 256:
        return None
    if len(present) > 4 and not is_trusted:
        flat = distinct(numbers[_range(pixels, 3) == 0])
        thin = np.setdiff1d(present, flat)
        if len(present) > FEW:
            # Many objects, each flat and unlike its neighbours, or else a smooth ramp.
            steps = np.abs(np.diff(numbers.astype(np.int32)))
            if len(thin) > len(present) // 4 or np.mean(steps[steps > 0] > 2) < 0.5:
                return None
        elif len(thin) >= 3 and len(flat):
            gaps = np.abs(_colours(thin, pixels)[:, None] - _colours(flat, pixels)).max(axis=2)
            if gaps.min(axis=1).max() > NOISE:
                return None
    return positions(numbers, present), tuple(map(value_of, _colours(present, pixels)))


def is_smoothed(pixels: np.ndarray, values: tuple[Value, ...]) -> bool:
    """Whether the greys between black and white are only ever a pixel's width from both."""
    if pixels.ndim > 2 or len(values) < 3 or (values[0], values[-1]) != (0, 255):
        return False
    between = (pixels > 0) & (pixels < 255)
    return bool((_range(pixels, 3)[between] == 255).all()) and distance(0, values[1]) > NOISE


def recovered(pixels: np.ndarray) -> Coded | None:
    """The values that flat areas have, with every pixel given to one of them.

    None where there are no such values, or none but black and white: a threshold serves then.
    """
    is_calm = _range(pixels, 5) <= NOISE
    present, counts = np.unique(_numbers(pixels)[is_calm], return_counts=True)
    colours = _colours(present, pixels)
    found: list[np.ndarray] = []
    stray = 0
    while len(counts) and counts.max() >= 12 and len(found) < FEW:
        peak = colours[counts.argmax()]
        gaps = np.abs(colours - peak).max(axis=1)
        near = gaps <= NOISE
        if counts[gaps <= (2 if pixels.ndim == 2 else 8)].sum() * 2 >= counts[near].sum():
            found.append(peak)
        else:
            stray += counts[near].sum()
        colours, counts = colours[~near], counts[~near]
    stray += counts.sum()
    if pixels.ndim == 2:
        between = [colour for colour in found if NOISE < colour[0] < 255 - NOISE]
        greys = sorted(int(colour[0]) for colour in found)
        is_two_sided = len(greys) == 2 and greys[0] < 48 and greys[1] > 207
        # A probability map has ramps between its plateaus.
        if not between or is_two_sided or stray > 0.002 * is_calm.size:
            return None
    elif not found or stray > 0.05 * is_calm.size or is_calm.mean() < 0.3:
        return None
    elif len(found) == 1:  # whatever is drawn is too thin to be calm
        gaps = np.abs(pixels.reshape(-1, 3) - found[0]).max(axis=1)
        if gaps.max() > 2 * NOISE:
            found.append(pixels.reshape(-1, 3)[gaps.argmax()].astype(np.int32))
    while len(found) < FEW and (band := _unexplained(pixels, found)) is not None:
        found.append(band)
    return _nearest(pixels, found), tuple(map(value_of, found))


def _unexplained(pixels: np.ndarray, colours: list[np.ndarray]) -> np.ndarray | None:
    """The colour of a band that is too narrow to be calm, and too wide to be a blurred edge."""
    if pixels.ndim == 2:
        return None
    is_far = np.ones(pixels.shape[:2], np.uint8)
    for colour in colours:
        is_far[cv2.inRange(pixels, colour - 2.0 * NOISE, colour + 2.0 * NOISE) > 0] = 0
    is_wide = cv2.erode(is_far, np.ones((5, 5), np.uint8), borderValue=(0,)) > 0
    core = pixels[is_wide].astype(np.int32)
    if len(core) < 30:
        return None
    return core[np.abs(core - np.median(core, axis=0)).sum(axis=1).argmin()]


def _nearest(pixels: np.ndarray, colours: list[np.ndarray]) -> np.ndarray:
    """The edge between black and white passes through grey, so a colour must be nearby too."""
    codes = np.zeros(pixels.shape[:2], np.uint8)
    least = np.full(pixels.shape[:2], np.inf, np.float32)
    for code, colour in enumerate(colours):
        gap: np.ndarray = cv2.absdiff(pixels, np.array([*colour, 0], float)).astype(np.float32)
        gap = cv2.transform(gap * gap, np.ones((1, 3))) if gap.ndim == 3 else 3 * gap * gap
        solid = cv2.erode((gap <= 3 * NOISE**2).view(np.uint8), np.ones((3, 3), np.uint8))
        gap[cv2.dilate(solid, np.ones((11, 11), np.uint8)) == 0] += 3 * 100**2
        codes[gap < least] = code
        np.minimum(least, gap, out=least)
    return codes


def distinct(numbers: np.ndarray) -> np.ndarray:
    line = numbers.ravel()
    return np.unique(np.concatenate([line[:1], line[1:][line[1:] != line[:-1]]]))


def _numbers(pixels: np.ndarray) -> np.ndarray:
    """One number a pixel."""
    if pixels.ndim == 2:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0]


def _colours(numbers: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    shifts = np.array([0, 8, 16] if pixels.ndim == 3 else [0, 0, 0], np.uint32)
    return (numbers[:, None] >> shifts & 255).astype(np.int32)


def _range(pixels: np.ndarray, size: int) -> np.ndarray:
    spread = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((size, size), np.uint8))
    return spread if spread.ndim == 2 else np.maximum.reduce(cv2.split(spread))
