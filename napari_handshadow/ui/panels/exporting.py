"""Exporting in the background, while the labelling goes on."""

from functools import partial
from pathlib import Path

from magicgui.types import FileDialogMode
from magicgui.widgets import CheckBox, ComboBox, Container, FileEdit
from qtpy.QtCore import Qt

from ...formats import WRITERS
from ...workflow.export import export
from ...workflow.session import Session
from ..editor import Editor
from ..keys import Keys
from .background import BackgroundJob, Work, folder_for
from .parts import Panel


class Exporting(Panel):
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
        self.job = BackgroundJob(editor, keys, "Export now", self._work)
        self.add_row(self._form.native)
        self.add_row(self.job)
        self._session: Session | None = None

    def show_session(self, session: Session) -> None:
        if session is not self._session:
            self._session = session
            root = session.project.root
            self.folder.value = root.parent / f"{root.name}-export"
            self.job.result.hide()

    def _work(self, session: Session) -> Work:
        self.folder.line_edit.native.clearFocus()
        folder = folder_for(session, Path(str(self.folder.value)), "export")
        return partial(
            export, session.dataset, folder, self.format.value, unapproved=self.unapproved.value
        )
