"""What a mask's values mean, and so its class ids."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from ...labels import IGNORE, LIT
from ...media import UnreadableImage
from .levels import NOISE, Value, distance
from .mask_file import Mask, full_scale, read_mask


@dataclass(frozen=True)
class Legend:
    #: The class of a two-valued mask's bright pixels. The rest are lit.
    foreground: int
    invert: bool = False
    #: A share of full strength, or above 1 a grey level. Given, it applies to every grey mask.
    threshold: float | None = None
    #: The class of each value, for masks that are not just 0/1 or 0/255.
    classes: Mapping[Value, int] = field(default_factory=dict)


def read_labels(path: Path, legend: Legend, shape: tuple[int, int] | None = None) -> np.ndarray:
    """A mask file as (H, W) uint8 class ids, resized to ``shape``. Raises `UnreadableImage`."""
    return class_ids(read_mask(path), legend, shape)


def is_two_valued(values: tuple[Value, ...]) -> bool:
    return set(values) <= {0, 1} or set(values) <= {0, 255}


def class_ids(mask: Mask, legend: Legend, shape: tuple[int, int] | None = None) -> np.ndarray:
    shape = shape or mask.shape
    if mask.codes is None or (legend.threshold is not None and mask.strength is not None):
        return _thresholded(mask, legend, shape)
    if mask.is_smoothed and legend.classes.keys().isdisjoint(mask.values[1:-1]):
        return _thresholded(mask, legend, shape)
    meanings = [_meaning(value, mask, legend) for value in mask.values]
    if None in meanings:
        unknown = [str(v) for v, known in zip(mask.values, meanings, strict=True) if known is None]
        raise UnreadableImage(f"No class is given for its values {', '.join(unknown[:8])}.")
    table = np.zeros(256, np.uint8)
    table[: len(meanings)] = np.array(meanings)
    return resized(cv2.LUT(mask.codes, table), shape)


def resized(labels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """With smooth outlines, where the nearest pixel would give stairs."""
    if labels.shape == shape:
        return labels
    result, best = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for id in np.unique(labels):
        share = _scaled((labels == id).view(np.uint8) * np.uint8(255), shape)
        result[share > best] = id
        np.maximum(best, share, out=best)
    return result


def _meaning(value: Value, mask: Mask, legend: Legend) -> int | None:
    if not legend.classes and is_two_valued(mask.values):
        return _sides(legend)[value != 0]
    if value in legend.classes:
        return legend.classes[value]
    if mask.is_smoothed and value in (0, 255):
        return _sides(legend)[value != 0]
    if mask.is_approximate and legend.classes:
        nearest = min(legend.classes, key=lambda known: distance(known, value))
        if distance(nearest, value) <= NOISE:
            return legend.classes[nearest]
    return None


def _sides(legend: Legend) -> tuple[int, int]:
    """The classes of dark and of bright pixels."""
    dark, bright = (legend.foreground, LIT) if legend.invert else (LIT, legend.foreground)
    return legend.classes.get(0, dark), legend.classes.get(255, bright)


def _thresholded(mask: Mask, legend: Legend, shape: tuple[int, int]) -> np.ndarray:
    strength = mask.strength
    assert strength is not None
    level = 0.5 if legend.threshold is None else legend.threshold
    if strength.dtype.kind == "f" and (np.any(strength < -0.001) or np.any(strength > 1.001)):
        if legend.threshold is None:
            raise UnreadableImage(
                f"Its values run from {np.nanmin(strength):.3g} to {np.nanmax(strength):.3g}, so "
                "they are not probabilities. Give a threshold: 0 for logits."
            )
    else:
        level = (level / 255 if level > 1 else level) * full_scale(strength)
    strength = _scaled(strength, shape)
    dark, bright = _sides(legend)
    labels = np.where(strength > level, np.uint8(bright), np.uint8(dark))
    if strength.dtype.kind == "f":
        labels[np.isnan(strength)] = IGNORE
    return labels


def _scaled(array: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if array.shape == shape:
        return array
    how = cv2.INTER_AREA if array.size > shape[0] * shape[1] else cv2.INTER_LINEAR
    return cv2.resize(array, shape[::-1], interpolation=how)
