"""Writing imported labels to the project, around the user's own work."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...project import Annotation, Conflict, Origin, Packed, Project, Revision, Status
from ..batches.batch import images
from ..wording import with_counts
from .passes import Passes
from .work import ImportJob, Method, labels_for, some

_SAVED_TOGETHER = 100


@dataclass
class Imported:
    format: str
    approved: bool
    imported: int = 0
    #: Among the imported: those that had an earlier import, which Undo brings back.
    replaced: int = 0
    unchanged: int = 0
    #: The paths of images that were edited, approved or skipped, and of those without labels.
    kept: list[str] = field(default_factory=list)
    without_labels: list[str] = field(default_factory=list)
    #: Why labels were not imported, by their file.
    failures: dict[str, str] = field(default_factory=dict)
    #: Whether nothing said what the masks show, so that they were given the project's main class.
    is_class_guessed: bool = False
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        remarks = {
            "replaced an earlier import": self.replaced,
            "had these labels already": self.unchanged,
            f"edited, approved or skipped, and left alone: {some(self.kept)}": len(self.kept),
            f"got no labels: {some(self.without_labels)}": len(self.without_labels),
            "could not be imported": len(self.failures),
        }
        how = "approved" if self.approved else "to check"
        first = f"Imported labels for {images(self.imported)} ({self.format}), {how}."
        return " ".join([with_counts(first, remarks), *self.notes])


def store(
    project: Project,
    passes: Passes,
    method: Method,
    vouches: Callable[[ImportJob], tuple[int, ...]],
    summary: Imported,
) -> None:
    waiting: list[tuple[ImportJob, list[Revision]]] = []

    def save(batch: list[tuple[ImportJob, list[Revision]]]) -> None:
        try:
            project.revisions.append(step for _, steps in batch for step in steps)
        except Conflict:  # someone has begun on one of them in the editor
            if len(batch) == 1:
                summary.kept.append(batch[0][0].item.name)
            for one in batch if len(batch) > 1 else ():
                save([one])
            return
        summary.imported += len(batch)
        summary.replaced += sum(job.annotation.origin == Origin.IMPORT for job, _ in batch)

    def work(job: ImportJob) -> tuple[Packed, str] | None:
        may_be_same = job.annotation.origin == Origin.IMPORT
        return labels_for(job, method) if may_be_same or not job.annotation.holds_work else None

    for job, result in passes.over(passes.items, work):
        old = job.annotation
        new = result and _annotation(*result, vouches(job), project, summary.approved)
        if new == old:
            summary.unchanged += 1
        elif new is None or old.holds_work:
            summary.kept.append(job.item.name)
        else:
            before = job.head or Revision(job.item.id, old)  # for Undo
            after = Revision(job.item.id, new, parent=before.uuid, undo=before.uuid)
            waiting.append((job, [after] if job.head else [before, after]))
        if len(waiting) >= _SAVED_TOGETHER:
            save(waiting)
            waiting.clear()
    save(waiting)


def _annotation(
    labels: Packed, digest: str, classes: tuple[int, ...], project: Project, approved: bool
) -> Annotation:
    return Annotation(
        Status.APPROVED if approved else Status.SUGGESTED,
        Origin.IMPORT,
        digest,
        classes,
        project.settings.bandwidth,
        start=labels,
        approved=labels if approved else None,
        approved_classes=classes if approved else (),
    )
