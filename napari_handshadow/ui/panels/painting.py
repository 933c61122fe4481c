"""The classes to paint with, the tools and the brush's size."""

import math

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QSizePolicy

from ...labels import IGNORE_PIN
from ...project import LabelClass
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from ..layers import IGNORE_COLOUR
from ..painter import LARGEST_BRUSH, Tool
from .parts import KeyButton, Panel, move_quietly, slider, swatch

_TOOLS = {
    Tool.BRUSH: ("Brush", "A stroke spreads over what looks like it. The right button paints lit."),
    Tool.ERASER: ("Eraser", "Removes your strokes, and the pixels that you set exactly."),
    Tool.PRECISE: ("Precise", "A brush that sets exactly the pixels under it, without spreading."),
    Tool.POLYGON: ("Polygon", "Sets exactly the pixels inside. Double-click to close it."),
    Tool.FILL: ("Fill", "Sets exactly the connected area of the mask that you click."),
}
#: In average letters: a longer name is cut, and past the second a row holds two classes, not three.
_LONGEST_NAME, _LONGEST_OF_THREE = 12, 9
_SIZE_STEPS_PER_DOUBLING = 8


class Painting(Panel):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__(editor, keys)
        self._classes: list[LabelClass] = []
        self._class_buttons: dict[int, KeyButton] = {}
        self._grid = QGridLayout()
        self.column.addLayout(self._grid)
        self._tools = {tool: self.command_button(tool, *text) for tool, text in _TOOLS.items()}
        for made in self._tools.values():
            made.setCheckable(True)
        steps = round(_SIZE_STEPS_PER_DOUBLING * math.log2(LARGEST_BRUSH))
        self._size = slider(0, steps, self._on_size, "Brush size")
        self._size_text = QLabel()
        self._size_text.setFixedWidth(self.fontMetrics().horizontalAdvance("1000 px"))
        self.column.addSpacing(4)
        self.add_row(self._tools[Tool.BRUSH], self._tools[Tool.ERASER], self._size, self._size_text)
        exact = (self._tools[tool] for tool in (Tool.PRECISE, Tool.POLYGON, Tool.FILL))
        tip = "Moves a coarse mask's outline to the photo's edges."
        self.add_row(*exact, self.command_button("snap", "Snap", tip))

    def show_session(self, session: Session) -> None:
        if session.project.classes != self._classes:
            self._classes = session.project.classes
            self._make_class_buttons()
        assert self.editor.canvas
        painter = self.editor.canvas.painter
        paints_a_class = (
            painter.tool not in (Tool.ERASER, Tool.KEYPOINTS) and not painter.is_marking
        )
        for value, made in self._class_buttons.items():
            made.setChecked(value == painter.value and paints_a_class)
        for tool, made in self._tools.items():
            made.setChecked(tool == painter.tool)
        move_quietly(self._size, _SIZE_STEPS_PER_DOUBLING * math.log2(painter.size))
        self._size_text.setText(f"{painter.size} px")
        keys = f"{self.keys.hint('smaller')} and {self.keys.hint('larger')}"
        self._size.setToolTip(f"Brush size ({keys})")

    def _make_class_buttons(self) -> None:
        while self._class_buttons:
            old = self._class_buttons.popitem()[1]
            old.setParent(None)
            old.deleteLater()
        labelled = [known for known in self._classes if known.labelled]
        metrics = self.fontMetrics()
        letter = metrics.horizontalAdvance("n")
        for number, known in enumerate(labelled, 1):
            name = metrics.elidedText(
                known.name, Qt.TextElideMode.ElideRight, _LONGEST_NAME * letter
            )
            made = self.command_button(f"class_{number}", name, f"Paint {known.name}")
            self._add_class(known.id, made, known.colour)
        tip = "Marks pixels that nobody can decide, to be left out of training."
        self._add_class(IGNORE_PIN, self.command_button("ignore", "Ignore", tip), IGNORE_COLOUR)
        widest = max(metrics.horizontalAdvance(known.name) for known in labelled)
        per_row = 3 if widest <= _LONGEST_OF_THREE * letter else 2
        for place, made in enumerate(self._class_buttons.values()):
            self._grid.addWidget(made, *divmod(place, per_row))

    def _add_class(self, value: int, made: KeyButton, colour: str) -> None:
        made.setCheckable(True)
        made.setIcon(swatch(colour))
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._class_buttons[value] = made

    def _on_size(self, step: int) -> None:
        if self.editor.canvas:
            self.editor.canvas.painter.set_size(round(2 ** (step / _SIZE_STEPS_PER_DOUBLING)))
