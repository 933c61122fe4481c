"""Exporting in the background, while the labelling goes on."""

from functools import partial
from pathlib import Path
from typing import Any

from magicgui.types import FileDialogMode
from magicgui.widgets import FileEdit
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QLabel, QLineEdit

from ...formats import KEYPOINT_WRITERS, WRITERS
from ...formats.splits.dealing import parse_shares
from ...workflow.clips.videos import OVERLAY, export_overlays
from ...workflow.editing.session import Session
from ...workflow.exports.exporting import Summary, export
from ...workflow.gestures.export import GESTURES, export_gestures
from ..editor import Editor
from ..keys import Keys
from .background import BackgroundJob, Work, folder_for
from .parts import Panel, button, checkbox, choices, text_field

_GROUPS = (
    "What stays in one split, besides copies and a clip's frames: the word folder, a CSV file of "
    "images and groups, or a regular expression that finds the group in an image's path."
)


class Exporting(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        tip = "A new or empty folder, or an export to replace."
        self.folder = FileEdit(mode=FileDialogMode.EXISTING_DIRECTORY, tooltip=tip)
        self.folder.choose_btn.text = "Folder…"
        self.folder.choose_btn.native.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.folder.line_edit.min_width = 80
        names = *WRITERS, *KEYPOINT_WRITERS, GESTURES
        self.format = choices({name: name for name in names} | {"overlay video": OVERLAY})
        self.no_blurred = checkbox(
            "No blur",
            lambda on: None,
            "Leaves out frames where a hand's motion smears it.",
        )
        self.unapproved = checkbox(
            "Unapproved too", lambda on: None, "Also drafts and suggestions that nobody checked."
        )
        self.split = text_field("80,10,10", "The shares of train, validation and test.")
        self.seed = text_field("0", "Another number gives another split.")
        self.group_by = text_field("folder, table or pattern", _GROUPS)
        self.job = BackgroundJob(editor, keys, "Export now", self._work)
        self.job.ended.connect(self.job.take_in_frames)
        self.add_row(QLabel("To"), self.folder.native)
        self.add_row(QLabel("Format"), self.format, self.unapproved)
        self.add_row(self.job)
        self.add_row(QLabel("Split"), self.split, QLabel("Seed"), self.seed, self.no_blurred)
        self.add_row(QLabel("Group by"), self.group_by, button("Table…", self._pick_table))
        self._project: Path | None = None
        self._offered = Path()
        self.format.currentIndexChanged.connect(self._follow_format)

    def show_session(self, session: Session) -> None:
        self.no_blurred.setVisible(bool(session.dataset.clips))
        if session.project.path != self._project:
            self._project = session.project.path
            self.unapproved.setChecked(False)
            self.format.setCurrentIndex(0)
            self._offer_folder(session)

    @property
    def _purpose(self) -> str:
        return self.format.currentData() if self.format.currentIndex() else "export"

    def _offer_folder(self, session: Session) -> None:
        """Each format has its own, so that one export does not replace another."""
        root = session.project.root
        self.folder.value = root.parent / f"{root.name}-{self._purpose}"
        self._offered = Path(str(self.folder.value))

    def _follow_format(self) -> None:
        if self.editor.session and Path(str(self.folder.value)) == self._offered:
            self._offer_folder(self.editor.session)

    def _pick_table(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(
            self, "Groups", self.editor.nearby_folder, "Tables (*.csv *.tsv *.txt)"
        )
        self.group_by.setText(chosen or self.group_by.text())

    def _work(self, session: Session) -> Work | None:
        for field in self.findChildren(QLineEdit):
            field.clearFocus()
        format, unapproved = self.format.currentData(), self.unapproved.isChecked()
        folder = folder_for(session, Path(str(self.folder.value)), self._purpose)
        if format == OVERLAY:
            return partial(export_overlays, session.dataset, folder)
        if format == GESTURES:
            return partial(export_gestures, session.dataset, folder, unapproved=unapproved)
        if not (seed := self.seed.text().strip() or "0").isdecimal():
            self.job.tell("The seed is a whole number.")
            return None
        return partial(
            _export,
            session,
            folder,
            self.split.text().strip() or self.split.placeholderText(),
            format=format,
            unapproved=unapproved,
            blurred=not self.no_blurred.isChecked(),
            seed=int(seed),
            group_by=self.group_by.text().strip() or None,
            learned=session.learner.learned,
        )


def _export(session: Session, folder: Path, split: str, **options: Any) -> Summary:
    return export(session.dataset, folder, split=parse_shares(split), **options)
