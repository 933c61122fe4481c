"""The editor's keys. They are napari plugin settings, declared in the manifest."""

from functools import partial

from napari.settings import get_plugin_settings
from qtpy.QtCore import QEvent, QObject, Signal
from qtpy.QtGui import QKeyEvent, QKeySequence, QShortcut
from qtpy.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from . import PLUGIN

_REPEATING = ("previous", "next", "previous_keyframe", "next_keyframe", "smaller", "larger")
_OF_ANY_LAYER = ("undo", "redo", "delete")
_TAKES_TEXT = (QAbstractSpinBox, QLineEdit, QPlainTextEdit, QTextEdit)


class Keys(QObject):
    pressed = Signal(str)
    peeked = Signal(bool)
    rebound = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._settings = get_plugin_settings(PLUGIN).keys
        self._fields = type(self._settings).model_fields
        self._shortcuts: dict[str, QShortcut] = {}
        self._is_on = self._is_for_other_layer = False
        self._settings.events.connect(self._on_settings)

    @property
    def titles(self) -> dict[str, str]:
        return {command: field.title for command, field in self._fields.items()}

    def of(self, command: str) -> list[QKeySequence]:
        texts = getattr(self._settings, command, "").split("; ")
        return [QKeySequence(text) for text in texts if QKeySequence(text).toString()]

    def hint(self, command: str) -> str:
        keys = self.of(command)
        text = keys[0].toString(QKeySequence.SequenceFormat.NativeText) if keys else ""
        return text.replace("Return", "Enter")

    def bind(self, command: str, key: QKeySequence) -> None:
        """Give ``command`` this one key, which any other command loses."""
        for other in self._fields:
            if other != command and key in (keys := self.of(other)):
                setattr(self._settings, other, "; ".join(k.toString() for k in keys if k != key))
        setattr(self._settings, command, key.toString())

    def reset(self) -> None:
        for command, field in self._fields.items():
            setattr(self._settings, command, field.default)

    def attach(self, window: QWidget) -> None:
        # Qt's shortcuts come before napari's keys, whichever layer is selected.
        for command in self._fields:
            shortcut = self._shortcuts[command] = QShortcut(window)
            shortcut.setAutoRepeat(command in _REPEATING)
            shortcut.activated.connect(partial(self._on_key, command))
            shortcut.activatedAmbiguously.connect(partial(self._on_key, command))
        _application().focusChanged.connect(self._enable)
        self._on_settings()

    def detach(self) -> None:
        if self._shortcuts:
            self.set_on(False)
            _application().focusChanged.disconnect(self._enable)
            _application().removeEventFilter(self)
        self._settings.events.disconnect(self._on_settings)
        while self._shortcuts:
            self._shortcuts.popitem()[1].deleteLater()

    def set_on(self, on: bool, *, for_other_layer: bool = False) -> None:
        """With ``for_other_layer``, napari keeps the keys that edit the user's own layer."""
        if (on, for_other_layer) != (self._is_on, self._is_for_other_layer):
            self._is_on, self._is_for_other_layer = on, for_other_layer
            self._enable()

    def eventFilter(self, _: QObject | None, event: QEvent | None) -> bool:
        """Installed while peeking, as a shortcut does not tell when its key comes up."""
        released = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease
        if event and (
            (released and not event.isAutoRepeat())  # type: ignore[attr-defined]
            or event.type() == QEvent.Type.WindowDeactivate
        ):
            _application().removeEventFilter(self)
            self.peeked.emit(False)
        return False

    def _on_key(self, command: str) -> None:
        if command == "peek":
            self.peeked.emit(True)
            _application().installEventFilter(self)
        else:
            self.pressed.emit(command)

    def _on_settings(self) -> None:
        for command, shortcut in self._shortcuts.items():
            shortcut.setKeys(self.of(command))
        self._enable()
        self.rebound.emit()

    def _enable(self) -> None:
        # Enter in a text field must not approve the image.
        typing = isinstance(QApplication.focusWidget(), _TAKES_TEXT)
        for command, shortcut in self._shortcuts.items():
            is_naparis = self._is_for_other_layer and command in _OF_ANY_LAYER
            shortcut.setEnabled(self._is_on and not (typing or is_naparis))


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application
