"""How well a mask agrees with the true one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

NAMES = ("accuracy", "sensitivity", "specificity", "precision", "iou", "boundary_f", "ber")
#: Outlines this share of the image's diagonal apart still count as the same.
BOUNDARY_TOLERANCE = 0.0075
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Agreement:
    """A score that would divide by zero is NaN, but two empty masks have an IoU of 1."""

    hits: int
    false_alarms: int
    misses: int
    rejections: int
    iou: float
    boundary_f: float

    @property
    def accuracy(self) -> float:
        return _share(self.hits + self.rejections, self.false_alarms + self.misses)

    @property
    def sensitivity(self) -> float:
        return _share(self.hits, self.misses)

    @property
    def specificity(self) -> float:
        return _share(self.rejections, self.false_alarms)

    @property
    def precision(self) -> float:
        return _share(self.hits, self.false_alarms)

    @property
    def ber(self) -> float:
        """The balanced error rate, in percent."""
        return 100 - 50 * (self.sensitivity + self.specificity)


def agreement(found: np.ndarray, truth: np.ndarray, scored: np.ndarray | None = None) -> Agreement:
    """Of two (H, W) masks, counting only the pixels in ``scored``."""
    scored = np.ones(truth.shape, bool) if scored is None else scored.astype(bool, copy=False)
    if not found.shape == truth.shape == scored.shape:
        raise ValueError(f"The mask has the shape {found.shape}, the truth {truth.shape}.")
    found, truth = np.logical_and(found, scored), np.logical_and(truth, scored)
    hits = int(np.count_nonzero(found & truth))
    false_alarms = int(np.count_nonzero(found)) - hits
    misses = int(np.count_nonzero(truth)) - hits
    union = hits + false_alarms + misses
    return Agreement(
        hits,
        false_alarms,
        misses,
        rejections=int(np.count_nonzero(scored)) - union,
        iou=hits / union if union else 1.0,
        boundary_f=_boundary_f(_outline(found, scored), _outline(truth, scored)),
    )


def combined(parts: Sequence[Agreement]) -> Agreement:
    """Pixel counts are pooled, as is usual for BER. IoU and boundary F are means over images."""
    return Agreement(
        hits=sum(part.hits for part in parts),
        false_alarms=sum(part.false_alarms for part in parts),
        misses=sum(part.misses for part in parts),
        rejections=sum(part.rejections for part in parts),
        iou=sum(part.iou for part in parts) / len(parts),
        boundary_f=sum(part.boundary_f for part in parts) / len(parts),
    )


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else math.nan


def _outline(mask: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Neither the image's frame nor the edge of an ignored area is an outline."""
    return mask & (cv2.dilate((scored & ~mask).astype(np.uint8), _CROSS) > 0)


def _boundary_f(found: np.ndarray, truth: np.ndarray) -> float:
    if not (found.any() and truth.any()):
        return float(found.any() == truth.any())
    tolerance = max(1.0, BOUNDARY_TOLERANCE * math.hypot(*truth.shape))

    def share_near(outline: np.ndarray, other: np.ndarray) -> float:
        away = cv2.distanceTransform((~other).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return float(np.mean(away[outline] <= tolerance))

    precision, recall = share_near(found, truth), share_near(truth, found)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
