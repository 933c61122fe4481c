"""What happens to napari's window: files dropped on it, and its closing."""

from pathlib import Path

from qtpy.QtCore import QEvent, QObject, Qt, QTimer, Signal
from qtpy.QtGui import QDropEvent
from qtpy.QtWidgets import QMainWindow, QMessageBox, QWidget

from ..media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from ..project import PROJECT_SUFFIX, ProjectError
from .editor import Editor
from .panels.background import BackgroundJob

_DRAGGING = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)


class WindowEvents(QObject):
    closed = Signal()

    def __init__(self, editor: Editor, window: QMainWindow, dock: QWidget) -> None:
        super().__init__(dock)
        self._editor, self._dock = editor, dock
        self._window: QMainWindow | None = window
        self._is_closing = False
        dock.setAcceptDrops(True)
        centre = window.centralWidget()
        takers = [w for w in centre.findChildren(QWidget) if w.acceptDrops()] if centre else []
        for widget in (window, dock, *takers):
            widget.installEventFilter(self)

    def detach(self) -> None:
        """Leave drops to napari again."""
        self._window = None

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is None or self._window is None:
            return False
        kind = event.type()
        if kind in _DRAGGING and isinstance(event, QDropEvent):
            return self._on_drag(event)
        if kind == QEvent.Type.Close and watched is self._window:
            if event.spontaneous() and self._has_nothing_to_lose():
                # napari would ask whether to close. It does not when the program closes it.
                QTimer.singleShot(0, self._window.close)
                event.ignore()
                return True
            self._is_closing = secure_work(self._editor, self._window)
            event.setAccepted(self._is_closing)
            return not self._is_closing
        # napari may still ask the user and stay open, so only hiding tells that it has closed.
        is_hidden = kind == QEvent.Type.Hide and watched is self._window and not event.spontaneous()
        if is_hidden and self._is_closing:
            self.closed.emit()
        return False

    def _has_nothing_to_lose(self) -> bool:
        canvas, jobs = self._editor.canvas, self._dock.findChildren(BackgroundJob)
        return bool(canvas and canvas.layers.are_alone and not any(j.is_running for j in jobs))

    def _on_drag(self, event: QDropEvent) -> bool:
        data = event.mimeData()
        paths = (
            [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
        )
        suffixes = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, PROJECT_SUFFIX)
        if not paths or not all(p.is_dir() or p.suffix.lower() in suffixes for p in paths):
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            self._editor.open(paths[0] if len(paths) == 1 else paths[0].parent)
        return True


def secure_work(editor: Editor, parent: QWidget | None) -> bool:
    """Before closing. False if edits would be lost and the user chose to stay."""
    if not (editor.session and editor.session.history.failure):
        return True
    box = QMessageBox(parent)
    box.setWindowTitle("Handshadow")
    box.setIcon(QMessageBox.Icon.Warning)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = QMessageBox.StandardButton
    try:
        if editor.secure_work() is None:
            return True
        box.setText(editor.notice)
    except (ProjectError, OSError) as error:
        box.setText(f"Your last edits are not saved. {error}")
        box.setStandardButtons(buttons.Discard | buttons.Cancel)
        box.setDefaultButton(buttons.Cancel)
    return box.exec() != buttons.Cancel
