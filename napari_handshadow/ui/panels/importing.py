"""Importing in the background, and asking about what the labels leave open."""

from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QComboBox, QFileDialog, QGridLayout, QLabel, QLineEdit, QWidget

from ...formats.masks.levels import is_name
from ...formats.readers import READERS
from ...labels import LIT
from ...project.location import at_home
from ...workflow.editing.session import Session
from ...workflow.imports.importing import WhichOrientation, import_labels
from ...workflow.imports.meaning import UnknownValues
from ..editor import Editor
from ..keys import Keys
from .background import BackgroundJob, Work
from .parts import Panel, button, checkbox, choices, paragraph, plain_tip, swatch, text_field

_FILES = "Labels (*.json *.zip *.xml *.yaml *.yml *.png *.tif *.tiff *.npy);;All files (*)"
_SWITCHES = {
    "invert": ("Invert", "In 0/255 masks and probability maps, the class is the dark part."),
    "resize": ("Resize", "Stretches masks of another size, such as a network's, over the photos."),
    "snap": ("Snap", "Moves each mask's outline to the photo's edges."),
    "approved": ("Approved", "Takes the labels as approved, with no need to check each."),
}
_ORIENTATIONS = {"the photos as they are shown": "upright", "the stored pixels": "stored"}


class Importing(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self.path = text_field("masks, a dataset or a zip")
        self.path.textChanged.connect(self._forget_answers)
        self.add_row(
            self.path, button("Folder…", self._pick_folder), button("File…", self._pick_file)
        )
        self.format = choices({"automatic": None} | {name: name for name in READERS})
        self.foreground = choices({}, "The class of 0/1 and 0/255 masks and probability maps.")
        self.threshold = text_field("0.5", "Where the class begins in a probability map.")
        self.first_frame = choices(
            {"frames from ?": None, "frames from 0": 0, "frames from 1": 1},
            "The number of a video's first frame in the masks' names, where they leave a doubt.",
        )
        self.add_row(QLabel("Format"), self.format, self.first_frame)
        self.add_row(QLabel("Masks show"), self.foreground, QLabel("above"), self.threshold)
        self.threshold.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 8))
        self.switches = {
            name: checkbox(title, lambda on: None, tip) for name, (title, tip) in _SWITCHES.items()
        }
        self.add_row(*self.switches.values())
        self.job = BackgroundJob(
            editor, keys, "Import now", self._work, "Cancelled. Import again to do the rest."
        )
        self.job.ended.connect(self._on_end)
        self.add_row(self.job)
        #: A box for each value that was asked about, and for "orientation" under None.
        self.answers: dict[str | None, QComboBox] = {}
        self._questions = QGridLayout()
        for column in (0, 1):
            self._questions.setColumnStretch(column, 1)
        self.column.addLayout(self._questions)
        self._classes: object = None
        self._project: Path | None = None

    def show_session(self, session: Session) -> None:
        project = session.project
        self.first_frame.setVisible(any(clip.is_video for clip in session.dataset.clips.values()))
        if project.path != self._project:
            self._project = project.path
            self.path.clear()
            for box in self.switches.values():
                box.setChecked(False)
        if self._classes != (classes := (project.path, project.classes)):
            self._classes = classes
            self._forget_answers()
            self.foreground.clear()
            self.foreground.addItem("automatic", None)
            for known in project.classes:
                if known.labelled and known.id != LIT:
                    self.foreground.addItem(swatch(known.colour), known.name, known.name)

    def _pick_folder(self) -> None:
        chosen = QFileDialog.getExistingDirectory(
            self, "Masks or a dataset", self.editor.nearby_folder
        )
        self.path.setText(chosen or self.path.text())

    def _pick_file(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(self, "Labels", self.editor.nearby_folder, _FILES)
        self.path.setText(chosen or self.path.text())

    def _work(self, session: Session) -> Work | None:
        for field in self.findChildren(QLineEdit):
            field.clearFocus()
        answers = {value: box.currentData() for value, box in self.answers.items()}
        typed = self.threshold.text().strip().replace(",", ".")
        try:
            threshold = float(typed) if typed else None
        except ValueError:
            self.job.tell("The threshold is a number, such as 0.5.")
            return None
        if not self.path.text().strip():
            self.job.tell("Choose the folder or the file that holds the labels.")
            return None
        options: dict[str, Any] = {name: box.isChecked() for name, box in self.switches.items()}
        if None in answers.values():
            self.job.tell("Answer each question below first.")
            return None
        return partial(
            import_labels,
            session.dataset,
            session.project.root / at_home(Path(self.path.text().strip())),
            self.format.currentData(),
            foreground=self.foreground.currentData(),
            threshold=threshold,
            first_frame=self.first_frame.currentData(),
            orientation=answers.pop(None, None),
            mapping={str(value): name for value, name in answers.items()},
            add_classes=bool(answers),
            **options,
        )

    def _on_end(self, error: BaseException | None) -> None:
        session = self.editor.session
        if not (session and self.job.is_of(session)):
            return
        if isinstance(error, UnknownValues):
            self._ask_for_classes(session, error)
        elif isinstance(error, WhichOrientation):
            self._ask(None, paragraph("Labelled on"), _ORIENTATIONS)
            self.job.tell(f"{error} Say which it was, and import again.")
        else:
            if error is None:
                self._forget_answers()
            self.editor.change(Session.reload)

    def _ask_for_classes(self, session: Session, question: UnknownValues) -> None:
        names = [known.name for known in session.project.classes]
        for value, file in question.values.items():
            title = paragraph(value)
            title.setToolTip(plain_tip(f"In {file}"))
            offered = {name: name for name in (*names, "Ignore")}
            if is_name(value) and not value.isdecimal():
                offered["A new class"] = value
            elif value.startswith("#"):
                title.setStyleSheet(f"border-left: 16px solid {value}; padding-left: 4px")
            self._ask(value, title, offered)
        self.job.tell("Say which class each of these is, and import again.")

    def _ask(self, value: str | None, title: QWidget, offered: dict[str, str]) -> None:
        if value not in self.answers:
            self.answers[value] = choices({"choose…": None} | offered)
            self._questions.addWidget(title, len(self.answers), 0)
            self._questions.addWidget(self.answers[value], len(self.answers), 1)

    def _forget_answers(self) -> None:
        self.answers.clear()
        while item := self._questions.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
