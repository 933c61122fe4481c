"""Thumbnails that carry the very labels that they show, and approving many of them at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...formats.writing.contact_sheet import overlaid
from ...project import (
    TOGETHER,
    Annotation,
    Item,
    LabelClass,
    Packed,
    Project,
    ProjectError,
    Settings,
    new_uuid,
)
from .. import labelling
from ..batches.batch import Job, images
from ..batches.suggesting import suggestion_for
from ..clips.model import Models
from ..editing import edits
from ..editing.display import Look, for_screen
from ..editing.history import History
from ..labelling import Recipe
from ..wording import with_counts

THUMBNAIL = 256, 192


@dataclass(frozen=True, eq=False)
class Proof:
    job: Job
    #: What the labels come from, with the digest of the photo that is shown.
    annotation: Annotation
    labels: Packed
    classes: tuple[int, ...]
    #: 8-bit RGB.
    picture: np.ndarray = field(repr=False)

    @property
    def item(self) -> Item:
        return self.job.item


@dataclass
class Approved:
    items: list[Item] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return with_counts(f"Approved {images(len(self.items))}.", {"left out": len(self.failures)})


def proof_of(
    job: Job,
    settings: Settings,
    recipe: Recipe,
    classes: Sequence[LabelClass],
    size: tuple[int, int] = THUMBNAIL,
    *,
    models: Models,
    as_stored: bool = False,
) -> Proof:
    """The labels that the editor would show or, ``as_stored``, none that is not in the project."""
    annotation = job.annotation
    if job.head and job.head.is_automatic and recipe.learned and not as_stored:
        annotation = suggestion_for(job, recipe) or annotation
    annotation = job.in_effect(annotation, settings, recipe.classes)
    photo = job.photo(annotation)
    if annotation.start is None:
        if as_stored:
            raise ProjectError("It has no labels yet.")
        if job.item.clip and settings.suggestions:
            annotation = labelling.started_as(annotation, models.suggestion(job.item))
        else:
            prepared = labelling.prepare(photo.pixels, recipe)
            annotation = labelling.started(annotation, prepared, annotation.origin)
    labels = labelling.draft_labels(annotation, photo.pixels, recipe.classes, recipe.learned)
    picture = overlaid(for_screen(photo.pixels, Look()), labels, classes, size)
    annotation = replace(annotation, digest=photo.digest)
    return Proof(job, annotation, Packed.of(labels), recipe.classes, picture)


def approve(project: Project, proofs: Iterable[Proof]) -> Approved:
    """In one action. An image that someone has changed since its proof is left out."""
    summary, history = Approved(), History(project, TOGETHER + new_uuid())
    proofs = list(proofs)  # before the project is locked, as making them takes time
    with project.transaction():
        for proof in proofs:
            item, shown = proof.item, proof.annotation
            head = history.head(item.id)
            if head != proof.job.head and not (head and head.is_automatic):
                summary.failures[item.name] = "It was changed after its thumbnail was made."
                continue
            assert shown.digest
            done = edits.approved(shown, proof.labels.unpack(), proof.classes, shown.digest)
            done = edits.settled(done, project.findings.flags(item.id))
            if not (head and head.annotation == done):
                history.edit(item.id, head, shown, done)
                history.save_or_raise()
                summary.items.append(item)
    return summary


def undo_approving(project: Project) -> list[int]:
    """Take back the latest `approve`, but for images changed since. Gives the items' ids."""
    history = History(project)
    with project.transaction():
        ids = project.versions.last_approved_together()
        for id in ids:
            if head := history.head(id):
                history.undo(head)
        history.save_or_raise()
    return ids
