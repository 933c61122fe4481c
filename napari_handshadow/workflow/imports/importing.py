"""Bringing masks or a dataset into a project, as labels to correct or as approved ones."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...formats import LabelsError, Legend
from ...formats.matching.pairing import pair
from ...formats.readers import open_labels
from ...labels import HAND, IGNORE, LIT, PENUMBRA, SHADOW
from ...project import Project
from ...project.location import full_path
from ..batches.batch import Progress, no_progress
from ..dataset import Dataset
from .meaning import ClassBook, UnknownValues, legend_for
from .passes import Passes, WhichOrientation
from .store import Imported, store
from .work import ImportJob, Method, Orientation

__all__ = ["Imported", "UnknownValues", "WhichClass", "WhichOrientation", "import_labels"]


class WhichClass(LabelsError):
    """Ask what the masks show, and import again with the answer as ``foreground``."""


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
    first_frame: int | None = None,
    adopt_classes: bool = False,
    may_ask: bool = False,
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
    first_frame
        The number of a video's first frame in the masks' names, where they leave a doubt.
    adopt_classes
        The project was made for this import, and labels just the classes that the labels name.
    may_ask
        If they name none, raise `WhichClass` and do not take them for shadows.
    """
    if threshold is not None and not math.isfinite(threshold):
        raise LabelsError(f"A threshold is a number, not {threshold}.")
    if orientation not in (None, "upright", "stored"):
        raise LabelsError(f"The orientation is upright or stored, not {orientation}.")
    labels = full_path(labels)
    mapping = {str(value): str(name) for value, name in (mapping or {}).items()}
    photos = {str(dataset.project.root / path) for path in {item.path for item in dataset.items}}
    with (
        Project(dataset.project.path) as project,
        open_labels(labels, format, photos) as source,
    ):
        book = ClassBook(list(project.classes), add_classes)
        summary = Imported(source.format, approved, failures=source.failures)
        named = {name: id for name, id in book.ids().items() if id > LIT and not foreground}
        pairing = pair(source, [item.name for item in dataset.items], named, first_frame)
        summary.failures |= pairing.left_out
        passes = Passes(project, dataset.items, pairing, summary.failures, jobs, progress)
        passes.require_some()

        stated = book.get(foreground) if foreground else source.foreground
        if not stated and source.format == "masks":
            stated = named.get(labels.name.casefold())
        main = stated or (HAND if HAND in project.labelled else project.labelled[1])
        theirs = book.take_over(source.classes, adopt_classes)
        if source.classes:
            legend, orientation = Legend(main, classes=dict(theirs.items())), "upright"
        else:
            survey, turned = passes.survey(resize)
            passes.require_some()
            legend = legend_for(survey, book, Legend(main, invert, threshold), mapping, ids)
            book.declare(source.names, mapping)
            if orientation is None:
                passes.check_orientation(turned, Method(legend, resize))

        def classes_of(parts: Iterable[int | None]) -> tuple[int, ...]:
            return _completed(book.named - {IGNORE, LIT} or {id or main for id in parts})

        def vouches(job: ImportJob) -> tuple[int, ...]:
            listed = job.parts[None].vouches if None in job.parts else None
            if listed is None:
                return classes_of(job.parts)
            return _completed({theirs[id] for id in listed if id in theirs})

        found = classes_of(id for parts in pairing.parts.values() for id in parts)
        turn_on = bool(source.classes or add_classes or adopt_classes)
        is_named = bool(book.named or stated or found != (LIT, main))
        if adopt_classes and may_ask and not is_named:
            raise WhichClass("Nothing says what these masks show, and the project is new.")
        summary.notes = _settle_classes(project, book, found, turn_on, adopt_classes and is_named)
        summary.is_class_guessed = not is_named
        if not is_named:
            name = next(known.name for known in book.classes if known.id == main)
            summary.notes.insert(0, f"They were read as {name}.")
        method = Method(legend, resize, orientation, found if snap else ())
        store(project, passes, method, vouches, summary)
    summary.without_labels = [i.name for i in dataset.items if i.name not in pairing.parts]
    return summary


def _completed(classes: set[int]) -> tuple[int, ...]:
    return tuple(sorted({LIT, *classes, *[SHADOW] * (PENUMBRA in classes)}))


def _settle_classes(
    project: Project,
    book: ClassBook,
    found: tuple[int, ...],
    turn_on: bool,
    turn_others_off: bool,
) -> list[str]:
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
    notes = []
    if added := [c.name for c in project.classes if c.labelled and c.id not in before]:
        notes.append(f"The project now labels {' and '.join(added)}.")
    if hidden:
        notes.append(f"{names} is stored too, and shows once it is ticked under Classes.")
    return notes
