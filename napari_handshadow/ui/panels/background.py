"""A button that starts a long job on the whole project, with progress and Cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QPlainTextEdit, QProgressBar

from ...formats import accepts_export
from ...project.location import at_home
from ...workflow.editing.jobs import Lane
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button, paragraph

#: Takes ``progress=``, and gives a summary that has ``failures`` and can be printed.
Work = Callable[..., Any]
#: After cancelling work that saves as it goes.
KEPT = "Cancelled. What was done is kept, and the next run goes on from there."


class BackgroundJob(Panel):
    #: With the error that ended the work, or None. Never during a stroke.
    ended = Signal(object)
    #: There is something new to read under the button.
    told = Signal()
    _progressed = Signal(int, int)
    _ended = Signal()

    def __init__(
        self,
        editor: Editor,
        keys: Keys,
        title: str,
        plan: Callable[[Session], Work | None],
        cancelled: str = "Cancelled. Nothing was written.",
    ) -> None:
        """``plan`` is called on each click. It gives the work, or None to do nothing."""
        super().__init__(editor, keys)
        self._plan, self._cancelled = plan, cancelled
        self.start = button(title, self._start)
        self._stop = threading.Event()
        self._cancel = button("Cancel", self._stop.set)
        self._progress = QProgressBar()
        self.result = paragraph()
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.result.hide()
        self.add_row(self.start, self._progress, self._cancel)
        self.add_row(self.result)
        #: Of the latest run.
        self.failures: list[str] = []
        self._all_failures = button("List all that failed…", self._list_failures)
        self._all_failures.hide()
        self.add_row(self._all_failures)

        self._lane = Lane(self._ended.emit)
        self._job: Future[Any] | None = None
        #: The project of the latest run. The user may have opened another since.
        self._project = Path()
        editor.opened.connect(lambda: self.tell(""))
        self._progressed.connect(self._on_progress)
        self._ended.connect(self._on_end, Qt.ConnectionType.QueuedConnection)
        self._show_running(False)

    @property
    def is_running(self) -> bool:
        return self.start.isHidden()

    def is_of(self, session: Session) -> bool:
        return session.project.path == self._project

    def shut_down(self) -> None:
        self._stop.set()
        self._lane.close()

    def _start(self) -> None:
        session = self.editor.session
        assert session
        session.history.save()
        if session.history.failure:
            self.tell("Some edits are not saved yet, so the result would lack them.")
        elif work := self._plan(session):
            self._stop.clear()
            self.failures, self._project = [], session.project.path
            self.tell("")
            self._show_running(True)
            self._job = self._lane.submit(partial(work, progress=self._report))

    def _report(self, done: int, total: int) -> None:
        if self._stop.is_set():
            raise CancelledError
        self._progressed.emit(done, total)

    def _on_progress(self, done: int, total: int) -> None:
        self._progress.setMaximum(total)
        self._progress.setValue(done)

    def _on_end(self) -> None:
        assert self._job
        self._show_running(False)
        try:
            summary = self._job.result()
        except CancelledError:
            self.tell(self._cancelled)
        except Exception as error:  # the user is waiting for an answer, whatever went wrong
            self.tell(str(error))
        else:
            self.failures = [f"{path}: {reason}" for path, reason in summary.failures.items()]
            self.tell("\n".join([str(summary), *self.failures[:1]]))
            self._all_failures.setVisible(len(self.failures) > 1)
        if (session := self.editor.session) and not self.is_of(session):
            self.result.setText(f"For {self._project}: {self.result.text()}")
        self.editor.after_the_stroke(partial(self.ended.emit, self._job.exception()))

    def take_in_frames(self, _: BaseException | None) -> None:
        """For the end of an export, which stores the frames' suggestions on its way."""
        if (session := self.editor.session) and session.dataset.clips:
            self.editor.change(Session.reload)

    def tell(self, text: str) -> None:
        self.result.setText(text)
        self.result.setVisible(bool(text))
        self._all_failures.hide()
        if text:
            self.told.emit()

    def _list_failures(self) -> None:
        window = QPlainTextEdit(self)
        window.setPlainText("\n".join(self.failures))
        window.setReadOnly(True)
        window.setWindowFlag(Qt.WindowType.Dialog)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.setWindowTitle("What failed")
        window.resize(720, 400)
        window.show()

    def _show_running(self, running: bool) -> None:
        self.start.setVisible(not running)
        self._progress.setVisible(running)
        self._cancel.setVisible(running)


def folder_for(session: Session, chosen: Path, purpose: str) -> Path:
    root = session.project.root
    folder = root.parent / at_home(chosen)
    if folder.is_dir() and not accepts_export(folder):  # a place such as the desktop
        folder /= f"{root.name}-{purpose}"
    return folder
