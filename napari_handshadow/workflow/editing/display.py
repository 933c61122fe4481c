"""Pixels for the screen. None of this changes a label."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...labels import LIT

# Lines are about a screen pixel wide for each of these in the photo's longer side.
_PIXELS_PER_LINE_WIDTH = 800


@dataclass(frozen=True)
class Look:
    #: In photographic stops: 1 doubles every value.
    brightness: float = 0.0
    #: Above 1 lifts the shade and leaves white alone.
    gamma: float = 1.0


@dataclass(frozen=True)
class View:
    look: Look = Look()
    #: The mask as its outlines alone, without the fill.
    outline: bool = False
    regions: bool = False
    #: Stripes where the model is unsure. A flagged image has them anyway.
    unsure: bool = False
    #: The photo without its shadow in place of the mask, or its matte in place of both.
    removal: bool = False
    matte: bool = False
    #: The share of the width, from the left, that still shows the photo as it was.
    wipe: float = 0.0
    #: Weights being tried while a slider is held, in place of the stored ones.
    weights: tuple[float, ...] | None = None


def for_screen(image: np.ndarray, look: Look, exposed_like: np.ndarray | None = None) -> np.ndarray:
    """8-bit RGB, made from the photo's full depth so that lifted shade keeps its detail."""
    if image.dtype == np.uint8 and look == Look():
        shown = image
    elif image.dtype == np.uint8:
        shown = cv2.LUT(image, _curve(256, look))
    else:
        from ...regions.tones import white_level

        white = white_level(image if exposed_like is None else exposed_like)
        scaled = np.multiply(image, 65535 / white, dtype=np.float32)
        levels = np.clip(np.nan_to_num(scaled, copy=False), 0, 65535, out=scaled).astype(np.uint16)
        shown = _curve(65536, look)[levels]
    return shown if shown.ndim == 3 else cv2.cvtColor(shown, cv2.COLOR_GRAY2RGB)


def wiped(before: np.ndarray, after: np.ndarray, share: float) -> np.ndarray:
    """``before`` on that share of the width, then a white line, then ``after``."""
    column = round(share * after.shape[1])
    if column == 0:
        return after
    both = np.hstack([before[:, :column], after[:, column:]])
    both[:, column : column + 2 * _line_width(both)] = 255
    return both


def outlines(labels: np.ndarray) -> np.ndarray:
    """Labels that are lit except along the inside of each area's edge."""
    side = 2 * _line_width(labels) + 1
    edge = cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
    return cv2.copyTo(labels, edge, np.full_like(labels, LIT))


def visible_lines(lines: np.ndarray) -> np.ndarray:
    """One-pixel lines, widened so that they show when a large photo fits the window."""
    side = _line_width(lines)
    return cv2.dilate(lines.view(np.uint8), np.ones((side, side), np.uint8))


def _line_width(array: np.ndarray) -> int:
    return max(1, round(max(array.shape) / _PIXELS_PER_LINE_WIDTH))


def _curve(levels: int, look: Look) -> np.ndarray:
    tones = np.clip(np.linspace(0, 2**look.brightness, levels), 0, 1) ** (1 / look.gamma)
    return np.rint(255 * tones).astype(np.uint8)
