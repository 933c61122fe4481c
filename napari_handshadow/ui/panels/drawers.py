"""Rows of buttons that each open one panel, for what the main loop does not need."""

from collections.abc import Iterable, Mapping
from functools import partial

from qtpy.QtCore import QEvent
from qtpy.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from ...workflow.editing.session import Session
from ..editor import Editor
from ..keys import Keys
from ..timers import countdown
from .background import BackgroundJob
from .parts import Panel, Scroller, button

_PER_ROW, _LEAST_HEIGHT = 4, 60
_LAID_OUT_MS = 50
#: This drawer is open exactly while the photo is shown without its shadow.
REMOVAL = "Remove"


class Tray(Scroller):
    """Holds the open drawer. Short of room it scrolls, so that the main loop stays in view."""

    def __init__(self, panels: Iterable[Panel]) -> None:
        self._holder = QWidget()
        super().__init__()
        column = QVBoxLayout(self._holder)
        column.setContentsMargins(0, 0, 0, 0)
        for panel in panels:
            column.addWidget(panel)
        self.hold(self._holder)
        for job in self.findChildren(BackgroundJob):
            reveal = countdown(self, _LAID_OUT_MS, partial(self.ensureWidgetVisible, job, 0, 0))
            job.told.connect(reveal.start)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            holder, frame = self._holder, 2 * self.frameWidth()
            wrapped = holder.heightForWidth(self.width() - frame)
            wanted = frame + (wrapped if holder.hasHeightForWidth() else holder.sizeHint().height())
            self.setMinimumHeight(min(wanted, _LEAST_HEIGHT))
            self.setMaximumHeight(wanted)
        return super().event(event)


class Drawers(Panel):
    """The buttons. `tray` goes above them, so that one stays under the mouse as it opens."""

    def __init__(self, editor: Editor, keys: Keys, panels: Mapping[str, Panel]) -> None:
        super().__init__(editor, keys)
        self.panels = panels
        self._buttons = {title: button(title, partial(self.toggle, title)) for title in panels}
        self._open: str | None = None
        self.tray = Tray(panels.values())
        for made in self._buttons.values():
            made.setCheckable(True)
        buttons = list(self._buttons.values())
        for first in range(0, len(buttons), _PER_ROW):
            self.add_row(*buttons[first : first + _PER_ROW])
        self._show_only(None)

    def toggle(self, title: str | None) -> None:
        self._show_only(None if title == self._open else title)
        self.editor.set_view(removal=self._open == REMOVAL)

    def show_session(self, session: Session) -> None:
        if session.view.removal != (self._open == REMOVAL):
            self._show_only(REMOVAL if session.view.removal else None)
        if self._open:
            self.panels[self._open].show_session(session)

    def _show_only(self, title: str | None) -> None:
        self._open = title
        self.tray.setVisible(title is not None)
        for name, panel in self.panels.items():
            panel.setVisible(name == self._open)
            self._buttons[name].setChecked(name == self._open)
            self._buttons[name].setText(f"{name} {'▴' if name == self._open else '▸'}")
