"""The values of a whole set of masks. One mask alone does not tell: its 1 may be one of many."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from .legend import is_two_valued
from .levels import NOISE, Value, distance
from .mask_file import Mask, full_scale


@dataclass(frozen=True)
class Glance:
    """What one mask holds, without its pixels."""

    values: tuple[Value, ...]
    indices: dict[Value, int]
    is_approximate: bool
    #: For a mask without distinct values: its highest share of full strength, and whether it has
    #: shades away from its edges.
    peak: float | None = None
    is_graded: bool = False

    @classmethod
    def at(cls, mask: Mask) -> "Glance":
        if (mask.codes is not None and not mask.is_smoothed) or mask.strength is None:
            return cls(mask.values, mask.indices, mask.is_approximate)
        share = np.nan_to_num(mask.strength / np.float32(full_scale(mask.strength)))
        between = ((share > 0.15) & (share < 0.85)).view(np.uint8)
        is_graded = cv2.hasNonZero(cv2.erode(between, np.ones((3, 3), np.uint8)))
        return cls((), {}, False, float(share.max()), is_graded)


@dataclass
class Survey:
    #: Each value, with the first file that has it.
    values: dict[Value, str] = field(default_factory=dict)
    #: Each value's place in the palettes, or None where the files disagree.
    indices: dict[Value, int | None] = field(default_factory=dict)
    #: The values that JPEG or anti-aliasing may have shifted.
    approximate: set[Value] = field(default_factory=set)
    #: How many masks are more than 0/1 or 0/255, and how many are probability maps.
    many_valued: int = 0
    graded: int = 0
    #: The highest share of full strength in the masks that a threshold decides.
    peak: float | None = None

    def add(self, glance: Glance, file: str) -> None:
        for value in glance.values:
            if glance.is_approximate:
                value = next(
                    (v for v in (0, 255, *self.values) if distance(v, value) <= NOISE), value
                )
                self.approximate.add(value)
            self.values.setdefault(value, file)
        for value, index in glance.indices.items():
            self.indices[value] = index if self.indices.get(value, index) == index else None
        self.many_valued += not is_two_valued(glance.values)
        self.graded += glance.is_graded
        if glance.peak is not None:
            self.peak = max(self.peak or 0, glance.peak)

    @property
    def holds_probabilities(self) -> bool:
        """Then a map with next to nothing in it has few values by chance."""
        greys = [value for value in self.values if isinstance(value, int)]
        has_midtones = any(NOISE < grey < 255 - NOISE for grey in greys)
        is_mostly_graded = self.graded > self.many_valued * (4 if has_midtones else 1)
        return is_mostly_graded and len(greys) == len(self.values)

    @property
    def is_zero_or_one(self) -> bool:
        """Then a threshold must not take them for grey levels, or they would all be empty."""
        return self.peak is None and set(self.values) == {0, 1}

    @property
    def only_object(self) -> Value | None:
        """The one value besides the background, if that is number 1 of every palette."""
        objects = [v for v in self.values if v not in (0, "background", "ignore")]
        return objects[0] if len(objects) == 1 and self.indices.get(objects[0]) == 1 else None
