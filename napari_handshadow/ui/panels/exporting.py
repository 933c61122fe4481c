"""Exporting in the background, while the labelling goes on."""

import threading
from concurrent.futures import CancelledError, Future
from functools import partial
from pathlib import Path

from magicgui.types import FileDialogMode
from magicgui.widgets import CheckBox, ComboBox, Container, FileEdit
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QProgressBar

from ...formats import WRITERS, ExportError, accepts_export
from ...project import ProjectError
from ...workflow.export import Summary, export
from ...workflow.jobs import Lane
from ...workflow.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button, paragraph

_FAILURES_LISTED = 5


class Exporting(Panel):
    _progressed = Signal(int, int)
    _ended = Signal()

    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.folder = FileEdit(
            mode=FileDialogMode.EXISTING_DIRECTORY, label="To", tooltip="A new or empty folder."
        )
        self.folder.choose_btn.text = "…"
        self.format = ComboBox(choices=list(WRITERS), label="Format")
        self.unapproved = CheckBox(text="Also images that are not approved")
        self._form = Container(widgets=[self.folder, self.format, self.unapproved])
        self._form.margins = (0, 0, 0, 0)
        for widget in (self.format, self.unapproved, self.folder.choose_btn):
            widget.native.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.folder.line_edit.min_width = 80
        self.start = button("Export now", self._start)
        self._stop = threading.Event()
        self._cancel = button("Cancel", self._stop.set)
        self._progress = QProgressBar()
        self.result = paragraph()
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.add_row(self._form.native)
        self.add_row(self.start, self._progress, self._cancel)
        self.add_row(self.result)

        self._session: Session | None = None
        self._lane = Lane(self._ended.emit)
        self._job: Future[Summary] | None = None
        self._progressed.connect(self._on_progress)
        self._ended.connect(self._on_end, Qt.ConnectionType.QueuedConnection)
        self._show_running(False)

    def show_session(self, session: Session) -> None:
        if session is not self._session:
            self._session = session
            root = session.project.root
            self.folder.value = root.parent / f"{root.name}-export"
            self.result.clear()

    def shut_down(self) -> None:
        self._stop.set()
        self._lane.close()

    def _start(self) -> None:
        assert self._session
        self.folder.line_edit.native.clearFocus()
        self._session.history.save()
        if self._session.history.failure:
            self.result.setText("Some edits are not saved yet, so the export would lack them.")
            return
        root = self._session.project.root
        folder = root.parent / Path(str(self.folder.value)).expanduser()
        if folder.is_dir() and not accepts_export(folder):  # a place such as the desktop
            folder /= f"{root.name}-export"
        self._stop.clear()
        self.result.clear()
        self._show_running(True)
        self._job = self._lane.submit(
            partial(
                export,
                self._session.dataset,
                folder,
                self.format.value,
                unapproved=self.unapproved.value,
                progress=self._report,
            )
        )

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
            self.result.setText("Cancelled. Nothing was written.")
        except (ExportError, ProjectError) as error:
            self.result.setText(str(error))
        else:
            failures = [f"{path}: {reason}" for path, reason in summary.failures.items()]
            self.result.setText("\n".join([str(summary), *failures[:_FAILURES_LISTED]]))

    def _show_running(self, running: bool) -> None:
        self.start.setVisible(not running)
        self._progress.setVisible(running)
        self._cancel.setVisible(running)
