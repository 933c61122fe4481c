"""One image's shapes as a mask. All are measured against the limits before any is drawn."""

from collections.abc import Callable, Sized
from functools import partial
from typing import Any

import numpy as np

from ... import limits
from ...media.errors import UnreadableImage, check_size
from ..reading.source import Shape, class_name, whole
from .levels import BACKGROUND, distinct, positions
from .mask_file import Mask

#: Which pixels of a box are inside a shape, and the box's top and left.
Crop = tuple[np.ndarray, int, int]

_LIMITS = {
    "points or runs": limits.MAX_POINTS,
    "pixels of outline": limits.MAX_OUTLINE_PIXELS,
    "pixels in their bounding boxes": limits.MAX_BOX_PIXELS,
}


def check_point_count(count: int) -> None:
    """For text, before it is split."""
    _check("points or runs", count)


def _check(what: str, amount: float) -> None:
    if amount > _LIMITS[what]:
        raise UnreadableImage(f"Its shapes have more than {_LIMITS[what]:,} {what}.")


def checked_shape(height: object, width: object) -> Shape:
    shape = whole(height), whole(width)
    if min(shape) < 1:
        raise UnreadableImage(f"It gives a size of {width} × {height}.")
    check_size(*shape)
    return shape


class Drawing:
    """Shapes of named classes, each over the earlier ones."""

    def __init__(self, height: object, width: object, shapes: Sized) -> None:
        self.shape = checked_shape(height, width)
        if len(shapes) > limits.MAX_SHAPES:
            raise UnreadableImage(f"It has more than {limits.MAX_SHAPES:,} shapes.")
        self._spent = dict.fromkeys(_LIMITS, 0.0)
        self._codes = {BACKGROUND: 0}
        self._shapes: list[tuple[int, Callable[[], Crop]]] = []

    def count_points(self, count: int) -> None:
        self._spend("points or runs", count)

    def outline(self, name: object, points: Any, fill: Callable[[np.ndarray, Shape], Crop]) -> None:
        """``points`` are x and y in turn, or pairs of them."""
        self.count_points(len(points) // (2 if np.ndim(points[:1]) == 1 else 1))
        corners = np.asarray(points, float).reshape(-1, 2)
        if not np.isfinite(corners).all():
            raise UnreadableImage("A shape in it has a point that is no number.")
        if len(corners):
            self._spend("pixels of outline", np.abs(np.diff(corners, axis=0)).sum())
            area = np.minimum(np.ptp(corners, axis=0), self.shape[::-1]).prod()
            self.area(name, area, partial(fill, corners, self.shape))

    def area(self, name: object, pixels: float, fill: Callable[[], Crop]) -> None:
        self._spend("pixels in their bounding boxes", pixels)
        code = self._codes.setdefault(class_name(name), len(self._codes))
        if code > 255:
            raise UnreadableImage("It has more than 255 classes.")
        self._shapes.append((code, fill))

    def mask(self) -> Mask:
        codes, names = np.zeros(self.shape, np.uint8), list(self._codes)
        for code, fill in self._shapes:
            inside, top, left = fill()
            inside = inside[max(0, -top) :, max(0, -left) :]
            window = codes[max(0, top) :, max(0, left) :][: inside.shape[0], : inside.shape[1]]
            window[inside[: window.shape[0], : window.shape[1]]] = code
        used = distinct(codes)
        return Mask(positions(codes, used), tuple(names[code] for code in used))

    def _spend(self, what: str, amount: float) -> None:
        self._spent[what] += amount
        _check(what, self._spent[what])
