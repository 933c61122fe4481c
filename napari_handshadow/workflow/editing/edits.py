"""What each of the user's actions does to an image's annotation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...labels import IGNORE_PIN
from ...project import Annotation, Finding, Origin, Packed, Poses, Status


@dataclass(frozen=True, eq=False)
class Patch:
    """Painted pixels: within ``window``, those in ``where`` get ``values``. 0 erases."""

    window: tuple[slice, slice]
    where: np.ndarray
    values: np.ndarray

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray) -> "Patch | None":
        changed = before != after
        window = _bounds(changed)
        return window and cls(window, changed[window], after[window].copy())

    @classmethod
    def filling(cls, labels: np.ndarray, point: tuple[int, int], value: int) -> "Patch | None":
        """The connected area that has the label found at ``point``."""
        (row, column), (height, width) = point, labels.shape
        if not (0 <= row < height and 0 <= column < width):
            return None
        area = np.zeros((height + 2, width + 2), np.uint8)
        flags = 4 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE | 1 << 8
        x, y, across, down = cv2.floodFill(labels, area, (column, row), (0,), flags=flags)[3]
        window = slice(y, y + down), slice(x, x + across)
        where = area[1:-1, 1:-1][window].view(bool)
        return cls(window, where, np.broadcast_to(np.uint8(value), where.shape))


def painted(annotation: Annotation, patch: Patch, *, pin: bool) -> Annotation:
    """The newest mark on a pixel replaces the older, whether stroke or pin."""
    assert annotation.start
    shape = annotation.start.shape
    pinned = patch.values if pin else patch.values * (patch.values == IGNORE_PIN)
    strokes = _patched(annotation.strokes, shape, patch, patch.values - pinned)
    pins = _patched(annotation.pins, shape, patch, pinned)
    if (strokes, pins) == (annotation.strokes, annotation.pins):
        return annotation
    return replace(
        annotation,
        status=Status.EDITED,
        strokes=strokes,
        pins=pins,
        stroke_count=annotation.stroke_count + 1,
    )


def approved(
    annotation: Annotation,
    labels: np.ndarray,
    classes: tuple[int, ...],
    digest: str,
    poses: Poses | None = None,
) -> Annotation:
    """Later edits start from the approved pixels, not from the marks that made them.

    ``poses`` are those that the user saw with them. Without any, no keypoint becomes approved.
    """
    pixels = Packed.of(labels)
    if poses is not None:
        annotation = replace(annotation, poses=poses, approved_poses=poses)
    elif digest != annotation.digest:
        annotation = replace(annotation, approved_poses=None)
    return replace(
        _without_marks(annotation),
        status=Status.APPROVED,
        origin=Origin.APPROVAL,
        digest=digest,
        classes=classes,
        start=pixels,
        confidence=None,
        approved=pixels,
        approved_classes=classes,
        approved_method=annotation.method,
    )


def skipped(annotation: Annotation) -> Annotation:
    """A skipped image is not exported, so skipping withdraws an approval."""
    return replace(
        annotation, status=Status.SKIPPED, approved=None, approved_classes=(), approved_poses=None
    )


def posed(annotation: Annotation, poses: Poses | None) -> Annotation:
    """With None, the poses follow the mask again."""
    annotation = replace(annotation, poses=poses)
    return replace(annotation, status=_status(annotation))


def settled(annotation: Annotation, flags: Iterable[Finding]) -> Annotation:
    """With the user's ruling on these disputes and conflicts."""
    return replace(annotation, settled=(*annotation.settled, *(flag.about for flag in flags)))


def cleared(annotation: Annotation) -> Annotation:
    """Without its marks, back at the pixels that they corrected."""
    annotation = _without_marks(annotation)
    count = annotation.stroke_count if annotation.origin.is_users_work else 0
    return replace(annotation, status=_status(annotation), stroke_count=count)


def back_at_import(annotation: Annotation, imported: Annotation) -> Annotation:
    return replace(
        annotation,
        origin=Origin.IMPORT,
        classes=imported.classes,
        start=imported.start,
        confidence=imported.confidence,
        method=None,
        model=None,
    )


def flawed(annotation: Annotation, patch: Patch) -> Annotation:
    """With spots marked, or unmarked, where the photo without its shadow still looks wrong."""
    assert annotation.start
    flaws = _patched(annotation.flaws, annotation.start.shape, patch, np.sign(patch.values))
    return replace(annotation, flaws=flaws)


def redrawn(
    annotation: Annotation, labels: np.ndarray, classes: tuple[int, ...], origin: Origin
) -> Annotation:
    """``labels`` become what marks correct: as pins, they would outlast every later stroke."""
    return replace(
        _without_marks(annotation),
        status=Status.EDITED,
        origin=origin,
        classes=classes,
        start=Packed.of(labels),
        confidence=None,
    )


def _status(annotation: Annotation) -> Status:
    if annotation.has_marks or annotation.poses != annotation.approved_poses:
        return Status.EDITED
    if annotation.approved is None:
        return Status.EDITED if annotation.origin.is_users_work else Status.SUGGESTED
    return Status.APPROVED if annotation.start == annotation.approved else Status.EDITED


def _without_marks(annotation: Annotation) -> Annotation:
    return replace(annotation, strokes=None, pins=None)


def _patched(
    marks: Packed | None, shape: tuple[int, int], patch: Patch, values: np.ndarray
) -> Packed | None:
    if marks is None and not values.any():
        return None
    array = marks.unpack() if marks else np.zeros(shape, np.uint8)
    np.copyto(array[patch.window], values, where=patch.where)
    return Packed.of(array) if cv2.hasNonZero(array) else None


def _bounds(mask: np.ndarray) -> tuple[slice, slice] | None:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (slice(y, y + height), slice(x, x + width)) if width else None
