"""From one image's label files to its class ids. It reads those and the photo, and no more."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...formats import Legend
from ...formats.masks.legend import class_ids
from ...formats.masks.mask_file import Mask
from ...formats.masks.orientation import fits_stored_better
from ...formats.masks.survey import Glance
from ...formats.reading.source import Labelled, Shape
from ...labels import LIT
from ...media import Header, UnreadableImage, read_header, read_photo, upright
from ...project import Packed
from ..batches.batch import Job
from ..editing.display import Look, for_screen
from ..labelling import task_of

Orientation = Literal["upright", "stored"]


@dataclass(frozen=True)
class ImportJob(Job):
    #: By the class that each mask's folder or name gives, if any.
    parts: dict[int | None, Labelled]

    @property
    def title(self) -> str:
        return ", ".join(labelled.title for labelled in self.parts.values())


@dataclass(frozen=True)
class Method:
    """What is the same for every image of an import."""

    legend: Legend
    resize: bool = False
    orientation: Orientation | None = None
    #: Given, the masks are snapped to the photos' edges as labels of these classes.
    snap_classes: tuple[int, ...] = ()


def glance(job: ImportJob, resize: bool) -> tuple[list[Glance], bool]:
    """At each of its masks. Also whether the photo is turned by its EXIF orientation."""
    header = read_header(job.path, job.item.frame)
    masks = [labelled.load(header.shape) for labelled in job.parts.values()]
    for mask in masks:
        if mask.shape != header.stored_shape:
            _fitting(mask, header.shape, resize)
    return list(map(Glance.at, masks)), header.orientation != 1


def seems_stored(job: ImportJob, method: Method) -> bool:
    """Whether its masks seem to have been made on the photo's stored pixels."""
    header = read_header(job.path, job.item.frame)
    if (by_shape := _stored_by_shape(job, header)) is not None:
        return by_shape
    readings = (_labels(job, method, header, is_stored) for is_stored in (False, True))
    return fits_stored_better(
        for_screen(read_photo(job.path, job.item.frame).pixels, Look()), *readings
    )


def labels_for(job: ImportJob, method: Method) -> tuple[Packed, str]:
    """The labels, and the photo's hash."""
    header = read_header(job.path, job.item.frame)
    for labelled in job.parts.values():
        check = labelled.is_its_photo
        if check and not (method.resize or check(job.path, header.digest)):
            raise UnreadableImage(
                f"It was made on another file than {job.item.name}. "
                "If that is a copy of the same picture, import with resizing."
            )
    is_stored = method.orientation == "stored" and header.orientation != 1
    labels = _labels(job, method, header, is_stored and _stored_by_shape(job, header) is not False)
    if classes := method.snap_classes:
        from ...segment import Segmenter

        pixels = read_photo(job.path, job.item.frame).pixels
        labels = Segmenter(pixels, task_of(classes), suggestion=labels, classes=classes).snapped()
    return Packed.of(labels), header.digest


def _stored_by_shape(job: ImportJob, header: Header) -> bool | None:
    if header.shape == header.stored_shape:
        return None
    labelled = next(iter(job.parts.values()))
    shape = labelled.load(header.shape).shape
    if shape == header.shape and labelled.load(header.stored_shape).shape != shape:
        return None  # outlines that stretch to any shape
    return {header.shape: False, header.stored_shape: True}.get(shape)


def _labels(job: ImportJob, method: Method, header: Header, is_stored: bool) -> np.ndarray:
    shape = header.stored_shape if is_stored else header.shape
    result = None
    for id, labelled in sorted(job.parts.items(), key=lambda part: part[0] or 0):
        legend = method.legend if id is None else replace(method.legend, foreground=id)
        labels = class_ids(_fitting(labelled.load(shape), shape, method.resize), legend, shape)
        result = labels if result is None else np.where(labels == LIT, result, labels)
    assert result is not None
    return upright(result, header.orientation) if is_stored else result


def _fitting(mask: Mask, shape: Shape, resize: bool) -> Mask:
    if mask.shape != shape and not resize:
        raise UnreadableImage(
            f"It is {mask.shape[1]} × {mask.shape[0]} and its photo {shape[1]} × {shape[0]}. "
            "If it covers the whole photo, import with resizing (--resize)."
        )
    return mask


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + " and more" * (len(names) > 5)
