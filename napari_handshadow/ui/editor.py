"""The editor without its buttons: it opens projects and carries out commands."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import strftime
from typing import Any

import napari
from qtpy.QtCore import QObject, Qt, QTimer, Signal

from ..labels import IGNORE_PIN
from ..project import PROJECT_SUFFIX, LabelClass, ProjectError, data_folder
from ..workflow.dataset import NewProject, open_dataset
from ..workflow.editing.edits import Patch
from ..workflow.editing.session import Session
from ..workflow.learning.deep_choice import checked_source
from ..workflow.learning.lessons import start_from
from ..workflow.practice import practice_folder
from ..workflow.warm_up import warm_up
from .canvas import Canvas
from .painter import Tool
from .timers import countdown

# Drawing a frame gives up the interpreter hundreds of times. At Python's usual 5 ms a turn, any
# busy thread would stretch that frame to seconds.
_THREAD_TURN_SECONDS = 0.0002
_RETRY_MS = 100
_ABOUT_LABELS = (
    *("snap", "ignore", "outline", "unsure", "add_hand"),
    *(Tool.PRECISE, Tool.POLYGON, Tool.FILL, Tool.KEYPOINTS),
)
_WHILE_PLAYING = ("play", "mark", "outline", "propagate", "removal")


class Editor(QObject):
    changed = Signal()
    opened = Signal()
    _woken = Signal()

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__()
        self.session: Session | None = None
        self.canvas: Canvas | None = None
        #: A source, with its project file, that waits for the answer to "What are you labelling?".
        self.question: tuple[Path, Path | None] | None = None
        #: The last thing that the user should be told.
        self.notice = ""
        #: Commands that panels add, by the name that the manifest gives their key.
        self.commands: dict[str, Callable[[Session], object]] = {}
        self._viewer = viewer
        self._usual_turn = sys.getswitchinterval()
        # Through a timer, or a job that never stops waking us would keep the window from drawing.
        self._soon = countdown(self, 0, self.refresh)
        self._woken.connect(self._soon.start, Qt.ConnectionType.QueuedConnection)
        warm_up()

    @property
    def nearby_folder(self) -> str:
        """Where file dialogs start: beside the open photos, unless those are the samples."""
        root = self.session.project.root if self.session else None
        return str(root.parent if root and not root.is_relative_to(data_folder()) else Path.home())

    def open(
        self,
        source: Path,
        project_file: Path | None = None,
        classes: Collection[int] | None = None,
        clip: bool | None = None,
    ) -> None:
        """``clip`` says whether a folder's images are frames."""
        self.question = None
        with self._reporting():
            canvas = self.canvas or self._make_canvas()
            self.secure_work()
            try:
                dataset = open_dataset(source, project_file, classes, clip)
            except NewProject as new:
                if not new.is_clips:
                    self.question = source, project_file
                    return
                dataset = open_dataset(source, project_file, new.usual_classes, clip)
            session = Session(dataset, self._woken.emit)
            if self.session:
                session.view = replace(self.session.view, removal=False)
            self._close_session()
            self.session = session
            canvas.follow(session)
            self.opened.emit()
            self.notice = " ".join([self.notice, *dataset.notices]).strip()

    def open_samples(self) -> None:
        with self._reporting():
            self.open(practice_folder())

    def answer(self, classes: Collection[int] | None) -> None:
        """Open the source in `question` to label ``classes`` or, with None, leave it."""
        question, self.question = self.question, None
        if question and classes:
            self.open(*question, classes)
        self.changed.emit()

    def secure_work(self) -> Path | None:
        """Before leaving a project: put edits that it will not take into a copy, and say where."""
        if not self.session:
            return None
        history = self.session.history
        history.save()
        if not history.failure or history.is_copied:
            return None
        name = f"{self.session.project.root.name}-{strftime('%Y%m%d-%H%M%S')}{PROJECT_SUFFIX}"
        path = data_folder() / "rescued" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        history.save_copy(path)
        self.notice = f"{history.failure} Your work is in {path}."
        return path

    def close(self) -> None:
        self._close_session()
        if canvas := self.canvas:
            self.canvas = None
            canvas.close()
            sys.setswitchinterval(self._usual_turn)

    def refresh(self) -> None:
        if self.session and self.canvas:
            self.session.advance()
            self.canvas.update()
        self.changed.emit()

    def do(self, command: str) -> None:
        """Carry out one of the commands that the plugin's manifest gives a key."""
        if not (self.session and self.canvas) or self.question:
            return
        session, clips, painter = self.session, self.session.clips, self.canvas.painter
        added = self.commands | self.canvas.pose_commands.by_name
        commands: dict[str, Callable[[], object]] = {
            "approve": self._approve,
            "skip": self._skip,
            "previous": lambda: session.go_to(session.index - 1),
            "next": lambda: session.go_to(session.index + 1),
            "undo": lambda: None if painter.take_back_corner() else session.undo(),
            "redo": session.redo,
            "clear": self._clear,
            "delete": self._delete,
            "snap": session.snap,
            "removal": lambda: self.set_view(removal=not session.view.removal),
            "smaller": partial(painter.resize, -1),
            "larger": partial(painter.resize, 1),
            "outline": lambda: self.set_view(outline=not session.view.outline),
            "regions": lambda: self.set_view(regions=not session.view.regions),
            "unsure": lambda: self.set_view(unsure=not session.view.unsure),
            "ignore": partial(painter.choose_class, IGNORE_PIN),
            "play": lambda: clips.set_playing(not clips.is_playing),
            "worst": self._go_to_most_worth,
            "propagate": clips.propagate,
            "mark": clips.mark,
            "approve_range": self._approve_range,
            "previous_keyframe": partial(clips.go_to_keyframe, -1),
            "next_keyframe": partial(clips.go_to_keyframe, 1),
            **{tool.value: partial(painter.choose_tool, tool) for tool in Tool},
            **{name: partial(command, session) for name, command in added.items()},
            **{
                f"class_{number}": partial(painter.choose_class, id)
                for number, id in enumerate(session.project.labelled, 1)
            },
        }

        def carry_out(_: Session) -> None:
            if command.startswith("class_") or command in _ABOUT_LABELS:
                self._show_labels()
            if command not in _WHILE_PLAYING:
                clips.set_playing(False)
            commands[command]()

        if command in commands:
            self.change(carry_out)

    def change(self, action: Callable[[Session], object]) -> None:
        """Do something to the session, unless a stroke is under way, and show the result."""
        if self.session and self.canvas and not self.canvas.painter.is_dragging:
            with self._reporting():
                action(self.session)

    def after_the_stroke(self, action: Callable[[], object]) -> None:
        """For what ends by itself, and so may end while the mouse is down."""
        if self.canvas and self.canvas.painter.is_dragging:
            QTimer.singleShot(_RETRY_MS, partial(self.after_the_stroke, action))
        elif self.session:
            action()

    def peek(self, on: bool) -> None:
        if self.canvas:
            self.canvas.peek(on)

    def set_view(self, **changes: Any) -> None:
        if self.session and self.canvas:
            if "outline" in changes:
                self.canvas.layers.set_outlined(changes["outline"])
            self.session.view = replace(self.session.view, **changes)
            self.refresh()

    def save_class(self, changed: LabelClass) -> None:
        self.change(lambda session: session.project.save_class(changed))

    def learn_from(self, other: Path) -> None:
        def learn(session: Session) -> None:
            self.notice = start_from(session.project, other)

        self.change(learn)

    def set_deep(self, on: bool, folder: Path | None = None) -> None:
        self.change(
            lambda session: session.learner.set_deep(checked_source(folder) if on else None)
        )

    def split_by_matte(self) -> None:
        def split(session: Session) -> None:
            if session.removal.split_labels():
                self._show_labels()
                self.notice = "Umbra and penumbra are now the matte's. Undo brings yours back."
            else:
                self.notice = "The matte divides the shadow just as the labels do."

        self.change(split)

    def continue_in_copy(self, path: Path) -> None:
        """Write the project and its unsaved edits to a new file, and work on in that."""
        if session := self.session:
            with self._reporting():
                session.history.save_copy(path)
                self._close_session()
                self.open(session.dataset.source, path)

    def _show_labels(self) -> bool:
        """Leave the photo without its shadow. True if that was on screen."""
        if was_shown := bool(self.session and self.session.view.removal):
            self.set_view(removal=False)
        return was_shown

    def _close_session(self) -> None:
        if session := self.session:
            self.session = None
            session.close()

    def _make_canvas(self) -> Canvas:
        sys.setswitchinterval(_THREAD_TURN_SECONDS)
        canvas = self.canvas = Canvas(self._viewer)
        canvas.layers.selected.connect(self.changed)
        canvas.mask_seen.connect(self.changed)
        canvas.overdue.connect(self._woken)
        canvas.painter.painted.connect(self._on_painted)
        canvas.painter.filled.connect(self._on_filled)
        canvas.painter.asked.connect(self.do)
        canvas.painter.changed.connect(self._woken)
        canvas.poses.edited.connect(self._on_pose_edited)
        canvas.poses.changed.connect(self.changed)
        return canvas

    def _approve(self) -> None:
        assert self.session and self.canvas
        if self.canvas.painter.finish_polygon():
            return
        if self.session.image.is_skip_in_conflict:  # going through conflicts, this key keeps yours
            self._skip()
            return
        if self._refuse_if_hidden():
            return
        poses = self.canvas.pose_commands.to_approve(self.session)
        if self.session.approve(self.canvas.seen, poses):
            self._tell_if_finished()
        elif not self.session.image.problem:
            self.notice = "Not approved: the mask was not on screen yet. Check it, then approve."

    def _clear(self) -> None:
        assert self.session and self.canvas
        if self.session.view.removal:
            self.session.removal.reset()
        elif self.canvas.painter.tool == Tool.KEYPOINTS:
            self.session.poses.reset()
        else:
            self.session.clear()

    def _delete(self) -> None:
        """What is selected on the timeline comes first, then the pose, then the frame's tag."""
        assert self.session and self.canvas
        session, picked = self.session, self.session.gestures.picked
        if self.canvas.painter.tool == Tool.KEYPOINTS and not (picked and session.clips.selection):
            self.canvas.pose_commands.by_name["delete_hand"](session)
        elif picked:
            session.gestures.remove()

    def _approve_range(self) -> None:
        assert self.session
        if self.session.clips.clip and not self._refuse_if_hidden():
            self.session.clips.approve_selection()

    def _refuse_if_hidden(self) -> bool:
        assert self.canvas
        if was_hidden := self._show_labels() | self.canvas.reveal_mask():
            self.notice = "Not approved: the mask was hidden. Check it, then approve."
        return was_hidden

    def _go_to_most_worth(self) -> None:
        assert self.session
        if self.session.clips.clip and not self.session.clips.go_to_most_worth():
            self.notice = "Every frame of this clip is edited, approved or skipped."

    def _skip(self) -> None:
        assert self.session
        self.session.skip()
        self._tell_if_finished()

    def _tell_if_finished(self) -> None:
        if not (session := self.session):
            return
        if session.shown != "all":
            if session.list_is_finished:
                self.notice = "That is the end of this list. Choose another under Review."
        elif session.is_finished:
            self.notice = "That was the last one. Export writes your training set."

    def _on_painted(self, patch: Patch, pin: bool) -> None:
        if self.session:
            with self._reporting():
                if self.session.view.removal:
                    self.session.removal.mark_flaw(patch)
                else:
                    self.session.paint(patch, pin=pin)

    def _on_pose_edited(self, edit: Callable[[Session], object]) -> None:
        def edit_and_tell(session: Session) -> None:
            before = session.poses.current or ()
            edit(session)
            for old, new in zip(before, session.poses.current or (), strict=False):
                if old.side != new.side:
                    self.notice = f"That fits a {new.side} hand better, so it is one now."

        self.change(edit_and_tell)

    def _on_filled(self, row: int, column: int) -> None:
        if self.canvas and not self.canvas.painter.is_marking:
            value = self.canvas.painter.value
            self.change(lambda session: session.fill((row, column), value))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        self.notice = ""
        try:
            yield
        except (ProjectError, OSError) as error:
            self.notice = str(error)
        self.refresh()
