"""Adding, renaming and recolouring classes, and choosing which are labelled."""

from dataclasses import replace
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QCheckBox, QColorDialog, QGridLayout, QLineEdit, QPushButton

from ...labels import LIT
from ...project import LabelClass, new_class
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from .parts import Panel, button, checkbox, swatch


class Classes(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self._classes: dict[int, LabelClass] = {}
        self.rows: dict[int, tuple[QCheckBox, QPushButton, QLineEdit]] = {}
        self.new_name = QLineEdit()
        self.new_name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.new_name.setPlaceholderText("Name of a new class")
        self.new_name.returnPressed.connect(self._add)
        self.add_row(self.new_name, button("Add", self._add))
        self._grid = QGridLayout()
        self.column.addLayout(self._grid)

    def show_session(self, session: Session) -> None:
        self._classes = {known.id: known for known in session.project.classes}
        for id in self._classes.keys() - self.rows.keys():
            self._make_row(id)
        for id, (labelled, colour, name) in self.rows.items():
            for widget in (labelled, colour, name):
                widget.setVisible(id in self._classes)
            if known := self._classes.get(id):
                labelled.setChecked(known.labelled)
                colour.setIcon(swatch(known.colour))
                if not name.isModified():
                    name.setText(known.name)

    def _make_row(self, id: int) -> None:
        tip = "A class that is not ticked is neither shown nor exported. Nothing is deleted."
        labelled = checkbox("", lambda on: self._save(id, labelled=on), tip)
        labelled.setEnabled(id != LIT)
        name = QLineEdit()
        name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        name.editingFinished.connect(partial(self._rename, id))
        self.rows[id] = labelled, button("", partial(self._recolour, id), "Choose a colour"), name
        for column, widget in enumerate(self.rows[id]):
            self._grid.addWidget(widget, id, column)

    def _rename(self, id: int) -> None:
        name = self.rows[id][2]
        if name.isModified():
            name.setModified(False)
            self._save(id, name=name.text())
        name.clearFocus()

    def _recolour(self, id: int) -> None:
        colour = QColorDialog.getColor(QColor(self._classes[id].colour), self)
        if colour.isValid():
            self._save(id, colour=colour.name())

    def _save(self, id: int, **changes: object) -> None:
        self.editor.save_class(replace(self._classes[id], **changes))  # type: ignore[arg-type]

    def _add(self) -> None:
        def add(session: Session) -> None:
            added = new_class(session.project.classes, self.new_name.text())
            session.project.save_class(added)
            self.new_name.clear()
            self.new_name.clearFocus()
            self.editor.do(f"class_{len(session.project.labelled)}")

        self.editor.change(add)
