"""Writing a dataset's labels out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from ..formats import WRITERS, Destination, Example, ExportError, unique_names
from ..labels import IGNORE
from ..media import Photo, UnreadableImage, read_photo
from ..project import Annotation, Item, Project, ProjectError, Status
from . import labelling
from .dataset import Dataset


@dataclass
class Summary:
    folder: Path
    exported: int = 0
    #: Among the exported: those never approved, and those edited since their approval.
    unapproved: int = 0
    edited_since: int = 0
    #: Left out.
    not_approved: int = 0
    skipped: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join([f"Exported {_images(self.exported)} to {self.folder}.", *self.remarks()])

    def remarks(self) -> list[str]:
        reasons = {
            "not approved": self.not_approved,
            "skipped": self.skipped,
            "failed": len(self.failures),
        }
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
        remarks = [f"Left out {sum(reasons.values())}: {why}." if why else "None was left out."]
        if self.unapproved:
            remarks.append(f"Included {_images(self.unapproved)} that nobody has approved.")
        if self.edited_since:
            edited = _images(self.edited_since)
            remarks.append(f"For {edited} edited since approval, the approved labels were used.")
        return remarks


def export(
    dataset: Dataset,
    folder: Path,
    format: str = "png",
    *,
    unapproved: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Export the approved images and, with ``unapproved``, all others that were not skipped.

    It may run on any thread. To cancel it, raise from ``progress``: ``folder`` stays as it was.
    """
    summary = Summary(folder.expanduser().resolve())
    try:
        with Project(dataset.project.path) as project, Destination(summary.folder) as destination:
            class_names = _class_names(project)
            entries = []
            for done, (item, name) in enumerate(
                zip(dataset.items, _image_names(dataset), strict=True)
            ):
                progress(done, len(dataset.items))
                try:
                    annotation = _chosen(project, item, unapproved, summary)
                    if annotation is None:
                        continue
                    photo = read_photo(dataset.path_of(item))
                    labels, classes = _labels(project, annotation, photo)
                except (UnreadableImage, ProjectError, ValueError) as error:
                    summary.failures[item.path] = str(error)
                    continue
                example = Example(name, photo.pixels, labels, {c: class_names[c] for c in classes})
                for path, data in WRITERS[format](example):
                    destination.write(path, data)
                entries.append(_entry(example, item, annotation))
                summary.exported += 1
                summary.unapproved += annotation.approved is None
                summary.edited_since += bool(
                    annotation.approved and annotation.status != Status.APPROVED
                )
            if not entries:
                reasons = [f"{path}: {why}" for path, why in list(summary.failures.items())[:5]]
                raise ExportError(" ".join(["Nothing to export.", *summary.remarks(), *reasons]))
            destination.finish(_manifest(project, format, class_names, entries))
    except OSError as error:
        raise ExportError(f"Cannot write to {summary.folder}: {error.strerror}.") from error
    return summary


def _chosen(project: Project, item: Item, unapproved: bool, summary: Summary) -> Annotation | None:
    head = project.revisions.head(item.id)
    annotation = head.annotation if head else Annotation()
    if annotation.status == Status.SKIPPED:
        summary.skipped += 1
        return None
    if not (annotation.approved or unapproved):
        summary.not_approved += 1
        return None
    return annotation


def _labels(
    project: Project, annotation: Annotation, photo: Photo
) -> tuple[np.ndarray, tuple[int, ...]]:
    """The labels, and the classes that they vouch for."""
    if annotation.digest not in (None, photo.digest):
        raise ProjectError("The file has changed since it was labelled. Check and approve it.")
    if annotation.approved:
        classes = tuple(id for id in project.labelled if id in annotation.approved_classes)
        return labelling.folded(annotation.approved, classes), classes
    annotation = labelling.in_effect(annotation, project.settings, project.labelled)
    return labelling.draft_labels(annotation, photo.pixels, project.labelled), project.labelled


def _class_names(project: Project) -> dict[int, str]:
    names = unique_names([known.name.lower() for known in project.classes])
    return {known.id: name for known, name in zip(project.classes, names, strict=True)}


def _image_names(dataset: Dataset) -> list[str]:
    """Flat names that keep apart ``a/0.jpg`` and ``b/0.jpg``, or ``x.jpg`` and ``x.png``."""
    shared = dataset.shared_folder
    paths = [PurePosixPath(item.path.removeprefix(shared)) for item in dataset.items]
    stems = ["__".join(path.with_suffix("").parts) for path in paths]
    uses = Counter(stem.casefold() for stem in stems)
    return unique_names(
        [
            stem if uses[stem.casefold()] == 1 else f"{stem}_{path.suffix[1:]}"
            for stem, path in zip(stems, paths, strict=True)
        ]
    )


def _entry(example: Example, item: Item, annotation: Annotation) -> dict[str, object]:
    return {
        "name": example.name,
        "source": item.path,
        "status": Status.APPROVED if annotation.approved else annotation.status,
        "strokes": annotation.stroke_count,
        "classes": list(example.classes),
    }


def _manifest(
    project: Project, format: str, folders: dict[int, str], entries: list[dict[str, object]]
) -> dict[str, object]:
    classes = [
        {"id": c.id, "uuid": c.uuid, "name": c.name, "colour": c.colour, "folder": folders[c.id]}
        for c in project.classes
        if c.labelled
    ]
    return {"format": format, "ignore": IGNORE, "classes": classes, "images": entries}


def _images(count: int) -> str:
    return f"{count} image{'s' * (count != 1)}"
