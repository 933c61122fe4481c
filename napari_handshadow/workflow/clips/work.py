"""The part of a session that is about clips: their model, propagation, and its Undo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...project import TOGETHER, Item, Project, ProjectError, Status, new_uuid
from ..editing.jobs import Lanes
from . import propagation
from .clip import Clip, frames
from .job import ClipJob
from .model import ClipModel, key_of
from .open_frame import OpenFrame
from .playhead import SELECT_FIRST, Playhead
from .propagation import NEAR, Step
from .teacher import Teacher
from .worth import filled_in, most_worth

if TYPE_CHECKING:
    from ..editing.session import Session


@dataclass(frozen=True)
class _Action:
    id: str
    #: How many edits of single frames stood when it began. Undo takes later ones back first.
    edits: int
    #: Each gives what to tell the user.
    undo: Callable[[], str]
    redo: Callable[[], str]


class ClipWork(Playhead):
    """Use it from the session's thread. Frames are known by their number in the open clip."""

    def __init__(self, session: "Session", lanes: Lanes, wake: Callable[[], None]) -> None:
        super().__init__(session, wake)
        self.job: ClipJob | None = None
        #: How the latest propagation or approval went, for the user.
        self.outcome = ""
        #: It rises whenever a frame's status or stored suggestion may have changed.
        self.changes = 0

        self._project, self._lanes = session.project, lanes
        self._teacher: Teacher | None = None
        self._stored = self._project.revisions.uncertainties() if session.dataset.clips else {}
        self._done: list[_Action] = []
        self._undone: list[_Action] = []
        self._edits = 0
        self._has_changed_keyframes = False
        self._visited: set[int] = set()
        self._uncertainties: tuple[object, np.ndarray] | None = None

    # What the session tells it

    def open_frame(self, item: Item) -> OpenFrame:
        dataset = self._session.dataset
        clip = dataset.clips[item.clip or ""]
        path, model = dataset.path_of(item), partial(self._model_of, clip)
        return OpenFrame(item, path, self._project, self._lanes, clip, model)

    def note_shown(self, item: Item) -> None:
        left = self.clip
        super().note_shown(item)
        if self.clip is not left:
            self._visited = set()
        if self._teacher and self._has_changed_keyframes:  # not after every stroke
            self._teacher.note_change()
        self._has_changed_keyframes = False

    def note_edit(self, steps: int, *, is_new: bool = False) -> None:
        """One frame was edited or redone (1), or undone (-1)."""
        self._edits += steps
        self._has_changed_keyframes = True
        self._session.gestures.note_masks_changed()
        self.changes += 1
        if is_new:
            self._undone.clear()

    def note_step(self, told: str, undo: Callable[[], None], redo: Callable[[], None]) -> None:
        """Something else was done to many frames, which Undo takes back in its turn."""

        def step(do: Callable[[], None], outcome: str) -> str:
            do()
            return outcome

        back, forth = partial(step, undo, f"Undone: {told}"), partial(step, redo, told)
        self._done.append(_Action(new_uuid(), self._edits, back, forth))
        self._undone.clear()
        self.outcome, self._session.undo_instead = told, None

    def note_reload(self) -> None:
        self.changes += 1
        if self._session.dataset.clips:
            self._stored = self._project.revisions.uncertainties()
        if self._teacher:
            self._teacher.note_change()

    def advance(self) -> None:
        """Before the open image is advanced."""
        self._advance_job()
        key = self.clip and key_of(self._project, self.clip)
        if self._teacher and self._teacher.key != key:
            self._teacher.close()
            self._teacher = None
        image = self._session.image
        if not (self.clip and isinstance(image, OpenFrame)):
            return
        image.is_rested_on = self.is_at_rest
        if self._project.settings.suggestions:
            self._teacher = self._teacher or Teacher(self._project, self.clip, self._lanes.teaching)
            is_idle = (
                image.is_rested_on and image.prepared is not None and not (image.busy or self.job)
            )
            may_learn = not (self.job or self.is_playing)
            self._teacher.advance(self.number, may_learn=may_learn, may_rate=is_idle)

    def close(self) -> None:
        self.cancel()
        super().close()
        if self._teacher:
            self._teacher.close()

    @property
    def is_skimming(self) -> bool:
        """Whether a selected gesture is playing. That waits for no mask, as its pace matters."""
        gestures = self._session.gestures
        is_within = self.is_playing and self.number in (self.selection or ())
        return is_within and gestures.is_on and gestures.picked is not None

    # Where to look next

    @property
    def surveys(self) -> int:
        """It changes as frames without a stored suggestion are rated."""
        return self._teacher.surveys if self._teacher else 0

    def uncertainties(self) -> np.ndarray:
        """Each frame's from 0 to 1: NaN while nothing is known, and 0 once it is worked on."""
        assert self.clip
        survey = self._teacher.survey if self._teacher else {}
        key = self.clip, self.changes, self.surveys
        if self._uncertainties is None or self._uncertainties[0] != key:
            items = self.clip.items
            known = [self._stored.get(i.id, survey.get(n, np.nan)) for n, i in enumerate(items)]
            self._uncertainties = key, np.where(self._is_open(), filled_in(np.array(known)), 0)
        return self._uncertainties[1]

    def go_to_most_worth(self) -> bool:
        """Asked again, it goes on to the next most worth. False if no frame is left to correct."""
        if self.clip is None:
            return False
        keyframes = self.clip.keyframes
        for visited in (self._visited, set()):
            number = most_worth(self.uncertainties(), self._is_open(), keyframes | visited)
            if number is not None:
                self._visited = visited | {number}
                self.go_to(number)
                return True
        return False

    # Work on many frames

    @property
    def is_learning(self) -> bool:
        return bool(self._teacher and self._teacher.is_busy)

    def propagate(self) -> None:
        """Over the selection or the whole clip, beginning at the open frame."""
        if self.clip:
            self._propagate(self.clip, self.selection or range(len(self.clip.items)), self.number)

    def propagate_around(self, item: Item) -> None:
        """After a correction. A longer propagation that is under way starts again from here."""
        if not (item.clip and self._project.settings.suggestions) or self._session.history.failure:
            return
        if self.job and self.job.is_approval:
            return
        clip = self._session.dataset.clips[item.clip]
        here, count = clip.number_of(item), len(clip.items)
        is_whole = self.job and self.job.clip is clip and self.job.total == count
        near = range(max(0, here - NEAR), min(count, here + NEAR))
        self._propagate(clip, range(count) if is_whole else near, here)

    def approve_selection(self) -> None:
        """Approve what the editor shows for the selected frames, as one action."""
        if not (self.clip and self.selection):
            raise ProjectError(SELECT_FIRST)
        if not self._project.settings.suggestions:
            raise ProjectError("Approving a range needs suggestions. Turn them on under Options.")
        if self.job and not self.job.is_approval:
            raise ProjectError("Not approved: the labels are still changing. Wait, or cancel that.")
        clip, numbers, path = self.clip, self.selection, self._project.path
        shown_by = self._teacher.model if self._teacher else None

        def work(job: ClipJob) -> Iterator[Step]:
            job.model = ClipModel(path, clip, tick=job.tick) if shown_by is None else shown_by
            with Project(path) as project:
                yield from propagation.approvals(project, job.model, numbers)

        self._start(clip, len(numbers), TOGETHER + new_uuid(), work)
        self.deselect()

    def cancel(self) -> None:
        """The frames that are done stay done, until Undo."""
        if job := self.job:
            job.stop()
            self._finish(job, f"Cancelled after {frames(job.stored)}.")

    @property
    def can_undo(self) -> bool:
        """Whether the latest step is one on many frames."""
        return bool(self._done) and self._edits <= self._done[-1].edits

    @property
    def can_redo(self) -> bool:
        return bool(self._undone) and self._edits >= self._undone[-1].edits

    def undo(self) -> bool:
        """False if the latest step is not one on many frames, or has changed none yet."""
        if self.can_undo and self.job and self.job.action == self._done[-1].id:
            self.cancel()
        if not self.can_undo:
            return False
        self._session.history.save_or_raise()
        if self._session.gestures.picked:  # it may rest on what is taken back
            self.deselect()
        self.outcome = self._done[-1].undo()
        self._undone.append(self._done.pop())
        self._session.reload(keep_undo=True)
        return True

    def redo(self) -> None:
        self._session.history.save_or_raise()
        self.outcome = self._undone[-1].redo()
        self._done.append(self._undone.pop())
        self._session.reload(keep_undo=True)

    def _propagate(self, clip: Clip, numbers: range, here: int) -> None:
        if not self._project.settings.suggestions:
            raise ProjectError("Propagating needs suggestions. Turn them on under Options.")
        path = self._project.path

        def work(job: ClipJob) -> Iterator[Step]:
            job.model = ClipModel(path, clip, tick=job.tick)
            return propagation.suggestions(job.model, propagation.nearest_first(numbers, here))

        self._start(clip, len(numbers), new_uuid(), work)

    def _start(
        self, clip: Clip, total: int, action: str, work: Callable[[ClipJob], Iterator[Step]]
    ) -> None:
        self._session.history.save_or_raise()
        self.cancel()
        self.job = ClipJob(self._lanes.propagating, self._wake, clip, total, action, work)
        self.outcome, self._visited = "", set()
        actions, what = self._project.actions, "approval" if self.job.is_approval else "propagation"
        self._done.append(
            _Action(
                action,
                self._edits,
                lambda: f"Took back the {what} of {frames(actions.undo(action))}.",
                lambda: f"Brought back the {what} of {frames(actions.redo(action))}.",
            )
        )
        self._undone.clear()

    def _advance_job(self) -> None:
        if not (job := self.job):
            return
        try:
            if steps := job.take():
                self._session.history.save_or_raise()  # an unsaved stroke makes a keyframe too
                stored = propagation.store(self._project, steps, job.action)
                job.stored += len(stored)
                self._stored |= {r.item: r.annotation.uncertainty or 0.0 for _, r in stored}
                self.changes += 1
                self._session.take_in(stored)
        except ProjectError as error:
            job.stop()
            self._finish(job, f"⚠ Stopped after {frames(job.stored)}. {error}")
            return
        if job.is_over and job.error:
            self._finish(job, f"⚠ Stopped after {frames(job.stored)}: {job.error}")
        elif job.is_over:
            assert job.model is not None
            is_approval, faults = job.is_approval, job.model.faults
            text = f"{'Approved' if is_approval else 'Propagated to'} {frames(job.stored)}."
            if not (job.stored or is_approval or faults):
                text = "Every frame is up to date."
            if faults:
                text += f" ⚠ {frames(len(faults))} left out, such as {min(faults)}."
            self._finish(job, text)
            if not is_approval and self._teacher and self._teacher.key == job.model.key:
                self._teacher.adopt(job.model)

    def _finish(self, job: ClipJob, outcome: str) -> None:
        self.job, self.outcome = None, outcome + " Undo takes that back." * bool(job.stored)
        if not job.stored:
            self._done = [action for action in self._done if action.id != job.action]
        elif job.is_approval and self._teacher:
            self._teacher.note_change()
            self._session.gestures.note_masks_changed()

    def _model_of(self, clip: Clip) -> ClipModel | None:
        teacher = self._teacher
        if self.is_skimming or not (teacher and teacher.key == key_of(self._project, clip)):
            return None
        if teacher.model is None and teacher.failure:
            raise teacher.failure.with_traceback(None)
        return teacher.model

    def _is_open(self) -> np.ndarray:
        assert self.clip
        is_open = dict.fromkeys(Status, False) | {Status.NEW: True, Status.SUGGESTED: True}
        return np.array([is_open[item.status] for item in self.clip.items])
