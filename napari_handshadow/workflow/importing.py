"""Bringing masks or a dataset into a project, as labels to correct or as approved ones."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..formats import LabelsError, Legend
from ..formats.pairing import Pairing, pair
from ..formats.readers import open_labels
from ..formats.survey import Survey
from ..labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from ..project import Annotation, Conflict, Item, Origin, Packed, Project, Revision, Status
from .batch import Batch, Progress, attempt, images, no_progress
from .dataset import Dataset
from .import_meaning import ClassBook, declared, legend_for
from .import_work import ImportJob, Method, Orientation, glance, labels_for, seems_stored
from .parallel import in_order

Result = TypeVar("Result")
_SAVED_TOGETHER = 100


class WhichOrientation(LabelsError):
    """Ask how the masks were made, and import again with the answer as ``orientation``."""

    def __init__(self, suspects: list[str], turned: int) -> None:
        super().__init__(
            f"Of {images(turned)} turned by an EXIF orientation, {len(suspects)} seem to have been "
            f"labelled on the stored pixels, not as shown: {_some(suspects)}."
        )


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
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        remarks = {
            "replaced an earlier import.": self.replaced,
            "had these labels already.": self.unchanged,
            f"edited, approved or skipped, and left alone: {_some(self.kept)}.": len(self.kept),
            f"got no labels: {_some(self.without_labels)}.": len(self.without_labels),
            "could not be imported.": len(self.failures),
        }
        how = "approved" if self.approved else "to check"
        first = f"Imported labels for {images(self.imported)} ({self.format}), {how}."
        return " ".join([first, *(f"{n} {what}" for what, n in remarks.items() if n), *self.notes])


def import_labels(
    dataset: Dataset,
    labels: Path,
    format: str | None = None,
    *,
    approved: bool = False,
    foreground: str | None = None,
    invert: bool = False,
    threshold: float | None = None,
    mapping: Mapping[str, str] | None = None,
    ids: bool = False,
    add_classes: bool = False,
    resize: bool = False,
    snap: bool = False,
    orientation: Orientation | None = None,
    adopt_classes: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Imported:
    """Import a folder of masks, a dataset, or a zip of either. It may run on any thread.

    All labels are looked over first. Where they leave a doubt, `UnknownValues` or
    `WhichOrientation` is raised and nothing has changed. To cancel, raise from ``progress``:
    the images done so far stay imported, and the same call again does the rest.

    Parameters
    ----------
    foreground, invert, threshold
        For two-valued masks and probability maps: the name of their class, in place of the
        task's; whether it is the dark part; and where it begins, from 0 to 1 or as a grey level.
    mapping
        Class names by number, ``#rrggbb`` colour or the dataset's name.
    ids
        The masks hold this project's class ids.
    add_classes
        Names that the project lacks become new classes.
    adopt_classes
        The project was made for this import, and labels just the classes that the labels name.
    """
    if threshold is not None and not math.isfinite(threshold):
        raise LabelsError(f"A threshold is a number, not {threshold}.")
    if orientation not in (None, "upright", "stored"):
        raise LabelsError(f"The orientation is upright or stored, not {orientation}.")
    mapping = {str(value): str(name) for value, name in (mapping or {}).items()}
    photos = {dataset.path_of(item) for item in dataset.items}
    with (
        Project(dataset.project.path) as project,
        open_labels(labels.expanduser(), format, photos) as source,
    ):
        book = ClassBook(list(project.classes), add_classes)
        summary = Imported(source.format, approved, failures=source.failures)
        named = {name: id for name, id in book.ids().items() if id > LIT and not foreground}
        pairing = pair(source, [item.path for item in dataset.items], named)
        summary.failures |= pairing.left_out
        run = _Run(project, dataset.items, pairing, summary.failures, jobs, progress)
        run.require_some()

        own = HAND if HAND in project.labelled else project.labelled[1]
        by_folder = (
            named.get(labels.resolve().name.casefold()) if source.format == "masks" else None
        )
        main = book.get(foreground) if foreground else source.foreground or by_folder or own
        method = Method(Legend(main, invert, threshold), resize, orientation)
        theirs = book.take_over(source.classes, adopt_classes)
        if source.classes:
            method = Method(Legend(main, classes=dict(theirs.items())), resize, "upright")
            book.named |= set(theirs.values())
        else:
            survey, turned = run.survey(resize)
            method = replace(method, legend=legend_for(survey, book, method.legend, mapping, ids))
            book.named |= declared(source.names, book, mapping)
            book.named |= {v for v in survey.values if ids and v in method.legend.classes}  # type: ignore[misc]
            run.require_some()
            if orientation is None:
                run.check_orientation(turned, method)

        def vouches(job: ImportJob) -> tuple[int, ...]:
            stated = job.parts[None].vouches if None in job.parts else None
            if stated is not None:
                return _completed({theirs[id] for id in stated if id in theirs})
            return _completed(book.named - {IGNORE, LIT} or {id or main for id in job.parts})

        found = _completed(
            book.named - {IGNORE, LIT} or {id or main for p in pairing.parts.values() for id in p}
        )
        is_chosen = bool(source.classes or add_classes or adopt_classes)
        is_stated = bool(book.named or foreground or source.foreground or found != (LIT, own))
        _settle_classes(project, book, found, is_chosen, adopt_classes and is_stated, summary)
        method = replace(method, snap_classes=found if snap else ())
        _store(project, run, method, vouches, summary)
    summary.without_labels = [i.path for i in dataset.items if i.path not in pairing.parts]
    return summary


@dataclass
class _Run:
    """Passes over the images that have labels. One that fails is left out of later passes."""

    project: Project
    items: list[Item]
    pairing: Pairing
    failures: dict[str, str]
    workers: int | None
    progress: Progress

    def __post_init__(self) -> None:
        self.items = [item for item in self.items if item.path in self.pairing.parts]

    def require_some(self) -> None:
        if not self.items:
            reasons = [f"{file}: {why}" for file, why in list(self.failures.items())[:5]]
            more = [f"{len(self.failures) - 5} more are left out."] * (len(self.failures) > 5)
            raise LabelsError(" ".join(["Nothing to import.", *reasons, *more]))

    def over(
        self, items: list[Item], work: Callable[[ImportJob], Result]
    ) -> Iterator[tuple[ImportJob, Result]]:
        jobs = (
            ImportJob(job.item, job.path, job.head, self.pairing.parts[job.item.path])
            for job in Batch(self.project, self.progress, self.failures).jobs(items)
        )
        failed = set()
        with closing(in_order(partial(attempt, work), jobs, self.workers)) as outcomes:
            for job, outcome in outcomes:
                if isinstance(outcome, str):
                    self.failures[job.title] = outcome
                    failed.add(job.item.id)
                else:
                    yield job, outcome.result
        self.items = [item for item in self.items if item.id not in failed]

    def survey(self, resize: bool) -> tuple[Survey, list[Item]]:
        """The masks' values, and the items whose photos are turned."""
        survey, turned = Survey(), []
        for job, (glances, is_turned) in self.over(self.items, partial(glance, resize=resize)):
            for each, labelled in zip(glances, job.parts.values(), strict=True):
                survey.add(each, labelled.title)
            turned += [job.item] * (is_turned and _is_free(job.annotation))
        return survey, turned

    def check_orientation(self, turned: list[Item], method: Method) -> None:
        verdicts = self.over(turned, partial(seems_stored, method=method))
        if suspects := [job.item.path for job, is_stored in verdicts if is_stored]:
            raise WhichOrientation(suspects, len(turned))


def _completed(classes: set[int]) -> tuple[int, ...]:
    return tuple(sorted({LIT, *classes, *[SHADOW] * (PENUMBRA in classes)}))


def _settle_classes(
    project: Project,
    book: ClassBook,
    found: tuple[int, ...],
    turn_on: bool,
    turn_others_off: bool,
    summary: Imported,
) -> None:
    """A class that the user has turned off stays off, unless they said otherwise."""
    before = project.labelled
    hidden = [c for c in book.classes if c.id in found and not (c.labelled or turn_on)]
    names = " and ".join(known.name for known in hidden)
    if len(hidden) == len(found) - 1:
        raise LabelsError(
            f"The labels are of {names or 'nothing but background'}, which this project does not "
            "label. Tick it under Classes, or import with --add-classes."
        )
    off = {known.id for known in book.classes} - set(found) if turn_others_off else set()
    book.save(project, set(found) if turn_on else set(), off)
    if added := [c.name for c in project.classes if c.labelled and c.id not in before]:
        summary.notes.append(f"The project now labels {' and '.join(added)}.")
    if hidden:
        summary.notes.append(f"{names} is stored too, and shows once it is ticked under Classes.")


def _is_free(annotation: Annotation) -> bool:
    """Whether it holds none of the user's work."""
    is_untouched = annotation.status in (Status.NEW, Status.SUGGESTED)
    return is_untouched and not (annotation.has_marks or annotation.approved or annotation.flaws)


def _store(
    project: Project,
    run: _Run,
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
                summary.kept.append(batch[0][0].item.path)
            for one in batch if len(batch) > 1 else ():
                save([one])
            return
        summary.imported += len(batch)
        summary.replaced += sum(job.annotation.origin == Origin.IMPORT for job, _ in batch)

    def work(job: ImportJob) -> tuple[Packed, str] | None:
        may_be_same = job.annotation.origin == Origin.IMPORT
        return labels_for(job, method) if _is_free(job.annotation) or may_be_same else None

    for job, result in run.over(run.items, work):
        old = job.annotation
        new = result and _annotation(*result, vouches(job), project, summary.approved)
        if new == old:
            summary.unchanged += 1
        elif new is None or not _is_free(old):
            summary.kept.append(job.item.path)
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


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + " and more" * (len(names) > 5)
