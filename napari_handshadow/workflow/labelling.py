"""From a photo and its annotation to labels. Pure functions, for any thread."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ..labels import HAND, IGNORE, IGNORE_PIN, LIT, PENUMBRA, SHADOW, Task
from ..project import Annotation, Origin, Packed, Settings, Status

if TYPE_CHECKING:
    from ..segment import Segmenter, Suggestion


@dataclass(frozen=True, eq=False)
class Prepared:
    segmenter: "Segmenter"
    #: The labels and the confidence that marks can start from.
    starts: dict[Origin, tuple[Packed, Packed | None]]


def prepare(image: np.ndarray, classes: tuple[int, ...], bandwidth: float) -> Prepared:
    from ..segment import Segmenter, Suggestion

    task: Task = "hand" if HAND in classes else "shadow"
    segmenter = Segmenter(image, task, classes=classes, bandwidth=bandwidth)
    starts = {
        Origin.SUGGESTION: _packed(segmenter.suggestion),
        Origin.BLANK: _packed(Suggestion.blank(image.shape[:2])),
    }
    return Prepared(segmenter, starts)


def default_origin(settings: Settings) -> Origin:
    return Origin.SUGGESTION if settings.suggestions else Origin.BLANK


def in_effect(stored: Annotation, settings: Settings, classes: tuple[int, ...]) -> Annotation:
    """An image that holds none of the user's work follows the project's settings.

    Its ``start`` is then None until `started` fills it in.
    """
    if stored.has_marks or stored.origin not in (Origin.SUGGESTION, Origin.BLANK):
        return stored
    wanted = replace(
        stored, origin=default_origin(settings), classes=classes, bandwidth=settings.bandwidth
    )
    return stored if wanted == stored else replace(wanted, start=None, confidence=None)


def started(annotation: Annotation, prepared: Prepared, origin: Origin) -> Annotation:
    """With the suggestion, or a blank, frozen as what the marks correct."""
    start, confidence = prepared.starts[origin]
    return replace(
        annotation,
        status=Status.SUGGESTED if annotation.status == Status.NEW else annotation.status,
        origin=origin,
        start=start,
        confidence=confidence,
    )


def corrector(annotation: Annotation, prepared: Prepared, classes: tuple[int, ...]) -> "Segmenter":
    from ..segment import Suggestion

    confidence = annotation.confidence.unpack() if annotation.confidence else None
    start = Suggestion(starting_labels(annotation, classes), confidence)
    return prepared.segmenter.starting_from(start)


def starting_labels(annotation: Annotation, classes: tuple[int, ...]) -> np.ndarray:
    assert annotation.start
    return folded(annotation.start, classes)


def corrected(
    annotation: Annotation, segmenter: "Segmenter", classes: tuple[int, ...]
) -> np.ndarray:
    pins = folded(annotation.pins, classes) if annotation.pins else None
    return segmenter.segment(strokes_of(annotation, classes), pins)


def strokes_of(annotation: Annotation, classes: tuple[int, ...]) -> np.ndarray:
    assert annotation.start
    if annotation.strokes is None:
        return np.zeros(annotation.start.shape, np.uint8)
    return folded(annotation.strokes, classes)


def draft_labels(annotation: Annotation, image: np.ndarray, classes: tuple[int, ...]) -> np.ndarray:
    """What the editor shows for an annotation that is `in_effect`, in one step."""
    if annotation.start and not annotation.has_marks:
        return starting_labels(annotation, classes)
    prepared = prepare(image, classes, annotation.bandwidth)
    if annotation.start is None:
        return starting_labels(started(annotation, prepared, annotation.origin), classes)
    return corrected(annotation, corrector(annotation, prepared, classes), classes)


def folded(packed: Packed, classes: tuple[int, ...]) -> np.ndarray:
    """Labels or marks in which the classes that are not labelled do not show."""
    table = np.full(256, LIT, np.uint8)
    if SHADOW in classes:
        table[PENUMBRA] = SHADOW
    kept = [IGNORE, IGNORE_PIN, *classes]
    table[kept] = kept
    array = packed.unpack()
    return cv2.LUT(array, table, array)


def _packed(suggestion: "Suggestion") -> tuple[Packed, Packed | None]:
    confidence = suggestion.confidence
    return Packed.of(suggestion.labels), None if confidence is None else Packed.of(confidence)
