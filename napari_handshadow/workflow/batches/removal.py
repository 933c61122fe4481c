"""Removing the shadows of a whole project, and writing the results."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...formats import Destination, ExportError
from ...formats.writing.computed import NOTE, computed_files
from ...formats.writing.shelf import Shelf
from ...labels import SHADOW
from ...media import read_photo
from ...project import Annotation, Item, Project, ProjectError, Settings, Status
from ...project.location import full_path
from .. import labelling
from ..clips.videos import video_names, write_clip
from ..dataset import Dataset
from ..exports.exporting import image_names
from ..labelling import Recipe
from ..learning.lessons import Learned
from ..wording import with_counts, with_reasons
from .batch import Batch, Job, Progress, images, no_progress
from .suggesting import heavy, store_frames_suggestions, suggestion_for
from .workers import ALL_CORES, Workers

if TYPE_CHECKING:
    from ...matte import Removal, ShadowRemover

NO_SHADOW_CLASS = "This project does not label shadows. Tick Shadow under Classes in the editor."

#: By item: the key of its files on the shelf, and its entry in the manifest.
_Shelved = dict[int, tuple[str, dict[str, Any]]]


@dataclass
class Removed:
    folder: Path
    written: int = 0
    #: Among the written.
    unapproved: int = 0
    resumed: int = 0
    left_out: int = 0
    #: The clips without their shadows.
    videos: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        remarks = {
            "used labels that nobody has approved": self.unapproved,
            "came from an interrupted run": self.resumed,
            "left out": self.left_out,
            "failed": len(self.failures),
        }
        first = f"Wrote {images(self.written)} without shadows, and mattes, to {self.folder}."
        if self.videos:
            more = f" and {len(self.videos) - 1} more" * (len(self.videos) > 1)
            first += f" As video: {self.videos[0]}{more}."
        return with_counts(first, remarks)


def removed(remover: "ShadowRemover", annotation: Annotation) -> "Removal":
    from ...matte import Weights

    marks = annotation.flaws.unpack() if annotation.flaws else None
    return remover.remove(weights=Weights(*annotation.weights), marks=marks)


def remove_all(
    dataset: Dataset,
    folder: Path,
    learned: Learned | None = None,
    *,
    approved_only: bool = False,
    progress: Progress = no_progress,
    workers: Workers = ALL_CORES,
) -> Removed:
    """For every image that was not skipped, by its approved labels or else those it has now.

    It may run on any thread. It is cancelled, and goes on after an interruption, as `export` does.
    """
    summary = Removed(full_path(folder))
    with Project(dataset.project.path) as project:
        if SHADOW not in project.labelled:
            raise ProjectError(NO_SHADOW_CLASS)
        batch = Batch(project, progress, summary.failures, workers)
        with Destination(summary.folder) as destination:
            if not approved_only:
                summary.failures |= store_frames_suggestions(
                    project, dataset, dataset.items, progress
                )
            shelf, recipe = Shelf(destination), Recipe.of(project, learned)
            done = _shelve(dataset, batch, shelf, recipe, approved_only, summary)
            if not done:
                why = "" if summary.failures else " Every image is skipped or not approved."
                raise ExportError(with_reasons(f"Nothing to write.{why}", summary.failures))
            summary.videos = _write_clips(dataset, destination, done, batch)
            entries = [
                entry | {"files": shelf.move_in(key, entry["name"])} for key, entry in done.values()
            ]
            summary.written = len(entries)
            summary.unapproved = sum(not entry["labels_approved"] for entry in entries)
            destination.finish({"format": "shadow-removal", "note": NOTE, "images": entries})
    return summary


def _shelve(
    dataset: Dataset,
    batch: Batch,
    shelf: Shelf,
    recipe: Recipe,
    approved_only: bool,
    summary: Removed,
) -> _Shelved:
    """Put each wanted image's files on the shelf, unless an interrupted run has."""
    names = dict(zip((item.id for item in dataset.items), image_names(dataset), strict=True))
    settings = batch.project.settings
    planned: _Shelved = {}

    def is_due(job: Job) -> bool:
        annotation = job.annotation
        if annotation.status == Status.SKIPPED or (approved_only and not annotation.approved):
            summary.left_out += 1
            return False
        key = job.key(None if annotation.approved else (recipe.key, settings.suggestions))
        entry = _entry(job, names[job.item.id]) | dataset.place_in_clip(job.item)
        planned[job.item.id] = key, entry
        summary.resumed += (was_there := shelf.has(key))
        return not was_there

    work = partial(files_for, settings=settings, recipe=recipe)
    jobs = filter(is_due, batch.jobs(dataset.items))
    for job, files in batch.run(work, jobs, heavy(recipe, len(dataset.items))):
        shelf.put(planned[job.item.id][0], files)
    return {id: plan for id, plan in planned.items() if plan[1]["source"] not in batch.failures}


def _write_clips(
    dataset: Dataset, destination: Destination, shelved: _Shelved, batch: Batch
) -> list[str]:
    """From the frames that wait on the shelf."""
    shelf, written = Shelf(destination), []

    def pictures(items: list[Item]) -> Iterator[tuple[Item, np.ndarray]]:
        for done, item in enumerate(items):
            batch.progress(done, len(items))
            if item.id in shelved:
                key, _ = shelved[item.id]
                yield item, read_photo(shelf.part(key, 0)).pixels

    for name, stem in video_names(dataset).items():
        clip, file = dataset.clips[name], f"{stem}-shadow-free.mp4"
        if write_clip(destination, file, clip, pictures(clip.items), batch.failures, NOTE):
            written.append(file)
    return written


def files_for(job: Job, settings: Settings, recipe: Recipe) -> dict[str, bytes]:
    """One image's files, by their paths with ``*`` for its name."""
    from ...matte import ShadowRemover

    annotation = job.annotation
    if job.head and job.head.is_automatic:
        annotation = suggestion_for(job, recipe) or annotation
    pixels = job.photo(annotation).pixels
    if annotation.approved:
        if SHADOW not in annotation.approved_classes:
            raise ProjectError("Its shadows were not labelled when it was approved.")
        # Unfolded, so that a hand stays untouched even if the project has stopped labelling it.
        labels = annotation.approved.unpack()
    else:
        annotation = job.in_effect(annotation, settings, recipe.classes)
        labels = labelling.draft_labels(annotation, pixels, recipe.classes, recipe.learned)
    removal = removed(ShadowRemover(pixels, labels), annotation)
    return computed_files(removal.image, removal.matte, is_frame=bool(job.item.clip))


def _entry(job: Job, name: str) -> dict[str, Any]:
    annotation = job.annotation
    return {
        "name": name,
        "source": job.item.name,
        "computed": True,
        "labels_approved": annotation.approved is not None,
        "weights": annotation.weights,
        "spots_marked": annotation.flaws is not None,
    }
