"""Storing a suggestion for every image that holds none of the user's work."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...media import Photo, UnreadableImage, digest_of, read_photo
from ...project import Annotation, Concern, Conflict, Finding, Item, Origin, Project, Revision
from .. import labelling
from ..clips.suggesting import Tally, suggest_frames
from ..dataset import Dataset
from ..labelling import Recipe
from ..learning.lessons import Learned
from ..review.doubt import Doubt
from ..wording import with_counts
from .batch import Batch, Job, Progress, images, no_progress, part_of
from .workers import ALL_CORES, Workers


class Suggested(Tally):
    def __str__(self) -> str:
        others = {
            "up to date already": self.up_to_date,
            "imported or worked on, and left alone": self.left_alone,
            "failed": len(self.failures),
        }
        return with_counts(f"Stored suggestions for {images(self.stored)}.", others)


def suggest_all(
    dataset: Dataset,
    learned: Learned | None,
    progress: Progress = no_progress,
    workers: Workers = ALL_CORES,
) -> Suggested:
    """Each is saved as it is made, so a second run does only what is left or out of date."""
    with Project(dataset.project.path) as project:
        photos, total = dataset.photos, len(dataset.items)
        batch = Batch(project, part_of(progress, 0, total), workers=workers)
        summary, recipe = Suggested(failures=batch.failures), Recipe.of(project, learned)
        replaced = []

        def is_free(job: Job) -> bool:
            free = job.head is None or job.head.is_automatic
            summary.left_alone += not free
            return free

        jobs = filter(is_free, batch.jobs(photos))
        work = partial(_rated_suggestion, recipe=recipe)
        for job, result in batch.run(work, jobs, heavy(recipe, len(photos))):
            if result is None:
                summary.up_to_date += 1
                continue
            annotation, rating = result
            parent = job.head.uuid if job.head else None
            try:
                with project.transaction():
                    project.revisions.append([Revision(job.item.id, annotation, parent)])
                    project.findings.note(rating)
            except Conflict:  # someone has begun on it in the editor
                summary.left_alone += 1
                continue
            summary.stored += 1
            if parent:
                replaced.append(job.item.id)
        project.revisions.compact(replaced)
        suggest_frames(
            project,
            dataset,
            dataset.items,
            summary,
            lambda done: progress(len(photos) + done, total),
        )
    return summary


def store_frames_suggestions(
    project: Project, dataset: Dataset, items: list[Item], progress: Progress, *, renew: bool = True
) -> dict[str, str]:
    """Before a batch that needs them, as a frame's cannot be made from it alone. Gives failures."""
    summary, count = Tally(), sum(bool(item.clip) for item in items)
    if project.settings.suggestions:
        suggest_frames(
            project, dataset, items, summary, lambda done: progress(done, count), renew=renew
        )
    return summary.failures


def heavy(recipe: Recipe, count: int) -> int:
    """Of so many suggestions, how many to give to processes: each would load a deep model."""
    return 0 if recipe.learned and recipe.model and recipe.learned.model.deep_source else count


def suggestion_for(job: Job, recipe: Recipe) -> Annotation | None:
    """None if the stored suggestion is already this recipe's, for this file, or is a clip's."""
    stored = job.annotation
    if job.item.clip:
        return None
    if (
        stored.start
        and (stored.classes, stored.bandwidth, stored.choice, stored.model) == recipe.key
    ):
        with suppress(UnreadableImage):  # decoding it will name the fault
            if digest_of(job.path) == stored.digest:
                return None
    return fresh_suggestion(read_photo(job.path), recipe)


def fresh_suggestion(photo: Photo, recipe: Recipe) -> Annotation:
    blank = Annotation(classes=recipe.classes, bandwidth=recipe.bandwidth)
    started = labelling.started(blank, labelling.prepare(photo.pixels, recipe), Origin.SUGGESTION)
    return replace(started, digest=photo.digest)


def _rated_suggestion(job: Job, recipe: Recipe) -> tuple[Annotation, Finding] | None:
    annotation = suggestion_for(job, recipe)
    if not (annotation and annotation.start):
        return None
    score = Doubt(annotation.start.unpack(), annotation, recipe.classes).uncertainty
    return annotation, Finding(job.item.id, Concern.UNCERTAINTY, annotation.start.hash, score)
