"""From a photo and its annotation to labels. Pure functions, for any thread."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from ..labels import HAND, Task, folding_table
from ..media import Photo, read_photo
from ..project import Annotation, Choice, Origin, Packed, Project, ProjectError, Settings, Status

if TYPE_CHECKING:
    from ..segment import Segmenter, Suggestion
    from .learning.lessons import Learned


@dataclass(frozen=True)
class Recipe:
    """All that a suggestion depends on, but for the photo."""

    classes: tuple[int, ...]
    bandwidth: float
    choice: Choice
    learned: "Learned | None" = None

    @classmethod
    def of(cls, project: Project, learned: "Learned | None" = None) -> "Recipe":
        return cls(project.labelled, project.settings.bandwidth, project.settings.choice, learned)

    @property
    def model(self) -> str | None:
        """The fingerprint of what was learned, if that is of use here."""
        learned = self.learned
        applies = learned and learned.classes == self.classes and self.choice[0] == "auto"
        return learned.fingerprint if learned and applies and learned.model.is_useful else None

    @property
    def key(self) -> object:
        """Equal for recipes that give the same suggestion."""
        return self.classes, self.bandwidth, self.choice, self.model

    def arguments(self) -> dict[str, Any]:
        """For `Segmenter` and `suggest`. A method that does not suit the classes becomes auto."""
        from ..suggesters.methods import methods_for

        task, (method, brightness_bandwidth, contour_ratio) = task_of(self.classes), self.choice
        tuned = {"brightness_bandwidth": brightness_bandwidth, "contour_ratio": contour_ratio}
        return {
            "task": task,
            "classes": self.classes,
            "method": method if method in methods_for(task) else "auto",
            "model": self.learned.model if self.learned and self.model else None,
            "bandwidth": self.bandwidth,
            **{name: value for name, value in tuned.items() if value is not None},
        }


@dataclass(frozen=True, eq=False)
class Prepared:
    segmenter: "Segmenter"
    recipe: Recipe
    method: str
    #: The labels and the confidence that marks can start from.
    starts: dict[Origin, tuple[Packed, Packed | None]]


def task_of(classes: tuple[int, ...]) -> Task:
    return "hand" if HAND in classes else "shadow"


def prepare(image: np.ndarray, recipe: Recipe, *, suggests: bool = True) -> Prepared:
    from ..segment import Segmenter, Suggestion

    arguments, nothing = recipe.arguments(), Suggestion.blank(image.shape[:2])
    segmenter = Segmenter(image, suggestion=None if suggests else nothing, **arguments)
    starts = {Origin.BLANK: _packed(nothing)}
    if suggests:
        starts[Origin.SUGGESTION] = _packed(segmenter.suggestion)
    return Prepared(
        segmenter, recipe, arguments["method"] if suggests else recipe.choice[0], starts
    )


def default_origin(settings: Settings) -> Origin:
    return Origin.SUGGESTION if settings.suggestions else Origin.BLANK


def in_effect(stored: Annotation, settings: Settings, classes: tuple[int, ...]) -> Annotation:
    """An image that holds none of the user's work follows the project's settings.

    Its ``start`` is then None until `started` fills it in.
    """
    if stored.has_marks or not stored.origin.follows_settings:
        return stored
    wanted = replace(
        stored,
        origin=default_origin(settings),
        classes=classes,
        bandwidth=settings.bandwidth,
        choice=settings.choice,
    )
    return stored if wanted == stored else replace(wanted, start=None, confidence=None)


def fits_frame(
    stored: Annotation, settings: Settings, classes: tuple[int, ...], digest: str | None
) -> bool:
    """Whether a stored suggestion was made for this frame, and with these settings."""
    return (stored.classes, stored.choice, stored.digest) == (classes, settings.clip_choice, digest)


def frame_in_effect(
    stored: Annotation, settings: Settings, classes: tuple[int, ...], digest: str | None
) -> Annotation:
    """`in_effect` for a clip's frame, whose suggestion does not depend on the regions."""
    if stored.has_marks or not stored.origin.follows_settings:
        return stored
    wanted = replace(stored, origin=default_origin(settings), bandwidth=settings.bandwidth)
    if wanted.origin == stored.origin and fits_frame(stored, settings, classes, digest):
        return wanted
    return replace(
        wanted, classes=classes, choice=settings.clip_choice, start=None, confidence=None
    )


def started_as(annotation: Annotation, suggestion: Annotation) -> Annotation:
    """With a clip's suggestion frozen as what the marks correct."""
    taken = "digest", "method", "model", "uncertainty", "start", "confidence"
    return replace(
        annotation,
        status=Status.SUGGESTED if annotation.status == Status.NEW else annotation.status,
        **{name: getattr(suggestion, name) for name in taken},
    )


def blank(annotation: Annotation, photo: Photo) -> Annotation:
    from ..segment import Suggestion

    start, confidence = _packed(Suggestion.blank(photo.pixels.shape))
    nothing = Annotation(digest=photo.digest, start=start, confidence=confidence)
    return started_as(annotation, nothing)


def started(annotation: Annotation, prepared: Prepared, origin: Origin) -> Annotation:
    """With the suggestion, or a blank, frozen as what the marks correct."""
    start, confidence = prepared.starts[origin]
    is_suggested = origin == Origin.SUGGESTION
    return replace(
        annotation,
        status=Status.SUGGESTED if annotation.status == Status.NEW else annotation.status,
        origin=origin,
        choice=prepared.recipe.choice,
        method=prepared.method if is_suggested else None,
        model=prepared.recipe.model if is_suggested else None,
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


def snapped(annotation: Annotation, prepared: Prepared, labels: np.ndarray) -> np.ndarray:
    """``labels`` with their outline on the photo's edges. Painted pixels keep their class."""
    result = prepared.segmenter.starting_from(labels).snapped()
    for marks in filter(None, (annotation.strokes, annotation.pins)):
        np.copyto(result, labels, where=marks.unpack() > 0)
    return result


def strokes_of(annotation: Annotation, classes: tuple[int, ...]) -> np.ndarray:
    assert annotation.start
    if annotation.strokes is None:
        return np.zeros(annotation.start.shape, np.uint8)
    return folded(annotation.strokes, classes)


def draft_labels(
    annotation: Annotation,
    image: np.ndarray,
    classes: tuple[int, ...],
    learned: "Learned | None" = None,
) -> np.ndarray:
    """What the editor shows for an annotation that is `in_effect`, in one step."""
    if annotation.start and not annotation.has_marks:
        return starting_labels(annotation, classes)
    recipe = Recipe(classes, annotation.bandwidth, annotation.choice, learned)
    prepared = prepare(image, recipe, suggests=annotation.start is None)
    if annotation.start is None:
        return starting_labels(started(annotation, prepared, annotation.origin), classes)
    return corrected(annotation, corrector(annotation, prepared, classes), classes)


def folded(packed: Packed, classes: tuple[int, ...]) -> np.ndarray:
    """Labels or marks in which the classes that are not labelled do not show."""
    array = packed.unpack()
    return cv2.LUT(array, np.frombuffer(folding_table(classes), np.uint8), array)


def vouched(annotation: Annotation, classes: tuple[int, ...]) -> tuple[int, ...]:
    """Those of ``classes`` that were checked when the image was approved."""
    return tuple(id for id in classes if id in annotation.approved_classes)


def photo_of(annotation: Annotation, path: Path, frame: int = 0) -> Photo:
    """The photo, if it is still the one that was labelled."""
    photo = read_photo(path, frame)
    if annotation.digest not in (None, photo.digest):
        raise ProjectError("The file has changed since it was labelled. Check and approve it.")
    return photo


def _packed(suggestion: "Suggestion") -> tuple[Packed, Packed | None]:
    confidence = suggestion.confidence
    return Packed.of(suggestion.labels), None if confidence is None else Packed.of(confidence)
