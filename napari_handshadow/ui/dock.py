"""The dock widget: the main loop in front, and the rest in drawers below it."""

from collections.abc import Mapping, Sequence

import napari
from qtpy.QtCore import QEvent, QSize
from qtpy.QtWidgets import (
    QApplication,
    QDialog,
    QMainWindow,
    QOpenGLWidget,
    QVBoxLayout,
    QWidget,
)

from .editor import Editor
from .gestures.panel import Gestures
from .keys import Keys
from .panels.background import BackgroundJob
from .panels.classes import Classes
from .panels.drawers import REMOVAL, Drawers
from .panels.exporting import Exporting
from .panels.image_list import ImageList
from .panels.importing import Importing
from .panels.messages import Guidance, UnsavedWork
from .panels.opening import Question, Welcome
from .panels.options import Options
from .panels.painting import Painting
from .panels.parts import Panel, Scroller, paragraph
from .panels.removing import Removing
from .panels.reviewing import Reviewing
from .panels.steps import Steps
from .panels.suggesting import LearningLine, Suggesting
from .panels.viewing import Light, Viewing
from .poses.panel import Posing
from .timeline.timeline import Timeline
from .window_events import WindowEvents, secure_work


class EditorDock(Scroller):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        # napari hands plugins a proxy that wraps every array, which would hide their identity.
        self.editor = editor = Editor(getattr(napari_viewer, "__wrapped__", napari_viewer))
        self.keys = keys = Keys()
        self.welcome = Welcome(editor, keys)
        self.question = Question(editor, keys)
        self.unsaved = UnsavedWork(editor, keys)
        self.images = ImageList(editor, keys)
        self.guidance = Guidance(editor, keys)
        self.importing = Importing(editor, keys)
        self.exporting = Exporting(editor, keys)
        self.timeline = Timeline(editor, keys)
        self.gestures = Gestures(editor, keys, self.timeline)
        self.drawers = Drawers(
            editor,
            keys,
            {
                "Light": Light(editor, keys),
                "Classes": Classes(editor, keys),
                "Options": Options(editor, keys),
                "Suggest": Suggesting(editor, keys),
                REMOVAL: Removing(editor, keys),
                "Review": Reviewing(editor, keys),
                "Import": self.importing,
                "Export": self.exporting,
            },
        )
        self._panels: list[Panel] = [
            self.unsaved,
            self.images,
            LearningLine(editor, keys),
            self.guidance,
            Painting(editor, keys),
            Posing(editor, keys),
            Steps(editor, keys),
            Viewing(editor, keys),
            self.drawers,
        ]
        self._notice = paragraph()
        rows = [*self._panels[:-1], self.drawers.tray, self.drawers]
        # The open drawer takes the room that it needs from the list.
        self._work = _stacked(rows, {self.images: 1, self.drawers.tray: 1000}, margin=0)
        self.hold(_stacked([self._notice, self.welcome, self.question, self._work], {}))

        self._window: QMainWindow | None = None
        self._window_events: WindowEvents | None = None
        self._is_shut = False
        editor.changed.connect(self._show_editor)
        keys.pressed.connect(editor.do)
        keys.peeked.connect(editor.peek)
        keys.rebound.connect(editor.changed)
        self._show_editor()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("n" * 46), 900)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width(), 200)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not self._window_events:
            self._attach()
        # The dock's close button sends no close event: napari just takes the widget out.
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:
            secure_work(self.editor, None)
            self.shut_down()
        return super().event(event)

    def shut_down(self) -> None:
        if not self._is_shut:
            self._is_shut = True
            self.keys.detach()
            for job in self.findChildren(BackgroundJob):
                job.shut_down()
            for window in self.findChildren(QDialog) + self.timeline.findChildren(QDialog):
                window.reject()
            self.timeline.detach()
            self.editor.close()
            self._window = None
            if self._window_events:
                self._window_events.detach()

    def _attach(self) -> None:
        window = self.parent()
        while window and not isinstance(window, QMainWindow):
            window = window.parent()
        if isinstance(window, QMainWindow):
            self._window = window
            self.keys.attach(window)
            self.timeline.attach(window)
            self._window_events = WindowEvents(self.editor, window, self)
            self._window_events.closed.connect(self.shut_down)
            self._show_editor()

    def _show_editor(self) -> None:
        if self._is_shut:
            return
        editor, session = self.editor, self.editor.session
        is_working = session is not None and editor.question is None
        self.welcome.setVisible(not session and not editor.question)
        self.question.setVisible(editor.question is not None)
        self._work.setVisible(is_working)
        self._notice.setVisible(bool(editor.notice) and not is_working)
        self._notice.setText(f"⚠ {editor.notice}")
        is_elsewhere = bool(editor.canvas and editor.canvas.layers.is_users_own_active)
        self.keys.set_on(is_working, for_other_layer=is_elsewhere)
        if editor.question:
            self.question.ask_about(editor.question[0])
        self.timeline.set_shown(bool(is_working and session and session.clips.clip))
        if session:
            for panel in (*self._panels, self.timeline):
                panel.show_session(session)
        # napari's own keys, such as Space to pan, need the keyboard to be somewhere.
        if self._window and QApplication.focusWidget() is None:
            canvas = self._window.findChild(QOpenGLWidget)
            if canvas:
                canvas.setFocus()


def _stacked(
    widgets: Sequence[QWidget], stretches: Mapping[QWidget, int], margin: int = 4
) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(margin, margin, margin, margin)
    column.setSpacing(8)
    for widget in widgets:
        column.addWidget(widget, stretch=stretches.get(widget, 0))
    return holder
