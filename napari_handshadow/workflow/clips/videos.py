"""Videos of a clip: with its labels drawn on it, and without its shadows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...formats import Destination, ExportError, unique_names
from ...formats.writing.contact_sheet import overlaid
from ...formats.writing.video_file import write_video
from ...project import Item, LabelClass, Project, Settings, Status
from ...project.location import full_path
from .. import labelling
from ..batches.batch import Batch, Job, Progress, no_progress, part_of
from ..batches.suggesting import store_frames_suggestions
from ..dataset import Dataset
from ..editing.display import Look, for_screen
from ..wording import with_counts, with_reasons
from .clip import Clip, frames

OVERLAY = "overlay"


@dataclass
class Overlaid:
    folder: Path
    #: How many frames each file has.
    videos: dict[str, int] = field(default_factory=dict)
    unapproved: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        what = next(iter(self.videos)) if len(self.videos) == 1 else f"{len(self.videos)} videos"
        first = f"Wrote {what} to {self.folder}: {frames(sum(self.videos.values()))}."
        remarks = {
            "show labels that nobody has approved": self.unapproved,
            "failed": len(self.failures),
        }
        return with_counts(first, remarks)


def video_names(dataset: Dataset) -> dict[str, str]:
    """A file stem for each clip, by its name."""
    shared = dataset.shared_folder
    titles = (
        clip.title.removeprefix(shared).rpartition(".")[0] if clip.is_video else clip.title
        for clip in dataset.clips.values()
    )
    stems = unique_names([title.replace("/", "__") for title in titles])
    return dict(zip(dataset.clips, stems, strict=True))


def write_clip(
    destination: Destination,
    name: str,
    clip: Clip,
    pictures: Iterable[tuple[Item, np.ndarray]],
    failures: dict[str, str],
    note: str = "",
) -> int:
    """Each picture appears at its frame's time. Gives how many there were."""

    def timed() -> Iterator[tuple[float, np.ndarray]]:
        for item, picture in pictures:
            if picture.shape[:2] == (source := clip.frames).shape:
                yield source.time(clip.number_of(item)), for_screen(picture, Look())
            else:
                failures[item.name] = "It has another size than the clip's first frame."

    return write_video(destination, name, timed(), note)


def export_overlays(dataset: Dataset, folder: Path, progress: Progress = no_progress) -> Overlaid:
    """Every frame of every clip, with the labels that it has now. A skipped one shows none."""
    summary = Overlaid(full_path(folder))
    if not dataset.clips:
        raise ExportError("An overlay video needs a clip: a video, or a folder opened with --clip.")
    items = [item for item in dataset.items if item.clip]
    with Project(dataset.project.path) as project, Destination(summary.folder) as destination:
        summary.failures |= store_frames_suggestions(project, dataset, items, progress)
        before, settings, classes = 0, project.settings, project.classes

        def pictures(clip: Clip, before: int) -> Iterator[tuple[Item, np.ndarray]]:
            batch = Batch(project, part_of(progress, before, len(items)), summary.failures)
            jobs = batch.jobs(clip.items)
            for job, picture in batch.run(lambda job: _drawn(job, settings, classes), jobs):
                summary.unapproved += job.annotation.approved is None
                yield job.item, picture

        for name, stem in video_names(dataset).items():
            clip, file = dataset.clips[name], f"{stem}-overlay.mp4"
            count = write_clip(destination, file, clip, pictures(clip, before), summary.failures)
            summary.videos |= {file: count} if count else {}
            before += len(clip.items)
        if not summary.videos:
            raise ExportError(with_reasons("Nothing to write.", summary.failures))
        destination.finish({"format": OVERLAY, "videos": summary.videos})
    return summary


def _drawn(job: Job, settings: Settings, classes: list[LabelClass]) -> np.ndarray:
    annotation, pixels = job.annotation, job.photo().pixels
    picture, ids = for_screen(pixels, Look()), tuple(c.id for c in classes if c.labelled)
    if annotation.status == Status.SKIPPED:
        return picture
    if annotation.approved:
        labels = labelling.folded(annotation.approved, ids)
    else:
        labels = labelling.draft_labels(job.in_effect(annotation, settings, ids), pixels, ids)
    return overlaid(picture, labels, classes, (labels.shape[1], labels.shape[0]))
