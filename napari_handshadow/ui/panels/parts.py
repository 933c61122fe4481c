"""What the panels are built from. None of it takes the keyboard from the canvas."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QIcon, QPixmap
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from ...project import PROJECT_SUFFIX
from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys

_SPACING = 4


class Panel(QWidget):
    def __init__(self, editor: Editor, keys: Keys) -> None:
        super().__init__()
        self.editor = editor
        self.keys = keys
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(_SPACING)

    def show_session(self, session: Session) -> None:
        """Called after every change, so it must be quick."""

    def add_row(self, *widgets: QWidget) -> None:
        row = QHBoxLayout()
        row.setSpacing(_SPACING)
        for widget in widgets:
            row.addWidget(widget)
        self.column.addLayout(row)

    def pick_project(self, title: str) -> Path | None:
        kinds = f"Projects (*{PROJECT_SUFFIX})"
        chosen = QFileDialog.getOpenFileName(self, title, self.editor.nearby_folder, kinds)[0]
        return Path(chosen) if chosen else None

    def command_button(self, command: str, title: str, tip: str) -> "KeyButton":
        made = KeyButton(self.keys, command, title, tip)
        made.clicked.connect(lambda: self.editor.do(command))
        return made


class Scroller(QScrollArea):
    """Up and down only: what is too wide is squeezed."""

    def hold(self, contents: QWidget) -> None:
        contents.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(contents)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class KeyButton(QPushButton):
    """A button that shows its command's key."""

    def __init__(self, keys: Keys, command: str, title: str, tip: str) -> None:
        super().__init__()
        self._keys, self._command, self._title = keys, command, title
        self.setObjectName(command)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip(plain_tip(tip))
        keys.rebound.connect(self._show_key)
        self._show_key()

    def _show_key(self) -> None:
        key = self._keys.hint(self._command)
        self.setText(literal(f"{self._title} ({key})" if key else self._title))


def button(title: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(title)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: action())
    return made


def checkbox(title: str, action: Callable[[bool], object], tip: str) -> QCheckBox:
    made = QCheckBox(title)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: action(made.isChecked()))
    return made


class _Choices(QComboBox):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling the dock must not change a choice


def choices(offered: Mapping[str, object], tip: str = "") -> QComboBox:
    """Each title's value is its data."""
    made = _Choices()
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(plain_tip(tip))
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    for title, value in offered.items():
        made.addItem(title, value)
    return made


def text_field(placeholder: str, tip: str = "") -> QLineEdit:
    """It has the keyboard from a click until Enter."""
    made = QLineEdit()
    made.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    made.setPlaceholderText(placeholder)
    made.setToolTip(plain_tip(tip))
    made.returnPressed.connect(made.clearFocus)
    return made


def slider(lowest: int, highest: int, action: Callable[[int], object], tip: str) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setToolTip(plain_tip(tip))
    made.setRange(lowest, highest)
    made.setPageStep(1 + (highest - lowest) // 12)
    made.valueChanged.connect(action)
    return made


def move_quietly(slider: QSlider, value: float) -> None:
    if not slider.isSliderDown():
        slider.blockSignals(True)
        slider.setValue(round(value))
        slider.blockSignals(False)


def paragraph(text: str = "") -> QLabel:
    """Wrapped text that is never taken for HTML, and never widens the dock."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    return made


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML with the text escaped."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button, where a lone ampersand would mark a shortcut."""
    return text.replace("&", "&&")
