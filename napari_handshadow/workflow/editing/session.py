"""A person's pass through a dataset: the open image, the ones around it, and their actions."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...project import (
    Annotation,
    Item,
    Origin,
    Poses,
    ProjectError,
    Revision,
    Status,
)
from .. import labelling
from ..clips.work import ClipWork
from ..dataset import Dataset
from ..gestures.work import GestureWork
from ..learning.learner import Learner
from ..poses.work import PoseWork
from . import edits
from .display import View
from .edits import Patch
from .file_checks import FileChecks
from .history import History
from .jobs import Lanes
from .open_image import Mask, OpenImage
from .removal_work import RemovalWork

#: Up to this size the image that the user came from stays prepared too.
_SMALL_PIXELS = 4_000_000
#: How many images after the prepared one get their deep features ahead.
_FORESEEN = 4


@dataclass(frozen=True)
class _Departure:
    """An image left by approving or skipping it, which Undo can return to."""

    index: int
    edits: int
    changed_it: bool


class Session:
    """Use it from one thread. When ``wake`` is called, from any thread, call `advance` on it."""

    def __init__(self, dataset: Dataset, wake: Callable[[], None] = lambda: None) -> None:
        self.dataset = dataset
        self.project = dataset.project
        #: The images to go through: the dataset's, or those that the filter named ``shown`` left.
        self.items, self.shown = dataset.items, "all"
        #: How often `reload` has been called.
        self.reloads = 0
        #: What Undo does if it comes next, after an action on many images.
        self.undo_instead: Callable[[], object] | None = None
        self.history = History(self.project)
        self.view = View()
        #: Why items cannot be used, by their id.
        self.problems: dict[int, str] = {}

        self._wake = wake
        self._woken = threading.Event()
        self._lanes = Lanes(self._on_job_done)
        self.learner = Learner(self.project, self._lanes.learning, has_photos=bool(dataset.photos))
        self.clips = ClipWork(self, self._lanes, self._on_job_done)
        self.poses = PoseWork(self, self._lanes.posing, self._on_job_done)
        self.gestures = GestureWork(self, self._lanes, self._on_job_done)
        self.removal = RemovalWork(self)
        self._checks = FileChecks(dataset, self._lanes.checking)
        self._images: dict[int, OpenImage] = {}
        self._departures: list[_Departure] = []
        self._edits_here = 0
        self._going_back = False
        self._places = {item.id: place for place, item in enumerate(self.items)}
        self.index = self._places.get(self.project.settings.last_item or 0, 0)
        self._show(self.index)

    @property
    def image(self) -> OpenImage:
        return self._images[self.index]

    def count(self, status: Status) -> int:
        return [item.status for item in self.dataset.items].count(status)

    def place_of(self, id: int) -> int | None:
        """An item's, in `items`."""
        return self._places.get(id)

    @property
    def is_finished(self) -> bool:
        return not any(map(self._is_unfinished, self.dataset.items))

    @property
    def list_is_finished(self) -> bool:
        """Whether the user is at the end of `items`, with none of them left to label."""
        image = self.image
        is_done = not (image.flags or self._is_unfinished(image.item))
        return is_done and self._likely_next() is None

    @property
    def is_preparing_next(self) -> bool:
        following = self._images.get(self.index + 1)
        return bool(following and following.busy and self._likely_next() == self.index + 1)

    @property
    def can_undo(self) -> bool:
        head = self.image.head
        is_of_many = self.undo_instead or self.clips.can_undo
        return bool(is_of_many or self._departures or (head and head.undo))

    @property
    def can_redo(self) -> bool:
        return self.clips.can_redo or bool(self.image.head and self.image.head.redo)

    def advance(self) -> None:
        """Collect finished work and start what is due: the open image first, then the next."""
        self.clips.advance()
        self._advance(self.image)
        self._finish_snap()
        self.poses.advance()
        self.gestures.advance()
        self.problems |= self._checks.advance(self.items, self.index)
        self.learner.advance(hold_back=self.image.busy, coming=self._coming)
        with suppress(ProjectError):  # looking ahead is optional: showing the image will report it
            while not self.image.busy and (index := self._likely_next()) is not None:
                following = self._open(index)
                view = replace(self.view, removal=False)
                self._advance(following, view)
                if following.improve(self.learner.learned):
                    self._advance(following, view)
                self.poses.look_ahead(following)
                if index == self._likely_next():  # otherwise it turned out to be unreadable
                    break

    def wait(self) -> None:
        """Block until the open image and its clip are done, for callers with no window."""
        while True:
            self._woken.clear()
            self.advance()
            is_busy = self.image.busy or self.poses.is_busy or self.gestures.watcher.is_busy
            if not (is_busy or self.clips.job):
                return
            self._woken.wait()

    def close(self) -> None:
        self.clips.close()
        self.gestures.watcher.stop()
        self._remember_place()
        self._lanes.close()
        self.learner.close()
        # Its parts refer to one another, so their pixels would wait for the garbage collector.
        while self._images:
            self._images.popitem()[1].close()
        with suppress(ProjectError):  # tidying only
            self.history.compact()
        self.project.close()

    # Moving

    def go_to(self, index: int) -> None:
        if 0 <= index < len(self.items) and index != self.index:
            self._going_back = index == self.index - 1
            self._departures.clear()
            self._show(index)

    def arrange(self, items: list[Item], shown: str, *, stay: bool = False) -> None:
        """Go through these from the first or, with ``stay``, from the open image if it is there."""
        image = self.image
        self._places = {item.id: place for place, item in enumerate(items)}
        place = self.place_of(image.item.id)
        for other in self._images.values():
            if other is not image or place is None:
                other.close()
        self._images = {} if place is None else {place: image}
        self.items, self.shown, self._going_back = items, shown, False
        self.index = (place or 0) if stay else 0
        self._departures.clear()
        self._checks.restart()
        self._show(self.index)

    def reload(self, *, keep_undo: bool = False) -> None:
        """Take in what was written to the project apart from this session."""
        approved = {item.id for item in self.dataset.items if item.status == Status.APPROVED}
        self.dataset.read_statuses()
        kept = {approval.item for approval in self.project.revisions.approvals()}
        for id in approved - kept:
            self.learner.note_approval(id, withdrawn=True)
        self.learner.note_approval(self.image.item.id, withdrawn=False)
        self.project.read_classes()
        self.reloads += 1
        self.clips.note_reload()
        self.gestures.reload()
        if not keep_undo:
            self._departures.clear()
        for image in self._images.values():
            self._read_head(image)
        self.advance()

    def take_in(self, stored: list[tuple[Item, Revision]]) -> None:
        """Revisions that work on many frames has just saved."""
        self.history.note_touched(item.id for item, _ in stored)
        for item, revision in stored:
            item.status = revision.annotation.status
            if (place := self.place_of(item.id)) in self._images:
                self._set_head(self._images[place], revision)

    def approve(self, seen: Mask | None, poses: Poses | None = None) -> bool:
        """Approve ``seen``, with the poses on it, and move on, if it is the up-to-date mask."""
        image = self.image
        if not (seen and seen is image.mask and image.mask_is_current and image.photo):
            return False
        classes, digest = self.project.labelled, image.photo.digest
        was_corrected = image.annotation.status == Status.EDITED
        self._finish(edits.approved(image.annotation, seen.labels, classes, digest, poses))
        if was_corrected:
            self.clips.propagate_around(image.item)
        return True

    def skip(self) -> None:
        self._finish(edits.skipped(self._stored_or_started()))

    # Editing

    def paint(self, patch: Patch, *, pin: bool = False) -> None:
        self.clips.set_playing(False)
        if self.image.is_editable:
            self.edit(edits.painted(self.image.annotation, patch, pin=pin))

    def fill(self, point: tuple[int, int], value: int) -> None:
        """Pin the connected area of the mask that ``point`` is in."""
        if self.image.mask and (patch := Patch.filling(self.image.mask.labels, point, value)):
            self.paint(patch, pin=True)

    def snap(self) -> None:
        """Move the mask's outline to the photo's edges, in the background."""
        if self.image.is_editable:
            self.image.to_snap = self.image.annotation
            self.advance()

    def _finish_snap(self) -> None:
        image, classes = self.image, self.project.labelled
        if image.to_snap and image.snapped is not None:
            image.to_snap = None
            if not self.edit(edits.redrawn(image.annotation, image.snapped, classes, Origin.SNAP)):
                self._advance(image)

    def clear(self) -> None:
        """Remove the marks or, with none, start again from the import or a suggestion."""
        annotation = self.image.annotation
        if annotation.has_marks:
            self.edit(edits.cleared(annotation))
        elif annotation.origin.is_users_work:
            annotation = replace(annotation, status=Status.EDITED, stroke_count=0, poses=None)
            imported = self.project.revisions.imported(self.image.item.id)
            if imported and imported.annotation.digest in (None, annotation.digest):
                self.edit(edits.back_at_import(annotation, imported.annotation))
            else:
                self._restart(annotation)

    def undo(self) -> None:
        if undo := self.undo_instead:
            self.undo_instead = None
            undo()
            self.reload()
            return
        if self.clips.undo():
            return
        if self._departures and self._edits_here <= 0:
            departure = self._departures.pop()
            self._show(departure.index)
            self._edits_here = departure.edits
            if not departure.changed_it:
                return
        if self.image.head and self._commit(self.history.undo(self.image.head)):
            self._edits_here -= 1
            self.clips.note_edit(-1)

    def redo(self) -> None:
        if self.clips.can_redo:
            self.clips.redo()
        elif self.image.head and self._commit(self.history.redo(self.image.head)):
            self._edits_here += 1
            self.clips.note_edit(1)

    def set_suggestions(self, on: bool) -> None:
        self._configure(suggestions=on)
        annotation = self.image.annotation
        if annotation.has_marks and annotation.origin.follows_settings:
            self._restart(annotation)
        self.advance()

    def set_bandwidth(self, bandwidth: float) -> None:
        """For the open image, and for those that hold none of the user's work."""
        self._configure(bandwidth=bandwidth)
        annotation = self.image.annotation
        if annotation.has_marks or not annotation.origin.follows_settings:
            self.edit(replace(annotation, bandwidth=bandwidth))
        self.advance()

    def set_method(self, method: str) -> None:
        """For the photos or, on a frame, the frames that hold none of the user's work."""
        self._configure(**{"clip_method" if self.image.item.clip else "method": method})
        self.advance()

    def set_keypoints(self, on: bool) -> None:
        self._configure(keypoints=on)
        self.advance()

    def set_gestures(self, on: bool) -> None:
        """Off stops the search for gestures. The tags stay."""
        self._configure(gestures=on)
        self.gestures.look_again()
        self.advance()

    def set_view(self, view: View) -> None:
        self.view = view
        self.advance()

    def marks(self, *, with_pins: bool) -> np.ndarray:
        """A new array of the open image's strokes and, if asked, its pins.

        While the shadow is removed there are no strokes, and the spots marked wrong count as pins.
        """
        annotation, classes = self.image.annotation, self.project.labelled
        if self.view.removal:
            return self.removal.flaws(shown=with_pins)
        marks = labelling.strokes_of(annotation, classes)
        if with_pins and annotation.pins:
            marks |= labelling.folded(annotation.pins, classes)  # no pixel has both
        return marks

    def _restart(self, annotation: Annotation) -> None:
        origin = labelling.default_origin(self.project.settings)
        if (prepared := self.image.prepared) and origin in prepared.starts:
            annotation = replace(annotation, classes=self.project.labelled)
            self.edit(labelling.started(annotation, prepared, origin))

    def _stored_or_started(self) -> Annotation:
        image = self.image
        return image.head.annotation if image.head and not image.is_editable else image.annotation

    def edit(self, new: Annotation) -> bool:
        """One step in the open image's history. False if it changes nothing."""
        image, old = self.image, self._stored_or_started()
        if new == old or image.damage:
            return False
        self._edits_here += 1
        self.clips.note_edit(1, is_new=True)
        return self._commit(self.history.edit(image.item.id, image.head, old, new))

    def _commit(self, revision: Revision | None) -> bool:
        if revision is None:
            return False
        before, after = self.image.head and self.image.head.annotation, revision.annotation
        if after.approved != (before.approved if before else None) or (
            before and before.approved_classes != after.approved_classes
        ):
            self.learner.note_approval(revision.item, withdrawn=after.approved is None)
        self.image.head = revision
        self.image.item.status = revision.annotation.status
        self._advance(self.image)  # first, so that the solver runs while the disk is busy
        self.poses.advance()
        self.history.save()
        self.undo_instead = None
        if self.image.flags or (before and before.settled != after.settled):
            self._set_head(self.image, revision)
        return True

    def _read_head(self, image: OpenImage) -> None:
        image.damage = None
        try:
            self._set_head(image, self.history.head(image.item.id))
        except ProjectError as error:
            image.head, image.damage = None, str(error)

    def _set_head(self, image: OpenImage, head: Revision | None) -> None:
        image.head = head
        if head:
            image.item.status = head.annotation.status
            with suppress(ProjectError):  # flags only advise, and the next edit reports the cause
                image.flags = self.project.findings.flags(head.item)

    def _finish(self, annotation: Annotation) -> None:
        following = self._after_finishing()
        changed = self.edit(edits.settled(annotation, self.image.flags))
        if following is not None:
            self._departures.append(_Departure(self.index, self._edits_here, changed))
            self._going_back = False
            self._show(following)

    def _configure(self, **changes: object) -> None:
        with suppress(ProjectError):  # no labels depend on it, and the next edit reports the cause
            self.project.configure(**changes)

    # The images that are kept prepared

    def _show(self, index: int) -> None:
        item = self.items[index]
        left = self._images.get(self.index)
        if left:
            left.to_snap = None
        keep = set() if item.id in self.problems else {index}  # a file may have been mended
        if left and left.photo and np.prod(left.photo.pixels.shape[:2]) <= _SMALL_PIXELS:
            keep.add(self.index)
        for other in set(self._images) - keep:
            self._images.pop(other).close()
        self.index, self._edits_here = index, 0
        self.undo_instead = None
        self._read_head(self._open(index))  # another writer may have changed it since
        self.clips.note_shown(item)
        self.advance()
        if not (left and item.clip and left.item.clip == item.clip):  # the disk would slow playing
            self._remember_place()

    def _remember_place(self) -> None:
        id = self.items[self.index].id
        if not self.history.failure and self.project.settings.last_item != id:
            self._configure(last_item=id)

    def _open(self, index: int) -> OpenImage:
        if index not in self._images:
            item = self.items[index]
            path, learned = self.dataset.path_of(item), self.learner.learned
            image = (
                self.clips.open_frame(item)
                if item.clip
                else OpenImage(item, path, self.project, self._lanes, learned)
            )
            self._read_head(image)
            self._images[index] = image
        return self._images[index]

    def _advance(self, image: OpenImage, view: View | None = None) -> None:
        image.advance(view or self.view)
        if image.problem:
            self.problems[image.item.id] = image.problem
        elif image.photo:
            self.problems.pop(image.item.id, None)

    def _is_unfinished(self, item: Item) -> bool:
        return not item.status.is_finished and item.id not in self.problems

    def _after_finishing(self) -> int | None:
        """The next image to label or, for someone looking over finished ones, simply the next."""
        count = len(self.items)
        if self.items[self.index].status.is_finished and self.index + 1 < count:
            return self.index + 1
        others = ((self.index + step) % count for step in range(1, count))
        return next((index for index in others if self._is_unfinished(self.items[index])), None)

    def _likely_next(self) -> int | None:
        if self._going_back and self.index > 0:
            return self.index - 1
        if self.image.item.clip and self.index + 1 < len(self.items):
            return self.index + 1
        return self._after_finishing()

    def _coming(self) -> tuple[Path, ...]:
        items = filter(self._is_unfinished, islice(self.items, self.index + 1, None))
        return tuple(self.dataset.path_of(i) for i in islice(items, 1, 1 + _FORESEEN) if not i.clip)

    def _on_job_done(self) -> None:
        self._woken.set()
        self._wake()
