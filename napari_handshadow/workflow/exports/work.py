"""From one image to its exported files. It reads the photo and nothing else."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...formats import Example, Writer
from ...formats.layouts.keypoints import KeypointWriter
from ...formats.writing import pictures
from ...formats.writing.computed import NOTE
from ...formats.writing.training_set import Rendered, rendered
from ...labels import folding_table
from ...project import Origin, Settings, Status
from .. import labelling
from ..batches.batch import Job
from ..batches.suggesting import suggestion_for
from ..editing.display import Look, for_screen
from ..labelling import Recipe
from ..poses.fitting import Fitter
from .choice import vouches_for


@dataclass(frozen=True)
class ExportJob(Job):
    name: str
    #: What its labels began from, if they are stored.
    origin: Origin | None
    #: Whether it is on the contact sheet.
    is_pictured: bool
    #: What `place_in_clip` gives.
    place: dict[str, object]


@dataclass(frozen=True)
class Order:
    """What is the same for every image of an export."""

    writer: Writer
    classes: tuple[int, ...]
    settings: Settings
    recipe: Recipe
    shadow_free: bool

    def key(self, job: Job) -> object:
        """Equal for orders that give this image the same files."""
        drafts = None if job.annotation.approved else (self.recipe.key, self.settings.suggestions)
        writer = type(self.writer).__name__, self.writer.classes
        return writer, self.classes, self.shadow_free, drafts


def render(job: ExportJob, order: Order) -> Rendered:
    annotation, recipe, origin = job.annotation, order.recipe, job.origin
    if job.head and job.head.is_automatic:
        annotation = suggestion_for(job, recipe) or annotation
    photo = job.photo(annotation)
    if annotation.approved:
        labels = annotation.approved.unpack()
    else:
        annotation = job.in_effect(annotation, order.settings, recipe.classes)
        labels = labelling.draft_labels(annotation, photo.pixels, recipe.classes, recipe.learned)
        origin = annotation.origin if annotation.origin.follows_settings else origin
    classes = vouches_for(annotation, order.classes)
    eight_bit = photo.pixels if photo.pixels.dtype == np.uint8 else for_screen(photo.pixels, Look())
    example = Example(
        job.name,
        photo.pixels if order.writer.is_archive else eight_bit,
        cv2.LUT(labels, np.frombuffer(folding_table(classes), np.uint8)),
        classes,
        photo.jpeg,
    )
    if order.shadow_free:
        from ...matte import ShadowRemover
        from ..batches.removal import removed

        removal = removed(ShadowRemover(eight_bit, labels), annotation)
        example = replace(example, shadow_free=pictures.png(removal.image, NOTE))
    status = Status.APPROVED if annotation.approved else job.annotation.status
    if isinstance(order.writer, KeypointWriter):
        poses = annotation.approved_poses
        if poses is None:
            poses = annotation.poses
            status = Status.SUGGESTED if poses is None else Status.EDITED
        if poses is None:
            poses = Fitter(photo.pixels, labels).suggested
        example = replace(example, poses=poses)
    return rendered(
        order.writer,
        example,
        eight_bit,
        job.is_pictured,
        source=job.item.name,
        digest=photo.digest,
        status=status,
        origin=origin or annotation.origin,
        strokes=annotation.stroke_count,
        **job.place,
    )
