"""Storing a clip's suggestions, and approving a range of them. Each is one action."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ...media import UnreadableImage
from ...project import Annotation, Concern, Finding, Item, Project, Revision
from .. import labelling
from ..editing import edits
from ..editing.history import History
from .model import ClipModel

#: The frames this near the user's are done first, ahead and then behind.
NEAR = 150


@dataclass(frozen=True)
class Step:
    """What a frame is to become."""

    item: Item
    annotation: Annotation
    #: For an approval: the labels that are approved, and the UUID of the revision that has them.
    shown: Annotation | None = None
    head: str | None = None


def nearest_first(numbers: range, here: int) -> list[range]:
    here = min(max(here, numbers.start), numbers.stop)
    before, after = max(numbers.start, here - NEAR), min(numbers.stop, here + NEAR)
    parts = (here, after), (before, here), (after, numbers.stop), (numbers.start, before)
    return [range(*part) for part in parts if part[0] < part[1]]


def runs_of(numbers: Iterable[int]) -> list[range]:
    """Rising numbers as ranges."""
    groups = (list(g) for _, g in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [range(group[0][1], group[-1][1] + 1) for group in groups]


def suggestions(model: ClipModel, parts: Sequence[range]) -> Iterator[Step]:
    for part in parts:
        for number, annotation in model.run(range(part.start, min(part.stop, len(model)))):
            yield Step(model.clip.items[number], annotation)


def approvals(project: Project, model: ClipModel, numbers: range) -> Iterator[Step]:
    """Of the labels that the editor shows. Skipped frames, and replaced ones, stay as they are."""
    classes, frames = project.labelled, model.clip.frames
    for number in numbers:
        item = model.clip.items[number]
        head = project.revisions.head(item.id)
        shown = head.annotation if head else Annotation()
        if shown.status.is_finished:
            continue
        try:
            digest = frames.digest(number)
            shown = labelling.frame_in_effect(shown, project.settings, classes, digest)
            if shown.start is None:
                shown = labelling.started_as(shown, model.at(number))
            if shown.digest != digest:
                raise UnreadableImage("The file has changed since it was labelled.")
            if shown.has_marks:
                labels = labelling.draft_labels(shown, frames[number], classes)
            else:
                labels = labelling.starting_labels(shown, classes)
        except UnreadableImage as error:
            model.faults[number] = str(error)
            continue
        done = edits.approved(shown, labels, classes, digest)
        yield Step(item, done, shown, head.uuid if head else None)


def store(project: Project, steps: Iterable[Step], action: str) -> list[tuple[Item, Revision]]:
    """In one transaction. Gives what was stored: a frame that someone has worked on is not."""
    stored = []
    with project.transaction():
        for step in steps:
            head = project.revisions.head(step.item.id)
            store_one = _store_approval if step.shown else _store_suggestion
            if revision := store_one(project, step, head, action):
                stored.append((step.item, revision))
    return stored


def _store_suggestion(
    project: Project, step: Step, head: Revision | None, action: str
) -> Revision | None:
    new = step.annotation
    if head and (not head.annotation.is_untouched or head.annotation == new):
        return None
    revision = Revision(step.item.id, new, action=action)
    if head:  # strokes that were cleared or undone stay within reach
        revision = replace(revision, parent=head.uuid, undo=head.undo, redo=head.redo)
    project.revisions.append([revision])
    assert new.start and new.uncertainty is not None
    project.findings.note(
        Finding(step.item.id, Concern.UNCERTAINTY, new.start.hash, new.uncertainty)
    )
    return revision


def _store_approval(
    project: Project, step: Step, head: Revision | None, action: str
) -> Revision | None:
    assert step.shown
    if (head.uuid if head else None) != step.head:
        return None
    history = History(project, action)
    revision = history.edit(step.item.id, head, step.shown, step.annotation)
    history.save_or_raise()
    return revision
